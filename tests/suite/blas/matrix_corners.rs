//! Special values in the routines on structured matrices.

use crate::harness::*;
use omnimath::Real;
use omnimath::blas::{Band, Diag, Side, Uplo};
use omnimath::ndarray::{array, s};
use omnimath::prelude::*;

real_tests!(gemv_ignores_what_zero_scales, gemv_takes_reversed_views);
device_tests!(zeros_of_a_structure_meet_no_infinity, extreme_pivots_neither_overflow_nor_underflow);

fn gemv_ignores_what_zero_scales<T: Real>(q: &Queue) {
    let (a, mut y) = (array![[1.0, 2.0], [3.0, 4.0]].mapv(T::narrow), [T::nan(); 2]);
    blas::gemv(q, T::one(), &a, [T::one(); 2], T::zero(), &mut y).unwrap();
    assert_eq!(y, reals([3.0, 7.0]));
    blas::gemv(q, T::zero(), a.mapv(|_| T::nan()), [T::nan(); 2], T::narrow(2.0), &mut y).unwrap();
    assert_eq!(y, reals([6.0, 14.0]));
}

fn gemv_takes_reversed_views<T: Real>(q: &Queue) {
    let (a, mut y) = (array![[1.0, 2.0], [3.0, 4.0]].mapv(T::narrow), [T::nan(); 2]);
    blas::gemv(q, T::one(), a.slice(s![..;-1, ..]), reals::<T, 2>([1.0, 10.0]), T::zero(), &mut y)
        .unwrap();
    assert_eq!(y, reals([43.0, 21.0]));
}

fn zeros_of_a_structure_meet_no_infinity(q: &Queue) {
    let (lower, infinity) = (array![[1.0f32, 0.0], [1.0, 1.0]], f32::INFINITY);
    let mut b = array![[1.0, 2.0], [infinity, infinity]];
    blas::trmm(q, Side::Left, Uplo::Lower, Diag::NonUnit, 1.0, &lower, &mut b).unwrap();
    blas::trsm(q, Side::Left, Uplo::Lower, Diag::NonUnit, 1.0, &lower, &mut b).unwrap();
    blas::trmv(q, Uplo::Lower, Diag::Unit, &lower, b.column_mut(0)).unwrap();
    assert_eq!(b, array![[1.0, 2.0], [infinity, infinity]]);

    let (lower, mut b) = (Array2::<f64>::ones((300, 300)), Array2::<f64>::ones((300, 300)));
    if q.device().info().has(omnimath::Capabilities::F64) {
        b.row_mut(299).fill(f64::INFINITY);
        blas::trmm(q, Side::Left, Uplo::Lower, Diag::Unit, 1.0, &lower, &mut b).unwrap();
        assert!(
            b.indexed_iter()
                .all(|((i, _), &x)| x == if i < 299 { (i + 1) as f64 } else { f64::INFINITY })
        );
    }

    let (diagonal, mut x) = (
        Band::triangle(Order::ColumnMajor, Uplo::Lower, array![[2.0f32, 2.0, 2.0]]),
        [infinity, 1.0, 2.0],
    );
    blas::tbmv(q, Diag::NonUnit, diagonal.clone(), &mut x).unwrap();
    assert_eq!(x, [infinity, 2.0, 4.0]);
    blas::tbsv(q, Diag::NonUnit, diagonal, &mut x).unwrap();
    assert_eq!(x, [infinity, 1.0, 2.0]);
}

fn extreme_pivots_neither_overflow_nor_underflow(q: &Queue) {
    for scale in [1e-37f32, 5e37] {
        let (pivot, mut x) = (Complex::new(3.0, 4.0) * scale, [Complex::new(0.0, 5.0) * scale]);
        blas::trsv(q, Uplo::Lower, Diag::NonUnit, array![[pivot]], &mut x).unwrap();
        assert_near(x[0].re, 0.8);
        assert_near(x[0].im, 0.6);
    }
}
