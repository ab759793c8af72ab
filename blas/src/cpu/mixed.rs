//! Products of narrow types, in blocks that are widened first.

use super::{Matrix, MatrixMut, combination, plain, product, upright};
use crate::Byte;
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, Zip};
use num_traits::Zero;
use omnimath_backends::{Floating, Scalar};

const BLOCK: usize = 1024;

/// cᵢⱼ = finish([i, j], Σ widen(aᵢₗ) widen(bₗⱼ), cᵢⱼ).
fn by_blocks<A: Copy, B: Copy, C: Copy, W: Scalar>(
    (a, widen_a): (ArrayView2<A>, impl Fn(A) -> W),
    (b, widen_b): (ArrayView2<B>, impl Fn(B) -> W),
    mut c: ArrayViewMut2<C>,
    finish: impl Fn([usize; 2], W, C) -> C,
) {
    for (row, (a, mut c)) in
        a.axis_chunks_iter(Axis(0), BLOCK).zip(c.axis_chunks_iter_mut(Axis(0), BLOCK)).enumerate()
    {
        for (column, (b, c)) in b
            .axis_chunks_iter(Axis(1), BLOCK)
            .zip(c.axis_chunks_iter_mut(Axis(1), BLOCK))
            .enumerate()
        {
            let mut sums = Array2::zeros(c.dim());
            for (a, b) in a.axis_chunks_iter(Axis(1), BLOCK).zip(b.axis_chunks_iter(Axis(0), BLOCK))
            {
                let (a, b) = (a.mapv(&widen_a), b.mapv(&widen_b));
                product([W::one(); 2], plain(a.view()), plain(b.view()), plain(sums.view_mut()));
            }
            Zip::indexed(c).and(&sums).for_each(|(i, j), c, sum| {
                *c = finish([row * BLOCK + i, column * BLOCK + j], *sum, *c)
            });
        }
    }
}

/// An empty sum is not scaled, even by an infinity.
fn for_depth<T: Zero>(alpha: T, depth: usize) -> T {
    if depth == 0 { T::zero() } else { alpha }
}

pub(crate) fn halves<A: Floating, C: Floating<Wide = A::Wide>>(
    [alpha, beta]: [A::Wide; 2],
    [a, b]: [Matrix<A>; 2],
    c: MatrixMut<C>,
) {
    let alpha = for_depth(alpha, a.shape()[1]);
    by_blocks((upright(a), A::to_wide), (upright(b), A::to_wide), upright(c), |_, sum, c| {
        C::from_wide(combination(alpha, sum, beta, c.to_wide()))
    });
}

pub(crate) fn bytes_into_floats(
    [alpha, beta]: [f32; 2],
    [a, b]: [Matrix<i8>; 2],
    c: MatrixMut<f32>,
) {
    let alpha = for_depth(alpha, a.shape()[1]);
    by_blocks((upright(a), f64::from), (upright(b), f64::from), upright(c), |_, sum, c| {
        combination(alpha, sum as f32, beta, c)
    });
}

pub(crate) fn bytes_into_integers(weights: [f32; 2], [a, b]: [Matrix<i8>; 2], c: MatrixMut<i32>) {
    gemm_bias(weights, (upright(a), 0), (upright(b), 0), upright(c), |_| 0);
}

/// Each factor comes with the byte that means zero. An `f64` holds the sums exactly.
pub(crate) fn gemm_bias<A: Byte, B: Byte>(
    weights: [f32; 2],
    (a, a_zero): (ArrayView2<A>, A),
    (b, b_zero): (ArrayView2<B>, B),
    c: ArrayViewMut2<i32>,
    bias: impl Fn([usize; 2]) -> i32,
) {
    let [alpha, beta] = weights.map(f64::from);
    let (alpha, widen_a, widen_b) = (
        for_depth(alpha, a.ncols()),
        |a: A| f64::from(a.into() - a_zero.into()),
        |b: B| f64::from(b.into() - b_zero.into()),
    );
    by_blocks((a, widen_a), (b, widen_b), c, |index, sum, c| {
        (combination(alpha, sum, beta, c.into()) + f64::from(bias(index))).round_ties_even() as i32
    });
}
