//! Properties of the routines on several matrices.

use super::extensions::with_small_workspace;
use super::structures::*;
use super::trial::*;
use omnimath::Scalar;
use omnimath::blas::{Side, Uplo};
use omnimath::num_complex::Complex64;
use omnimath::prelude::*;

properties! {
    general: [[130, 135, 37], [17, 9, 70], [5, 3, 9000], [3000, 3, 4], [4, 3, 0]], [700, 700, 500];
    onto_triangles: [[70, 0, 9], [5, 0, 3000], [3, 0, 0]], [400, 0, 300];
    mirrored: [[21, 9, 0], [300, 40, 0]], [600, 200, 0];
    triangular: [[21, 9, 0], [300, 40, 0]], [600, 200, 0];
    triangular_in_panels: [[21, 60, 0]], [40, 90, 0];
}

pub fn general<T: Scalar>(t: &mut Trial, [m, n, k]: [usize; 3]) {
    let ([a, b, c], alpha, beta) = (
        [[m, k], [k, n], [m, n]].map(|shape| t.values::<T, 2>(shape)),
        t.alpha::<T>(),
        t.beta::<T>(),
    );
    let (a_placed, b_placed) =
        (t.place::<T, 2>(&alpha.hiding(&a)), t.place::<T, 2>(&alpha.hiding(&b)));
    let (mut c_placed, conjugates) =
        (t.place_output::<T, 2>(&beta.hiding(&c)), t.pick(&["none", "a", "b"]));
    let (a_view, b_view, c_view) = (a_placed.view(), b_placed.view(), c_placed.view_mut());
    let (outcome, a, b) = match conjugates {
        "a" => {
            (blas::gemm(t.q, &alpha, blas::conj(a_view), b_view, &beta, c_view), conjugate(&a), b)
        }
        "b" => {
            (blas::gemm(t.q, &alpha, a_view, blas::conj(b_view), &beta, c_view), a, conjugate(&b))
        }
        _ => (blas::gemm(t.q, &alpha, a_view, b_view, &beta, c_view), a, b),
    };
    outcome.unwrap();
    Expected::scaled(beta.exact, &c)
        .plus_product(alpha.exact, &a, &b)
        .assert_is(&c_placed.contents(), "gemm");
    a_placed.assert_intact();
    b_placed.assert_intact();
}

/// `c` with NaNs in the `uplo` triangle if β is zero.
pub fn hiding_triangle(c: &Exact<2>, uplo: Uplo, beta: Complex64) -> Exact<2> {
    let hides = |i, j| beta == Complex64::ZERO && is_within(reach_of(uplo, c.nrows()), i, j);
    Array2::from_shape_fn(c.dim(), |(i, j)| if hides(i, j) { UNREAD } else { c[[i, j]] })
}

pub fn onto_triangles<T: Scalar>(t: &mut Trial, [n, _, k]: [usize; 3]) {
    let [a, b, c] = [[n, k], [n, k], [n, n]].map(|shape| t.values::<T, 2>(shape));
    let placed = [&a, &b].map(|factor| t.place::<T, 2>(factor));
    let (q, [a_view, b_view]) = (t.q, placed.each_ref().map(|factor| factor.view().unwrap()));
    for routine in ["gemmtr", "syrk", "herk", "syr2k", "her2k"] {
        let (uplo, alpha, beta, real_alpha, real_beta) =
            (t.uplo(), t.alpha::<T>(), t.beta::<T>(), t.alpha::<T::Real>(), t.beta::<T::Real>());
        let weight = if routine == "herk" { real_alpha.exact } else { alpha.exact };
        let old_weight = if routine.starts_with('h') { real_beta.exact } else { beta.exact };
        let mut out = t.place_output::<T, 2>(&hiding_triangle(&c, uplo, old_weight));
        let (c_view, start) = (out.view_mut(), Expected::scaled(old_weight, &c));
        let (outcome, mut expected) = match routine {
            "gemmtr" => (
                blas::gemmtr(q, uplo, &alpha, a_view, b_view.t(), &beta, c_view),
                start.plus_product(weight, &a, &b.t()),
            ),
            "syrk" => (
                blas::syrk(q, uplo, &alpha, a_view, &beta, c_view),
                start.plus_product(weight, &a, &a.t()),
            ),
            "herk" => (
                blas::herk(q, uplo, &real_alpha, blas::conj(a_view), &real_beta, c_view),
                start.plus_product(weight, &conjugate(&a), &a.t()),
            ),
            "syr2k" => (
                blas::syr2k(q, uplo, &alpha, a_view, b_view, &beta, c_view),
                start.plus_product(weight, &a, &b.t()).plus_product(weight, &b, &a.t()),
            ),
            _ => (
                blas::her2k(q, uplo, &alpha, a_view, b_view, &real_beta, c_view),
                start.plus_product(weight, &a, &conjugate(&b.t())).plus_product(
                    weight.conj(),
                    &b,
                    &conjugate(&a.t()),
                ),
            ),
        };
        outcome.unwrap();
        let (found, changes_nothing) =
            (out.contents(), old_weight == Complex64::ONE && (k == 0 || weight == Complex64::ZERO));
        if routine.starts_with('h') && !changes_nothing {
            expected.values.diag_mut().mapv_inplace(|value| value.re.into());
            assert!(found.diag().iter().all(|value| value.to_c64().im == 0.0));
        }
        expected.keeping(&c, |i, j| !is_within(reach_of(uplo, n), i, j)).assert_is(&found, routine);
    }
}

/// The transpose from the right, which turns the problem into one from the left.
pub fn seen_from(side: Side, matrix: &Exact<2>) -> Exact<2> {
    if side == Side::Left { matrix.clone() } else { matrix.t().to_owned() }
}

pub fn mirrored<T: Scalar>(t: &mut Trial, [m, n, _]: [usize; 3]) {
    for kind in [Kind::Symmetric, Kind::Hermitian] {
        let (q, side, uplo, alpha, beta) = (t.q, t.side(), t.uplo(), t.alpha::<T>(), t.beta::<T>());
        let (a, b, c) = (
            Structured::triangle::<T>(t, kind, uplo, m),
            t.values::<T, 2>([m, n]),
            t.values::<T, 2>([m, n]),
        );
        let (a_placed, b_placed) =
            (t.place::<T, 2>(&alpha.hiding(&a.dense)), t.place::<T, 2>(&seen_from(side, &b)));
        let mut out = t.place_output::<T, 2>(&seen_from(side, &beta.hiding(&c)));
        match kind {
            Kind::Symmetric => blas::symm(
                q,
                side,
                uplo,
                &alpha,
                a_placed.view(),
                b_placed.view(),
                &beta,
                out.view_mut(),
            )
            .unwrap(),
            _ => blas::hemm(
                q,
                side,
                uplo,
                &alpha,
                a_placed.view(),
                b_placed.view(),
                &beta,
                out.view_mut(),
            )
            .unwrap(),
        }
        let found = seen_from(side, &out.contents().mapv(T::to_c64)).mapv(T::from_c64);
        Expected::scaled(beta.exact, &c)
            .plus_product(alpha.exact, &seen_from(side, &a.meant), &b)
            .assert_is(&found, "symm or hemm");
    }
}

fn triangular_in_panels<T: Scalar>(t: &mut Trial, shape: [usize; 3]) {
    triangular::<T>(&mut Trial::new(&with_small_workspace(t.q), shape[1] as u64), shape);
}

pub fn triangular<T: Scalar>(t: &mut Trial, [m, n, _]: [usize; 3]) {
    let (q, side, uplo, diag, alpha, beta) =
        (t.q, t.side(), t.uplo(), t.diag(), t.alpha::<T>(), t.beta::<T>());
    let (a, b, c) = (
        Structured::triangle::<T>(t, Kind::Triangular(diag), uplo, m),
        t.values::<T, 2>([m, n]),
        t.values::<T, 2>([m, n]),
    );
    let (a_placed, b_stored) =
        (t.place::<T, 2>(&alpha.hiding(&conjugate(&a.dense))), seen_from(side, &alpha.hiding(&b)));
    let (b_placed, meant) = (t.place::<T, 2>(&b_stored), seen_from(side, &a.meant));
    let (a_view, b_view) = (blas::conj(a_placed.view().unwrap()), b_placed.view().unwrap());
    for routine in ["trmm", "trmm_into", "trsm", "trsm_into"] {
        let into = routine.ends_with("into");
        let mut out = t.place_output::<T, 2>(&if into {
            seen_from(side, &beta.hiding(&c))
        } else {
            b_stored.clone()
        });
        let outcome = match routine {
            "trmm" => blas::trmm(q, side, uplo, diag, &alpha, a_view, out.view_mut()),
            "trmm_into" => {
                blas::trmm_into(q, side, uplo, diag, &alpha, a_view, b_view, &beta, out.view_mut())
            }
            "trsm" => blas::trsm(q, side, uplo, diag, &alpha, a_view, out.view_mut()),
            _ => {
                blas::trsm_into(q, side, uplo, diag, &alpha, a_view, b_view, &beta, out.view_mut())
            }
        };
        outcome.unwrap();
        let (found, old) = (
            seen_from(side, &out.contents().mapv(T::to_c64)),
            Expected::scaled(if into { beta.exact } else { Complex64::ZERO }, &c),
        );
        if routine.starts_with("trmm") {
            old.plus_product(alpha.exact, &meant, &b).assert_is(&found.mapv(T::from_c64), routine);
        } else {
            assert_solves::<T>(
                &meant,
                &(found - &old.values),
                &old.values,
                alpha.exact,
                &b,
                routine,
            );
        }
    }
    b_placed.assert_intact();
}
