//! Products of narrow types, in blocks that are widened first.

use super::{Matrix, MatrixMut, combination, plain, product, upright};
use crate::Byte;
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, ShapeBuilder, Zip};
use num_traits::Zero;
use omnimath_backends::routine::PARALLEL_ELEMENTS;
use omnimath_backends::{Element, Floating, Scalar, vectorised};

const BLOCK: usize = 1024;

/// cᵢⱼ = finish([i, j], Σ widen(aᵢₗ) widen(bₗⱼ), cᵢⱼ). Each `depth` terms are added as `W`, and those sums as `S`.
fn by_blocks<A: Copy, B: Copy, C: Element, W: Scalar, S: Scalar + From<W>>(
    (a, widen_a): (ArrayView2<A>, impl Fn(A) -> W),
    (b, widen_b): (ArrayView2<B>, impl Fn(B) -> W),
    mut c: ArrayViewMut2<C>,
    depth: usize,
    finish: impl Fn([usize; 2], S, C) -> C + Sync,
) {
    for (row, (a, mut c)) in
        a.axis_chunks_iter(Axis(0), BLOCK).zip(c.axis_chunks_iter_mut(Axis(0), BLOCK)).enumerate()
    {
        for (column, (b, c)) in b
            .axis_chunks_iter(Axis(1), BLOCK)
            .zip(c.axis_chunks_iter_mut(Axis(1), BLOCK))
            .enumerate()
        {
            let shape = c.raw_dim().set_f(c.strides()[0].abs() < c.strides()[1].abs());
            let (mut sums, mut latest) = (Array2::<S>::zeros(shape), Array2::zeros(shape));
            for (a, b) in a.axis_chunks_iter(Axis(1), depth).zip(b.axis_chunks_iter(Axis(0), depth))
            {
                let (a, b) = (vectorised!(a.mapv(&widen_a)), vectorised!(b.mapv(&widen_b)));
                let alpha_beta = [W::one(), W::zero()];
                product(alpha_beta, plain(a.view()), plain(b.view()), plain(latest.view_mut()));
                sums.zip_mut_with(&latest, |sum, &latest| *sum += latest.into());
            }
            let each = |(i, j), c: &mut C, sum: &S| {
                *c = finish([row * BLOCK + i, column * BLOCK + j], *sum, *c)
            };
            let elements = Zip::indexed(c).and(&sums);
            if sums.len() > PARALLEL_ELEMENTS {
                elements.par_for_each(each)
            } else {
                elements.for_each(each)
            }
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
    by_blocks(
        (upright(a), A::to_wide),
        (upright(b), A::to_wide),
        upright(c),
        BLOCK,
        |_, sum, c| C::from_wide(combination(alpha, sum, beta, c.to_wide())),
    );
}

pub(crate) fn bytes_into_floats(
    [alpha, beta]: [f32; 2],
    [a, b]: [Matrix<i8>; 2],
    c: MatrixMut<f32>,
) {
    let alpha = for_depth(alpha, a.shape()[1]);
    exactly((upright(a), 0), (upright(b), 0), upright(c), |_, sum, c| {
        combination(alpha, sum as f32, beta, c)
    });
}

pub(crate) fn bytes_into_integers(
    alpha_beta: [f32; 2],
    [a, b]: [Matrix<i8>; 2],
    c: MatrixMut<i32>,
) {
    gemm_bias(alpha_beta, (upright(a), 0), (upright(b), 0), upright(c), |_| 0);
}

/// Each operand comes with the byte that means zero. Sums are kept short enough for an `f32` to hold.
fn exactly<A: Byte, B: Byte, C: Element>(
    (a, a_zero): (ArrayView2<A>, A),
    (b, b_zero): (ArrayView2<B>, B),
    c: ArrayViewMut2<C>,
    finish: impl Fn([usize; 2], f64, C) -> C + Sync,
) {
    let depth = (1 << f32::MANTISSA_DIGITS) / (bandwidths(a_zero) * bandwidths(b_zero));
    let widen_a = |a: A| (a.into() - a_zero.into()) as f32;
    by_blocks((a, widen_a), (b, |b: B| (b.into() - b_zero.into()) as f32), c, depth, finish);
}

/// How far a byte can be from `zero`.
fn bandwidths<B: Byte>(zero: B) -> usize {
    let ends = [0u8, 127, 128, 255].map(bytemuck::cast::<u8, B>);
    ends.into_iter().map(|end| end.into().abs_diff(zero.into())).fold(0, u32::max) as usize
}

/// Each operand comes with the byte that means zero.
pub(crate) fn gemm_bias<A: Byte, B: Byte>(
    alpha_beta: [f32; 2],
    a: (ArrayView2<A>, A),
    b: (ArrayView2<B>, B),
    c: ArrayViewMut2<i32>,
    bias: impl Fn([usize; 2]) -> i32 + Sync,
) {
    let [alpha, beta] = alpha_beta.map(f64::from);
    let alpha = for_depth(alpha, a.0.ncols());
    exactly(a, b, c, |index, sum, c| {
        (combination(alpha, sum, beta, c.into()) + f64::from(bias(index))).round_ties_even() as i32
    });
}
