//! Elementwise combinations of matrices.

use super::{Job, Run};
use crate::form::{InputMatrix, OutputMatrix};
use crate::{Side, cpu};
use omnimath_backends::routine::Call;
use omnimath_backends::{Coefficient, Result, Scalar};
use omnimath_kernels::Types;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Combination<'a, T: Scalar> {
    /// C = αA.
    Copy,
    /// C = αA + βC.
    AddTo,
    /// C = αA + βB, with this β.
    Add(Coefficient<'a, T>),
    /// C = diag(B) A.
    ScaleRows,
}

type Combining<'a, T, const N: usize> = Job<'a, Combination<'a, T>, T, T, T, N>;

/// B = αA.
pub(crate) fn copy<'a, T: Scalar>(
    call: Call,
    alpha: Coefficient<'a, T>,
    a: InputMatrix<'a, T>,
    b: OutputMatrix<'a, T>,
) -> Result<Combining<'a, T, 1>> {
    b.expect(call, a.shape())?;
    Job::new(call, Combination::Copy, [alpha, T::zero().into()], [a], b)
}

/// C = αA + βC.
pub(crate) fn add_to<'a, T: Scalar>(
    call: Call,
    alpha_beta: [Coefficient<'a, T>; 2],
    a: InputMatrix<'a, T>,
    c: OutputMatrix<'a, T>,
) -> Result<Combining<'a, T, 1>> {
    c.expect(call, a.shape())?;
    Job::new(call, Combination::AddTo, alpha_beta, [a], c)
}

/// C = αA + βB.
pub(crate) fn add<'a, T: Scalar>(
    call: Call,
    [alpha, beta]: [Coefficient<'a, T>; 2],
    terms: [InputMatrix<'a, T>; 2],
    c: OutputMatrix<'a, T>,
) -> Result<Combining<'a, T, 2>> {
    terms[1].expect(call, terms[0].shape())?;
    c.expect(call, terms[0].shape())?;
    Job::new(call, Combination::Add(beta), [alpha, T::zero().into()], terms, c)
}

/// C = diag(x) A, or A diag(x).
pub(crate) fn scale_lines<'a, T: Scalar>(
    call: Call,
    side: Side,
    a: InputMatrix<'a, T>,
    x: InputMatrix<'a, T>,
    c: OutputMatrix<'a, T>,
) -> Result<Combining<'a, T, 2>> {
    let (a, c) = if side == Side::Left { (a, c) } else { (a.t(), c.t()) };
    x.expect(call, [a.shape()[0], 1])?;
    c.expect(call, a.shape())?;
    Job::new(call, Combination::ScaleRows, [T::one().into(), T::zero().into()], [a, x], c)
}

impl<T: Scalar, const N: usize> Run for Job<'_, Combination<'_, T>, T, T, T, N> {
    fn run(&mut self, call: Call) -> Result<()> {
        let kind = self.kind;
        if call.is_cpu() {
            let b_weight = if let Combination::Add(beta) = kind { beta.get()? } else { T::zero() };
            let scales_rows = kind == Combination::ScaleRows;
            return self.on_cpu(0, |[alpha, beta], [a, b], c| match (scales_rows, N) {
                (true, _) => cpu::scale_rows(a, b, c),
                (false, 1) => cpu::add_to([alpha, beta], a, c),
                (false, _) => cpu::add([alpha, b_weight], [a, b], c),
            });
        }
        self.on_device(call, Types::uniform(T::FORMAT), |device_blas, [alpha, beta], [a, b], c| {
            match kind {
                Combination::Copy => device_blas.copy(alpha, a, c),
                Combination::AddTo => device_blas.add([alpha, beta], a, c, c),
                Combination::Add(beta) => device_blas.add([alpha, beta.arguments()], a, b, c),
                Combination::ScaleRows => device_blas.scale_rows(a, b, c),
            }
        })
    }
}
