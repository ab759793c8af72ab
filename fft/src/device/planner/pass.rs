//! One trip through memory.

use super::array::Array;
use super::routes::Across;

/// What a pass multiplies its spectrum by, before it transforms back.
#[derive(Clone, Debug)]
pub(crate) enum Filter {
    Given(Array),
    /// The spectrum of Bluestein's chirp for the first of these lengths, padded to the second.
    Chirp(Array, [usize; 2]),
}

impl Filter {
    pub fn array(&self) -> &Array {
        let (Self::Given(array) | Self::Chirp(array, _)) = self;
        array
    }

    pub(super) fn map(&self, change: impl FnOnce(Array) -> Array) -> Self {
        match self.clone() {
            Self::Given(array) => Self::Given(change(array)),
            Self::Chirp(array, lengths) => Self::Chirp(change(array), lengths),
        }
    }
}

/// The twiddles between two passes over one axis: point j is multiplied by exp(−2πi·jK/order),
/// where K sums the line's place along each axis times that axis's `four_step`.
#[derive(Clone, Debug, Default)]
pub(crate) struct FourStepTwiddles {
    pub order: usize,
    pub four_step: Vec<usize>,
    /// Whether they apply to the input, and to the output.
    pub at: [bool; 2],
}

/// Each array of two is for the input and the output.
#[derive(Clone, Debug)]
pub(crate) struct Pass {
    pub ends: [Array; 2],
    /// The axes that it transforms, the densest first. The others number its lines.
    pub axes: Vec<usize>,
    pub lengths: Vec<usize>,
    /// Which ends hold the real lines of the first axis, if it is real.
    pub real: [bool; 2],
    /// A backward transform is a forward one between conjugations.
    pub conjugates: [bool; 2],
    pub four_step: FourStepTwiddles,
    pub filter: Option<Filter>,
}

/// One axis of a pass's lines. `arrays.h` has the same fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LineAxis {
    pub length: usize,
    pub offsets: [isize; 3],
    pub indices: [isize; 3],
    pub four_step: isize,
}

impl LineAxis {
    fn steps(&self) -> impl Iterator<Item = isize> {
        self.offsets.into_iter().chain(self.indices).chain([self.four_step])
    }

    pub fn words(&self) -> impl Iterator<Item = isize> {
        [self.length as isize].into_iter().chain(self.steps())
    }

    fn is_continued_by(&self, next: &Self) -> bool {
        self.steps().map(|step| step.wrapping_mul(self.length as isize)).eq(next.steps())
    }
}

impl Pass {
    pub(super) fn new(ends: [Array; 2], axes: &[usize], lengths: &[usize]) -> Self {
        Self {
            ends,
            axes: axes.to_vec(),
            lengths: lengths.to_vec(),
            real: [false; 2],
            conjugates: [false; 2],
            four_step: FourStepTwiddles::default(),
            filter: None,
        }
    }

    /// The pass that undoes a forward one, but for a scale.
    pub(super) fn mirrored(mut self) -> Self {
        self.ends.reverse();
        self.four_step.at.reverse();
        self.real.reverse();
        Self { conjugates: [true; 2], ..self }
    }

    /// The input, the output and any filter.
    pub fn arrays(&self) -> impl Iterator<Item = &Array> {
        self.ends.iter().chain(self.filter.as_ref().map(Filter::array))
    }

    /// Which ends hold real lines that it takes as complex ones of half the length.
    pub fn pairs(&self) -> [bool; 2] {
        self.real.map(|is_real| is_real && self.lengths[0].is_multiple_of(2))
    }

    pub(super) fn across(&self, real_bytes: usize) -> Across {
        self.ends.each_ref().map(|end| end.across(&self.axes, real_bytes))
    }

    /// Whether the kernel needs the index of a point along its whole axis, not just its address.
    pub fn is_indexed(&self, array: &Array) -> bool {
        array.form != super::Form::Plain || array.is_limited(&self.axes, &self.lengths)
    }

    /// The fewest axes that number its lines: those that lie side by side first, `outermost` last.
    pub fn line_axes(&self, outermost: usize) -> Vec<LineAxis> {
        let is_across = self.across(1).map(|side| side.is_some());
        let guide = &self.ends[usize::from(is_across[1] || !is_across[0])];
        let mut axes: Vec<_> = (0..guide.steps.len())
            .filter(|&axis| !self.axes.contains(&axis))
            .filter(|&axis| axis == outermost || self.extent(axis) > 1)
            .collect();
        axes.sort_by_key(|&axis| {
            let stride = guide.steps[axis].stride.unsigned_abs();
            (axis == outermost, stride == 0, stride)
        });
        let mut merged = Vec::<LineAxis>::new();
        for axis in axes {
            let four_step =
                self.four_step.four_step.get(axis).map_or(0, |&four_step| four_step as isize);
            let mut next =
                LineAxis { length: self.extent(axis), offsets: [0; 3], indices: [0; 3], four_step };
            for (which, array) in self.arrays().enumerate() {
                let step = array.steps[axis];
                if self.is_indexed(array) && step.weight > 0 {
                    next.indices[which] = step.weight as isize;
                } else {
                    next.offsets[which] = step.stride;
                }
            }
            match merged.last_mut() {
                Some(last) if last.is_continued_by(&next) => last.length *= next.length,
                _ => merged.push(next),
            }
        }
        merged
    }

    /// A half spectrum has fewer lines than the digits of its axis suggest.
    fn extent(&self, axis: usize) -> usize {
        self.ends[0].steps[axis].extent.min(self.ends[1].steps[axis].extent)
    }
}
