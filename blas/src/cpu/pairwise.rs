//! Accurate sums.

use super::simd::{LANES, PARALLEL_ELEMENTS, sum_line, vectorised};
use ndarray::{ArrayView1, Axis};
use num_traits::Zero;

const LEAF: usize = 128 * LANES;

/// Σ term(xᵢ, yᵢ), halving recursively. The order does not depend on the number of threads.
pub(super) fn sum_pairs<T: Copy + Sync, S: Copy + Zero + Send>(
    x: ArrayView1<T>,
    y: ArrayView1<T>,
    term: &(impl Fn(T, T) -> S + Sync),
) -> S {
    if x.len() <= LEAF {
        return vectorised(
            #[inline(always)]
            || sum_line(x, y, term),
        );
    }
    let half = (x.len() / 2).next_multiple_of(LANES);
    let ((x_low, x_high), (y_low, y_high)) = (x.split_at(Axis(0), half), y.split_at(Axis(0), half));
    let (low, high) = (|| sum_pairs(x_low, y_low, term), || sum_pairs(x_high, y_high, term));
    let (low, high) =
        if x.len() > PARALLEL_ELEMENTS { rayon::join(low, high) } else { (low(), high()) };
    low + high
}
