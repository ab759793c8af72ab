//! The CPU reference: an axis at a time, through RustFFT, RealFFT and RustDCT.

mod accuracy;
mod bluestein;
mod lines;
mod plans;

use crate::problem::Direction;
use crate::scale::Scale;
use accuracy::is_awkward;
use lines::map_lines;
use ndarray::{ArrayD, ArrayViewD, ArrayViewMutD};
use num_complex::Complex;
use omnimath_backends::routine::{Call, expect_host_room};
use omnimath_backends::{Real, Result, precompiled};
use plans::Plans;
use std::iter::repeat;
use std::sync::Arc;

/// A plan's tables, its scratch and a copy of its input take about this many lines.
const SMOOTH_LINES: usize = 3;
/// The same by Bluestein's method, whose rings are two lines or longer.
const AWKWARD_LINES: usize = 12;
/// Those of a shorter line are not worth counting.
const SHORT_LINE: usize = 1 << 16;

fn zeros<E: bytemuck::Zeroable + Clone>(length: usize) -> impl Fn() -> Vec<E> {
    move || vec![E::zeroed(); length]
}

fn rescale<T: Real, E: std::ops::MulAssign<T>>(values: &mut [E], scale: T) {
    if scale != T::one() {
        values.iter_mut().for_each(|value| *value *= scale);
    }
}

/// The first axis to be transformed takes the whole scale.
fn at_first<T: Real>(scale: Scale<T>) -> impl Iterator<Item = Scale<T>> {
    [scale].into_iter().chain(repeat(Scale::one()))
}

/// Its methods are those of a [`Execution`](crate::job::Job).
pub(crate) struct Transform<'a, T: Real> {
    plans: Arc<Plans>,
    axes: &'a [usize],
    direction: Direction,
    scale: Scale<T>,
}

precompiled! {
    pub(crate) fn complex<T: Real>(transform: &Transform<T>, input: Option<Bins<T>>, output: BinsMut<T>)
        = Transform::complex;
    pub(crate) fn all_but_real_axis<T: Real>(transform: &Transform<T>, input: Option<Bins<T>>, output: BinsMut<T>)
        = Transform::all_but_real_axis;
    pub(crate) fn real_forward<T: Real>(transform: &Transform<T>, input: ArrayViewD<T>, output: BinsMut<T>)
        = Transform::real_forward;
    pub(crate) fn real_backward<T: Real>(transform: &Transform<T>, input: Bins<T>, output: ArrayViewMutD<T>)
        = Transform::real_backward;
    pub(crate) fn padded_lines<T: Real>(transform: &Transform<T>, length: usize, data: ArrayViewMutD<T>)
        = Transform::padded_lines;
    pub(crate) fn cosine<T: Real>(
        transform: &Transform<T>,
        alternates: bool,
        edge: T,
        input: ArrayViewD<T>,
        output: ArrayViewMutD<T>,
    ) = Transform::cosine;
}

type Bins<'a, T> = ArrayViewD<'a, Complex<T>>;
type BinsMut<'a, T> = ArrayViewMutD<'a, Complex<T>>;

impl<'a, T: Real> Transform<'a, T> {
    /// Refuses `lengths` whose plans and lines the host could not hold, with `copied` bins besides.
    pub fn new(
        call: Call,
        (axes, lengths): (&'a [usize], &[usize]),
        copied: usize,
        direction: Direction,
        scale: Scale<T>,
    ) -> Result<Self> {
        let held = |&length: &usize| match length {
            ..=SHORT_LINE => 0,
            _ => length * if is_awkward(length) { AWKWARD_LINES } else { SMOOTH_LINES },
        };
        expect_host_room::<Complex<T>>(copied + lengths.iter().map(held).sum::<usize>())?;
        Ok(Self { plans: call.cache(), axes, direction, scale })
    }

    fn complex_axes(
        &self,
        axes: &[usize],
        scale: Scale<T>,
        mut input: Option<ArrayViewD<Complex<T>>>,
        mut output: ArrayViewMutD<Complex<T>>,
    ) {
        for (&axis, scale) in axes.iter().rev().zip(at_first(scale)) {
            let plan = self.plans.complex(output.shape()[axis], self.direction);
            let scratch = zeros(plan.get_outofplace_scratch_len());
            map_lines(axis, input.take(), output.view_mut(), scratch, |scratch, from, to| {
                rescale(from, scale.input);
                plan.process_outofplace_with_scratch(from, to, scratch);
                rescale(to, scale.output);
            });
        }
    }

    fn complex(&self, input: Option<ArrayViewD<Complex<T>>>, output: ArrayViewMutD<Complex<T>>) {
        self.complex_axes(self.axes, self.scale, input, output);
    }

    fn real_axis(&self) -> (usize, &'a [usize]) {
        let (&real, others) = self.axes.split_last().expect("some axis is transformed");
        (real, others)
    }

    /// The scales of the real axis and of the others. The part that comes first takes it all.
    fn real_and_other_scales(&self) -> [Scale<T>; 2] {
        match self.direction == Direction::Forward || self.axes.len() == 1 {
            true => [self.scale, Scale::one()],
            false => [Scale::one(), self.scale],
        }
    }

    fn all_but_real_axis(
        &self,
        input: Option<ArrayViewD<Complex<T>>>,
        output: ArrayViewMutD<Complex<T>>,
    ) {
        self.complex_axes(self.real_axis().1, self.real_and_other_scales()[1], input, output);
    }

    fn real_forward(&self, input: ArrayViewD<T>, mut output: ArrayViewMutD<Complex<T>>) {
        let (axis, scale) = (self.real_axis().0, self.real_and_other_scales()[0]);
        let length = input.shape()[axis];
        let plan = self.plans.real(length, self.direction);
        map_lines(
            axis,
            Some(input),
            output.view_mut(),
            zeros(plan.scratch_len()),
            |scratch, from, to| {
                rescale(from, scale.input);
                let lines = from.chunks_mut(length).zip(to.chunks_mut(length / 2 + 1));
                lines.for_each(|(reals, bins)| plan.run(reals, bins, scratch));
                rescale(to, scale.output);
            },
        );
        self.all_but_real_axis(None, output);
    }

    fn real_backward(&self, input: ArrayViewD<Complex<T>>, output: ArrayViewMutD<T>) {
        let ((axis, others), scale) = (self.real_axis(), self.real_and_other_scales()[0]);
        let middle = (!others.is_empty()).then(|| {
            let mut middle = ArrayD::zeros(input.shape());
            self.all_but_real_axis(Some(input.view()), middle.view_mut());
            middle
        });
        let (length, input) =
            (output.shape()[axis], middle.as_ref().map_or(input.view(), |middle| middle.view()));
        let plan = self.plans.real(length, self.direction);
        map_lines(axis, Some(input), output, zeros(plan.scratch_len()), |scratch, from, to| {
            rescale(from, scale.input);
            let lines = to.chunks_mut(length).zip(from.chunks_mut(length / 2 + 1));
            lines.for_each(|(reals, bins)| plan.run(reals, bins, scratch));
            rescale(to, scale.output);
        });
    }

    /// Only the real axis, in lines that hold `length` reals or their bins.
    fn padded_lines(&self, length: usize, data: ArrayViewMutD<T>) {
        let (plan, padded) = (self.plans.real(length, self.direction), 2 * (length / 2 + 1));
        let scale = self.real_and_other_scales()[0];
        map_lines::<T, T, _>(
            self.real_axis().0,
            None,
            data,
            zeros(plan.scratch_len()),
            |scratch, from, to| {
                rescale(from, scale.input);
                for (from, to) in from.chunks_mut(padded).zip(to.chunks_mut(padded)) {
                    let (reals, bins) =
                        if self.direction == Direction::Forward { (from, to) } else { (to, from) };
                    plan.run(&mut reals[..length], bytemuck::cast_slice_mut(bins), scratch);
                }
                rescale(to, scale.output);
            },
        );
    }

    fn cosine(
        &self,
        alternates: bool,
        edge: T,
        input: ArrayViewD<T>,
        mut output: ArrayViewMutD<T>,
    ) {
        let mut input = Some(input);
        let alternate = |line: &mut [T]| {
            line.iter_mut().skip(1).step_by(2).filter(|_| alternates).for_each(|x| *x = -*x)
        };
        for (&axis, scale) in self.axes.iter().zip(at_first(self.scale)) {
            let plan = self.plans.cosine(output.shape()[axis]);
            map_lines(
                axis,
                input.take(),
                output.view_mut(),
                zeros(plan.get_scratch_len()),
                |scratch, from, to| {
                    to.copy_from_slice(from);
                    rescale(to, scale.input);
                    for line in to.chunks_mut(plan.len()) {
                        if self.direction == Direction::Forward {
                            alternate(line);
                            plan.process_dct2_with_scratch(line, scratch);
                            line[0] *= edge;
                            rescale(line, scale.output);
                        } else {
                            line[0] *= edge;
                            plan.process_dct3_with_scratch(line, scratch);
                            alternate(line);
                            // RustDCT's is half of the usual sum.
                            rescale(line, scale.output + scale.output);
                        }
                    }
                },
            );
        }
    }
}
