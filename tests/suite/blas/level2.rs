//! Properties of the routines on a matrix and vectors.

use super::structures::*;
use super::trial::*;
use omnimath::Scalar;
use omnimath::blas::{Band, Packed};
use omnimath::num_complex::Complex64;
use omnimath::prelude::*;

// Shapes are m, n and a band's width.
properties! {
    general: [[70, 33, 0], [3, 20_000, 0], [5, 0, 0]], [2000, 2000, 0];
    banded: [[70, 33, 4], [300, 400, 170]], [700, 700, 300];
    mirrored: [[33, 0, 3], [1700, 0, 200]], [400, 0, 40];
    triangular: [[150, 0, 5], [21, 0, 30]], [900, 0, 200];
    rank_updates: [[33, 70, 0], [600, 3, 0]], [700, 700, 0];
}

type Multiply<'a, T> =
    &'a dyn Fn(&Weight<T>, blas::Op<View<T, 1>>, &Weight<T>, ViewMut<T, 1>) -> omnimath::Result<()>;

/// Checks `multiply(alpha, x, beta, y)` against `meant`.
fn check_product<T: Scalar>(t: &mut Trial, routine: &str, meant: &Exact<2>, multiply: Multiply<T>) {
    let (x, y, alpha, beta) =
        (t.values::<T, 1>([meant.ncols()]), t.values::<T, 1>([meant.nrows()]), t.alpha(), t.beta());
    let (xs, mut ys) = (t.place(&alpha.hiding(&conjugate(&x))), t.place_output(&beta.hiding(&y)));
    multiply(&alpha, blas::conj(xs.view().unwrap()), &beta, ys.view_mut().unwrap()).unwrap();
    Expected::scaled(beta.exact, &column(&y))
        .plus_product(alpha.exact, meant, &column(&x))
        .assert_vector_is(&ys, routine);
}

pub fn general<T: Scalar>(t: &mut Trial, [m, n, _]: [usize; 3]) {
    let (q, a) = (t.q, t.values::<T, 2>([m, n]));
    let placed = t.place::<T, 2>(&a);
    check_product(t, "gemv", &a, &|alpha, x, beta, y| {
        blas::gemv(q, alpha, placed.view(), x, beta, y)
    });
    check_product(t, "gemv", &conjugate(&a.t()), &|alpha, x, beta, y| {
        blas::gemv(q, alpha, blas::adjoint(placed.view()), x, beta, y)
    });
    placed.assert_intact();
}

fn banded<T: Scalar>(t: &mut Trial, [m, n, width]: [usize; 3]) {
    let (q, order, reach) =
        (t.q, t.order(), t.pick(&[[width, width / 2], [width / 3, width], [width, 0]]));
    let a = Structured::new::<T>(t, Kind::General, [m, n], reach);
    let placed = t.place::<T, 2>(&a.band(order));
    let band = Band::new(order, [m, n], reach, placed.view().unwrap());
    check_product(t, "gbmv", &a.meant, &|alpha, x, beta, y| blas::gbmv(q, alpha, band, x, beta, y));
    check_product(t, "gbmv", &conjugate(&a.meant.t()), &|alpha, x, beta, y| {
        blas::gbmv(q, alpha, band.adjoint(), x, beta, y)
    });
}

fn mirrored<T: Scalar>(t: &mut Trial, [n, _, width]: [usize; 3]) {
    for kind in [Kind::Symmetric, Kind::Hermitian] {
        let (q, uplo, order) = (t.q, t.uplo(), t.order());
        let (a, narrow) = (
            Structured::triangle::<T>(t, kind, uplo, n),
            Structured::new::<T>(t, kind, [n, n], reach_of(uplo, width)),
        );
        let (dense, packed, band) = (
            t.place::<T, 2>(&a.dense),
            t.place::<T, 1>(&a.packed(order)),
            t.place::<T, 2>(&narrow.band(order)),
        );
        let (packed, band) = (
            Packed::new(order, uplo, packed.view().unwrap()),
            Band::triangle(order, uplo, band.view().unwrap()),
        );
        if kind == Kind::Symmetric {
            check_product(t, "symv", &a.meant, &|alpha, x, beta, y| {
                blas::symv(q, uplo, alpha, dense.view(), x, beta, y)
            });
            check_product(t, "spmv", &a.meant, &|alpha, x, beta, y| {
                blas::spmv(q, alpha, packed, x, beta, y)
            });
            check_product(t, "sbmv", &narrow.meant, &|alpha, x, beta, y| {
                blas::sbmv(q, alpha, band, x, beta, y)
            });
        } else {
            check_product(t, "hemv", &a.meant, &|alpha, x, beta, y| {
                blas::hemv(q, uplo, alpha, dense.view(), x, beta, y)
            });
            check_product(t, "hpmv", &conjugate(&a.meant), &|alpha, x, beta, y| {
                blas::hpmv(q, alpha, packed.t(), x, beta, y)
            });
            check_product(t, "hbmv", &narrow.meant, &|alpha, x, beta, y| {
                blas::hbmv(q, alpha, band, x, beta, y)
            });
        }
    }
}

fn triangular<T: Scalar>(t: &mut Trial, [n, _, width]: [usize; 3]) {
    let (q, uplo, diag, order) = (t.q, t.uplo(), t.diag(), t.order());
    let a = Structured::triangle::<T>(t, Kind::Triangular(diag), uplo, n);
    let narrow = Structured::new::<T>(t, Kind::Triangular(diag), [n, n], reach_of(uplo, width));
    let (dense, packed, band) = (
        t.place::<T, 2>(&a.dense),
        t.place::<T, 1>(&a.packed(order)),
        t.place::<T, 2>(&narrow.band(order)),
    );
    let (packed, band) = (
        Packed::new(order, uplo, packed.view().unwrap()),
        Band::triangle(order, uplo, band.view().unwrap()),
    );
    let (adjoint, narrow_adjoint) = (conjugate(&a.meant.t()), conjugate(&narrow.meant.t()));

    let mut check =
        |routine: &str, meant: &Exact<2>, apply: &dyn Fn(ViewMut<T, 1>) -> omnimath::Result<()>| {
            let x = t.values::<T, 1>([n]);
            let (mut placed, x) = (t.place_output(&x), column(&x));
            apply(placed.view_mut().unwrap()).unwrap();
            if routine.ends_with("mv") {
                return Expected::scaled(Complex64::ZERO, &x)
                    .plus_product(Complex64::ONE, meant, &x)
                    .assert_vector_is(&placed, routine);
            }
            assert_solves::<T>(
                meant,
                &column(&placed.contents().mapv(T::to_c64)),
                &(&x * 0.0),
                Complex64::ONE,
                &x,
                routine,
            );
        };
    check("trmv", &a.meant, &|x| blas::trmv(q, uplo, diag, dense.view(), x));
    check("tpmv", &adjoint, &|x| blas::tpmv(q, diag, packed.adjoint(), x));
    check("tbmv", &narrow.meant, &|x| blas::tbmv(q, diag, band, x));
    check("trsv", &adjoint, &|x| blas::trsv(q, uplo.t(), diag, blas::adjoint(dense.view()), x));
    check("tpsv", &a.meant, &|x| blas::tpsv(q, diag, packed, x));
    check("tbsv", &narrow_adjoint, &|x| blas::tbsv(q, diag, band.adjoint(), x));
}

fn rank_updates<T: Scalar>(t: &mut Trial, [m, n, _]: [usize; 3]) {
    let (q, alpha, real) = (t.q, t.alpha::<T>(), t.alpha::<T::Real>());
    let [x, y, z] = [m, m, n].map(|length| t.values::<T, 1>([length]));
    let [xs, ys, zs] = [&x, &y, &z].map(|vector| t.place::<T, 1>(vector));
    let ([xs, ys, zs], [x, y, z]) =
        ([&xs, &ys, &zs].map(|vector| vector.view().unwrap()), [&x, &y, &z].map(column));

    let old = t.values::<T, 2>([m, n]);
    for routine in ["ger", "geru", "gerc"] {
        let mut a = t.place_output::<T, 2>(&old);
        let (outcome, z) = match routine {
            "ger" => (blas::ger(q, &alpha, xs, zs, a.view_mut()), z.clone()),
            "geru" => (blas::geru(q, &alpha, xs, zs, a.view_mut()), z.clone()),
            _ => (blas::gerc(q, &alpha, xs, zs, a.view_mut()), conjugate(&z)),
        };
        outcome.unwrap();
        Expected::scaled(Complex64::ONE, &old)
            .plus_product(alpha.exact, &x, &z.t())
            .assert_is(&a.contents(), routine);
    }

    for routine in ["syr", "her", "syr2", "her2"] {
        let (uplo, order, old) = (t.uplo(), t.order(), t.values::<T, 2>([m, m]));
        let reach = reach_of(uplo, m);
        let (mut dense, mut list) =
            (t.place_output::<T, 2>(&old), t.place_output::<T, 1>(&pack(&old, reach, order)));
        let (a, packed, start) = (
            dense.view_mut(),
            Packed::new(order, uplo, list.view_mut()),
            Expected::scaled(Complex64::ONE, &old),
        );
        let (outcome, weight, mut expected) = match routine {
            "syr" => (
                blas::syr(q, uplo, &alpha, xs, a).and(blas::spr(q, &alpha, xs, packed)),
                alpha.exact,
                start.plus_product(alpha.exact, &x, &x.t()),
            ),
            "her" => (
                blas::her(q, uplo, &real, xs, a).and(blas::hpr(q, &real, xs, packed)),
                real.exact,
                start.plus_product(real.exact, &x, &conjugate(&x.t())),
            ),
            "syr2" => (
                blas::syr2(q, uplo, &alpha, xs, ys, a).and(blas::spr2(q, &alpha, xs, ys, packed)),
                alpha.exact,
                start.plus_product(alpha.exact, &x, &y.t()).plus_product(alpha.exact, &y, &x.t()),
            ),
            _ => (
                blas::her2(q, uplo, &alpha, xs, ys, a).and(blas::hpr2(q, &alpha, xs, ys, packed)),
                alpha.exact,
                start.plus_product(alpha.exact, &x, &conjugate(&y.t())).plus_product(
                    alpha.exact.conj(),
                    &y,
                    &conjugate(&x.t()),
                ),
            ),
        };
        outcome.unwrap();
        let mut found = dense.contents();
        if routine.starts_with('h') && weight != Complex64::ZERO {
            expected.values.diag_mut().mapv_inplace(|value| value.re.into());
            assert!(found.diag().iter().all(|value| value.to_c64().im == 0.0));
        }
        let expected = expected.keeping(&old, |i, j| !is_within(reach, i, j));
        expected.assert_is(&found, routine);
        let indices = pack(&Array2::from_shape_fn((m, m), |index| index), reach, order);
        indices.iter().zip(list.contents()).for_each(|(&index, value)| found[index] = value);
        expected.assert_is(&found, "the packed form");
    }
}
