//! The few jobs that all matrix routines come down to. Making one checks its arguments, and running
//! it hands them to the CPU reference or to the device.

mod combination;
mod group;
mod product;
mod triangular;
mod update;

pub(crate) use combination::{add, add_to, copy, scale_lines};
pub(crate) use product::{product, sided};
pub(crate) use triangular::{Action, solve_into, triangular};
pub(crate) use update::{rank_2k, rank_k, rank_update};

use crate::device::{DeviceBlas, DeviceCoefficient, Matrix};
use crate::form::{Formed, InputMatrix, OutputMatrix, items_of};
use ndarray::{ArrayView2, ArrayView3, ArrayViewMut2, Axis, Ix3};
use omnimath_backends::routine::{Call, PARALLEL_ELEMENTS, expect_host_room};
use omnimath_backends::{Coefficient, Element, Result, Scalar};
use omnimath_kernels::Types;
use rayon::prelude::*;

/// One or two inputs, an output, and α and β, for one matrix or a batch. `K` says what is done.
pub(crate) struct Job<'a, K, S, A, C, const N: usize> {
    kind: K,
    alpha_beta: [Coefficient<'a, S>; 2],
    inputs: [InputMatrix<'a, A>; N],
    output: OutputMatrix<'a, C>,
}

pub(crate) trait Run {
    fn run(&mut self, call: Call) -> Result<()>;
}

/// α and β, if the device can reach them.
#[inline(always)]
pub(crate) fn alpha_beta<'a, S: Scalar>(
    call: Call,
    alpha: impl Into<Coefficient<'a, S>>,
    beta: impl Into<Coefficient<'a, S>>,
) -> Result<[Coefficient<'a, S>; 2]> {
    Ok([call.coefficient("alpha", alpha)?, call.coefficient("beta", beta)?])
}

/// A batch of one serves every item.
fn item<'v, T>(batch: ArrayView3<'v, T>, index: usize) -> ArrayView2<'v, T> {
    let index = if batch.dim().0 == 1 { 0 } else { index };
    batch.index_axis_move(Axis(0), index)
}

impl<'a, K, S: Scalar, A: Element, C: Element, const N: usize> Job<'a, K, S, A, C, N> {
    #[inline(always)]
    fn new(
        call: Call,
        kind: K,
        alpha_beta: [Coefficient<'a, S>; 2],
        inputs: [InputMatrix<'a, A>; N],
        output: OutputMatrix<'a, C>,
    ) -> Result<Self> {
        let wanted = items_of(&output.array);
        for input in &inputs {
            let items = items_of(input.array.layout());
            if items != wanted && items != 1 {
                return Err(call.invalid(
                    input.name,
                    format!(
                        "its batch has {items} items, but that of `{}` has {wanted}",
                        output.name
                    ),
                ));
            }
        }
        Ok(Self { kind, alpha_beta, inputs, output })
    }

    /// Runs `work` on each item, with the first and the last input. It may hold `copied` scalars.
    fn on_cpu(
        &mut self,
        copied: usize,
        work: impl Fn([S; 2], [Formed<ArrayView2<A>>; 2], Formed<ArrayViewMut2<C>>) + Sync,
    ) -> Result<()> {
        if self.output.array.is_empty() {
            return Ok(());
        }
        expect_host_room::<S>(copied)?;
        let (alpha_beta, output_form) =
            ([self.alpha_beta[0].get()?, self.alpha_beta[1].get()?], self.output.over(()));
        let [first, last] = [&self.inputs[0], &self.inputs[N - 1]];
        let held = [first.array.on_host()?, last.array.on_host()?];
        let inputs = [first.over(held[0].array::<Ix3>()), last.over(held[1].array::<Ix3>())];
        let mut output = self.output.array.on_host()?;
        let mut output = output.array::<Ix3>();
        let items = output.dim().0;
        let per_task =
            PARALLEL_ELEMENTS.div_ceil(8 * (output.len() + inputs[0].array.len()) / items);
        let one = |(index, output): (usize, ArrayViewMut2<C>)| {
            work(
                alpha_beta,
                inputs.map(|input| input.over(item(input.array, index))),
                output_form.over(output),
            )
        };
        if items > per_task {
            output
                .outer_iter_mut()
                .into_par_iter()
                .enumerate()
                .with_min_len(per_task)
                .for_each(one);
        } else {
            output.outer_iter_mut().enumerate().for_each(one);
        }
        Ok(())
    }

    /// Runs `work` with the operands on the device, with the first and the last input.
    #[inline]
    fn on_device(
        &mut self,
        call: Call,
        types: Types,
        work: impl FnOnce(DeviceBlas, [DeviceCoefficient; 2], [Matrix; 2], Matrix) -> Result<()>,
    ) -> Result<()> {
        if self.output.array.is_empty() {
            return Ok(());
        }
        let (device_blas, alpha_beta) =
            (DeviceBlas { call, types }, self.alpha_beta.map(Coefficient::arguments));
        let (first, last, overwrites) = (&self.inputs[0], &self.inputs[N - 1], self.overwrites());
        let (output, form) = (&mut self.output.array, &self.output.form);
        let output = if overwrites { output.overwrite() } else { output.update() };
        if N == 1 {
            return call.with_resident([first.array.read(), output], |[input, output]| {
                work(
                    device_blas,
                    alpha_beta,
                    [Matrix::new(input, &first.form); 2],
                    Matrix::new(output, form),
                )
            });
        }
        call.with_resident([first.array.read(), last.array.read(), output], |[a, b, output]| {
            work(
                device_blas,
                alpha_beta,
                [Matrix::new(a, &first.form), Matrix::new(b, &last.form)],
                Matrix::new(output, form),
            )
        })
    }

    /// Whether the output's old elements are not needed.
    #[inline]
    fn overwrites(&self) -> bool {
        self.alpha_beta[1].is_known_zero() && self.output.form.is_general()
    }
}
