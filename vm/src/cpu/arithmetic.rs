//! Each operation, on registers.

use crate::graph::{Op, Type, with_type};
use bytemuck::{cast_slice, cast_slice_mut};
use num_traits::AsPrimitive;
use omnimath_backends::{Element, vectorised};

/// A real number or an integer.
pub(crate) trait Part: Element + PartialOrd {
    /// Integers wrap.
    fn plus(self, other: Self) -> Self;
}

macro_rules! parts {
    ($plus:path: $($type:ty),*) => {$(
        impl Part for $type {
            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                $plus(self, other)
            }
        }
    )*};
}
parts!(Self::wrapping_add: i32, u32, i64, u64);
parts!(std::ops::Add::add: f32, f64);

/// One operation's registers.
struct Registers<'a> {
    operands: [&'a [u32]; 3],
    result: &'a mut [u32],
}

impl Registers<'_> {
    #[inline(always)]
    fn each<A: Element, B: Element, R: Element>(self, operation: impl Fn(A, B, B) -> R) {
        let [a, b, c] = self.operands;
        let operands =
            cast_slice::<_, A>(a).iter().zip(cast_slice::<_, B>(b)).zip(cast_slice::<_, B>(c));
        for (result, ((&a, &b), &c)) in cast_slice_mut(self.result).iter_mut().zip(operands) {
            *result = operation(a, b, c);
        }
    }

    #[inline(always)]
    fn binary<T: Element>(self, operation: impl Fn(T, T) -> T) {
        self.each(
            #[inline(always)]
            |a, b, _| operation(a, b),
        );
    }
}

/// `types` are those of the result and of the last operand. Operands that it lacks repeat that one.
pub(super) fn apply(op: Op, [own, operand]: [Type; 2], operands: [&[u32]; 3], result: &mut [u32]) {
    let r = Registers { operands, result };
    vectorised!(match op {
        Op::Cast =>
            with_type!(operand, A => with_type!(own, R => r.each(|a: A, _: A, _| AsPrimitive::<R>::as_(a)))),
        Op::Less => with_type!(operand, T => r.each(|a: T, b: T, _| u32::from(a < b))),
        Op::LessOrEqual => with_type!(operand, T => r.each(|a: T, b: T, _| u32::from(a <= b))),
        Op::Equal => with_type!(operand, T => r.each(|a: T, b: T, _| u32::from(a == b))),
        Op::Select if own.words() == 1 =>
            r.each(|holds: u32, yes: u32, no| if holds != 0 { yes } else { no }),
        Op::Select => r.each(|holds: u32, yes: u64, no| if holds != 0 { yes } else { no }),
        _ if own.is_float() => with_type!(own, T => match op {
            Op::Add => r.binary::<T>(|a, b| a + b),
            Op::Sub => r.binary::<T>(|a, b| a - b),
            Op::Mul => r.binary::<T>(|a, b| a * b),
            Op::Div => r.binary::<T>(|a, b| a / b),
            Op::Rem => r.binary::<T>(|a, b| a % b),
            Op::Neg => r.binary::<T>(|a, _| -a),
            Op::MulAdd => r.each(#[inline(always)] |a: T, b: T, c| a.mul_add(b, c)),
            Op::ProductPlus => r.each(|a: T, b: T, c| a * b + c),
            Op::ProductLess => r.each(|a: T, b: T, c| a * b - c),
            Op::LessProduct => r.each(|a: T, b: T, c| c - a * b),
            Op::Call(builtin) => {
                builtin.on_host::<T>(cast_slice(operands[0]), cast_slice(operands[1]), cast_slice_mut(r.result));
            }
            _ => unreachable!("{op:?} is not offered for floats"),
        }; F32 f32, F64 f64),
        _ => with_type!(own, T => match op {
            Op::Add => r.binary(T::wrapping_add),
            Op::Sub => r.binary(T::wrapping_sub),
            Op::Mul => r.binary(T::wrapping_mul),
            Op::Div => r.binary::<T>(|a, b| if b == 0 { 0 } else { a.wrapping_div(b) }),
            Op::Rem => r.binary::<T>(|a, b| a.checked_rem(b).unwrap_or(0)),
            Op::Neg => r.binary::<T>(|a, _| a.wrapping_neg()),
            Op::And => r.binary::<T>(|a, b| a & b),
            Op::Or => r.binary::<T>(|a, b| a | b),
            Op::Xor => r.binary::<T>(|a, b| a ^ b),
            Op::Shl => r.binary::<T>(|a, b| a.wrapping_shl(b.as_())),
            Op::Shr => r.binary::<T>(|a, b| a.wrapping_shr(b.as_())),
            _ => unreachable!("{op:?} is not offered for integers"),
        }; I32 i32, U32 u32, I64 i64, U64 u64),
    });
}
