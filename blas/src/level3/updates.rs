//! Updates of rank k and 2k. The Hermitian ones leave the diagonal real, unless they change nothing.

use crate::Uplo;
use crate::form::{InputMatrix, OutputMatrix, Structure, both};
use crate::job::{Run, alpha_beta, rank_2k, rank_k};
use omnimath_backends::routine::Call;
use omnimath_backends::{Coefficient, Input, Matrix, Output, Queue, Result, Scalar};

/// C = αAAᵀ + βC for an n×k A. Passing `a.t()` gives AᵀA.
pub fn syrk<'a, T: Scalar>(
    queue: &Queue,
    uplo: Uplo,
    alpha: impl Into<Coefficient<'a, T>>,
    a: impl Input<T, Matrix>,
    beta: impl Into<Coefficient<'a, T>>,
    mut c: impl Output<T, Matrix>,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "syrk")?.traced();
    let c = OutputMatrix::matrix(call, "c", &mut c)?.triangle(call, uplo, Structure::SYMMETRIC)?;
    rank_k(call, alpha_beta(call, alpha, beta)?, InputMatrix::matrix(call, "a", &a)?, c)?.run(call)
}

/// C = αAAᴴ + βC for an n×k A and real α and β. Passing [`adjoint(a)`](crate::adjoint) gives AᴴA.
pub fn herk<'a, T: Scalar>(
    queue: &Queue,
    uplo: Uplo,
    alpha: impl Into<Coefficient<'a, T::Real>>,
    a: impl Input<T, Matrix>,
    beta: impl Into<Coefficient<'a, T::Real>>,
    mut c: impl Output<T, Matrix>,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "herk")?.traced();
    let c = OutputMatrix::matrix(call, "c", &mut c)?.triangle(call, uplo, Structure::HERMITIAN)?;
    rank_k(
        call,
        alpha_beta(call, alpha, beta)?.map(Coefficient::real),
        InputMatrix::matrix(call, "a", &a)?,
        c,
    )?
    .run(call)
}

/// C = α(ABᵀ + BAᵀ) + βC for n×k A and B.
pub fn syr2k<'a, T: Scalar>(
    queue: &Queue,
    uplo: Uplo,
    alpha: impl Into<Coefficient<'a, T>>,
    a: impl Input<T, Matrix>,
    b: impl Input<T, Matrix>,
    beta: impl Into<Coefficient<'a, T>>,
    mut c: impl Output<T, Matrix>,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "syr2k")?.traced();
    let c = OutputMatrix::matrix(call, "c", &mut c)?.triangle(call, uplo, Structure::SYMMETRIC)?;
    rank_2k(call, alpha_beta(call, alpha, beta)?, both(call, &a, &b)?, c)
}

/// C = αABᴴ + ᾱBAᴴ + βC for n×k A and B and a real β.
pub fn her2k<'a, T: Scalar>(
    queue: &Queue,
    uplo: Uplo,
    alpha: impl Into<Coefficient<'a, T>>,
    a: impl Input<T, Matrix>,
    b: impl Input<T, Matrix>,
    beta: impl Into<Coefficient<'a, T::Real>>,
    mut c: impl Output<T, Matrix>,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "her2k")?.traced();
    let c = OutputMatrix::matrix(call, "c", &mut c)?.triangle(call, uplo, Structure::HERMITIAN)?;
    rank_2k(call, alpha_beta(call, alpha, Coefficient::real(beta.into()))?, both(call, &a, &b)?, c)
}
