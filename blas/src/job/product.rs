//! C = αAB + βC, for any structure and storage.

use super::{Job, Run};
use crate::form::{InputMatrix, OutputMatrix};
use crate::{MultipliesInto, Side};
use omnimath_backends::routine::Call;
use omnimath_backends::{Coefficient, Element, Result};

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Product;

/// At most one of the three may have a structure, and a band or packed one must meet a vector.
#[inline(always)]
pub(crate) fn product<'a, A: MultipliesInto<C>, C: Element>(
    call: Call,
    alpha_beta: [Coefficient<'a, A::Scalar>; 2],
    operands: [InputMatrix<'a, A>; 2],
    c: OutputMatrix<'a, C>,
) -> Result<Job<'a, Product, A::Scalar, A, C, 2>> {
    let ([m, k], [_, n]) = (operands[0].shape(), operands[1].shape());
    operands[1].expect(call, [k, n])?;
    c.expect(call, [m, n])?;
    Job::new(call, Product, alpha_beta, operands, c)
}

/// A matrix product with the square `a` on one side of `b`, as the transposed one from the left.
pub(crate) fn sided<'a, T>(
    side: Side,
    operands: [InputMatrix<'a, T>; 2],
    c: OutputMatrix<'a, T>,
) -> ([InputMatrix<'a, T>; 2], OutputMatrix<'a, T>) {
    if side == Side::Left { (operands, c) } else { (operands.map(InputMatrix::t), c.t()) }
}

impl<A: MultipliesInto<C>, C: Element> Run for Job<'_, Product, A::Scalar, A, C, 2> {
    fn run(&mut self, call: Call) -> Result<()> {
        if call.is_cpu() {
            // A vector is made dense, and its sums are kept apart.
            let ([m, k], [_, n]) = (self.inputs[0].shape(), self.inputs[1].shape());
            let copied = if m.min(n) == 1 { k.saturating_add(m.max(n)) } else { 0 };
            return self.on_cpu(copied, A::on_cpu);
        }
        self.on_device(call, A::TYPES, |device_blas, alpha_beta, [a, b], c| {
            device_blas.product(alpha_beta, a, b, c)
        })
    }
}
