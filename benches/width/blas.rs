//! A call of each BLAS routine.

use crate::{Routine, routines};
use omnimath::blas::Diag::Unit;
use omnimath::blas::Side::{Left, Right};
use omnimath::blas::Uplo::{Lower, Upper};
use omnimath::blas::*;
use omnimath::ndarray::Axis;
use omnimath::ndarray::Order::RowMajor;
use omnimath::num_complex::Complex;
use omnimath::{Element, Result, View, ViewMut};

const ONE: Complex<f32> = Complex::new(1.0, 0.0);
const BAND: usize = 11;
/// The side of each matrix in a batch.
const ITEM: usize = 13;

fn packed(n: usize) -> [usize; 1] {
    [n * (n + 1) / 2]
}

/// The order of a band matrix that fills a square of side `n`.
fn long(n: usize) -> usize {
    n * n / BAND
}

fn batch(n: usize) -> [usize; 3] {
    [n * n / ITEM / ITEM, ITEM, ITEM]
}

fn vectors(n: usize) -> [usize; 2] {
    [batch(n)[0], ITEM]
}

fn turned([rows, columns]: [usize; 2]) -> Rearrangement {
    let (order, trans) = (RowMajor, Transpose::Trans);
    Rearrangement { order, trans, shape: [rows, columns], ld_in: columns, ld_out: rows }
}

type Pair<'a, T> = (View<'a, T, 2>, ViewMut<'a, T, 2>);

/// Eight squares of the diagonal of each, all of different sizes.
fn group<'a, T: Element>(a: View<'a, T, 2>, mut c: ViewMut<'a, T, 2>) -> Result<Vec<Pair<'a, T>>> {
    let (mut items, n) = (Vec::new(), a.shape()[0]);
    for side in (1..=8).map(|parts| parts * n / 36) {
        let (own, rest) = c.split_at(Axis(0), side)?;
        items
            .push((a.slice(Axis(0), ..side)?.slice(Axis(1), ..side)?, own.slice(Axis(1), ..side)?));
        c = rest;
    }
    Ok(items)
}

/// Up to a thousand small squares of each, which are not evenly spaced.
fn scattered<'a, T: Element>(
    a: View<'a, T, 3>,
    mut c: ViewMut<'a, T, 3>,
) -> Result<Vec<Pair<'a, T>>> {
    let (mut items, count) = (Vec::new(), a.shape()[0].min(1000));
    for item in 0..count {
        let (own, rest) = c.split_at(Axis(0), 1)?;
        items.push((a.index_axis(Axis(0), item * item % count)?, own.index_axis(Axis(0), 0)?));
        c = rest;
    }
    Ok(items)
}

#[rustfmt::skip]
pub const ROUTINES: &[&[Routine]] = &[
    routines!(|q, n, s = reals|
        "asum": asum(q, s.a.read([n * n]));
        "nrm2": nrm2(q, s.a.read([n * n]));
        "dot": dot(q, s.a.read([n * n]), s.b.read([n * n]));
        "iamax": iamax(q, s.a.read([n * n]));
        "iamin": iamin(q, s.a.read([n * n]));
        "axpy": axpy(q, 0.5, s.a.read([n * n]), s.c.update([n * n]));
        "axpby": axpby(q, 0.5, s.a.read([n * n]), 0.5, s.c.update([n * n]));
        "scal": scal(q, -1.0, s.c.update([n * n]));
        "swap": swap(q, s.c.update([n * n]), s.d.update([n * n]));
        "rot": rot(q, s.c.update([n * n]), s.d.update([n * n]), 0.6, 0.8);
        "rotm": rotm(q, s.c.update([n * n]), s.d.update([n * n]), [-1.0, 0.6, -0.8, 0.8, 0.6]);
        "gemv": gemv(q, 1.0, s.a.read([n, n]), s.b.read([n]), 0.0, s.c.write([n]));
        "symv": symv(q, Upper, 1.0, s.a.read([n, n]), s.b.read([n]), 0.0, s.c.write([n]));
        "spmv": spmv(q, 1.0, Packed::new(RowMajor, Lower, s.a.read(packed(n))), s.b.read([n]), 0.0, s.c.write([n]));
        "gbmv": gbmv(q, 1.0, Band::new(RowMajor, [long(n); 2], [3, BAND - 4], s.a.read([long(n), BAND])), s.b.read([long(n)]), 0.0, s.c.write([long(n)]));
        "sbmv": sbmv(q, 1.0, Band::triangle(RowMajor, Lower, s.a.read([long(n), BAND])), s.b.read([long(n)]), 0.0, s.c.write([long(n)]));
        "trmv": trmv(q, Lower, Unit, s.a.read([n, n]), s.c.update([n]));
        "trsv": trsv(q, Upper, Unit, s.a.read([n, n]), s.c.update([n]));
        "tpmv": tpmv(q, Unit, Packed::new(RowMajor, Upper, s.a.read(packed(n))), s.c.update([n]));
        "tpsv": tpsv(q, Unit, Packed::new(RowMajor, Lower, s.a.read(packed(n))), s.c.update([n]));
        "tbmv": tbmv(q, Unit, Band::triangle(RowMajor, Upper, s.a.read([long(n), BAND])), s.c.update([long(n)]));
        "tbsv": tbsv(q, Unit, Band::triangle(RowMajor, Lower, s.a.read([long(n), BAND])), s.c.update([long(n)]));
        "ger": ger(q, 1.0, s.a.read([n]), s.b.read([n]), s.c.update([n, n]));
        "syr": syr(q, Lower, 1.0, s.a.read([n]), s.c.write([n, n]));
        "syr2": syr2(q, Upper, 1.0, s.a.read([n]), s.b.read([n]), s.c.write([n, n]));
        "spr": spr(q, 1.0, s.a.read([n]), Packed::new(RowMajor, Lower, s.c.update(packed(n))));
        "spr2": spr2(q, 1.0, s.a.read([n]), s.b.read([n]), Packed::new(RowMajor, Upper, s.c.update(packed(n))));
        "gemm": gemm(q, 1.0, s.a.read([n, n]), s.b.read([n, n]), 0.0, s.c.write([n, n]));
        "gemmtr": gemmtr(q, Lower, 1.0, s.a.read([n, n]), s.b.read([n, n]), 0.0, s.c.write([n, n]));
        "symm": symm(q, Right, Upper, 1.0, s.a.read([n, n]), s.b.read([n, n]), 0.0, s.c.write([n, n]));
        "syrk": syrk(q, Upper, 1.0, s.a.read([n, n]), 0.0, s.c.write([n, n]));
        "syr2k": syr2k(q, Lower, 1.0, s.a.read([n, n]), s.b.read([n, n]), 0.0, s.c.write([n, n]));
        "trmm": trmm(q, Right, Lower, Unit, 1.0, s.a.read([n, n]), s.c.update([n, n]));
        "trsm": trsm(q, Left, Upper, Unit, 1.0, s.a.read([n, n]), s.c.update([n, n]));
        "trmm_into": trmm_into(q, Left, Lower, Unit, 1.0, s.a.read([n, n]), s.b.read([n, n]), 0.0, s.c.write([n, n]));
        "trsm_into": trsm_into(q, Right, Upper, Unit, 1.0, s.a.read([n, n]), s.b.read([n, n]), 0.0, s.c.write([n, n]));
        "omatcopy": omatcopy(q, 2.0, s.a.read([n, n])?.t(), s.c.write([n, n]));
        "omatadd": omatadd(q, 2.0, s.a.read([n, n])?.t(), 1.0, s.b.read([n, n]), s.c.write([n, n]));
        "omatadd_in_place": omatadd_in_place(q, 2.0, s.a.read([n, n]), 0.5, s.c.update([n, n]));
        "imatcopy, square": imatcopy(q, 1.0, s.c.update([n * n])?, turned([n, n]));
        "imatcopy, oblong": imatcopy(q, 1.0, s.c.update([n * n])?, turned([n / 2, 2 * n]));
        "axpy_batch": axpy_batch(q, 0.5, s.a.read([n, n]), s.c.update([n, n]));
        "copy_batch": copy_batch(q, s.a.read([n, n]), s.c.write([n, n]));
        "gemv_batch": gemv_batch(q, 1.0, s.a.read(batch(n)), s.b.read(vectors(n)), 0.0, s.c.write(vectors(n)));
        "dgmm_batch": dgmm_batch(q, Left, s.a.read(batch(n)), s.b.read(vectors(n)), s.c.write(batch(n)));
        "gemm_batch": gemm_batch(q, 1.0, s.a.read(batch(n)), s.b.read(batch(n)), 0.0, s.c.write(batch(n)));
        "syrk_batch": syrk_batch(q, Lower, 1.0, s.a.read(batch(n)), 0.0, s.c.write(batch(n)));
        "trsm_batch": trsm_batch(q, Left, Lower, Unit, 1.0, s.a.read(batch(n)), s.c.update(batch(n)));
        "omatcopy_batch": omatcopy_batch(q, 2.0, s.a.read(batch(n))?.transpose_each(), s.c.write(batch(n)));
        "omatadd_batch": omatadd_batch(q, 2.0, s.a.read(batch(n)), 1.0, s.b.read(batch(n)), s.c.write(batch(n)));
        "omatadd_batch_in_place": omatadd_batch_in_place(q, 2.0, s.a.read(batch(n)), 0.5, s.c.update(batch(n)));
        "imatcopy_batch": imatcopy_batch(q, 1.0, s.c.update([batch(n)[0], ITEM * ITEM])?, turned([ITEM; 2]));
        "grouped::gemm_batch": grouped::gemm_batch(q, group(s.a.read([n, n])?, s.c.write([n, n])?)?.into_iter().map(|(a, c)| (1.0, a, a, 0.0, c)));
        "grouped::gemm_batch, alike": grouped::gemm_batch(q, scattered(s.a.read(batch(n))?, s.c.write(batch(n))?)?.into_iter().map(|(a, c)| (1.0, a, a, 0.0, c)));
        "grouped::axpy_batch": grouped::axpy_batch(q, group(s.a.read([n, n])?, s.c.write([n, n])?)?.into_iter().map(|(a, c)| (0.5, a.row(0), c.row(0))));
        "grouped::copy_batch": grouped::copy_batch(q, group(s.a.read([n, n])?, s.c.write([n, n])?)?.into_iter().map(|(a, c)| (a.row(0), c.row(0))));
        "grouped::gemv_batch": grouped::gemv_batch(q, group(s.a.read([n, n])?, s.c.write([n, n])?)?.into_iter().map(|(a, c)| (1.0, a, a.row(0), 0.0, c.row(0))));
        "grouped::dgmm_batch": grouped::dgmm_batch(q, group(s.a.read([n, n])?, s.c.write([n, n])?)?.into_iter().map(|(a, c)| (Left, a, a.row(0), c)));
        "grouped::syrk_batch": grouped::syrk_batch(q, group(s.a.read([n, n])?, s.c.write([n, n])?)?.into_iter().map(|(a, c)| (Lower, 1.0, a, 0.0, c)));
        "grouped::omatcopy_batch": grouped::omatcopy_batch(q, group(s.a.read([n, n])?, s.c.write([n, n])?)?.into_iter().map(|(a, c)| (2.0, a.t(), c)));
        "grouped::omatadd_batch": grouped::omatadd_batch(q, group(s.a.read([n, n])?, s.c.write([n, n])?)?.into_iter().map(|(a, c)| (2.0, a, 1.0, a.t(), c)));
        "grouped::omatadd_in_place": grouped::omatadd_batch_in_place(q, group(s.a.read([n, n])?, s.c.write([n, n])?)?.into_iter().map(|(a, c)| (2.0, a, 0.5, c)));
        "grouped::imatcopy_batch": grouped::imatcopy_batch(q, [(1.0, s.c.update([n * n]), turned([n, n])), (1.0, s.d.update([n * n]), turned([n / 2, n]))]);
        "grouped::trsm_batch": grouped::trsm_batch(q, group(s.a.read([n, n])?, s.c.write([n, n])?)?.into_iter().map(|(a, c)| (Left, Lower, Unit, 1.0, a, c)));
    ),
    routines!(|q, n, s = singles|
        "dsdot": dsdot(q, s.a.read([n * n]), s.b.read([n * n]));
        "sdsdot": sdsdot(q, 1.0, s.a.read([n * n]), s.b.read([n * n]));
        "gemm, f32": gemm(q, 1.0, s.a.read([n, n]), s.b.read([n, n]), 0.0, s.c.write([n, n]));
    ),
    routines!(|q, _n, s = singles|
        "rotg": rotg(q, s.a.update([]), s.b.update([]), s.c.write([]), s.d.write([]));
        "rotmg": rotmg(q, s.a.update([]), s.b.update([]), s.c.update([]), 1.0, s.d.write([5]));
    ),
    routines!(|q, n, s = complexes|
        "dotu": dotu(q, s.a.read([n * n]), s.b.read([n * n]));
        "dotc": dotc(q, s.a.read([n * n]), s.b.read([n * n]));
        "hemv": hemv(q, Lower, ONE, s.a.read([n, n]), s.b.read([n]), ONE, s.c.update([n]));
        "hpmv": hpmv(q, ONE, Packed::new(RowMajor, Upper, s.a.read(packed(n))), s.b.read([n]), ONE, s.c.update([n]));
        "hbmv": hbmv(q, ONE, Band::triangle(RowMajor, Upper, s.a.read([long(n), BAND])), s.b.read([long(n)]), ONE, s.c.update([long(n)]));
        "geru": geru(q, ONE, s.a.read([n]), s.b.read([n]), s.c.update([n, n]));
        "gerc": gerc(q, ONE, s.a.read([n]), s.b.read([n]), s.c.update([n, n]));
        "her": her(q, Upper, 1.0, s.a.read([n]), s.c.write([n, n]));
        "her2": her2(q, Lower, ONE, s.a.read([n]), s.b.read([n]), s.c.write([n, n]));
        "hpr": hpr(q, 1.0, s.a.read([n]), Packed::new(RowMajor, Upper, s.c.update(packed(n))));
        "hpr2": hpr2(q, ONE, s.a.read([n]), s.b.read([n]), Packed::new(RowMajor, Lower, s.c.update(packed(n))));
        "hemm": hemm(q, Left, Lower, ONE, s.a.read([n, n]), s.b.read([n, n]), ONE, s.c.update([n, n]));
        "herk": herk(q, Lower, 1.0, s.a.read([n, n]), 0.0, s.c.write([n, n]));
        "her2k": her2k(q, Upper, ONE, s.a.read([n, n]), s.b.read([n, n]), 0.0, s.c.write([n, n]));
    ),
    &[
        ("gemm, i8", |q, s| gemm(q, 1.0, s.bytes.a.read([s.n; 2]), s.bytes.b.read([s.n; 2]), 0.0, s.integers.c.write([s.n; 2]))),
        ("gemm_bias", |q, s| {
            let (a, b, integers) = (s.bytes.a.read([s.n; 2]), s.bytes.b.read([s.n; 2]), &mut s.integers);
            gemm_bias(q, 1.0, a, 1, b, 2, 0.0, integers.c.write([s.n; 2]), Offset::Row, integers.a.read([s.n]))
        }),
    ],
];
