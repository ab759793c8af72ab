//! The launches that find one quantile of each line.

use crate::lines::chunks;
use omnimath_backends::routine::{Argument, Call, Place};
use omnimath_backends::{Capabilities, Real, Result};
use omnimath_kernels::families::stats::{SelectRanks, SelectShort};
use omnimath_kernels::tuning::stats::{SHORT_ITEMS, kept_elements, selection_shape};

/// Words in the `progress` of select.c, at most.
const PROGRESS_WORDS: usize = 18;

/// Two ranks, and how far the quantile lies from the first to the second.
#[derive(Clone, Copy)]
pub(crate) struct Position<T>(pub [usize; 2], pub T);

pub(crate) struct Selection<'a, T> {
    pub x: Place<'a>,
    pub lines: usize,
    pub length: usize,
    /// Along a line, and between lines.
    pub strides: [isize; 2],
    pub results: Place<'a>,
    pub result_stride: isize,
    pub position: Position<T>,
}

impl<T: Real> Selection<'_, T> {
    /// The `selection` of select.h.
    fn fields(&self, chunk: usize, room: usize) -> [i64; 9] {
        let ([lower, upper], [stride, line_stride]) = (self.position.0, self.strides);
        let [lines, length, chunk, room, lower, upper] =
            [self.lines, self.length, chunk, room, lower, upper].map(|size| size as isize);
        [lines, length, chunk, stride, line_stride, self.result_stride, room, lower, upper]
            .map(|field| field as i64)
    }

    /// A line must fit in a group.
    pub fn by_counting(&self, call: Call, group_size: usize) -> Result<()> {
        let lines_per_group = group_size / self.length.div_ceil(SHORT_ITEMS);
        let lines_fastest = self.strides[1].unsigned_abs() < self.strides[0].unsigned_abs();
        let variant =
            SelectShort { items: SHORT_ITEMS, lines_fastest }.variant(T::PRECISION, group_size);
        let fields = self.fields(lines_per_group, 0);
        let arguments = [
            Argument::fields(&fields),
            Argument::value(self.position.1),
            self.x.read(),
            self.results.write(),
        ];
        // SAFETY: these are the parameters of select_short.c, which keeps to the lines.
        unsafe { call.launch(&variant, self.lines.div_ceil(lines_per_group), &arguments) }
    }

    pub fn by_digits(&self, call: Call) -> Result<()> {
        let (info, &Self { lines, length, .. }) = (call.info(), self);
        let (splits, chunk) = chunks(info, lines, length);
        let (digit_bits, group_size) = selection_shape(length, info.local_memory_bytes);
        let variant = SelectRanks { digit_bits, split: splits > 1 }
            .variant(T::PRECISION, info.fitting_group_size(group_size));
        let room = kept_elements(length);
        let fields = self.fields(chunk, room);
        let memory = (splits > 1)
            .then(|| call.zeroed_words(lines * ((2 << digit_bits) + PROGRESS_WORDS)))
            .transpose()?;
        let kept = (splits > 1).then(|| call.scratch(lines * room, size_of::<T>())).transpose()?;
        let launches = if splits > 1 { (8 * size_of::<T>()).div_ceil(digit_bits) } else { 1 };
        let launch = |pass: u32, splits: usize| {
            let arguments = [
                Argument::fields(&fields),
                Argument::value(self.position.1),
                Argument::value(pass),
                Argument::value(splits as u32),
                self.x.read(),
                self.results.write(),
                memory.as_ref().map_or(Argument::NULL, |memory| memory.start().write()),
                kept.as_ref().map_or(Argument::NULL, |kept| kept.start().write()),
            ];
            // SAFETY: these are the parameters of select.c, with two histograms, a progress and room for each line.
            unsafe { call.launch(&variant, lines * splits.max(1), &arguments) }
        };
        let merges_apart = splits > 1 && !info.has(Capabilities::DEVICE_FENCE);
        (0..launches as u32).try_for_each(|pass| {
            launch(pass, splits)?;
            if merges_apart { launch(pass, 0) } else { Ok(()) }
        })
    }
}
