//! Reductions of vectors. Products are worked in `f64`.

use super::pairwise::sum_pairs;
use super::simd::{LANES, PARALLEL_ELEMENTS, vectorised};
use ndarray::{ArrayView1, Axis};
use num_complex::Complex64;
use num_traits::Float;
use omnimath_backends::{Floating, Real, Scalar};

/// The sum of `term` over the real and imaginary parts.
fn sum_parts<T: Floating>(x: ArrayView1<T>, term: impl Fn(f64) -> f64 + Sync) -> f64 {
    sum_pairs(x, x, &|x, _| {
        let x = x.to_c64();
        if T::FORMAT.is_complex() { term(x.re) + term(x.im) } else { term(x.re) }
    })
}

#[inline(always)]
fn abs1<T: Scalar>(z: T) -> T::Real {
    if T::FORMAT.is_complex() {
        z.parts().re.abs() + z.parts().im.abs()
    } else {
        z.parts().re.abs()
    }
}

pub(crate) fn asum<T: Floating>(x: ArrayView1<T>) -> f64 {
    sum_pairs(x, x, &|x, _| abs1(x.to_wide())).widen()
}

pub(crate) fn dot<T: Floating>(x: ArrayView1<T>, conjugated: bool, y: ArrayView1<T>) -> Complex64 {
    if T::FORMAT.is_complex() {
        sum_pairs(x, y, &|x, y| x.to_c64().conjugated_if(conjugated) * y.to_c64())
    } else {
        sum_pairs(x, y, &|x, y| x.to_c64().re * y.to_c64().re).into()
    }
}

pub(crate) fn nrm2<T: Floating>(x: ArrayView1<T>) -> f64 {
    // Above this, squares that underflowed are too small to matter.
    const SMALLEST_SAFE_SUM: f64 = 1e-200;
    let squares = sum_parts(x, |x| x * x);
    if squares.is_nan() || (SMALLEST_SAFE_SUM..f64::INFINITY).contains(&squares) {
        return squares.sqrt();
    }
    let largest =
        x.fold(0.0, |largest: f64, x| largest.max(x.to_c64().re.abs()).max(x.to_c64().im.abs()));
    if largest == 0.0 || largest.is_infinite() {
        return largest;
    }
    largest * sum_parts(x, |x| (x / largest).powi(2)).sqrt()
}

/// The first NaN, or else the first element whose `sign` (|re| + |im|) is the largest, and that
/// value. There must be an element.
pub(crate) fn extreme<T: Scalar>(x: ArrayView1<T>, sign: T::Real) -> (usize, T::Real) {
    let beats = |new: T::Real, old: T::Real| !old.is_nan() && (new.is_nan() || new > old);
    if x.len() > PARALLEL_ELEMENTS {
        let (low, high) = x.split_at(Axis(0), x.len() / 2);
        let (first, second) = rayon::join(|| extreme(low, sign), || extreme(high, sign));
        return if beats(second.1, first.1) { (low.len() + second.0, second.1) } else { first };
    }
    let size = |z: &T| sign * abs1(*z);
    let mut best = (0, size(&x[0]));
    vectorised(
        #[inline(always)]
        || {
            // Most runs hold nothing better, which vector instructions can tell.
            for (number, run) in x.axis_chunks_iter(Axis(0), 8 * LANES).enumerate() {
                if run.as_slice().is_none_or(|run| {
                    run.iter().fold(false, |any, z| any | size(z).is_nan() | (size(z) > best.1))
                }) {
                    for (i, size) in (number * 8 * LANES..).zip(run.iter().map(size)) {
                        best = if beats(size, best.1) { (i, size) } else { best };
                    }
                }
            }
        },
    );
    best
}
