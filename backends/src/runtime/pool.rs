//! Idle blocks, kept for reuse. They keep their stamps, so a new owner's work follows the old one's.

use super::{Access, Block, TimelineId};
use crate::UsmKind;
use crate::driver::MemoryKind;
use rustc_hash::FxHashMap;

const SMALLEST_CLASS: usize = 256;
/// Large blocks round up by no more than this, so that nearly all of a card can be used.
const LARGEST_STEP: usize = 32 << 20;
/// Idle blocks to look through for one that needs no wait on another queue.
const SEARCH_DEPTH: usize = 8;

/// Rounds up by at most an eighth, so that nearby sizes share blocks.
#[inline]
pub(super) fn size_class(bytes: usize) -> usize {
    let bytes = bytes.max(SMALLEST_CLASS);
    bytes.next_multiple_of((1 << bytes.ilog2() >> 3).clamp(SMALLEST_CLASS, LARGEST_STEP))
}

#[derive(Default)]
#[allow(clippy::vec_box, reason = "owners hold the same boxes, so reuse allocates nothing")]
pub(super) struct Pool {
    idle: FxHashMap<(MemoryKind, usize), Vec<Box<Block>>>,
}

impl Pool {
    #[inline]
    pub fn take(
        &mut self,
        kind: UsmKind,
        class: usize,
        timeline: TimelineId,
    ) -> Option<Box<Block>> {
        let blocks = self.idle.get_mut(&(MemoryKind::Usm(kind), class))?;
        let newest = blocks.len().checked_sub(1)?;
        let own = (0..=newest).rev().take(SEARCH_DEPTH).find(|&i| {
            blocks[i]
                .usage
                .get_mut()
                .conflicts(Access::Write)
                .all(|stamp| stamp.timeline == timeline)
        });
        Some(blocks.swap_remove(own.unwrap_or(newest)))
    }

    #[inline]
    pub fn put(&mut self, block: Box<Block>) {
        self.idle.entry((block.memory.kind, block.memory.bytes)).or_default().push(block);
    }

    pub fn idle_bytes(&self, kind: UsmKind) -> usize {
        let of_kind = self.idle.iter().filter(|((own, _), _)| *own == MemoryKind::Usm(kind));
        of_kind.map(|((_, class), blocks)| class * blocks.len()).sum()
    }

    pub fn drain(&mut self) -> impl IntoIterator<Item = Box<Block>> + use<> {
        std::mem::take(&mut self.idle).into_values().flatten()
    }
}

#[test]
fn classes_hold_the_request_and_waste_little() {
    for bytes in [0, 1, 256, 257, 5000, (1 << 20) + 1, (1 << 30) + 1, 1 << 30] {
        let class = size_class(bytes);
        assert!(class >= bytes && class <= bytes + (bytes / 8).clamp(SMALLEST_CLASS, LARGEST_STEP));
        assert_eq!(size_class(class), class);
    }
}
