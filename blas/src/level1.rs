//! Vector routines.

use crate::reduce::reduce;
use crate::{cpu, map::map};
use omnimath_backends::routine::{Call, Operand, OperandMut};
use omnimath_backends::{Coefficient, DeviceScalar, Input, Output, Queue, Real, Result, Vector};
use omnimath_kernels::families::{AXPY, DOT, NRM2};

/// y += αx.
///
/// ```
/// # use omnimath_backends::*;
/// # use omnimath_blas as blas;
/// # let q = Queue::new(&Device::best()?)?;
/// let mut y = [10.0f32, 20.0];
/// blas::axpy(&q, 2.0, &[1.0, 2.0], &mut y)?;
/// assert_eq!(y, [12.0, 24.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn axpy<'a, T: Real>(
    queue: &Queue,
    alpha: impl Into<Coefficient<'a, T>>,
    x: impl Input<T, Vector>,
    mut y: impl Output<T, Vector>,
) -> Result<()> {
    let call = Call::computing::<T>(queue, "axpy")?;
    axpy_operands(
        call,
        call.coefficient("alpha", alpha)?,
        &call.input("x", &x)?,
        &mut call.output("y", &mut y)?,
    )
}

fn axpy_operands<T: Real>(
    call: Call,
    alpha: Coefficient<T>,
    x: &Operand<T>,
    y: &mut OperandMut<T>,
) -> Result<()> {
    call.expect_shape("y", y.shape(), x.shape())?;
    if y.is_empty() {
        return Ok(());
    }
    if call.is_cpu() {
        cpu::axpy(alpha.get()?, x.on_host()?.array(), y.on_host()?.array());
        return Ok(());
    }
    call.with_resident([x.read(), y.update()], |[x, y]| map(call, &AXPY, alpha, x, y))
}

/// Σ xᵢyᵢ, left on the device.
///
/// ```
/// # use omnimath_backends::*;
/// # use omnimath_blas as blas;
/// # let q = Queue::new(&Device::best()?)?;
/// assert_eq!(blas::dot(&q, &[1.0f32, 2.0], &[3.0, 4.0])?.get()?, 11.0);
/// # Ok::<(), Error>(())
/// ```
pub fn dot<T: Real>(
    queue: &Queue,
    x: impl Input<T, Vector>,
    y: impl Input<T, Vector>,
) -> Result<DeviceScalar<T>> {
    let call = Call::computing::<T>(queue, "dot")?;
    dot_operands(call, &call.input("x", &x)?, &call.input("y", &y)?)
}

fn dot_operands<T: Real>(call: Call, x: &Operand<T>, y: &Operand<T>) -> Result<DeviceScalar<T>> {
    call.expect_shape("y", y.shape(), x.shape())?;
    if call.is_cpu() {
        return DeviceScalar::new(
            call.queue(),
            cpu::dot(x.on_host()?.array(), y.on_host()?.array()),
        );
    }
    DeviceScalar::computed(call.queue(), |mut sum| {
        call.with_resident([x.read(), y.read(), sum.overwrite()], |[x, y, sum]| {
            reduce(call, &DOT, x, Some(y), T::zero(), sum)
        })
    })
}

/// √(Σ xᵢ²), left on the device. The squares neither overflow nor underflow.
///
/// ```
/// # use omnimath_backends::*;
/// # use omnimath_blas as blas;
/// # let q = Queue::new(&Device::best()?)?;
/// let norm = blas::nrm2(&q, &[3e20f32, 4e20])?.get()?;
/// assert!((norm / 5e20 - 1.0).abs() < 1e-6);
/// # Ok::<(), Error>(())
/// ```
pub fn nrm2<T: Real>(queue: &Queue, x: impl Input<T, Vector>) -> Result<DeviceScalar<T>> {
    let call = Call::computing::<T>(queue, "nrm2")?;
    nrm2_operand(call, &call.input("x", &x)?)
}

fn nrm2_operand<T: Real>(call: Call, x: &Operand<T>) -> Result<DeviceScalar<T>> {
    if call.is_cpu() {
        return DeviceScalar::new(call.queue(), cpu::nrm2(x.on_host()?.array()));
    }
    DeviceScalar::computed(call.queue(), |mut norm| {
        call.with_resident([x.read(), norm.overwrite()], |[x, norm]| {
            reduce(call, &NRM2, x, None, T::zero(), norm)
        })
    })
}
