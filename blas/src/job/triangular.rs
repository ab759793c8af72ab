//! Products with a triangular matrix or its inverse that replace the other operand.

use super::{Job, Run};
use crate::form::{InputMatrix, OutputMatrix};
use crate::{Side, cpu};
use omnimath_backends::routine::Call;
use omnimath_backends::{Coefficient, Result, Scalar};
use omnimath_kernels::Types;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Action {
    /// B = αAB.
    Multiply,
    /// B = αA⁻¹B.
    Solve,
}

pub(crate) fn triangular<'a, T: Scalar>(
    call: Call,
    action: Action,
    side: Side,
    alpha: Coefficient<'a, T>,
    a: InputMatrix<'a, T>,
    b: OutputMatrix<'a, T>,
) -> Result<Job<'a, Action, T, T, T, 1>> {
    let (a, b) = if side == Side::Left { (a, b) } else { (a.t(), b.t()) };
    b.expect(call, [a.shape()[0], b.shape()[1]])?;
    Job::new(call, action, [alpha, T::one().into()], [a], b)
}

impl<T: Scalar> Run for Job<'_, Action, T, T, T, 1> {
    fn run(&mut self, call: Call) -> Result<()> {
        let action = self.kind;
        if call.is_cpu() {
            let copied = self.output.shape()[0].saturating_mul(3);
            return self
                .on_cpu(copied, |[alpha, _], [a, _], b| cpu::triangular(action, alpha, a, b));
        }
        self.on_device(call, Types::uniform(T::FORMAT), |device_blas, [alpha, _], [a, _], b| {
            match action {
                Action::Multiply => device_blas.trmm(alpha, a, b),
                Action::Solve => device_blas.trsm(alpha, a, b),
            }
        })
    }
}

/// C = αA⁻¹B + βC.
pub(crate) fn solve_into<'a, T: Scalar>(
    call: Call,
    alpha_beta: [Coefficient<'a, T>; 2],
    [a, b]: [InputMatrix<'a, T>; 2],
    c: OutputMatrix<'a, T>,
) -> Result<()> {
    b.expect(call, [a.shape()[0], b.shape()[1]])?;
    c.expect(call, b.shape())?;
    let mut job = Job::new(call, (), alpha_beta, [a, b], c)?;
    if call.is_cpu() {
        return job.on_cpu(cpu::solved_at_once(job.output.shape()), cpu::solve_into);
    }
    job.on_device(call, Types::uniform(T::FORMAT), |device_blas, alpha_beta, [a, b], c| {
        device_blas.solve_into(alpha_beta, a, b, c)
    })
}
