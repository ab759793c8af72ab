//! Bad arguments are named, and nothing is written.

use crate::harness::*;
use omnimath::blas::{Band, Diag, Offset, Packed, Rearrangement, Side, Transpose, Uplo, grouped};
use omnimath::ndarray::{Array3, array};
use omnimath::prelude::*;

device_tests!(
    shapes_that_disagree,
    storage_that_cannot_hold_the_matrix,
    batches_that_disagree_or_overlap
);

const COLUMNS: Order = Order::ColumnMajor;

fn ones(rows: usize, columns: usize) -> Array2<f32> {
    Array2::ones((rows, columns))
}

fn shapes_that_disagree(q: &Queue) {
    let mut y = Guarded::new(q, &Array1::ones(3), Placing::ROWS, 1.0f32);
    let mut c = Guarded::new(q, &ones(3, 4), Placing::COLUMNS, 1.0);
    let (lower, unit, x) = (Uplo::Lower, Diag::Unit, [2.0f32; 3]);
    #[rustfmt::skip]
    let refusals = [
        (blas::swap(q, &mut [1.0; 2], y.view_mut()), "swap", "y", "[3], but must be [2]"),
        (blas::rot(q, &mut [1.0; 2], y.view_mut(), 0.0, 1.0), "rot", "y", "[3], but must be [2]"),
        (blas::rotm(q, &mut [1.0; 3], y.view_mut(), [0.0; 4]), "rotm", "param", "[5]"),
        (blas::gemv(q, 1.0, ones(3, 4), x, 0.0, y.view_mut()), "gemv", "x", "[3], but must be [4]"),
        (blas::gemv(q, 1.0, ones(4, 3), x, 0.0, y.view_mut()), "gemv", "y", "[3], but must be [4]"),
        (blas::symv(q, lower, 1.0, ones(3, 4), x, 0.0, y.view_mut()), "symv", "a", "square"),
        (blas::trsv(q, lower, unit, ones(2, 2), y.view_mut()), "trsv", "x", "[3], but must be [2]"),
        (blas::ger(q, 1.0, x, x, c.view_mut()), "ger", "a", "[3, 4], but must be [3, 3]"),
        (blas::syr2(q, lower, 1.0, x, [1.0; 2], &mut ones(3, 3)), "syr2", "y", "[2], but must be [3]"),
        (blas::syrk(q, lower, 1.0, ones(3, 2), 0.0, c.view_mut()), "syrk", "c", "square"),
        (blas::syr2k(q, lower, 1.0, ones(3, 2), ones(2, 2), 0.0, &mut ones(3, 3)), "syr2k", "b", "must be [3, 2]"),
        (blas::symm(q, Side::Right, lower, 1.0, ones(3, 3), ones(3, 4), 0.0, c.view_mut()), "symm", "b", "[3, 4], but must be [3, 3]"),
        (blas::trsm(q, Side::Right, lower, unit, 1.0, ones(3, 3), c.view_mut()), "trsm", "b", "[3, 4], but must be [3, 3]"),
        (blas::trsm_into(q, Side::Left, lower, unit, 1.0, ones(3, 3), ones(3, 5), 0.0, c.view_mut()), "trsm_into", "c", "must be [3, 5]"),
        (blas::omatcopy(q, 1.0, ones(4, 3), c.view_mut()), "omatcopy", "b", "must be [4, 3]"),
        (blas::omatadd(q, 1.0, ones(3, 4), 1.0, ones(4, 3), c.view_mut()), "omatadd", "b", "must be [3, 4]"),
        (blas::gemm_bias(q, 1.0, array![[1i8]], 0, array![[1u8, 2]], 0, 0.0, &mut array![[0, 0]], Offset::Row, [0]), "gemm_bias", "co", "must be [2]"),
    ];
    for (outcome, routine, argument, detail) in refusals {
        assert_refused(outcome, (routine, argument), detail);
    }
    y.assert_intact();
    c.assert_intact();
}

fn storage_that_cannot_hold_the_matrix(q: &Queue) {
    let (mut y, x) = (Guarded::new(q, &Array1::ones(3), Placing::ROWS, 1.0f32), [2.0f32; 3]);
    let (memory, two_sided) =
        (View::from(&[1.0f32; 9][..]), Band::new(COLUMNS, [3, 3], [1, 1], ones(3, 3)));
    let how = Rearrangement {
        order: COLUMNS,
        trans: Transpose::Trans,
        shape: [1, 3],
        ld_in: 1,
        ld_out: 2,
    };
    #[rustfmt::skip]
    let refusals = [
        (blas::gemv(q, 1.0, memory.as_matrix(COLUMNS, [3, 3], 2), x, 0.0, y.view_mut()), "gemv", "a", "2 is below 3"),
        (blas::gemv(q, 1.0, memory.as_matrix(COLUMNS, [3, 3], 4), x, 0.0, y.view_mut()), "gemv", "a", "but there are 9"),
        (blas::gemv(q, 1.0, ones(3, 3), x, 0.0, y.view_mut().unwrap().as_vector(3, 0)), "gemv", "y", "overlap"),
        (blas::gbmv(q, 1.0, Band::new(COLUMNS, [3, 3], [1, 1], ones(2, 3)), x, 0.0, y.view_mut()), "gbmv", "a", "[2, 3], but must be [3, 3]"),
        (blas::gbmv(q, 1.0, Band::new(Order::RowMajor, [3, 3], [usize::MAX, 1], ones(3, 2)), x, 0.0, y.view_mut()), "gbmv", "a", "[3, 2], but must be [3, "),
        (blas::tbsv(q, Diag::Unit, two_sided, y.view_mut()), "tbsv", "a", "one side must have none"),
        (blas::tpmv(q, Diag::Unit, Packed::new(COLUMNS, Uplo::Upper, [1.0; 7]), y.view_mut()), "tpmv", "a", "7 elements"),
        (blas::spr(q, 1.0, [1.0; 2], Packed::new(COLUMNS, Uplo::Upper, y.view_mut()).adjoint()), "spr", "a", "conjugated"),
        (blas::imatcopy(q, 2.0, y.view_mut().unwrap(), how).map(drop), "imatcopy", "ld_out", "2 is below 3"),
        (blas::imatcopy(q, 2.0, y.view_mut().unwrap(), Rearrangement { ld_in: 2, ..how }).map(drop), "imatcopy", "ld_in", "but there are 3"),
    ];
    for (outcome, routine, argument, detail) in refusals {
        assert_refused(outcome, (routine, argument), detail);
    }
    y.assert_intact();
}

fn batches_that_disagree_or_overlap(q: &Queue) {
    let (mut c, batch) = (Guarded::new(q, &Array1::ones(12), Placing::ROWS, 1.0f32), |items| {
        Array3::<f32>::ones((items, 2, 2))
    });
    let strided = c.view_mut().unwrap().as_strided(0, [3, 2, 2], [4, 1, 2]);
    assert_refused(
        blas::gemm_batch(q, 1.0, batch(3), batch(2), 0.0, strided),
        ("gemm_batch", "b"),
        "2 items, but that of `c` has 3",
    );
    let overlapping = c.view_mut().unwrap().as_strided(0, [3, 2, 2], [3, 1, 2]);
    assert_refused(
        blas::gemm_batch(q, 1.0, batch(3), batch(3), 0.0, overlapping),
        ("gemm_batch", "c"),
        "overlap",
    );
    let (first, second) = c.view_mut().unwrap().split_at(Axis(0), 4).unwrap();
    let items = [(1.0, [1.0; 4], first), (1.0, [1.0; 4], second)];
    assert_refused(
        grouped::axpy_batch(q, items),
        ("axpy_batch", "y"),
        "in item 1, its shape is [8], but must be [4]",
    );
    c.assert_intact();
}
