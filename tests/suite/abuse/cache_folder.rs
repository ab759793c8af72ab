//! A disk cache that cannot be written, that has no room, or that holds rubbish.

use crate::harness::child::*;
use crate::harness::*;
use omnimath::prelude::*;
use omnimath::{Backend, DeviceInfo};
use rustix::fs::{CWD, Mode, mkfifoat};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use rustix::thread::{CapabilitySet, capabilities, set_capabilities};
use std::fs::{self, File, FileTimes, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

fn files(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> =
        fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect();
    files.sort();
    files
}

fn own_folder() -> PathBuf {
    PathBuf::from(std::env::var_os("OMNIMATH_CACHE_DIR").unwrap()).join("kernels")
}

/// On a device that has loaded nothing.
fn assert_kernel_runs(q: &Queue) {
    let mut y = [1.0f32; 16];
    blas::axpy(&super::twin(q, usize::MAX), 2.0, [3.0; 16], &mut y).unwrap();
    assert_eq!(y, [7.0; 16]);
}

/// Runs `case` in a child for each device that has kernels, with the one entry of its cache.
fn with_one_entry(case: impl Fn(&Queue, &Path)) {
    if role().is_some() {
        return on_each_device(|q| {
            assert_kernel_runs(q);
            let [entry] = &files(&own_folder())[..] else { panic!("one kernel leaves one file") };
            case(q, entry);
        });
    }
    for device in devices().iter().filter(|device| device.info().backend != Backend::Cpu) {
        let cache = tempfile::tempdir().unwrap();
        finish(start("cached", |child| {
            child.env("OMNIMATH_DEVICE", name_of(device)).env("OMNIMATH_CACHE_DIR", cache.path())
        }));
    }
}

#[test]
fn a_read_only_folder_serves_what_it_has_and_takes_nothing() {
    with_one_entry(|q, entry| {
        // Without this, root writes anywhere.
        let mut powers = capabilities(None).unwrap();
        powers.effective -= CapabilitySet::DAC_OVERRIDE;
        set_capabilities(None, powers).unwrap();
        let (folder, whole) = (own_folder(), fs::read(entry).unwrap());
        fs::set_permissions(&folder, Permissions::from_mode(0o500)).unwrap();
        assert!(File::create(folder.join("probe")).is_err(), "the folder is not read-only");

        for content in [&whole[..], b"damaged"] {
            fs::write(entry, content).unwrap();
            assert_kernel_runs(q);
            assert_eq!(files(&folder), [entry]);
            assert!(fs::read(entry).unwrap() == content);
        }
        fs::set_permissions(&folder, Permissions::from_mode(0o700)).unwrap();
    });
}

/// A write past the limit would kill the process. The driver is a double, since a real one's
/// compiler writes files of its own.
#[test]
fn a_folder_with_no_room_is_left_clean() {
    super::alone(|| {
        let driver = crate::deferring::Deferring::new(0, None);
        let device = driver.device(DeviceInfo::minimal(Backend::Cuda, 0));
        let (q, usual) = (&Queue::new(&device).unwrap(), getrlimit(Resource::Fsize));
        setrlimit(Resource::Fsize, Rlimit { current: Some(10), ..usual }).unwrap();
        assert_kernel_runs(q);
        assert!(files(&own_folder()).is_empty());

        setrlimit(Resource::Fsize, usual).unwrap();
        (0..2).for_each(|_| assert_kernel_runs(q));
        assert_eq!(driver.machine.lock().compilations, 2, "the cache works once there is room");
    });
}

#[test]
fn any_damage_to_an_entry_is_survived() {
    with_one_entry(|q, entry| {
        let whole = fs::read(entry).unwrap();
        let mut flipped = whole.clone();
        flipped[whole.len() / 2] ^= 1;
        let damages: [&dyn Fn(); 3] = [
            &|| fs::write(entry, &flipped).unwrap(),
            &|| mkfifoat(CWD, entry, Mode::RUSR | Mode::WUSR).unwrap(),
            &|| File::create(entry).unwrap().set_len(1 << 36).unwrap(),
        ];
        for damage in damages {
            fs::remove_file(entry).unwrap();
            damage();
            assert_kernel_runs(q);
            let found = fs::metadata(entry).unwrap();
            assert!(found.is_file() && found.len() < 2 * whole.len() as u64);
            assert!(fs::read(entry).unwrap() != flipped);
        }

        // Nothing can replace a folder, so the write fails at its last step.
        fs::remove_file(entry).unwrap();
        fs::create_dir(entry).unwrap();
        assert_kernel_runs(q);
        assert_eq!(files(&own_folder()), [entry]);

        fs::remove_dir_all(own_folder()).unwrap();
        assert_kernel_runs(q);
        assert!(entry.is_file());
    });
}

#[test]
fn an_overgrown_folder_loses_its_oldest_entries_and_no_other_file() {
    super::alone(|| {
        let folder = own_folder();
        fs::create_dir(&folder).unwrap();
        fs::set_permissions(&folder, Permissions::from_mode(0o700)).unwrap();
        // The oldest first. They have no contents, so they take no room on the disk.
        let names = ["notes".to_owned(), "c".repeat(64), "a".repeat(64), "b".repeat(64)];
        for (name, seconds) in names.iter().zip(1..) {
            let (file, time) = (
                File::create(folder.join(name)).unwrap(),
                SystemTime::UNIX_EPOCH + Duration::from_secs(seconds),
            );
            file.set_len(400 << 20).unwrap();
            file.set_times(FileTimes::new().set_accessed(time).set_modified(time)).unwrap();
        }
        let (_, device) = super::counting(Backend::Cuda);
        Usm::<f32, 1>::zeros(&Queue::new(&device).unwrap(), [1]).unwrap();
        assert_eq!(names.map(|name| folder.join(name).exists()), [true, false, true, true]);
        assert_eq!(files(&folder).len(), 4);
    });
}
