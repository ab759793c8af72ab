//! Properties of the copies, sums and transpositions of matrices.

use super::trial::*;
use crate::harness::*;
use omnimath::blas::{Rearrangement, Transpose};
use omnimath::num_complex::Complex64;
use omnimath::prelude::*;
use omnimath::{Restrictions, Scalar};
use std::sync::LazyLock;

properties! {
    combinations: [[70, 90, 0], [1, 5, 0]], [1500, 1500, 0];
    in_place: [[30, 42, 2], [33, 33, 1], [1, 700, 1], [25, 14, 1]], [90, 90, 3];
}

pub fn combinations<T: Scalar>(t: &mut Trial, [m, n, _]: [usize; 3]) {
    let (q, [a, b], alpha, beta) =
        (t.q, [(); 2].map(|()| t.values::<T, 2>([m, n])), t.alpha::<T>(), t.beta::<T>());
    let (a_placed, b_placed) =
        (t.place::<T, 2>(&alpha.hiding(&conjugate(&a.t()))), t.place::<T, 2>(&beta.hiding(&b)));
    let (a_view, mut out) =
        (blas::adjoint(a_placed.view().unwrap()), t.place_output::<T, 2>(&beta.hiding(&b)));
    let sum = Expected::scaled(alpha.exact, &a).plus(beta.exact, &b);
    blas::omatadd_in_place(q, &alpha, a_view, &beta, out.view_mut()).unwrap();
    sum.assert_is(&out.contents(), "omatadd_in_place");
    blas::omatcopy2(q, &alpha, a_view, out.view_mut()).unwrap();
    Expected::scaled(alpha.exact, &a).assert_is(&out.contents(), "omatcopy");
    blas::omatadd(q, &alpha, a_view, &beta, b_placed.view(), out.view_mut()).unwrap();
    sum.assert_is(&out.contents(), "omatadd");
}

fn check_in_place<T: Scalar>(t: &mut Trial, how: Rearrangement, items: usize) {
    println!("{how:?}");
    let ([m, n], transposes) = (how.shape, how.trans != Transpose::NonTrans);
    let position = |[i, j]: [usize; 2], ld: usize| {
        if how.order.is_row_major() { i * ld + j } else { i + j * ld }
    };
    let after = |[i, j]: [usize; 2]| position(if transposes { [j, i] } else { [i, j] }, how.ld_out);
    let indices = || (0..m).flat_map(move |i| (0..n).map(move |j| [i, j]));
    let length =
        indices().map(|index| position(index, how.ld_in).max(after(index)) + 1).max().unwrap_or(0);
    let (old, alpha) = (t.values::<T, 2>([items, length]), t.alpha::<T>());
    let mut memory = t.place_output::<T, 2>(&old);
    let mut view = memory.view_mut().unwrap();
    match items {
        1 => assert_eq!(
            blas::imatcopy(t.q, &alpha, view.row(0).unwrap(), how).unwrap().shape(),
            if transposes { [n, m] } else { [m, n] }
        ),
        2 => {
            let (first, second) = view.split_at(Axis(0), 1).unwrap();
            blas::grouped::imatcopy_batch(
                t.q,
                [first, second].map(|item| (&alpha, item.row(0), how)),
            )
            .unwrap();
        }
        _ => assert_eq!(
            blas::imatcopy_batch(t.q, &alpha, view.view_mut(), how).unwrap().shape()[0],
            items
        ),
    }

    // What only the old matrix held is unspecified.
    let (found, mut expected) = (memory.contents(), old.clone());
    for (item, index) in
        (0..items).flat_map(|item| indices().map(move |index| (item, position(index, how.ld_in))))
    {
        expected[[item, index]] = found[[item, index]].to_c64();
    }
    for (item, index) in (0..items).flat_map(|item| indices().map(move |index| (item, index))) {
        let value = old[[item, position(index, how.ld_in)]];
        expected[[item, after(index)]] =
            alpha.exact * if how.trans == Transpose::ConjTrans { value.conj() } else { value };
    }
    Expected::scaled(Complex64::ONE, &expected).assert_is(&found, "imatcopy");
}

/// A queue on which even small matrices go through in panels.
pub fn with_small_workspace(q: &Queue) -> Queue {
    static DEVICES: LazyLock<Vec<Device>> = LazyLock::new(|| {
        let limits = Restrictions { workspace_bytes: Some(2000), ..Restrictions::default() };
        devices().iter().map(|device| device.restricted(limits).unwrap()).collect()
    });
    let is_same = |device: &&Device| device.to_string() == q.device().to_string();
    Queue::new(DEVICES.iter().find(is_same).unwrap()).unwrap()
}

fn in_place<T: Scalar>(t: &mut Trial, [m, n, items]: [usize; 3]) {
    let small = with_small_workspace(t.q);
    for (q, paddings) in [
        (t.q, [3, 0]),
        (&small, [0, 0]),
        (&small, [0, 2]),
        (&small, [3, 0]),
        (&small, [3, 2]),
        (&small, [n, m]),
    ] {
        let t = &mut Trial { q, rng: seeded(rand::RngExt::random(&mut t.rng)) };
        for trans in [Transpose::NonTrans, t.pick(&[Transpose::Trans, Transpose::ConjTrans])] {
            let order = t.order();
            let (lines, paddings) = if order.is_row_major() {
                ([n, m], [paddings[1], paddings[0]])
            } else {
                ([m, n], paddings)
            };
            let [ld_in, ld_out] = [
                lines[0] + paddings[0],
                lines[usize::from(trans != Transpose::NonTrans)] + paddings[1],
            ]
            .map(|ld| ld.max(1));
            check_in_place::<T>(
                t,
                Rearrangement { order, trans, shape: [m, n], ld_in, ld_out },
                items,
            );
        }
    }
}
