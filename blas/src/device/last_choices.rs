//! Choices that a thread remembers, since making one costs more than a small product.

const REMEMBERED: usize = 16;

/// The last few that were made. Searching them is quicker than hashing a key. It has no destructor, so
/// as a thread-local it still serves those of others.
pub(super) struct LastChoices<K, V> {
    /// The newest first.
    entries: [Option<(K, V)>; REMEMBERED],
}

impl<K: Copy + PartialEq, V: Copy> LastChoices<K, V> {
    pub const fn new() -> Self {
        Self { entries: [None; REMEMBERED] }
    }

    #[inline]
    pub fn get_or_make(&mut self, key: &K, make: impl FnOnce() -> Option<V>) -> Option<V> {
        if let Some((_, value)) = self.entries.iter().flatten().find(|(known, _)| known == key) {
            return Some(*value);
        }
        let value = make()?;
        self.entries.rotate_right(1);
        self.entries[0] = Some((*key, value));
        Some(value)
    }
}
