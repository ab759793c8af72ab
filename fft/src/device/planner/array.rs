//! The arrays that passes read and write.

use crate::problem::Storage;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Home {
    Input,
    Output,
    Filter,
    Scratch,
}

/// As in `arrays.h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Plain,
    HalfSpectrum,
    Shuffled,
    Cosines,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub extent: usize,
    /// In elements of the storage.
    pub stride: isize,
    /// What it adds to the index along the axis in hand, of which it is a digit; else zero.
    pub weight: usize,
}

/// The axis that is being transformed, whole.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Whole {
    pub length: usize,
    /// Points from here on are padding.
    pub limit: usize,
    pub stride: isize,
    /// The length of the transform's real pass, if it has several passes; else one.
    pub fold: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Array {
    pub home: Home,
    /// In reals from the home's first element.
    pub offset: usize,
    pub storage: Storage,
    pub has_even_offset: bool,
    pub steps: Vec<Step>,
    pub form: Form,
    pub whole: Whole,
    /// Whether its points are multiplied by Bluestein's chirp of the length `whole.length`.
    pub chirped: bool,
}

impl Array {
    pub fn new(
        home: Home,
        storage: Storage,
        axes: impl IntoIterator<Item = (usize, isize)>,
    ) -> Self {
        let steps = axes.into_iter().map(|(extent, stride)| Step { extent, stride, weight: 0 });
        Self {
            home,
            offset: 0,
            storage,
            has_even_offset: false,
            steps: steps.collect(),
            form: Form::Plain,
            whole: Whole::default(),
            chirped: false,
        }
    }

    /// Complex scratch of these extents without gaps, its axes in the order of this array's, but
    /// with `outermost` last. Also its size in reals.
    pub fn packed(&self, offset: usize, outermost: usize) -> Option<(Self, usize)> {
        let mut order: Vec<_> = (0..self.steps.len()).collect();
        order.sort_by_key(|&axis| {
            let step = self.steps[axis];
            (axis == outermost, step.stride == 0, step.stride.unsigned_abs(), step.weight)
        });
        let axes = self.steps.iter().map(|step| (step.extent, 0));
        let (mut packed, mut span) = (Self::new(Home::Scratch, Storage::Interleaved, axes), 1isize);
        for axis in order {
            packed.steps[axis].stride = span;
            span = span.checked_mul(packed.steps[axis].extent.try_into().ok()?)?;
        }
        Some((Self { offset, ..packed }, span.checked_mul(2)? as usize))
    }

    /// With the extents of `other` along `axes`.
    pub fn sized_as(mut self, other: &Self, axes: impl IntoIterator<Item = usize>) -> Self {
        axes.into_iter().for_each(|axis| self.steps[axis].extent = other.steps[axis].extent);
        self
    }

    /// With `axis` in hand, as a line of `length` points in this `form`.
    pub fn along(mut self, axis: usize, length: usize, form: Form) -> Self {
        let Step { extent, stride, .. } = self.steps[axis];
        self.steps.iter_mut().for_each(|step| step.weight = 0);
        self.steps[axis].weight = 1;
        let limit = if form == Form::Plain { extent } else { length };
        Self { form, whole: Whole { length, limit, stride, fold: 1 }, ..self }
    }

    /// The axis in hand as digits: the first in its place, and the others after all axes. The first
    /// is the most significant if `in_time`, and else the least.
    pub fn split(mut self, axis: usize, factors: &[usize], in_time: bool) -> Self {
        let stride = self.whole.stride;
        let mut digits = factors.iter().enumerate().map(|(digit, &extent)| {
            let below = if in_time { &factors[digit + 1..] } else { &factors[..digit] };
            let weight = below.iter().product::<usize>();
            Step { extent, stride: stride * weight as isize, weight }
        });
        self.steps[axis] = digits.next().expect("there is a factor");
        self.steps.extend(digits);
        self
    }

    /// The size of an element, if some other axis is denser than the first of `axes`.
    pub fn across(&self, axes: &[usize], real_bytes: usize) -> Option<usize> {
        let own = self.steps[axes[0]].stride.unsigned_abs();
        let is_denser = |(axis, step): (usize, &Step)| {
            let stride = step.stride.unsigned_abs();
            !axes.contains(&axis) && step.extent > 1 && stride > 0 && (stride < own || own == 0)
        };
        let element_bytes = real_bytes * self.storage.reals_per_element();
        self.steps.iter().enumerate().any(is_denser).then_some(element_bytes)
    }

    /// Whether points beyond the array's own are asked for along `axes`, of these `lengths`.
    pub fn is_limited(&self, axes: &[usize], lengths: &[usize]) -> bool {
        let is_short = |(&axis, &length): (&usize, &usize)| self.steps[axis].extent < length;
        self.chirped
            || self.whole.limit < self.whole.length
            || axes.iter().zip(lengths).skip(1).any(is_short)
    }
}
