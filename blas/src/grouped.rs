//! Batches whose items differ in size, coefficients or memory: oneMKL's group and span forms.
//!
//! Each routine takes an iterator of the single routine's arguments, and checks every item before it
//! runs any. Neighbouring items that are alike run as a strided batch, in a copy unless they are evenly
//! spaced in one array. Any other item costs a launch of its own, so items are best sorted by size.

use crate::form::{InputMatrix, OutputMatrix, Structure, both};
use crate::job::{self, Action, Job, alpha_beta, product, rank_k, triangular};
use crate::{Diag, MultipliesInto, Side, Uplo};
use omnimath_backends::routine::Call;
use omnimath_backends::{
    Coefficient, Element, Input, Matrix, Output, Queue, Result, Scalar, Vector,
};

pub use crate::imatcopy::grouped as imatcopy_batch;

/// [`axpy`](crate::axpy) for each `(alpha, x, y)`.
pub fn axpy_batch<'a, T: Scalar>(
    queue: &Queue,
    items: impl IntoIterator<
        Item = (impl Into<Coefficient<'a, T>>, impl Input<T, Vector>, impl Output<T, Vector>),
    >,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "axpy_batch")?.traced();
    let mut items: Vec<_> = items.into_iter().map(|(alpha, x, y)| (alpha.into(), x, y)).collect();
    Job::run_all(
        call,
        items.iter_mut().map(|(alpha, x, y)| {
            job::add_to(
                call,
                alpha_beta(call, *alpha, T::one())?,
                InputMatrix::vector(call, "x", x)?,
                OutputMatrix::vector(call, "y", y)?,
            )
        }),
    )
}

/// y = x for each `(x, y)`.
pub fn copy_batch<T: Scalar>(
    queue: &Queue,
    items: impl IntoIterator<Item = (impl Input<T, Vector>, impl Output<T, Vector>)>,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "copy_batch")?.traced();
    let mut items: Vec<_> = items.into_iter().collect();
    Job::run_all(
        call,
        items.iter_mut().map(|(x, y)| {
            job::copy(
                call,
                T::one().into(),
                InputMatrix::vector(call, "x", x)?,
                OutputMatrix::vector(call, "y", y)?,
            )
        }),
    )
}

/// [`gemv`](crate::gemv) for each `(alpha, a, x, beta, y)`.
pub fn gemv_batch<'a, T: Scalar>(
    queue: &Queue,
    items: impl IntoIterator<
        Item = (
            impl Into<Coefficient<'a, T>>,
            impl Input<T, Matrix>,
            impl Input<T, Vector>,
            impl Into<Coefficient<'a, T>>,
            impl Output<T, Vector>,
        ),
    >,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "gemv_batch")?.traced();
    let mut items: Vec<_> = items
        .into_iter()
        .map(|(alpha, a, x, beta, y)| (alpha.into(), a, x, beta.into(), y))
        .collect();
    Job::run_all(
        call,
        items.iter_mut().map(|(alpha, a, x, beta, y)| {
            product(
                call,
                alpha_beta(call, *alpha, *beta)?,
                [InputMatrix::matrix(call, "a", a)?, InputMatrix::vector(call, "x", x)?],
                OutputMatrix::vector(call, "y", y)?,
            )
        }),
    )
}

/// C = diag(x) A, or A diag(x) from the right, for each `(side, a, x, c)`.
pub fn dgmm_batch<T: Scalar>(
    queue: &Queue,
    items: impl IntoIterator<
        Item = (Side, impl Input<T, Matrix>, impl Input<T, Vector>, impl Output<T, Matrix>),
    >,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "dgmm_batch")?.traced();
    let mut items: Vec<_> = items.into_iter().collect();
    Job::run_all(
        call,
        items.iter_mut().map(|(side, a, x, c)| {
            job::scale_lines(
                call,
                *side,
                InputMatrix::matrix(call, "a", a)?,
                InputMatrix::vector(call, "x", x)?,
                OutputMatrix::matrix(call, "c", c)?,
            )
        }),
    )
}

/// [`gemm`](crate::gemm) for each `(alpha, a, b, beta, c)`.
///
/// ```
/// # use omnimath_backends::*;
/// # use omnimath_blas as blas;
/// # use ndarray::array;
/// # let q = Queue::new(&Device::best()?)?;
/// let operands = [array![[2.0f32]], array![[0.0, 3.0], [3.0, 0.0]]];
/// let mut squares = operands.clone();
/// let items = operands.iter().zip(&mut squares).map(|(a, c)| (1.0, a, a, 0.0, c));
/// blas::grouped::gemm_batch(&q, items)?;
/// assert_eq!(squares, [array![[4.0]], array![[9.0, 0.0], [0.0, 9.0]]]);
/// # Ok::<(), Error>(())
/// ```
pub fn gemm_batch<'a, A: MultipliesInto<C>, C: Element>(
    queue: &Queue,
    items: impl IntoIterator<
        Item = (
            impl Into<Coefficient<'a, A::Scalar>>,
            impl Input<A, Matrix>,
            impl Input<A, Matrix>,
            impl Into<Coefficient<'a, A::Scalar>>,
            impl Output<C, Matrix>,
        ),
    >,
) -> Result<()> {
    let (call, _span) = Call::computing::<A::Scalar>(queue, "gemm_batch")?.traced();
    let mut items: Vec<_> = items
        .into_iter()
        .map(|(alpha, a, b, beta, c)| (alpha.into(), a, b, beta.into(), c))
        .collect();
    Job::run_all(
        call,
        items.iter_mut().map(|(alpha, a, b, beta, c)| {
            product(
                call,
                alpha_beta(call, *alpha, *beta)?,
                both(call, a, b)?,
                OutputMatrix::matrix(call, "c", c)?,
            )
        }),
    )
}

/// [`syrk`](crate::syrk) for each `(uplo, alpha, a, beta, c)`.
pub fn syrk_batch<'a, T: Scalar>(
    queue: &Queue,
    items: impl IntoIterator<
        Item = (
            Uplo,
            impl Into<Coefficient<'a, T>>,
            impl Input<T, Matrix>,
            impl Into<Coefficient<'a, T>>,
            impl Output<T, Matrix>,
        ),
    >,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "syrk_batch")?.traced();
    let mut items: Vec<_> = items
        .into_iter()
        .map(|(uplo, alpha, a, beta, c)| (uplo, alpha.into(), a, beta.into(), c))
        .collect();
    Job::run_all(
        call,
        items.iter_mut().map(|(uplo, alpha, a, beta, c)| {
            let c =
                OutputMatrix::matrix(call, "c", c)?.triangle(call, *uplo, Structure::SYMMETRIC)?;
            rank_k(call, alpha_beta(call, *alpha, *beta)?, InputMatrix::matrix(call, "a", a)?, c)
        }),
    )
}

/// [`trsm`](crate::trsm) for each `(side, uplo, diag, alpha, a, b)`.
pub fn trsm_batch<'a, T: Scalar>(
    queue: &Queue,
    items: impl IntoIterator<
        Item = (
            Side,
            Uplo,
            Diag,
            impl Into<Coefficient<'a, T>>,
            impl Input<T, Matrix>,
            impl Output<T, Matrix>,
        ),
    >,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "trsm_batch")?.traced();
    let mut items: Vec<_> = items
        .into_iter()
        .map(|(side, uplo, diag, alpha, a, b)| (side, uplo, diag, alpha.into(), a, b))
        .collect();
    Job::run_all(
        call,
        items.iter_mut().map(|(side, uplo, diag, alpha, a, b)| {
            let a = InputMatrix::matrix(call, "a", a)?.triangle(call, *uplo, *diag)?;
            triangular(
                call,
                Action::Solve,
                *side,
                call.coefficient("alpha", *alpha)?,
                a,
                OutputMatrix::matrix(call, "b", b)?,
            )
        }),
    )
}

/// [`omatcopy`](crate::omatcopy) for each `(alpha, a, b)`.
pub fn omatcopy_batch<'a, T: Scalar>(
    queue: &Queue,
    items: impl IntoIterator<
        Item = (impl Into<Coefficient<'a, T>>, impl Input<T, Matrix>, impl Output<T, Matrix>),
    >,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "omatcopy_batch")?.traced();
    let mut items: Vec<_> = items.into_iter().map(|(alpha, a, b)| (alpha.into(), a, b)).collect();
    Job::run_all(
        call,
        items.iter_mut().map(|(alpha, a, b)| {
            job::copy(
                call,
                call.coefficient("alpha", *alpha)?,
                InputMatrix::matrix(call, "a", a)?,
                OutputMatrix::matrix(call, "b", b)?,
            )
        }),
    )
}

/// [`omatadd`](crate::omatadd) for each `(alpha, a, beta, b, c)`.
pub fn omatadd_batch<'a, T: Scalar>(
    queue: &Queue,
    items: impl IntoIterator<
        Item = (
            impl Into<Coefficient<'a, T>>,
            impl Input<T, Matrix>,
            impl Into<Coefficient<'a, T>>,
            impl Input<T, Matrix>,
            impl Output<T, Matrix>,
        ),
    >,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "omatadd_batch")?.traced();
    let mut items: Vec<_> = items
        .into_iter()
        .map(|(alpha, a, beta, b, c)| (alpha.into(), a, beta.into(), b, c))
        .collect();
    Job::run_all(
        call,
        items.iter_mut().map(|(alpha, a, beta, b, c)| {
            job::add(
                call,
                alpha_beta(call, *alpha, *beta)?,
                both(call, a, b)?,
                OutputMatrix::matrix(call, "c", c)?,
            )
        }),
    )
}

/// [`omatadd_in_place`](crate::omatadd_in_place) for each `(alpha, a, beta, c)`.
pub fn omatadd_batch_in_place<'a, T: Scalar>(
    queue: &Queue,
    items: impl IntoIterator<
        Item = (
            impl Into<Coefficient<'a, T>>,
            impl Input<T, Matrix>,
            impl Into<Coefficient<'a, T>>,
            impl Output<T, Matrix>,
        ),
    >,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "omatadd_batch_in_place")?.traced();
    let mut items: Vec<_> =
        items.into_iter().map(|(alpha, a, beta, c)| (alpha.into(), a, beta.into(), c)).collect();
    Job::run_all(
        call,
        items.iter_mut().map(|(alpha, a, beta, c)| {
            job::add_to(
                call,
                alpha_beta(call, *alpha, *beta)?,
                InputMatrix::matrix(call, "a", a)?,
                OutputMatrix::matrix(call, "c", c)?,
            )
        }),
    )
}
