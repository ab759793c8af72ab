//! Which part of an array a rank holds.

use std::ops::Range;

/// A rank's part of a distributed array. It may be empty.
///
/// [`Group::slab`](super::Group::slab), [`Grid::block`](super::Grid::block) and the FFT plans make
/// them. [`generate`](super::generate) also takes one of the caller's own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block<const N: usize> {
    /// The shape of the whole array.
    pub whole: [usize; N],
    /// The indices that this rank holds along each axis.
    pub ranges: [Range<usize>; N],
}

impl<const N: usize> Block<N> {
    /// The shape of this rank's array.
    pub fn shape(&self) -> [usize; N] {
        self.ranges.each_ref().map(|range| range.len())
    }

    pub(super) fn all_of(whole: [usize; N]) -> Self {
        Self { whole, ranges: whole.map(|length| 0..length) }
    }

    /// Keeps one of so many parts of an `axis` that it has.
    pub(super) fn cut(mut self, axis: usize, part: usize, parts: usize) -> Self {
        self.ranges[axis] = Split { length: self.whole[axis], parts }.range(part);
        self
    }
}

/// Indices in consecutive parts, of which the first have one more than the others.
#[derive(Clone, Copy)]
pub(super) struct Split {
    pub length: usize,
    pub parts: usize,
}

impl Split {
    pub fn range(self, part: usize) -> Range<usize> {
        let (each, longer) = (self.length / self.parts, self.length % self.parts);
        let start = |part: usize| part * each + part.min(longer);
        start(part)..start(part + 1)
    }

    /// The part that holds `index`, which must lie within the length.
    pub fn part_of(self, index: usize) -> usize {
        let (each, longer) = (self.length / self.parts, self.length % self.parts);
        if index < self.range(longer).start { index / (each + 1) } else { (index - longer) / each }
    }
}
