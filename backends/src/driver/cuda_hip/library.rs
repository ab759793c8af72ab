//! Finds a vendor's shared library and its symbols, and says which is missing.

use crate::{Backend, Result};
use std::env;
use std::path::PathBuf;

/// Where a library may be.
pub(super) struct Search<'a> {
    pub backend: Backend,
    /// What users know it as.
    pub title: &'static str,
    /// A variable that, if set, names the only file to try.
    pub variable: &'static str,
    /// File names, the preferred first.
    pub names: &'a [&'a str],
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

impl Search<'_> {
    fn candidates(&self) -> Vec<PathBuf> {
        if let Some(path) = env::var_os(self.variable).filter(|path| !path.is_empty()) {
            return vec![path.into()];
        }
        let roots =
            self.root_variables.iter().filter_map(env::var_os).filter(|root| !root.is_empty());
        let roots = roots.map(PathBuf::from).chain(self.default_root.map(PathBuf::from));
        let toolkits =
            roots.flat_map(|root| ["lib64", "lib", "bin"].map(|folder| root.join(folder)));
        // The empty folder leaves the search to the system's loader.
        let folders: Vec<PathBuf> = [PathBuf::new()].into_iter().chain(toolkits).collect();
        self.names
            .iter()
            .flat_map(|name| folders.iter().map(move |folder| folder.join(name)))
            .collect()
    }

    pub fn load(&self) -> Result<Library> {
        let mut first_failure = None;
        for path in self.candidates() {
            // SAFETY: loading runs the vendor's initialisers, which we trust as we do its driver.
            match unsafe { libloading::Library::new(path.as_os_str()) } {
                Ok(loaded) => {
                    return Ok(Library {
                        backend: self.backend,
                        path,
                        loaded: Box::leak(Box::new(loaded)),
                    });
                }
                Err(error) => {
                    first_failure.get_or_insert_with(|| {
                        std::error::Error::source(&error).unwrap_or(&error).to_string()
                    });
                }
            }
        }
        Err(self.backend.unavailable(format!(
            "{} was not found ({}); install it, or set {} to its file",
            self.title,
            first_failure.unwrap_or_default(),
            self.variable
        )))
    }
}

impl Library {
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
