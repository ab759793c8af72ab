//! The CPU reference, through RustFFT.

use crate::Direction;
use ndarray::parallel::prelude::*;
use ndarray::{ArrayView1, ArrayViewD, ArrayViewMut1, ArrayViewMutD, Axis, Zip};
use num_complex::Complex;
use omnimath_backends::Real;
use omnimath_backends::routine::PARALLEL_ELEMENTS;
use rustfft::{Fft, FftPlanner};
use std::sync::Arc;

pub(crate) struct CpuTransform<T> {
    /// By [`Direction`].
    plans: [Arc<dyn Fft<T>>; 2],
}

/// One thread's memory: a dense copy for a line that is not dense, and RustFFT's own.
struct Workspace<T> {
    line: Vec<Complex<T>>,
    scratch: Vec<Complex<T>>,
}

impl<T: Real> CpuTransform<T> {
    pub fn new(length: usize) -> Self {
        let mut planner = FftPlanner::new();
        Self { plans: [planner.plan_fft_forward(length), planner.plan_fft_inverse(length)] }
    }

    /// Transforms the last axis, in place if there is no input.
    pub fn run(
        &self,
        direction: Direction,
        scale: T,
        input: Option<ArrayViewD<Complex<T>>>,
        mut output: ArrayViewMutD<Complex<T>>,
    ) {
        let plan = &self.plans[direction as usize];
        let zeros = |length| vec![Complex::from(T::zero()); length];
        let workspace = || Workspace {
            line: zeros(plan.len()),
            scratch: zeros(plan.get_inplace_scratch_len()),
        };
        let transform = |space: &mut Workspace<T>,
                         input: Option<ArrayView1<_>>,
                         mut output: ArrayViewMut1<Complex<T>>| {
            input.inspect(|input| output.assign(input));
            if let Some(line) = output.as_slice_mut() {
                plan.process_with_scratch(line, &mut space.scratch);
            } else {
                ArrayViewMut1::from(&mut space.line).assign(&output);
                plan.process_with_scratch(&mut space.line, &mut space.scratch);
                output.assign(&ArrayView1::from(&space.line));
            }
            if scale != T::one() {
                output.mapv_inplace(|z| z * scale);
            }
        };
        let (last, lines_per_task) =
            (Axis(output.ndim() - 1), PARALLEL_ELEMENTS.div_ceil(plan.len()));
        let lines = Zip::from(output.lanes_mut(last));
        match input {
            Some(input) => {
                (lines.and(input.lanes(last)).into_par_iter().with_min_len(lines_per_task))
                    .for_each_init(workspace, |space, (output, input)| {
                        transform(space, Some(input), output)
                    })
            }
            None => (lines.into_par_iter().with_min_len(lines_per_task))
                .for_each_init(workspace, |space, (data,)| transform(space, None, data)),
        }
    }
}
