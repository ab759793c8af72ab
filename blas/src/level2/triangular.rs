//! A triangular matrix or its inverse, applied to a vector in place.

use crate::form::{InputMatrix, OutputMatrix};
use crate::job::{Action, Run, triangular};
use crate::{Band, Diag, Packed, Side, Uplo};
use omnimath_backends::routine::Call;
use omnimath_backends::{Input, Matrix, Output, Queue, Result, Scalar, Vector};

fn apply<T: Scalar>(
    call: Call,
    action: Action,
    a: InputMatrix<T>,
    mut x: impl Output<T, Vector>,
) -> Result<()> {
    triangular(
        call,
        action,
        Side::Left,
        T::one().into(),
        a,
        OutputMatrix::vector(call, "x", &mut x)?,
    )?
    .run(call)
}

/// x = Ax for a triangular matrix.
pub fn trmv<T: Scalar>(
    queue: &Queue,
    uplo: Uplo,
    diag: Diag,
    a: impl Input<T, Matrix>,
    x: impl Output<T, Vector>,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "trmv")?.traced();
    apply(
        call,
        Action::Multiply,
        InputMatrix::matrix(call, "a", &a)?.triangle(call, uplo, diag)?,
        x,
    )
}

/// x = Ax for a triangular band matrix, given as a [`Band::triangle`].
pub fn tbmv<T: Scalar>(
    queue: &Queue,
    diag: Diag,
    a: Band<impl Input<T, Matrix>>,
    x: impl Output<T, Vector>,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "tbmv")?.traced();
    apply(call, Action::Multiply, a.source(call)?.structured(call, diag)?, x)
}

/// x = Ax for a packed triangular matrix.
pub fn tpmv<T: Scalar>(
    queue: &Queue,
    diag: Diag,
    a: Packed<impl Input<T, Vector>>,
    x: impl Output<T, Vector>,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "tpmv")?.traced();
    apply(call, Action::Multiply, a.source(call)?.structured(call, diag)?, x)
}

/// x = A⁻¹x for a triangular matrix. A singular one gives infinities or NaNs, not an error.
///
/// ```
/// # use omnimath_backends::*;
/// # use omnimath_blas::{self as blas, Diag, Uplo};
/// # use ndarray::array;
/// # let q = Queue::new(&Device::best()?)?;
/// let a = array![[2.0f32, 0.0], [1.0, 4.0]];
/// let mut x = [2.0, 9.0];
/// blas::trsv(&q, Uplo::Lower, Diag::NonUnit, &a, &mut x)?;
/// assert_eq!(x, [1.0, 2.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn trsv<T: Scalar>(
    queue: &Queue,
    uplo: Uplo,
    diag: Diag,
    a: impl Input<T, Matrix>,
    x: impl Output<T, Vector>,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "trsv")?.traced();
    apply(call, Action::Solve, InputMatrix::matrix(call, "a", &a)?.triangle(call, uplo, diag)?, x)
}

/// x = A⁻¹x for a triangular band matrix, given as a [`Band::triangle`].
pub fn tbsv<T: Scalar>(
    queue: &Queue,
    diag: Diag,
    a: Band<impl Input<T, Matrix>>,
    x: impl Output<T, Vector>,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "tbsv")?.traced();
    apply(call, Action::Solve, a.source(call)?.structured(call, diag)?, x)
}

/// x = A⁻¹x for a packed triangular matrix.
pub fn tpsv<T: Scalar>(
    queue: &Queue,
    diag: Diag,
    a: Packed<impl Input<T, Vector>>,
    x: impl Output<T, Vector>,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "tpsv")?.traced();
    apply(call, Action::Solve, a.source(call)?.structured(call, diag)?, x)
}
