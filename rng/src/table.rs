//! Constant data that kernels read.

use omnimath_backends::routine::{Call, Constant, LruCache, Place};
use omnimath_backends::{Buffer, Element, Result, Usm, Vector};
use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

/// Data of one engine or distribution and its clones. They go to a device once.
#[derive(Clone)]
pub struct Table<T>(Arc<(Vec<T>, OnceLock<Buffer<T, 1>>)>);

impl<T: Element> Table<T> {
    pub fn new(values: Vec<T>) -> Self {
        Self(Arc::new((values, OnceLock::new())))
    }

    pub fn on_device(
        &self,
        call: Call,
        work: impl FnOnce(Constant<Place>) -> Result<()>,
    ) -> Result<()> {
        let buffer = self.0.1.get_or_init(|| Buffer::from(self.to_vec()));
        let operand = call.input::<T, Vector>("table", buffer)?;
        call.with_resident([operand.read()], |[table]| work(Constant(table.read())))
    }
}

impl<T> Deref for Table<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.0.0
    }
}

impl<T> fmt::Debug for Table<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{} entries]", self.len())
    }
}

/// An engine's name, and what else a shared table depends on.
type Key = (&'static str, [u64; 2]);

/// Data that all engines of a kind share, from the device's cache.
pub(crate) fn shared_table(
    call: Call,
    key: Key,
    make: impl FnOnce() -> Vec<u32>,
) -> Result<Arc<Usm<u32, 1>>> {
    call.cache::<LruCache<Key, Arc<Usm<u32, 1>>>>().get_or_make(&key, || {
        let words = make();
        Ok((Arc::new(Usm::copy_of(call.queue(), &words)?), size_of_val(&words[..])))
    })
}
