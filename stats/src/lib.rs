//! Summary statistics in `f32` and `f64`.
//!
//! Observations lie along an axis that the caller names, and every other axis indexes variables.
//! The output has the input's shape without that axis; for a vector it is a `DeviceScalar` or any
//! array of no axes. A NaN in a variable makes its estimates NaN.

mod cpu;

use ndarray::Axis;
use omnimath_backends::routine::{Call, Operand, OperandMut};
use omnimath_backends::{Input, Output, Queue, Real, Result};
use omnimath_blas::lower::{Lowering, Reduction};
use omnimath_kernels::families::{MEAN, VARIANCE};

#[derive(Clone, Copy)]
enum Estimate {
    Mean,
    Variance { ddof: usize },
}

/// Σxᵢ / n for each variable.
///
/// ```
/// # use omnimath_backends::*;
/// # use omnimath_stats as stats;
/// # use ndarray::{array, Axis};
/// # let q = Queue::new(&Device::best()?)?;
/// let mut means = [0.0f32; 2];
/// stats::mean(&q, &array![[1.0, 10.0], [3.0, 30.0]], Axis(0), &mut means)?;
/// assert_eq!(means, [2.0, 20.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn mean<T: Real>(
    queue: &Queue,
    x: impl Input<T>,
    axis: Axis,
    mut output: impl Output<T>,
) -> Result<()> {
    let call = Call::computing::<T>(queue, "mean")?;
    estimate(
        call,
        Estimate::Mean,
        call.input("x", &x)?,
        axis,
        &mut call.output("output", &mut output)?,
    )
}

/// Σ(xᵢ − mean)² / (n − ddof) for each variable, or NaN if n ≤ ddof. A `ddof` of 1 gives the
/// unbiased estimate, and 0 the second central moment. A large offset in the data costs no accuracy.
///
/// ```
/// # use omnimath_backends::*;
/// # use omnimath_stats as stats;
/// # use ndarray::Axis;
/// # let q = Queue::new(&Device::best()?)?;
/// let mut variance = DeviceScalar::new(&q, 0.0f32)?;
/// stats::variance(&q, &[1e6 + 1.0, 1e6 + 2.0, 1e6 + 3.0], Axis(0), 1, &mut variance)?;
/// assert!((variance.get()? - 1.0).abs() < 1e-6);
/// # Ok::<(), Error>(())
/// ```
pub fn variance<T: Real>(
    queue: &Queue,
    x: impl Input<T>,
    axis: Axis,
    ddof: usize,
    mut output: impl Output<T>,
) -> Result<()> {
    let call = Call::computing::<T>(queue, "variance")?;
    estimate(
        call,
        Estimate::Variance { ddof },
        call.input("x", &x)?,
        axis,
        &mut call.output("output", &mut output)?,
    )
}

fn estimate<T: Real>(
    call: Call,
    estimate: Estimate,
    x: Operand<T>,
    axis: Axis,
    output: &mut OperandMut<T>,
) -> Result<()> {
    let x = x.with_axis_last(axis.0).map_err(|reason| call.invalid("axis", reason))?;
    let variable_axes = x.shape().len() - 1;
    let observations = x.shape()[variable_axes];
    call.expect_shape("output", output.shape(), &x.shape()[..variable_axes])?;
    if output.is_empty() {
        return Ok(());
    }
    if observations == 0 {
        return Err(call.invalid("x", format!("it has no observations along axis {}", axis.0)));
    }
    if call.is_cpu() {
        cpu::estimate(estimate, x.on_host()?.array(), output.on_host()?.array());
        return Ok(());
    }
    let (source, parameter) = match estimate {
        Estimate::Mean => (&MEAN, observations as f64),
        Estimate::Variance { ddof } if ddof < observations => {
            (&VARIANCE, observations as f64 / (observations - ddof) as f64)
        }
        Estimate::Variance { .. } => (&VARIANCE, f64::NAN),
    };
    call.with_resident(
        [x.read().batched(variable_axes), output.overwrite().batched(variable_axes)],
        |[x, output]| {
            let lowering = Lowering { call, types: T::PRECISION.into() };
            lowering.reduce(Reduction { source, x, conjugated: false, y: None, parameter }, output)
        },
    )
}
