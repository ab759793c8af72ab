//! One quantile of each line: by radix select, or for short lines by a rank sort.

use crate::partition::chunks;
use omnimath_backends::routine::{Call, Number, Place, Scratch};
use omnimath_backends::{Capabilities, Real, Result};
use omnimath_kernels::families::primitives::{SelectRanks, SelectShort};
use omnimath_kernels::signatures::primitives::*;
use omnimath_kernels::tuning::GROUP_SIZE;
use omnimath_kernels::tuning::stats::{SHORT_ITEMS, SHORT_LINE, kept_elements, selection_shape};

/// Two neighbouring ranks, and how far the quantile lies from the first to the second.
#[derive(Clone, Copy)]
pub struct Position<T>(pub [usize; 2], pub T);

/// A quantile that is wanted of each line.
pub struct Selection<'a, T> {
    /// The first element of the first line.
    pub x: Place<'a>,
    /// How many there are.
    pub lines: usize,
    /// The elements of each, under 2³².
    pub length: usize,
    /// Along a line, and between lines.
    pub strides: [isize; 2],
    /// Where the first line's quantile goes.
    pub results: Place<'a>,
    /// The distance to the next line's.
    pub result_stride: isize,
    /// Where it lies.
    pub position: Position<T>,
}

/// Whether a work-group sorts lines of this length in local memory, and so reads them only once.
pub fn is_short(call: Call, length: usize) -> bool {
    length <= SHORT_LINE.min(call.info().fitting_group_size(GROUP_SIZE) * SHORT_ITEMS)
}

impl<'a, T: Real> Selection<'a, T> {
    /// # Safety
    ///
    /// The places must hold the lines and their results.
    pub unsafe fn launch(&self, call: Call) -> Result<()> {
        if is_short(call, self.length) { self.by_rank_sort(call) } else { self.by_radix(call) }
    }

    fn parameters(&self, chunk: usize, room: usize) -> SelectShortParameters<Place<'a>> {
        SelectShortParameters {
            s: SelectionShape {
                lines: self.lines as i64,
                length: self.length as i64,
                chunk: chunk as i64,
                strides: self.strides.map(|stride| stride as i64),
                result_stride: self.result_stride as i64,
                room: room as i64,
                ranks: self.position.0.map(|rank| rank as i64),
            },
            fraction: Number::new(self.position.1),
            x: self.x.read(),
            results: self.results.write(),
        }
    }

    fn by_rank_sort(&self, call: Call) -> Result<()> {
        let group_size = call.info().fitting_group_size(GROUP_SIZE);
        let lines_per_group = group_size / self.length.div_ceil(SHORT_ITEMS);
        let lines_fastest = self.strides[1].unsigned_abs() < self.strides[0].unsigned_abs();
        let kernel =
            SelectShort { items: SHORT_ITEMS, lines_fastest }.variant(T::PRECISION, group_size);
        let groups = self.lines.div_ceil(lines_per_group);
        // SAFETY: the kernel keeps to the lines, each of which fits a group.
        unsafe { call.launch(&kernel, groups, &self.parameters(lines_per_group, 0)) }
    }

    fn by_radix(&self, call: Call) -> Result<()> {
        let (info, &Self { lines, length, .. }) = (call.info(), self);
        let (splits, chunk) = chunks(info, lines, length);
        let (digit_bits, group_size) = selection_shape(length, info.local_memory_bytes);
        let kernel = SelectRanks { digit_bits, split: splits > 1 }
            .variant(T::PRECISION, info.fitting_group_size(group_size));
        let room = kept_elements(length);
        let line_words = (2 << digit_bits) + MAX_PROGRESS_WORDS;
        let memory = (splits > 1).then(|| call.zeroed_words(lines * line_words)).transpose()?;
        let kept = (splits > 1).then(|| call.scratch(lines * room, size_of::<T>())).transpose()?;
        let launch = |only_pass: u32, splits: usize| {
            let parameters = SelectRanksParameters {
                lines: self.parameters(chunk, room),
                only_pass,
                splits: splits as u32,
                memory: memory.as_ref().map(Scratch::start).into(),
                kept: kept.as_ref().map(Scratch::start).into(),
            };
            // SAFETY: each line has two histograms, a progress, and room for its candidates.
            unsafe { call.launch(&kernel, lines * splits.max(1), &parameters) }
        };
        let passes = if splits > 1 { (8 * size_of::<T>()).div_ceil(digit_bits) } else { 1 };
        let merges_apart = splits > 1 && !info.has(Capabilities::DEVICE_FENCE);
        (0..passes as u32).try_for_each(|pass| {
            launch(pass, splits)?;
            if merges_apart { launch(pass, 0) } else { Ok(()) }
        })
    }
}
