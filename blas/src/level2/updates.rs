//! Updates of rank one and two. Unless α is zero, they leave a Hermitian diagonal real.

use crate::form::{InputMatrix, OutputMatrix, Structure};
use crate::job::rank_update;
use crate::{Packed, Uplo, conj};
use omnimath_backends::routine::Call;
use omnimath_backends::{Coefficient, Input, Matrix, Output, Queue, Result, Scalar, Vector};

fn both<'a, T: Scalar>(
    call: Call,
    x: &'a impl Input<T, Vector>,
    y: &'a impl Input<T, Vector>,
) -> Result<[InputMatrix<'a, T>; 2]> {
    Ok([InputMatrix::vector(call, "x", x)?, InputMatrix::vector(call, "y", y)?])
}

/// A += αxyᵀ.
pub fn ger<'a, T: Scalar>(
    queue: &Queue,
    alpha: impl Into<Coefficient<'a, T>>,
    x: impl Input<T, Vector>,
    y: impl Input<T, Vector>,
    mut a: impl Output<T, Matrix>,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "ger")?.traced();
    rank_update(
        call,
        call.coefficient("alpha", alpha)?,
        both(call, &x, &y)?,
        OutputMatrix::matrix(call, "a", &mut a)?,
    )
}

/// A += αxyᵀ, under its name for complex numbers.
pub fn geru<'a, T: Scalar>(
    queue: &Queue,
    alpha: impl Into<Coefficient<'a, T>>,
    x: impl Input<T, Vector>,
    y: impl Input<T, Vector>,
    mut a: impl Output<T, Matrix>,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "geru")?.traced();
    rank_update(
        call,
        call.coefficient("alpha", alpha)?,
        both(call, &x, &y)?,
        OutputMatrix::matrix(call, "a", &mut a)?,
    )
}

/// A += αxyᴴ.
pub fn gerc<'a, T: Scalar>(
    queue: &Queue,
    alpha: impl Into<Coefficient<'a, T>>,
    x: impl Input<T, Vector>,
    y: impl Input<T, Vector>,
    mut a: impl Output<T, Matrix>,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "gerc")?.traced();
    rank_update(
        call,
        call.coefficient("alpha", alpha)?,
        both(call, &x, &conj(y))?,
        OutputMatrix::matrix(call, "a", &mut a)?,
    )
}

/// A += αxxᵀ for a symmetric matrix.
pub fn syr<'a, T: Scalar>(
    queue: &Queue,
    uplo: Uplo,
    alpha: impl Into<Coefficient<'a, T>>,
    x: impl Input<T, Vector>,
    mut a: impl Output<T, Matrix>,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "syr")?.traced();
    let a = OutputMatrix::matrix(call, "a", &mut a)?.triangle(call, uplo, Structure::SYMMETRIC)?;
    rank_update(call, call.coefficient("alpha", alpha)?, [InputMatrix::vector(call, "x", &x)?], a)
}

/// A += αxxᵀ for a packed symmetric matrix.
pub fn spr<'a, T: Scalar>(
    queue: &Queue,
    alpha: impl Into<Coefficient<'a, T>>,
    x: impl Input<T, Vector>,
    mut a: Packed<impl Output<T, Vector>>,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "spr")?.traced();
    let a = a.target(call)?.structured(call, Structure::SYMMETRIC)?;
    rank_update(call, call.coefficient("alpha", alpha)?, [InputMatrix::vector(call, "x", &x)?], a)
}

/// A += αxxᴴ for a Hermitian matrix and a real α.
pub fn her<'a, T: Scalar>(
    queue: &Queue,
    uplo: Uplo,
    alpha: impl Into<Coefficient<'a, T::Real>>,
    x: impl Input<T, Vector>,
    mut a: impl Output<T, Matrix>,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "her")?.traced();
    let a = OutputMatrix::matrix(call, "a", &mut a)?.triangle(call, uplo, Structure::HERMITIAN)?;
    rank_update(
        call,
        Coefficient::real(call.coefficient("alpha", alpha)?),
        [InputMatrix::vector(call, "x", &x)?],
        a,
    )
}

/// A += αxxᴴ for a packed Hermitian matrix and a real α.
pub fn hpr<'a, T: Scalar>(
    queue: &Queue,
    alpha: impl Into<Coefficient<'a, T::Real>>,
    x: impl Input<T, Vector>,
    mut a: Packed<impl Output<T, Vector>>,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "hpr")?.traced();
    let a = a.target(call)?.structured(call, Structure::HERMITIAN)?;
    rank_update(
        call,
        Coefficient::real(call.coefficient("alpha", alpha)?),
        [InputMatrix::vector(call, "x", &x)?],
        a,
    )
}

/// A += α(xyᵀ + yxᵀ) for a symmetric matrix.
pub fn syr2<'a, T: Scalar>(
    queue: &Queue,
    uplo: Uplo,
    alpha: impl Into<Coefficient<'a, T>>,
    x: impl Input<T, Vector>,
    y: impl Input<T, Vector>,
    mut a: impl Output<T, Matrix>,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "syr2")?.traced();
    let a = OutputMatrix::matrix(call, "a", &mut a)?.triangle(call, uplo, Structure::SYMMETRIC)?;
    rank_update(call, call.coefficient("alpha", alpha)?, both(call, &x, &y)?, a)
}

/// A += α(xyᵀ + yxᵀ) for a packed symmetric matrix.
pub fn spr2<'a, T: Scalar>(
    queue: &Queue,
    alpha: impl Into<Coefficient<'a, T>>,
    x: impl Input<T, Vector>,
    y: impl Input<T, Vector>,
    mut a: Packed<impl Output<T, Vector>>,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "spr2")?.traced();
    let a = a.target(call)?.structured(call, Structure::SYMMETRIC)?;
    rank_update(call, call.coefficient("alpha", alpha)?, both(call, &x, &y)?, a)
}

/// A += αxyᴴ + ᾱyxᴴ for a Hermitian matrix.
pub fn her2<'a, T: Scalar>(
    queue: &Queue,
    uplo: Uplo,
    alpha: impl Into<Coefficient<'a, T>>,
    x: impl Input<T, Vector>,
    y: impl Input<T, Vector>,
    mut a: impl Output<T, Matrix>,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "her2")?.traced();
    let a = OutputMatrix::matrix(call, "a", &mut a)?.triangle(call, uplo, Structure::HERMITIAN)?;
    rank_update(call, call.coefficient("alpha", alpha)?, both(call, &x, &y)?, a)
}

/// A += αxyᴴ + ᾱyxᴴ for a packed Hermitian matrix.
pub fn hpr2<'a, T: Scalar>(
    queue: &Queue,
    alpha: impl Into<Coefficient<'a, T>>,
    x: impl Input<T, Vector>,
    y: impl Input<T, Vector>,
    mut a: Packed<impl Output<T, Vector>>,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "hpr2")?.traced();
    let a = a.target(call)?.structured(call, Structure::HERMITIAN)?;
    rank_update(call, call.coefficient("alpha", alpha)?, both(call, &x, &y)?, a)
}
