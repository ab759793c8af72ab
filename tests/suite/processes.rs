//! What only a new process shows: missing libraries, the choice of device, and the disk cache.

use crate::deferring::Deferring;
use crate::harness::child::*;
use crate::harness::*;
use omnimath::prelude::*;
use omnimath::{Backend, DeviceInfo, DeviceKind, Error};
use omnimath_backends::driver::cross_compiler;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

fn assert_dot_works(device: &Device) {
    assert_eq!(
        blas::dot(&Queue::new(device).unwrap(), [1.0f32, 2.0], [3.0, 4.0]).unwrap().get(),
        Ok(11.0)
    );
}

#[track_caller]
fn assert_missing<V>(outcome: omnimath::Result<V>, what: &str) {
    let error = outcome.map(drop).unwrap_err();
    assert!(
        matches!(&error, Error::BackendUnavailable { missing, .. } if missing.contains(what) || missing.contains("feature")),
        "{error}"
    );
}

const LIBRARY_VARIABLES: [&str; 5] = [
    "OMNIMATH_LIBCUDA",
    "OMNIMATH_LIBNVRTC",
    "OMNIMATH_LIBHIP",
    "OMNIMATH_LIBHIPRTC",
    "OMNIMATH_LIBCOMGR",
];

#[cfg(target_os = "linux")]
#[test]
fn a_machine_without_drivers_runs_on_the_cpu() {
    let Some(role) = role() else {
        let empty = tempfile::tempdir().unwrap();
        // The C maths library loads, but has none of the symbols.
        for library in ["/absent/library.so", "libm.so.6"] {
            let hidden = LIBRARY_VARIABLES.map(|variable| (variable, library));
            finish(start(library, |child| {
                child
                    .envs(hidden)
                    .env("OCL_ICD_VENDORS", empty.path())
                    .env_remove("OCL_ICD_FILENAMES")
            }));
        }
        return;
    };
    assert_eq!(Device::all(), [Device::cpu()]);
    assert_dot_works(&Device::best().unwrap());
    let cause = if role == "libm.so.6" {
        "libm.so.6 has no symbol"
    } else {
        "was not found (/absent/library.so"
    };
    assert_missing("cuda".parse::<Device>(), cause);
    assert_missing("hip:1".parse::<Device>(), cause);
    assert_missing(cross_compiler(Backend::Cuda, "sm_80"), cause);
    assert_missing(cross_compiler(Backend::Hip, "gfx90a"), cause);
    assert_missing(Backend::OpenCl.devices(), "OpenCL");
}

#[test]
fn a_card_without_its_compiler_is_reached_through_opencl() {
    if role().is_none() {
        let hidden = ["OMNIMATH_LIBNVRTC", "OMNIMATH_LIBHIPRTC"]
            .map(|variable| (variable, "/absent/library.so"));
        let has_cuda = Backend::Cuda.devices().is_ok();
        return finish(start(if has_cuda { "with a card" } else { "without one" }, |child| {
            child.envs(hidden)
        }));
    }
    if role().unwrap() == "with a card" {
        assert_missing(Backend::Cuda.devices(), "NVRTC");
    }
    let opencl_gpu = Backend::OpenCl
        .devices()
        .into_iter()
        .flatten()
        .find(|device| device.info().kind == DeviceKind::Gpu);
    assert_eq!(Device::best().unwrap(), opencl_gpu.cloned().unwrap_or_else(Device::cpu));
    assert_dot_works(&Device::best().unwrap());
}

#[test]
fn the_environment_chooses_the_device_and_never_falls_back() {
    match role().as_deref() {
        None => ["CPU:0", "cpu:7"]
            .into_iter()
            .for_each(|name| finish(start(name, |child| child.env("OMNIMATH_DEVICE", name)))),
        Some("CPU:0") => assert_eq!(Device::best(), Ok(Device::cpu())),
        Some(_) => assert_refused(Device::best(), ("Device", "index"), "no cpu:7"),
    }
}

fn entries(cache: &Path) -> Vec<PathBuf> {
    fs::read_dir(cache.join("kernels")).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn processes_share_and_repair_the_disk_cache() {
    if let Some(name) = role() {
        return assert_dot_works(&name.parse().unwrap());
    }
    for info in devices().iter().map(Device::info).filter(|info| info.backend != Backend::Cpu) {
        let cache = tempfile::tempdir().unwrap();
        let run = |folder: &Path| {
            start(&format!("{}:{}", info.backend, info.index), |child| {
                child.env("OMNIMATH_CACHE_DIR", folder)
            })
        };
        [(); 16].map(|()| run(cache.path())).into_iter().for_each(finish);
        let [entry] = &entries(cache.path())[..] else { panic!("one kernel must leave one file") };

        let stored = fs::metadata(entry).unwrap();
        finish(run(cache.path()));
        assert_eq!(
            fs::metadata(entry).unwrap().modified().unwrap(),
            stored.modified().unwrap(),
            "a whole entry was rebuilt"
        );

        fs::File::options().write(true).open(entry).unwrap().set_len(stored.len() / 2).unwrap();
        finish(run(cache.path()));
        assert!(fs::metadata(entry).unwrap().len() > stored.len() / 2, "a damaged entry was kept");
        // No folder can be made under a file.
        finish(run(entry));
    }
}

#[test]
fn architectures_never_share_a_binary() {
    if role().is_none() {
        let cache = tempfile::tempdir().unwrap();
        return match cross_compiler(Backend::Cuda, "sm_80") {
            Ok(_) => finish(start("child", |child| child.env("OMNIMATH_CACHE_DIR", cache.path()))),
            Err(why) => absent("nvrtc", &why),
        };
    }
    let compilations = ["sm_80", "sm_90a", "sm_80", "sm_90a"].map(|architecture| {
        let driver = Deferring::new(
            0,
            Some(Arc::from(cross_compiler(Backend::Cuda, architecture).unwrap())),
        );
        Usm::<f32, 1>::zeros(
            &Queue::new(&driver.device(DeviceInfo::minimal(Backend::Cuda, 0))).unwrap(),
            [4],
        )
        .unwrap();
        driver.machine.lock().compilations
    });
    assert_eq!(compilations, [1, 1, 0, 0]);
}

/// Python's packages keep NVRTC where the system's loader does not look, and NVRTC 13 has dropped Volta.
#[cfg(target_os = "linux")]
#[test]
fn the_nvrtc_that_knows_the_card_is_found_and_compiles() {
    if let Some(architectures) = role() {
        for architecture in architectures.split(' ') {
            let compiler = cross_compiler(Backend::Cuda, architecture).unwrap();
            let driver = Deferring::new(0, Some(Arc::from(compiler)));
            let q = Queue::new(&driver.device(DeviceInfo::minimal(Backend::Cuda, 0))).unwrap();
            Usm::<f32, 1>::zeros(&q, [4]).unwrap();
            assert_eq!(driver.machine.lock().compilations, 1);
        }
        return;
    }
    let library_under = |variable: &str, name: &str| {
        let path = Path::new(&std::env::var_os(variable)?).join("lib").join(name);
        path.exists().then_some(path)
    };
    let (Some(newer), Some(_)) = (
        library_under("CUDA_HOME", "libnvrtc.so.13"),
        library_under("CUDA_PATH", "libnvrtc.so.12"),
    ) else {
        return absent("nvrtc12", "CUDA_HOME and CUDA_PATH do not hold NVRTC 13 and 12");
    };
    for (architectures, library) in [("sm_70 sm_90a", Path::new("")), ("sm_90a", &newer)] {
        let cache = tempfile::tempdir().unwrap();
        finish(start(architectures, |child| {
            child
                .env("OMNIMATH_LIBNVRTC", library)
                .env("OMNIMATH_CACHE_DIR", cache.path())
                .env_remove("LD_LIBRARY_PATH")
        }));
    }
}

/// NVIDIA's OpenCL gets no event for each command, so its `clFinish` must report a failed one. A trap
/// spoils the process's context.
#[test]
fn a_kernel_that_traps_fails_the_next_wait() {
    const TRAP: &str = "KERNEL trap(MEMORY(u32, x)) { asm volatile(\"trap;\"); }";
    if let Some(name) = role() {
        let q = Queue::new(&name.parse().unwrap()).unwrap();
        let trap = omnimath::kernel::Source::new("trap.c", TRAP).build(&q, "trap").unwrap();
        let mut x = Usm::<u32, 1>::zeros(&q, [1]).unwrap();
        // SAFETY: it touches no memory.
        unsafe { trap.launch(&q, 1, [omnimath::kernel::Arg::update(&mut x)]) }.unwrap();
        return assert!(q.wait().is_err());
    }
    let cards: Vec<_> =
        devices().iter().filter(|device| device.info().compute_capability.is_some()).collect();
    if cards.is_empty() {
        announce("NOT TESTED: a kernel that traps: no device is NVIDIA's");
    }
    cards.into_iter().for_each(|card| finish(start(&name_of(card), |child| child)));
}
