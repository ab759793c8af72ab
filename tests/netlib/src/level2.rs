//! Level 2. Each function also serves its Hermitian or solving sibling.

use crate::arguments::stored;
use crate::{Arguments, Outcome};
use omnimath::Scalar;
use omnimath::blas::{Band, Uplo, op};
use omnimath::prelude::*;

type Vectors<'a, T> = (T, ViewMut<'a, T, 1>, T, ViewMut<'a, T, 1>);

/// α, x, β and y. Netlib leaves y alone where the sum is empty.
fn vectors<'a, T: Scalar>(
    args: &Arguments<'a, T>,
    [rows, columns]: [usize; 2],
) -> Outcome<Vectors<'a, T>> {
    let beta = if columns == 0 { T::one() } else { args.scalar("beta") };
    Ok((args.scalar("alpha"), args.vector("x", columns)?, beta, args.vector("y", rows)?))
}

fn triangular_band<'a, T: Scalar>(
    args: &Arguments<'a, T>,
    uplo: Uplo,
    n: usize,
) -> Outcome<Band<ViewMut<'a, T, 2>>> {
    Ok(Band::triangle(Order::ColumnMajor, uplo, args.matrix("a", [args.size("k")? + 1, n])?))
}

pub fn gemv<T: Scalar>(args: &Arguments<T>) -> Outcome {
    let (trans, shape) = (args.trans("trans")?, [args.size("m")?, args.size("n")?]);
    let (a, (alpha, x, beta, y)) = (args.matrix("a", shape)?, vectors(args, stored(trans, shape))?);
    Ok(blas::gemv(args.q, alpha, op(trans, a), x, beta, y)?)
}

pub fn gbmv<T: Scalar>(args: &Arguments<T>) -> Outcome {
    let (trans, shape, [kl, ku]) = (
        args.trans("trans")?,
        [args.size("m")?, args.size("n")?],
        [args.size("kl")?, args.size("ku")?],
    );
    let a =
        Band::new(Order::ColumnMajor, shape, [kl, ku], args.matrix("a", [kl + ku + 1, shape[1]])?);
    let (alpha, x, beta, y) = vectors(args, stored(trans, shape))?;
    Ok(blas::gbmv(args.q, alpha, a.op(trans), x, beta, y)?)
}

pub fn symv<T: Scalar>(args: &Arguments<T>) -> Outcome {
    let (uplo, n) = (args.uplo()?, args.size("n")?);
    let (a, (alpha, x, beta, y)) = (args.matrix("a", [n, n])?, vectors(args, [n, n])?);
    Ok(if args.is("h") { blas::hemv } else { blas::symv }(args.q, uplo, alpha, a, x, beta, y)?)
}

pub fn sbmv<T: Scalar>(args: &Arguments<T>) -> Outcome {
    let (uplo, n) = (args.uplo()?, args.size("n")?);
    let (a, (alpha, x, beta, y)) = (triangular_band(args, uplo, n)?, vectors(args, [n, n])?);
    Ok(if args.is("h") { blas::hbmv } else { blas::sbmv }(args.q, alpha, a, x, beta, y)?)
}

pub fn spmv<T: Scalar>(args: &Arguments<T>) -> Outcome {
    let (uplo, n) = (args.uplo()?, args.size("n")?);
    let (a, (alpha, x, beta, y)) = (args.packed(uplo, n), vectors(args, [n, n])?);
    Ok(if args.is("h") { blas::hpmv } else { blas::spmv }(args.q, alpha, a, x, beta, y)?)
}

pub fn trmv<T: Scalar>(args: &Arguments<T>) -> Outcome {
    let (uplo, trans, diag, n) =
        (args.uplo()?, args.trans("trans")?, args.diag()?, args.size("n")?);
    let (a, x) = (op(trans, args.matrix("a", [n, n])?), args.vector("x", n)?);
    Ok(if args.is("trsv") { blas::trsv } else { blas::trmv }(args.q, uplo.op(trans), diag, a, x)?)
}

pub fn tbmv<T: Scalar>(args: &Arguments<T>) -> Outcome {
    let (uplo, trans, diag, n) =
        (args.uplo()?, args.trans("trans")?, args.diag()?, args.size("n")?);
    let (a, x) = (triangular_band(args, uplo, n)?.op(trans), args.vector("x", n)?);
    Ok(if args.is("tbsv") { blas::tbsv } else { blas::tbmv }(args.q, diag, a, x)?)
}

pub fn tpmv<T: Scalar>(args: &Arguments<T>) -> Outcome {
    let (uplo, trans, diag, n) =
        (args.uplo()?, args.trans("trans")?, args.diag()?, args.size("n")?);
    let (a, x) = (args.packed(uplo, n).op(trans), args.vector("x", n)?);
    Ok(if args.is("tpsv") { blas::tpsv } else { blas::tpmv }(args.q, diag, a, x)?)
}

pub fn ger<T: Scalar>(args: &Arguments<T>) -> Outcome {
    let (m, n) = (args.size("m")?, args.size("n")?);
    let (x, y, a) = (args.vector("x", m)?, args.vector("y", n)?, args.matrix("a", [m, n])?);
    Ok(if args.is("gerc") { blas::gerc } else { blas::geru }(
        args.q,
        args.scalar("alpha"),
        x,
        y,
        a,
    )?)
}

pub fn syr<T: Scalar>(args: &Arguments<T>) -> Outcome {
    let (q, uplo, n) = (args.q, args.uplo()?, args.size("n")?);
    let (x, a) = (args.vector("x", n)?, args.matrix("a", [n, n])?);
    Ok(if args.is("h") {
        blas::her(q, uplo, args.real("alpha"), x, a)
    } else {
        blas::syr(q, uplo, args.scalar("alpha"), x, a)
    }?)
}

pub fn spr<T: Scalar>(args: &Arguments<T>) -> Outcome {
    let (q, uplo, n) = (args.q, args.uplo()?, args.size("n")?);
    let (x, a) = (args.vector("x", n)?, args.packed(uplo, n));
    Ok(if args.is("h") {
        blas::hpr(q, args.real("alpha"), x, a)
    } else {
        blas::spr(q, args.scalar("alpha"), x, a)
    }?)
}

pub fn syr2<T: Scalar>(args: &Arguments<T>) -> Outcome {
    let (uplo, n) = (args.uplo()?, args.size("n")?);
    let (x, y, a) = (args.vector("x", n)?, args.vector("y", n)?, args.matrix("a", [n, n])?);
    Ok(if args.is("h") { blas::her2 } else { blas::syr2 }(
        args.q,
        uplo,
        args.scalar("alpha"),
        x,
        y,
        a,
    )?)
}

pub fn spr2<T: Scalar>(args: &Arguments<T>) -> Outcome {
    let (uplo, n) = (args.uplo()?, args.size("n")?);
    let (x, y, a) = (args.vector("x", n)?, args.vector("y", n)?, args.packed(uplo, n));
    Ok(if args.is("h") { blas::hpr2 } else { blas::spr2 }(args.q, args.scalar("alpha"), x, y, a)?)
}
