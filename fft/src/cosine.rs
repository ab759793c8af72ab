//! Cosine and sine transforms of types 2 and 3, defined and scaled as SciPy's are.

use crate::execution::Execution;
use crate::one_call::{Norm, lengths_along};
use crate::problem::Direction;
use omnimath_backends::routine::{Call, Operand, OperandMut};
use omnimath_backends::{Input, Output, Queue, Real, Result, copy};
use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

/// A cosine or sine transform. Each is the other's inverse, times 2n.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Type {
    /// yₖ = 2 Σⱼ xⱼ cos(πk(2j + 1)/2n), or with sin(π(k + 1)(2j + 1)/2n).
    #[default]
    Two,
    /// yⱼ = x₀ + 2 Σₖ xₖ cos(πk(2j + 1)/2n) for k from 1, or
    /// (−1)ʲ xₙ₋₁ + 2 Σₖ xₖ sin(π(k + 1)(2j + 1)/2n) for k up to n − 2.
    Three,
}

struct Choice {
    is_sine: bool,
    is_inverse: bool,
    kind: Type,
    norm: Norm,
}

fn transform<T: Real>(
    call: Call,
    choice: Choice,
    input: Operand<T>,
    axes: &[usize],
    output: OperandMut<T>,
) -> Result<()> {
    let Choice { is_sine, is_inverse, kind, norm } = choice;
    call.expect_shape("output", output.shape(), input.shape())?;
    if axes.is_empty() {
        return copy(call.queue(), input, output);
    }
    let lengths = lengths_along(call, axes, "input", input.shape())?;
    let scale = norm.scale(is_inverse, lengths.iter().map(|&length| 2.0 * length as f64).product());
    // A sine transform is the cosine one with alternate signs in time, and frequencies in reverse.
    let reversed = if is_sine { axes } else { &[] };
    let (direction, scale, edge, input, mut output) = if (kind == Type::Two) != is_inverse {
        (
            Direction::Forward,
            scale * (1 << axes.len()) as f64,
            FRAC_1_SQRT_2,
            input,
            output.reversed(reversed),
        )
    } else {
        (Direction::Backward, scale, SQRT_2, input.reversed(reversed), output)
    };
    let edge = T::narrow(if norm == Norm::Ortho { edge } else { 1.0 });
    Execution::new(call, axes, &lengths, direction, T::narrow(scale)).cosine(
        is_sine,
        edge,
        &input,
        &mut output,
    )
}

macro_rules! transforms {
    ($($(#[$doc:meta])* $name:ident: sine $is_sine:literal, inverse $is_inverse:literal;)*) => {$(
        $(#[$doc])*
        pub fn $name<T: Real>(
            queue: &Queue,
            kind: Type,
            input: impl Input<T>,
            axes: impl AsRef<[usize]>,
            norm: Norm,
            mut output: impl Output<T>,
        ) -> Result<()> {
            let (call, _span) = Call::computing::<T>(queue, concat!("fft::", stringify!($name)))?.traced();
            let choice = Choice { is_sine: $is_sine, is_inverse: $is_inverse, kind, norm };
            transform(call, choice, call.input("input", &input)?, axes.as_ref(), call.output("output", &mut output)?)
        }
    )*};
}

transforms! {
    /// The cosine transform along each of `axes`. An axis of n points counts as 2n for the `norm`,
    /// and [`Norm::Ortho`] also weights the end point so that the transform is orthogonal.
    dct: sine false, inverse false;
    /// The inverse of [`dct`] of the same type and norm.
    idct: sine false, inverse true;
    /// The sine transform, scaled as [`dct`] is.
    dst: sine true, inverse false;
    /// The inverse of [`dst`] of the same type and norm.
    idst: sine true, inverse true;
}
