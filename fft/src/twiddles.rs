//! Roots of unity, worked in double-double and rounded once.

use num_complex::Complex;
use omnimath_backends::Real;
use twofloat::{TwoFloat, consts::TAU};

/// exp(−2πi·k/n) for k from 0 to n − 1, where n is a power of two.
pub(crate) fn roots_of_unity<T: Real>(n: usize) -> Vec<Complex<T>> {
    // The first eighth of the circle gives the rest exactly, by symmetry.
    let turn = n.max(8);
    let eighth: Vec<(T, T)> = (0..=turn / 8)
        .map(|k| (TAU * (k as f64 / turn as f64)).sin_cos())
        .map(|(sine, cosine): (TwoFloat, TwoFloat)| (T::narrow(cosine.hi()), T::narrow(sine.hi())))
        .collect();
    let root = |k: usize| {
        let (quadrant, within) = (k / (turn / 4), k % (turn / 4));
        let (cosine, sine) = eighth.get(within).copied().unwrap_or_else(|| {
            let (cosine, sine) = eighth[turn / 4 - within];
            (sine, cosine)
        });
        (0..quadrant).fold(Complex::new(cosine, -sine), |z, _| Complex::new(z.im, -z.re))
    };
    (0..turn).step_by(turn / n).map(root).collect()
}

#[test]
fn roots_are_exact_on_the_axes_and_right_between() {
    let exact =
        [(1.0, 0.0), (0.0, -1.0), (-1.0, 0.0), (0.0, 1.0)].map(|(re, im)| Complex::new(re, im));
    assert_eq!(roots_of_unity::<f64>(4), exact);
    for (k, root) in roots_of_unity::<f64>(4096).into_iter().enumerate() {
        let plain = Complex::cis(-std::f64::consts::TAU * k as f64 / 4096.0);
        assert!((root - plain).norm() < 4.0 * f64::EPSILON, "root {k}");
    }
}
