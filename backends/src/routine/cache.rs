//! Caches that stay bounded however many different plans and tables a program needs. Making a value
//! can take seconds, so it holds up no other.

use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::Hash;
use std::sync::{Arc, Weak};

const USUAL_ENTRIES: usize = 64;
const MOST_BYTES: usize = 256 << 20;

/// The values used last, with their sizes. It keeps the newest whatever its size.
pub struct LruCache<K, V, const MOST_ENTRIES: usize = USUAL_ENTRIES>(
    Mutex<lru::LruCache<K, (V, usize), FxBuildHasher>>,
);

impl<K: Hash + Eq, V, const MOST_ENTRIES: usize> Default for LruCache<K, V, MOST_ENTRIES> {
    fn default() -> Self {
        Self(Mutex::new(lru::LruCache::unbounded_with_hasher(FxBuildHasher)))
    }
}

impl<K: Hash + Eq + Clone, V: Clone, const MOST_ENTRIES: usize> LruCache<K, V, MOST_ENTRIES> {
    /// The key's value. `make` gives a new one, and its size in bytes.
    pub fn get_or_make<E>(
        &self,
        key: &K,
        make: impl FnOnce() -> Result<(V, usize), E>,
    ) -> Result<V, E> {
        if let Some((value, _)) = self.0.lock().get(key) {
            return Ok(value.clone());
        }
        let (value, bytes) = make()?;
        // Dropping a value may wait for its device, so that happens after the lock is released.
        let (mut evicted, mut entries) = (Vec::new(), self.0.lock());
        evicted.extend(entries.push(key.clone(), (value.clone(), bytes)));
        while entries.len() > MOST_ENTRIES
            || (entries.len() > 1
                && entries.iter().map(|(_, (_, bytes))| bytes).sum::<usize>() > MOST_BYTES)
        {
            evicted.extend(entries.pop_lru());
        }
        drop(entries);
        Ok(value)
    }
}

/// The values that something else still holds. Threads that want the same one wait for the first.
pub struct Shared<K, V>(Mutex<FxHashMap<K, Slot<V>>>);

type Slot<V> = Arc<Mutex<Weak<V>>>;

impl<K, V> Default for Shared<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq + Clone, V> Shared<K, V> {
    /// The key's value, made anew if nothing holds it.
    pub fn get_or_make<E>(
        &self,
        key: &K,
        make: impl FnOnce() -> Result<V, E>,
    ) -> Result<Arc<V>, E> {
        let mut slots = self.0.lock();
        slots.retain(|_, slot| Arc::strong_count(slot) > 1 || slot.lock().strong_count() > 0);
        let slot = slots.entry(key.clone()).or_default().clone();
        drop(slots);
        let mut held = slot.lock();
        held.upgrade()
            .map_or_else(|| make().map(Arc::new).inspect(|value| *held = Arc::downgrade(value)), Ok)
    }
}

#[test]
fn recent_values_are_bounded_in_number_and_size() {
    let cache = LruCache::<usize, Arc<()>>::default();
    let value = Arc::new(());
    let add =
        |key, bytes| cache.get_or_make(&key, || Ok::<_, ()>((value.clone(), bytes))).map(drop);
    (0..10 * USUAL_ENTRIES).try_for_each(|key| add(key, 1)).unwrap();
    assert_eq!(Arc::strong_count(&value), 1 + USUAL_ENTRIES);
    add(usize::MAX, 2 * MOST_BYTES).unwrap();
    assert_eq!(Arc::strong_count(&value), 2);
    assert!(cache.get_or_make(&usize::MAX, || Err(())).is_ok());
}
