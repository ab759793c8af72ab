//! The product behind a covariance matrix.

use crate::device::{DeviceBlas, Matrix};
use crate::form::{InputMatrix, OutputMatrix, Structure};
use crate::{Uplo, cpu};
use omnimath_backends::routine::Call;
use omnimath_backends::{Input, Output, Real, Result};
use omnimath_kernels::Types;

/// Sets the lower triangle of `c` to ZᵀZ, and may write the other too. Unlike that of `syrk`, its error
/// does not grow with the rows of Z: at most `interval` products, 32 or 64, are added in sequence. An
/// infinity gives NaN.
pub fn compensated_gram<T: Real>(
    call: Call,
    z: impl Input<T, omnimath_backends::Matrix>,
    interval: usize,
    mut c: impl Output<T, omnimath_backends::Matrix>,
) -> Result<()> {
    let z = InputMatrix::matrix(call, "z", &z)?;
    let mut c = OutputMatrix::matrix(call, "c", &mut c)?;
    c.expect(call, [z.shape()[1]; 2])?;
    if call.is_cpu() {
        cpu::gram(z.array.on_host()?.array(), c.array.on_host()?.array());
        return Ok(());
    }
    call.with_resident([z.array.read(), c.array.update()], |[z_resident, c_resident]| {
        let (z, c) = (Matrix::new(z_resident, &z.form), Matrix::new(c_resident, &c.form));
        let c = c.triangle(Uplo::Lower, Structure::SYMMETRIC);
        DeviceBlas { call, types: Types::uniform(T::FORMAT) }.gram(z, interval, c)
    })
}
