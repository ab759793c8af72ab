//! Finds a vendor's shared library and its symbols, and says which is missing.

use crate::{Backend, Result};
use std::env;
use std::path::{Path, PathBuf};

/// Where toolkits and Python's packages keep their libraries, on Linux and on Windows.
const LIBRARY_FOLDERS: [&str; 5] = ["lib64", "lib", "bin", "bin/x64", "bin/x86_64"];

/// Where a library may be.
pub(super) struct Search {
    pub backend: Backend,
    /// What users know it as.
    pub title: &'static str,
    /// A variable that, if set, names the only file to try.
    pub variable: &'static str,
    /// File names, the preferred first.
    pub names: Vec<String>,
    /// Variables that name a toolkit's folder.
    pub root_variables: &'static [&'static str],
    /// That folder's usual place.
    pub default_root: Option<&'static str>,
}

/// A loaded library. It is never unloaded: drivers keep threads and exit handlers.
pub(super) struct Library {
    pub backend: Backend,
    pub path: PathBuf,
    loaded: &'static libloading::Library,
}

impl Search {
    fn candidates(&self) -> Vec<PathBuf> {
        if let Some(path) = env::var_os(self.variable).filter(|path| !path.is_empty()) {
            return vec![path.into()];
        }
        let roots =
            self.root_variables.iter().filter_map(env::var_os).filter(|root| !root.is_empty());
        let roots = roots.map(PathBuf::from).chain(self.default_root.map(PathBuf::from));
        let toolkits = roots.flat_map(|root| LIBRARY_FOLDERS.map(|folder| root.join(folder)));
        // The empty folder leaves the search to the system's loader.
        let folders: Vec<PathBuf> = [PathBuf::new()].into_iter().chain(toolkits).collect();
        self.names
            .iter()
            .flat_map(|name| folders.iter().map(move |folder| folder.join(name)))
            .collect()
    }

    /// The first candidate that loads.
    pub fn load(&self) -> Result<Library> {
        self.find_map(Ok)
    }

    /// What `accept` makes of the first candidate that loads and that it accepts. Failing that, the
    /// error is its refusal of the first one that loads.
    pub fn find_map<V>(&self, accept: impl Fn(Library) -> Result<V>) -> Result<V> {
        let (mut first_refusal, mut first_failure) = (None, None);
        for path in self.candidates() {
            match Library::open(self.backend, &path).map(&accept) {
                Ok(Ok(accepted)) => return Ok(accepted),
                Ok(Err(refusal)) => _ = first_refusal.get_or_insert(refusal),
                Err(failure) => _ = first_failure.get_or_insert(failure),
            }
        }
        Err(first_refusal.unwrap_or_else(|| {
            self.backend.unavailable(format!(
                "{} was not found ({}); install it, or set {} to its file",
                self.title,
                first_failure.unwrap_or_default(),
                self.variable
            ))
        }))
    }
}

impl Library {
    fn open(backend: Backend, path: &Path) -> Result<Self, String> {
        // SAFETY: loading runs the vendor's initialisers, which we trust as we do its driver.
        match unsafe { libloading::Library::new(path.as_os_str()) } {
            Ok(loaded) => {
                Ok(Self { backend, path: path.to_owned(), loaded: Box::leak(Box::new(loaded)) })
            }
            Err(error) => Err(std::error::Error::source(&error).unwrap_or(&error).to_string()),
        }
    }

    /// Loads a file from this library's folder, if it is there. A compiler opens its built-in functions
    /// by their bare file name, which finds a loaded library wherever that came from.
    pub fn load_neighbour(&self, name: &str) {
        if let Ok(path) = self.path.canonicalize() {
            _ = Self::open(self.backend, &path.with_file_name(name));
        }
    }

    /// # Safety
    ///
    /// `F` must be the function pointer type of `name`.
    pub unsafe fn symbol<F: Copy>(&self, name: &str) -> Result<F> {
        // SAFETY: the caller vouches for the type, and the library stays loaded.
        let symbol = unsafe { self.loaded.get::<F>(name) };
        symbol.map(|symbol| *symbol).map_err(|_| {
            self.backend.unavailable(format!(
                "{} has no symbol {name}; it may be too old",
                self.path.display()
            ))
        })
    }
}
