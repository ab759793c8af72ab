//! Properties of the strided and grouped batches.

use super::level3::seen_from;
use super::structures::*;
use super::trial::*;
use omnimath::blas::{Side, grouped};
use omnimath::ndarray::{Array3, ArrayView2, array};
use omnimath::num_complex::Complex64;
use omnimath::prelude::*;
use omnimath::{Element, Result, Scalar};

properties! {
    strided: [[3, 4, 3], [20, 9, 70]], [70, 70, 70];
    in_groups: [[3, 4, 3]], [30, 30, 30];
}
real_tests!(batches_pass_65535);
device_tests!(items_of_a_group_may_differ_in_everything, items_of_a_group_may_lie_anywhere);

pub fn strided<T: Scalar>(t: &mut Trial, shape @ [m, n, _]: [usize; 3]) {
    let items = if m * n < 200 { t.pick(&[700, 333, 1]) } else { t.pick(&[7, 40, 0]) };
    every_routine::<T>(t, shape, items, false);
}

fn in_groups<T: Scalar>(t: &mut Trial, shape: [usize; 3]) {
    every_routine::<T>(t, shape, 5, true);
    every_routine::<T>(t, shape, 130, true);
}

/// The first few stay evenly spaced, and the rest do so only in pairs.
fn scrambled<V>(items: impl Iterator<Item = V>) -> impl Iterator<Item = V> {
    let mut numbered: Vec<_> = items.enumerate().collect();
    numbered.sort_by_key(|&(number, _)| if number < 12 { 0 } else { 1 + number.pow(3) % 131 });
    numbered.into_iter().map(|(_, item)| item)
}

fn each<T: Element, const N: usize, const M: usize>(
    batch: View<T, N>,
) -> impl Iterator<Item = View<T, M>> {
    scrambled((0..batch.shape()[0]).map(move |item| batch.index_axis(Axis(0), item).unwrap()))
}

fn each_mut<T: Element, const N: usize, const M: usize>(
    batch: Result<ViewMut<T, N>>,
) -> impl Iterator<Item = ViewMut<T, M>> {
    let mut rest = batch.ok();
    scrambled(std::iter::from_fn(move || {
        let (first, others) = rest.take()?.split_at(Axis(0), 1).ok()?;
        rest = Some(others);
        first.index_axis(Axis(0), 0).ok()
    }))
}

fn item(batch: &Exact<3>, index: usize) -> Exact<2> {
    batch.index_axis(Axis(0), index).to_owned()
}

fn every_routine<T: Scalar>(t: &mut Trial, [m, n, k]: [usize; 3], items: usize, as_group: bool) {
    let (q, alpha, beta, side, uplo, diag) =
        (t.q, t.alpha::<T>(), t.beta::<T>(), t.side(), t.uplo(), t.diag());
    let (a_weight, b_weight, factor_length) =
        (alpha.exact, beta.exact, if side == Side::Left { m } else { n });
    let [a, b, c, d, square] = [[m, k], [k, n], [m, n], [m, n], [m, m]]
        .map(|[rows, columns]| t.values::<T, 3>([items, rows, columns]));
    let [x, y, factors] = [n, m, factor_length].map(|length| t.values::<T, 2>([items, length]));
    let triangles: Vec<_> = (0..items)
        .map(|_| Structured::triangle::<T>(t, Kind::Triangular(diag), uplo, factor_length))
        .collect();
    let stored = Array3::from_shape_fn((items, factor_length, factor_length), |(item, i, j)| {
        triangles[item].dense[[i, j]]
    });
    let (matrices, vectors) = (
        [&a, &b, &c, &d, &stored].map(|batch| t.place::<T, 3>(batch)),
        [&x, &y, &factors].map(|batch| t.place::<T, 2>(batch)),
    );
    let ([a_s, b_s, c_s, d_s, triangle_s], [x_s, y_s, factor_s]) = (
        matrices.each_ref().map(|m| m.view().unwrap()),
        vectors.each_ref().map(|v| v.view().unwrap()),
    );
    let (mats, vecs) = (each::<T, 3, 2>, each::<T, 2, 1>);
    let (mats_mut, vecs_mut) = (each_mut::<T, 3, 2>, each_mut::<T, 2, 1>);
    let (alpha, beta, row) =
        (&alpha, &beta, |batch: &Exact<2>, i: usize| column(&batch.row(i).to_owned()));

    for routine in ["axpy", "copy", "gemv"] {
        let old = t.values::<T, 2>([items, m]);
        let mut out = t.place_output::<T, 2>(&old);
        let ys = out.view_mut();
        let outcome = match (routine, as_group) {
            ("axpy", false) => blas::axpy_batch(q, alpha, y_s, ys),
            ("axpy", true) => {
                grouped::axpy_batch(q, vecs(y_s).zip(vecs_mut(ys)).map(|(x, y)| (alpha, x, y)))
            }
            ("copy", false) => blas::copy_batch(q, y_s, ys),
            ("copy", true) => grouped::copy_batch(q, vecs(y_s).zip(vecs_mut(ys))),
            (_, false) => blas::gemv_batch(q, alpha, c_s, x_s, beta, ys),
            (_, true) => grouped::gemv_batch(
                q,
                mats(c_s)
                    .zip(vecs(x_s))
                    .zip(vecs_mut(ys))
                    .map(|((a, x), y)| (alpha, a, x, beta, y)),
            ),
        };
        outcome.unwrap();
        for (i, found) in out.contents().insert_axis(Axis(2)).outer_iter().enumerate() {
            let expected = match routine {
                "axpy" => {
                    Expected::scaled(a_weight, &row(&y, i)).plus(Complex64::ONE, &row(&old, i))
                }
                "copy" => Expected::scaled(Complex64::ONE, &row(&y, i)),
                _ => Expected::scaled(b_weight, &row(&old, i)).plus_product(
                    a_weight,
                    &item(&c, i),
                    &row(&x, i),
                ),
            };
            expected.assert_is(&found, routine);
        }
    }

    for routine in ["gemm", "syrk", "trsm", "dgmm", "omatcopy", "omatadd", "omatadd_in_place"] {
        let old = if routine == "syrk" { &square } else { &c };
        let mut out = t.place_output::<T, 3>(old);
        let cs = out.view_mut();
        let outcome = match (routine, as_group) {
            ("gemm", false) => blas::gemm_batch(q, alpha, a_s, b_s, beta, cs),
            ("gemm", true) => grouped::gemm_batch(
                q,
                mats(a_s)
                    .zip(mats(b_s))
                    .zip(mats_mut(cs))
                    .map(|((a, b), c)| (alpha, a, b, beta, c)),
            ),
            ("syrk", false) => blas::syrk_batch(q, uplo, alpha, a_s, beta, cs),
            ("syrk", true) => grouped::syrk_batch(
                q,
                mats(a_s).zip(mats_mut(cs)).map(|(a, c)| (uplo, alpha, a, beta, c)),
            ),
            ("trsm", false) => blas::trsm_batch(q, side, uplo, diag, alpha, triangle_s, cs),
            ("trsm", true) => grouped::trsm_batch(
                q,
                mats(triangle_s).zip(mats_mut(cs)).map(|(a, b)| (side, uplo, diag, alpha, a, b)),
            ),
            ("dgmm", false) => blas::dgmm_batch(q, side, d_s, factor_s, cs),
            ("dgmm", true) => grouped::dgmm_batch(
                q,
                mats(d_s).zip(vecs(factor_s)).zip(mats_mut(cs)).map(|((a, x), c)| (side, a, x, c)),
            ),
            ("omatcopy", false) => blas::omatcopy_batch(q, alpha, d_s, cs),
            ("omatcopy", true) => {
                grouped::omatcopy_batch(q, mats(d_s).zip(mats_mut(cs)).map(|(a, b)| (alpha, a, b)))
            }
            ("omatadd", false) => blas::omatadd_batch(q, alpha, d_s, beta, c_s, cs),
            ("omatadd", true) => grouped::omatadd_batch(
                q,
                mats(d_s)
                    .zip(mats(c_s))
                    .zip(mats_mut(cs))
                    .map(|((a, b), c)| (alpha, a, beta, b, c)),
            ),
            (_, false) => blas::omatadd_batch_in_place(q, alpha, d_s, beta, cs),
            (_, true) => grouped::omatadd_batch_in_place(
                q,
                mats(d_s).zip(mats_mut(cs)).map(|(a, c)| (alpha, a, beta, c)),
            ),
        };
        outcome.unwrap();
        for (i, found) in out.contents().outer_iter().enumerate() {
            let (old, a, d, found): (_, _, _, ArrayView2<T>) =
                (item(old, i), item(&a, i), item(&d, i), found);
            let expected = match routine {
                "gemm" => Expected::scaled(b_weight, &old).plus_product(a_weight, &a, &item(&b, i)),
                "syrk" => Expected::scaled(b_weight, &old)
                    .plus_product(a_weight, &a, &a.t())
                    .keeping(&old, |i, j| !is_within(reach_of(uplo, m), i, j)),
                "trsm" => {
                    let [a, x, b] = [&triangles[i].meant, &found.mapv(T::to_c64), &old]
                        .map(|matrix| seen_from(side, matrix));
                    assert_solves::<T>(&a, &x, &(&x * 0.0), a_weight, &b, routine);
                    continue;
                }
                "dgmm" => {
                    Expected::scaled(Complex64::ONE, &(d * seen_from(side, &row(&factors, i))))
                }
                "omatcopy" => Expected::scaled(a_weight, &d),
                _ => Expected::scaled(a_weight, &d).plus(b_weight, &old),
            };
            expected.assert_is(&found, routine);
        }
    }
}

fn batches_pass_65535<T: omnimath::Real>(q: &Queue) {
    for items in [65_535, 65_536, 70_000] {
        let numbers = Array3::from_shape_fn((items, 1, 1), |(item, ..)| T::narrow(item as f64));
        let (two, doubled) =
            (Array3::from_elem((1, 1, 1), T::narrow(2.0)), numbers.mapv(|number| number + number));
        let (mut c, mut y) = (numbers.mapv(|_| T::nan()), Array2::from_elem((items, 1), T::nan()));
        blas::gemm_batch(q, T::one(), &numbers, &two, T::zero(), &mut c).unwrap();
        blas::gemv_batch(q, T::one(), &numbers, two.index_axis(Axis(0), 0), T::zero(), &mut y)
            .unwrap();
        assert!(c == doubled && y.insert_axis(Axis(2)) == doubled);
        blas::trsm_batch(
            q,
            Side::Left,
            blas::Uplo::Lower,
            blas::Diag::NonUnit,
            T::one(),
            &two,
            &mut c,
        )
        .unwrap();
        assert!(c == numbers);
        blas::omatcopy_batch(q, T::narrow(2.0), &numbers, &mut c).unwrap();
        assert!(c == doubled);
    }
}

fn items_of_a_group_may_differ_in_everything(q: &Queue) {
    let (row, mut squares) = (
        Usm::copy_of(q, array![[1.0f32, 2.0, 3.0, 4.0]]).unwrap(),
        Usm::<f32, 2>::zeros(q, [1, 4]).unwrap(),
    );
    let (cell, other) = (
        |at: usize| row.view().slice(Axis(1), at..=at).unwrap(),
        Buffer::from(array![[0.0, 3.0], [3.0, 0.0]]),
    );
    let mut other_square = Buffer::<f32, 2>::zeros([2, 2]).unwrap();
    let outputs = each_mut::<f32, 3, 2>(
        squares.view_mut().row(0).and_then(|row| row.as_strided(0, [4, 1, 1], [1, 0, 0])),
    );
    // The third breaks the spacing, and the fourth has its own α.
    let cells = [(1.0, 0), (1.0, 1), (1.0, 3), (-1.0, 2)]
        .into_iter()
        .zip(outputs)
        .map(|((alpha, at), c)| (alpha, cell(at), cell(at), 0.0, c));
    grouped::gemm_batch(
        q,
        cells.chain([(2.0, other.view(), other.t(), 0.0, other_square.view_mut())]),
    )
    .unwrap();
    assert_eq!(squares.to_vec(q).unwrap(), [1.0, 4.0, 16.0, -9.0]);
    assert_eq!(*other_square.as_array().unwrap(), array![[18.0, 0.0], [0.0, 18.0]]);
}

fn items_of_a_group_may_lie_anywhere(q: &Queue) {
    let factor = |item: usize| {
        let rows = array![[1i8, item as i8, 0], [2, 0, -3]];
        if item % 25 < 20 {
            rows
        } else {
            rows.t().as_standard_layout().into_owned().reversed_axes()
        }
    };
    let factors: Vec<_> = (0..100).map(|item| Buffer::from(factor(item))).collect();
    let mut squares: Vec<_> =
        (0..100).map(|item| Usm::copy_of(q, Array2::from_elem((2, 2), item)).unwrap()).collect();
    let items = factors.iter().zip(&mut squares).map(|(a, c)| (1.0, a, a.t(), 1.0, c));
    grouped::gemm_batch(q, items).unwrap();
    for (n, square) in (0i32..).zip(squares) {
        assert_eq!(square.to_vec(q).unwrap(), [1 + n * n + n, 2 + n, 2 + n, 13 + n]);
    }
}
