//! Error bounds, scaled by epsilon and size. The benchmark checks its results against these too.

use omnimath::ndarray::{ArrayRef, Dimension, Zip};
use omnimath::num_complex::Complex;
use omnimath::{Floating, Real};

/// A sum of `k` products added in any order, and its scaling: this times (|α||A||B| + |β||C|).
pub fn product<T: Real>(k: usize) -> f64 {
    (k + 2) as f64 * T::epsilon().widen()
}

/// A sum of `n` terms added as a tree: this times the sum of their magnitudes.
pub fn reduction<T: Real>(n: usize) -> f64 {
    (4.0 + (n.max(1) as f64).log2()) * T::epsilon().widen()
}

/// The relative L2 error of a transform of `n` random points.
pub fn transform<T: Real>(n: usize) -> f64 {
    (n.max(2) as f64).log2().sqrt() * T::epsilon().widen()
}

/// The first element that is further from `expected` than `bound`. A NaN matches only a NaN.
pub fn first_mismatch<T: Real, D: Dimension + Copy>(
    found: &ArrayRef<T, D>,
    expected: &ArrayRef<f64, D>,
    bound: &ArrayRef<f64, D>,
) -> Option<String> {
    Zip::indexed(found).and(expected).and(bound).fold(
        None,
        |first, index, found, &expected, &bound| {
            let found = found.widen();
            let matches = found == expected
                || (found.is_nan() && expected.is_nan())
                || approx::abs_diff_eq!(found, expected, epsilon = bound);
            first.or_else(|| {
                (!matches).then(|| format!("at {index:?}: {found:e}, not {expected:e} ± {bound:e}"))
            })
        },
    )
}

/// ‖found − expected‖ / ‖expected‖, which is NaN if any element is.
pub fn relative_error<T: Floating, D: Dimension>(
    found: &ArrayRef<T, D>,
    expected: &ArrayRef<Complex<f64>, D>,
) -> f64 {
    let (error, size) =
        Zip::from(found).and(expected).fold((0.0, 0.0), |(error, size), &found, expected| {
            (error + (widen(found) - expected).norm_sqr(), size + expected.norm_sqr())
        });
    (error / size).sqrt()
}

pub fn widen<T: Floating>(z: T) -> Complex<f64> {
    z.to_c64()
}
