//! Choices that a thread remembers, since making one costs more than a small product.

use std::collections::VecDeque;

const REMEMBERED: usize = 16;

/// The last few that were made. Searching them is quicker than hashing a key.
pub(super) struct LastChoices<K, V>(VecDeque<(K, V)>);

impl<K: Copy + PartialEq, V: Copy> LastChoices<K, V> {
    pub const fn new() -> Self {
        Self(VecDeque::new())
    }

    #[inline]
    pub fn get_or_make(&mut self, key: &K, make: impl FnOnce() -> Option<V>) -> Option<V> {
        if let Some((_, value)) = self.0.iter().find(|(known, _)| known == key) {
            return Some(*value);
        }
        let value = make()?;
        self.0.truncate(REMEMBERED - 1);
        self.0.push_front((*key, value));
        Some(value)
    }
}
