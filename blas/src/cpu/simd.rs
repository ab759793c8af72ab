//! Inner loops, compiled for the widest vector instructions that this processor has.

use ndarray::{ArrayView1, ArrayViewMut1, Zip};
use num_traits::Zero;

/// Independent running sums, which the compiler turns into vector instructions.
pub(super) const LANES: usize = 16;

#[inline(always)]
pub(super) fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}

/// yᵢ = new(xᵢ, yᵢ).
#[inline(always)]
pub(super) fn update_line<X: Copy, Y: Copy>(
    x: ArrayView1<X>,
    mut y: ArrayViewMut1<Y>,
    new: impl Fn(X, Y) -> Y,
) {
    match x.as_slice().zip(y.as_slice_mut()) {
        Some((x, y)) => y.iter_mut().zip(x).for_each(|(y, x)| *y = new(*x, *y)),
        None => Zip::from(y).and(x).for_each(|y, x| *y = new(*x, *y)),
    }
}

/// Σ term(xᵢ, yᵢ), in an order that does not depend on the processor.
#[inline(always)]
pub(super) fn sum_line<T: Copy, S: Copy + Zero>(
    x: ArrayView1<T>,
    y: ArrayView1<T>,
    term: impl Fn(T, T) -> S,
) -> S {
    let mut sums = [S::zero(); LANES];
    let mut rest = S::zero();
    match x.as_slice().zip(y.as_slice()) {
        Some((x, y)) => {
            let ((x, x_rest), (y, y_rest)) = (x.as_chunks::<LANES>(), y.as_chunks::<LANES>());
            x_rest.iter().zip(y_rest).for_each(|(x, y)| rest = rest + term(*x, *y));
            if x.is_empty() {
                return rest;
            }
            for (x, y) in x.iter().zip(y) {
                for lane in 0..LANES {
                    sums[lane] = sums[lane] + term(x[lane], y[lane]);
                }
            }
        }
        None => Zip::indexed(x)
            .and(y)
            .for_each(|i, x, y| sums[i % LANES] = sums[i % LANES] + term(*x, *y)),
    }
    sums.into_iter().fold(rest, |total, sum| total + sum)
}
