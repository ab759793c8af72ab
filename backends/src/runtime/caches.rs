//! What the domains keep on a device, and can make again.

use parking_lot::Mutex;
use std::any::Any;
use std::sync::Arc;

/// One cache of each type. The device owns them, since what they hold keeps its context alive.
#[derive(Default)]
pub(crate) struct Caches(Mutex<Vec<Arc<dyn Any + Send + Sync>>>);

impl Caches {
    #[inline]
    pub fn get<C: Default + Send + Sync + 'static>(&self) -> Arc<C> {
        let mut caches = self.0.lock();
        caches.iter().find_map(|cache| cache.clone().downcast().ok()).unwrap_or_else(|| {
            let cache = Arc::<C>::default();
            caches.push(cache.clone());
            cache
        })
    }

    pub fn clear(&self) {
        // Dropping them may wait for the device, so that happens after the lock is released.
        let caches = std::mem::take(&mut *self.0.lock());
        drop(caches);
    }
}
