//! Sums on the CPU. Statistics share them; they are not part of the stable API.

use ndarray::{ArrayView1, Axis, Zip};
use omnimath_backends::Real;
use omnimath_backends::routine::PARALLEL_ELEMENTS;

/// Independent running sums, which the compiler turns into vector instructions.
const LANES: usize = 8;
const LEAF: usize = 128 * LANES;

/// Σ term(xᵢ, yᵢ) in `f64`, halving recursively. The order does not depend on the number of threads.
pub fn sum_pairs<T: Real>(
    x: ArrayView1<T>,
    y: ArrayView1<T>,
    term: &(impl Fn(f64, f64) -> f64 + Sync),
) -> f64 {
    if x.len() > LEAF {
        let half = (x.len() / 2).next_multiple_of(LANES);
        let ((x_low, x_high), (y_low, y_high)) =
            (x.split_at(Axis(0), half), y.split_at(Axis(0), half));
        let (low, high) = (|| sum_pairs(x_low, y_low, term), || sum_pairs(x_high, y_high, term));
        let (low, high) =
            if x.len() > PARALLEL_ELEMENTS { rayon::join(low, high) } else { (low(), high()) };
        return low + high;
    }
    let mut sums = [0.0; LANES];
    let mut done = 0;
    if let Some((x, y)) = x.as_slice().zip(y.as_slice()) {
        for (x, y) in x.as_chunks::<LANES>().0.iter().zip(y.as_chunks::<LANES>().0) {
            (0..LANES).for_each(|lane| sums[lane] += term(x[lane].widen(), y[lane].widen()));
        }
        done = x.len() / LANES * LANES;
    }
    Zip::indexed(x.split_at(Axis(0), done).1)
        .and(y.split_at(Axis(0), done).1)
        .for_each(|i, x, y| sums[i % LANES] += term(x.widen(), y.widen()));
    sums.into_iter().fold(0.0, |total, sum| total + sum)
}

/// Σ term(xᵢ), likewise.
pub fn sum<T: Real>(x: ArrayView1<T>, term: impl Fn(f64) -> f64 + Sync) -> f64 {
    sum_pairs(x, x, &|x, _| term(x))
}
