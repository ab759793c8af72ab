//! The CPU reference.

use crate::pairwise::{sum, sum_pairs};
use ndarray::{ArrayView1, ArrayView2, ArrayViewMut1, ArrayViewMut2, Zip};
use omnimath_backends::Real;
use omnimath_backends::routine::PARALLEL_ELEMENTS;

pub(crate) fn axpy<T: Real>(alpha: T, x: ArrayView1<T>, y: ArrayViewMut1<T>) {
    if alpha.is_zero() {
        return;
    }
    let (pairs, update) = (Zip::from(y).and(x), |y: &mut T, x: &T| *y += alpha * *x);
    if x.len() > PARALLEL_ELEMENTS { pairs.par_for_each(update) } else { pairs.for_each(update) }
}

pub(crate) fn dot<T: Real>(x: ArrayView1<T>, y: ArrayView1<T>) -> T {
    T::narrow(sum_pairs(x, y, &|x, y| x * y))
}

pub(crate) fn nrm2<T: Real>(x: ArrayView1<T>) -> T {
    // Above this, squares that underflowed are too small to matter.
    const SMALLEST_SAFE_SUM: f64 = 1e-200;
    let squares = sum(x, |x| x * x);
    if squares.is_nan() || (SMALLEST_SAFE_SUM..f64::INFINITY).contains(&squares) {
        return T::narrow(squares.sqrt());
    }
    let largest = x.fold(0.0, |largest: f64, x| largest.max(x.widen().abs()));
    if largest == 0.0 || largest.is_infinite() {
        return T::narrow(largest);
    }
    T::narrow(largest * sum(x, |x| (x / largest).powi(2)).sqrt())
}

pub(crate) fn gemm<T: Real>(
    alpha: T,
    a: ArrayView2<T>,
    b: ArrayView2<T>,
    beta: T,
    mut c: ArrayViewMut2<T>,
) {
    let ((m, k), n) = (a.dim(), b.ncols());
    assert!(b.nrows() == k && c.dim() == (m, n));
    if alpha.is_zero() || k == 0 {
        return c.mapv_inplace(|c| if beta.is_zero() { T::zero() } else { beta * c });
    }
    let [a_strides, b_strides, c_strides] =
        [a.strides(), b.strides(), c.strides()].map(|strides| [strides[0], strides[1]]);
    // SAFETY: the pointers, sizes and strides are those of live views, and `c` is exclusive.
    // That crate takes column strides first, and names the two coefficients the other way round.
    #[rustfmt::skip]
    unsafe {
        gemm::gemm(
            m, n, k,
            c.as_mut_ptr(), c_strides[1], c_strides[0], !beta.is_zero(),
            a.as_ptr(), a_strides[1], a_strides[0],
            b.as_ptr(), b_strides[1], b_strides[0],
            beta, alpha, false, false, false, gemm::Parallelism::Rayon(0),
        );
    };
}
