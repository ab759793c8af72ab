//! The special functions that C's library lacks.

use super::c;
use crate::expr::Expr;
use omnimath_backends::Real;
use omnimath_kernels::polynomials::{DOUBLE, SINGLE};
use std::f64::consts::{EULER_GAMMA, FRAC_1_SQRT_2, PI, SQRT_2};

fn by_precision<T: Real, V>(single: V, double: V) -> V {
    if size_of::<T>() == 4 { single } else { double }
}

/// From the highest degree down.
fn horner<T: Real>(x: Expr<T>, coefficients: impl Iterator<Item = f64>) -> Expr<T> {
    coefficients.map(c::<T>).reduce(|sum, next| sum.mul_add(x, next)).expect("there is a term")
}

pub(super) fn cdfnorm<T: Real>(x: Expr<T>) -> Expr<T> {
    let c = c::<T>;
    // In the lower tail, erfc magnifies the rounding of its argument by 2t², so that is made good.
    let (t, rest) =
        (x * c(-FRAC_1_SQRT_2), FRAC_1_SQRT_2 - T::FRAC_1_SQRT_2().widen() - 4.833646656726457e-17);
    let lost = x.mul_add(c(-rest), x.mul_add(c(-FRAC_1_SQRT_2), -t));
    let change = (t.gt(c(0.5)) & t.lt(c(30.0))).select(c(-2.0) * t * lost, c(0.0));
    let rough = t.erfc() * c(0.5);
    rough.mul_add(change, rough)
}

/// The z for which a normal variate lies beyond ±z with chance `tails`, and within with chance `middle`.
/// It uses the samplers' polynomials, which reach as far as their fractions do.
fn near_quantile<T: Real>(tails: Expr<T>, middle: Expr<T>) -> Expr<T> {
    let (c, w) = (c::<T>, -tails.mul_add(middle, tails).ln());
    let terms = |single: &'static [f32], double: &'static [f64]| {
        (0..by_precision::<T, _>(single.len(), double.len()))
            .map(move |at| if size_of::<T>() == 4 { single[at].into() } else { double[at] })
    };
    let middle_of_tail =
        by_precision::<T, _>(SINGLE.quantile_tail_middle.into(), DOUBLE.quantile_tail_middle);
    let central = horner(w - c(3.125), terms(SINGLE.quantile, DOUBLE.quantile));
    let far =
        horner(w.sqrt() - c(middle_of_tail), terms(SINGLE.quantile_tail, DOUBLE.quantile_tail));
    tails.eq(c(0.0)).select(c(f64::INFINITY), middle * w.lt(c(6.25)).select(central, far))
}

/// The inverse of erfc beyond that reach: the asymptotic form, and then a Newton step on its logarithm.
fn far_erfcinv<T: Real>(y: Expr<T>) -> Expr<T> {
    let (c, depth) = (c::<T>, -y.ln());
    let refined = |square: Expr<T>, _| {
        depth - c(0.5) * ((square + c(1.0) - c(0.75) / (square + c(2.7))) * c(PI)).ln()
    };
    let r = (0..by_precision::<T, _>(2, 4)).fold(depth, refined).sqrt();
    // Laplace's continued fraction for exp(−r²) / (√π erfc r).
    let (mut above, mut below) = (r, c(1.0));
    for level in (1..=by_precision::<T, _>(5, 12)).rev() {
        (above, below) = (r.mul_add(above, below * c(f64::from(level) / 2.0)), above);
    }
    let ratio = above / below;
    r - (r.mul_add(r, -depth) + (ratio * c(PI.sqrt())).ln()) / (ratio * c(2.0))
}

/// `scale` times the inverse of erfc.
fn scaled_erfcinv<T: Real>(y: Expr<T>, scale: f64) -> Expr<T> {
    let (c, middle) = (c::<T>, c::<T>(1.0) - y);
    let tails = y.min(c(2.0) - y);
    let is_far =
        tails.lt(c(by_precision::<T, _>(2f64.powi(-31), 2f64.powi(-63)))) & tails.gt(c(0.0));
    let near = near_quantile(tails, middle.abs()) * c(scale / SQRT_2);
    is_far.select(far_erfcinv(tails) * c(scale), near).copysign(middle)
}

pub(super) fn erfcinv<T: Real>(y: Expr<T>) -> Expr<T> {
    scaled_erfcinv(y, 1.0)
}

pub(super) fn cdfnorminv<T: Real>(p: Expr<T>) -> Expr<T> {
    c::<T>(0.0) - scaled_erfcinv(p + p, SQRT_2)
}

pub(super) fn erfinv<T: Real>(y: Expr<T>) -> Expr<T> {
    (near_quantile(c::<T>(1.0) - y.abs(), y.abs()) * c::<T>(FRAC_1_SQRT_2)).copysign(y)
}

/// The power series up to one, and the continued fraction from there.
pub(super) fn expint1<T: Real>(x: Expr<T>) -> Expr<T> {
    let c = c::<T>;
    let term =
        |k: u32| -1.0 / (1..=k).fold(f64::from(k), |product, factor| -product * f64::from(factor));
    let series = horner(x, (1..=by_precision::<T, _>(10, 18)).rev().map(term))
        .mul_add(x, c(-EULER_GAMMA))
        - x.ln();
    let levels = (1..=by_precision::<T, _>(24, 100)).rev().map(f64::from);
    let deeper = levels.fold(c(0.0), |deeper, k| c(k * k) / (x + c(2.0 * k + 1.0) - deeper));
    x.le(c(1.0)).select(series, (-x).exp() / (x + c(1.0) - deeper))
}
