//! The product behind a covariance matrix.

use crate::form::{Source, Structure, Target};
use crate::lower::{Lowering, Matrix};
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
    let z = Source::matrix(call, "z", &z)?;
    let mut c =
        Target::matrix(call, "c", &mut c)?.triangle(call, Uplo::Lower, Structure::SYMMETRIC)?;
    c.expect(call, [z.shape()[1]; 2])?;
    if call.is_cpu() {
        cpu::gram(z.array.on_host()?.array(), c.array.on_host()?.array());
        return Ok(());
    }
    call.with_resident([z.array.read(), c.array.update()], |[z_resident, c_resident]| {
        let (z, c) = (Matrix::new(z_resident, &z.form), Matrix::new(c_resident, &c.form));
        Lowering { call, types: Types::uniform(T::FORMAT) }.gram(z, interval, c)
    })
}
