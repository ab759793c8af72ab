//! Trigonometry in degrees and half turns, where arguments are reduced exactly.

use super::c;
use crate::expr::Expr;
use omnimath_backends::Real;
use std::f64::consts::PI;

#[derive(Clone, Copy)]
pub(super) enum Unit {
    Degrees,
    HalfTurns,
}

pub(super) fn sin_cos<T: Real>(x: Expr<T>, unit: Unit) -> (Expr<T>, Expr<T>) {
    let c = c::<T>;
    // The unit in radians is given in two terms.
    let (within_turn, quarter, radians, rest) = match unit {
        Unit::Degrees => (x.remainder(c(360.0)), 90.0, PI / 180.0, 2.9486522708701687e-19),
        Unit::HalfTurns => {
            ((x * c(0.5)).rint().mul_add(c(-2.0), x), 0.5, PI, 1.2246467991473532e-16)
        }
    };
    let quarters = (within_turn * c(1.0 / quarter)).rint();
    let offset = quarters.mul_add(c(-quarter), within_turn);
    let angle = offset.mul_add(c(radians), offset * c(radians - T::narrow(radians).widen() + rest));
    let (sine, cosine, turned) = (angle.sin(), angle.cos(), quarters.abs());
    let (is_odd, is_opposite) = (turned.eq(c(1.0)), turned.eq(c(2.0)));
    let (sine, cosine) = (
        is_odd.select(quarters * cosine, is_opposite.select(-sine, sine)),
        is_odd.select(-quarters * sine, is_opposite.select(-cosine, cosine)),
    );
    // As IEEE 754 has it, a zero sine has the sign of x, and a zero cosine is positive.
    (sine.eq(c(0.0)).select(c(0.0).copysign(x), sine), cosine + c(0.0))
}

pub(super) fn tan<T: Real>(x: Expr<T>, unit: Unit) -> Expr<T> {
    let (sine, cosine) = sin_cos(x, unit);
    sine / cosine
}
