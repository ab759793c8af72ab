//! Compiled kernels on disk. An entry is named by the SHA-256 of its compiler and source, and holds
//! the SHA-256 of that name and the binary, then the binary.

#[cfg(unix)]
use rustix::process::{Resource, geteuid, getrlimit};
use sha2::{Digest, Sha256};
use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

/// Plans and expressions have no end of variety, so the entries used longest ago give way at this size.
const MOST_BYTES: u64 = 1 << 30;
/// A process measures the folder at its first write, and again each time it has written this much.
const BYTES_BETWEEN_TRIMS: u64 = MOST_BYTES / 16;
const NAME_LENGTH: usize = 64;

pub(super) struct DiskCache {
    folder: PathBuf,
}

pub(super) struct Entry {
    folder: PathBuf,
    name: String,
}

fn digest(label: &str, content: &[u8]) -> [u8; 32] {
    Sha256::new()
        .chain_update((label.len() as u64).to_le_bytes())
        .chain_update(label)
        .chain_update(content)
        .finalize()
        .into()
}

impl DiskCache {
    pub fn of_user() -> Option<Self> {
        let chosen = std::env::var_os("OMNIMATH_CACHE_DIR").filter(|path| !path.is_empty());
        Self::under(
            &chosen.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("omnimath")))?,
        )
    }

    /// Binaries are code, so a folder that anyone else can write to is not used.
    fn under(parent: &Path) -> Option<Self> {
        let folder = parent.join("kernels");
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&folder).ok()?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            let found = fs::metadata(&folder).ok()?;
            (found.uid() == geteuid().as_raw() && found.mode() & 0o022 == 0).then_some(())?;
        }
        Some(Self { folder })
    }

    pub fn entry(self, compiler: &str, source: &str) -> Entry {
        let name =
            digest(compiler, source.as_bytes()).iter().map(|byte| format!("{byte:02x}")).collect();
        Entry { folder: self.folder, name }
    }
}

impl Entry {
    /// The binary, if it is there and whole.
    pub fn read(&self) -> Option<Vec<u8>> {
        let path = self.folder.join(&self.name);
        // Reading a pipe or a device might never end.
        fs::metadata(&path).ok().filter(|found| found.is_file() && found.len() <= MOST_BYTES)?;
        let content = fs::read(path).ok()?;
        let (checksum, binary) = content.split_first_chunk()?;
        (*checksum == digest(&self.name, binary)).then(|| binary.to_vec())
    }

    /// Publishes by renaming, so readers see all of it or nothing.
    pub fn write(&self, binary: &[u8]) -> io::Result<()> {
        static WRITTEN: AtomicU64 = AtomicU64::new(0);
        let checksum = digest(&self.name, binary);
        let bytes = (checksum.len() + binary.len()) as u64;
        // A write past the process's limit would kill it.
        #[cfg(unix)]
        if getrlimit(Resource::Fsize).current.is_some_and(|limit| bytes > limit) {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let before = WRITTEN.fetch_add(bytes, Ordering::Relaxed);
        if before.next_multiple_of(BYTES_BETWEEN_TRIMS) < before + bytes {
            trim(&self.folder)?;
        }
        let mut draft = tempfile::NamedTempFile::with_prefix_in(&self.name, &self.folder)?;
        draft.write_all(&checksum)?;
        draft.write_all(binary)?;
        draft.persist(self.folder.join(&self.name))?;
        Ok(())
    }
}

/// Removes the entries, and the drafts of killed processes, that do not fit. Other files are not ours.
fn trim(folder: &Path) -> io::Result<()> {
    let described = |file: fs::DirEntry| {
        let name = file.file_name();
        name.as_encoded_bytes()
            .get(..NAME_LENGTH)?
            .iter()
            .all(u8::is_ascii_hexdigit)
            .then_some(())?;
        let found = file.metadata().ok()?;
        Some((found.accessed().ok().max(found.modified().ok()), found.len(), file.path()))
    };
    let mut files: Vec<_> = fs::read_dir(folder)?.flatten().filter_map(described).collect();
    files.sort_unstable();
    let mut kept = 0;
    for (_, bytes, path) in files.into_iter().rev() {
        if bytes <= MOST_BYTES - kept {
            kept += bytes;
        } else {
            // Another process may have been first.
            _ = fs::remove_file(path);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(parent: &Path, compiler: &str, source: &str) -> Entry {
        DiskCache::under(parent).unwrap().entry(compiler, source)
    }

    #[test]
    fn a_binary_is_served_only_to_its_compiler_and_source() {
        let parent = tempfile::tempdir().unwrap();
        let own = entry(parent.path(), "sm_80", "source");
        own.write(b"binary").unwrap();
        assert_eq!(own.read().unwrap(), b"binary");
        for (compiler, source) in [("sm_90", "source"), ("sm_80", "other"), ("sm_80s", "ource")] {
            let other = entry(parent.path(), compiler, source);
            assert_eq!(other.read(), None);
            fs::copy(own.folder.join(&own.name), other.folder.join(&other.name)).unwrap();
            assert_eq!(other.read(), None, "a renamed entry was accepted");
        }
    }

    #[test]
    fn an_entry_cut_at_any_length_is_absent() {
        let parent = tempfile::tempdir().unwrap();
        let entry = entry(parent.path(), "compiler", "source");
        entry.write(b"binary").unwrap();
        let path = entry.folder.join(&entry.name);
        let whole = fs::read(&path).unwrap();
        for length in 0..whole.len() {
            fs::write(&path, &whole[..length]).unwrap();
            assert_eq!(entry.read(), None);
        }
    }

    #[cfg(unix)]
    #[test]
    fn the_folder_is_private_or_unused() {
        use std::os::unix::fs::PermissionsExt;
        let parent = tempfile::tempdir().unwrap();
        let folder = DiskCache::under(parent.path()).unwrap().folder;
        assert_eq!(fs::metadata(&folder).unwrap().permissions().mode() & 0o777, 0o700);
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o777)).unwrap();
        assert!(DiskCache::under(parent.path()).is_none());
    }
}
