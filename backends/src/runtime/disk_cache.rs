//! Compiled kernels on disk. An entry is named by the SHA-256 of its compiler and source, and holds
//! the SHA-256 of that name and the binary, then the binary.

use sha2::{Digest, Sha256};
use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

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
            (found.uid() == rustix::process::geteuid().as_raw() && found.mode() & 0o022 == 0)
                .then_some(())?;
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
        let content = fs::read(self.folder.join(&self.name)).ok()?;
        let (checksum, binary) = content.split_first_chunk()?;
        (*checksum == digest(&self.name, binary)).then(|| binary.to_vec())
    }

    /// Publishes by renaming, so readers see all of it or nothing.
    pub fn write(&self, binary: &[u8]) -> io::Result<()> {
        let mut draft = tempfile::NamedTempFile::new_in(&self.folder)?;
        draft.write_all(&digest(&self.name, binary))?;
        draft.write_all(binary)?;
        draft.persist(self.folder.join(&self.name))?;
        Ok(())
    }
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
