//! Gram matrices by pairwise summation, whose error grows only with the logarithm of the depth.

use super::{plain, product};
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis};
use omnimath_backends::Real;
use rayon::prelude::*;

/// The side of a block of the result, which stays in the cache.
const BLOCK: usize = 96;
/// Products that are added in sequence, and how many such sums are.
const RUN: usize = 32;
const RUNS: usize = 8;
/// Multiply-adds that are worth handing to another thread.
const PARALLEL_PRODUCTS: usize = 1 << 21;

/// The lower triangle of ZᵀZ. Blocks on the diagonal are written whole.
pub(crate) fn gram<T: Real>(z: ArrayView2<T>, mut c: ArrayViewMut2<T>) {
    let panels: Vec<_> = z.axis_chunks_iter(Axis(1), BLOCK).collect();
    let strips = c.axis_chunks_iter_mut(Axis(0), BLOCK).into_par_iter().enumerate();
    strips.for_each(|(row, mut strip)| {
        for (mut block, &panel) in strip.axis_chunks_iter_mut(Axis(1), BLOCK).zip(&panels[..=row]) {
            block.assign(&inner_products(panels[row], panel));
        }
    });
}

/// AᵀB.
fn inner_products<T: Real>(a: ArrayView2<T>, b: ArrayView2<T>) -> Array2<T> {
    if a.nrows() <= RUN * RUNS {
        let mut sums = Array2::zeros((a.ncols(), b.ncols()));
        for (a, b) in a.axis_chunks_iter(Axis(0), RUN).zip(b.axis_chunks_iter(Axis(0), RUN)) {
            product([T::one(); 2], plain(a.t()), plain(b), plain(sums.view_mut()));
        }
        return sums;
    }
    let middle = (a.nrows() / 2).next_multiple_of(RUN * RUNS);
    let is_large = a.len() * b.ncols() > PARALLEL_PRODUCTS;
    let (a, b) = (a.split_at(Axis(0), middle), b.split_at(Axis(0), middle));
    let (first, second) = (|| inner_products(a.0, b.0), || inner_products(a.1, b.1));
    let (first, second) = if is_large { rayon::join(first, second) } else { (first(), second()) };
    first + second
}
