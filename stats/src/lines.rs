//! What quantiles and histograms share: an array as lines of observations.

use ndarray::Axis;
use omnimath_backends::Result;
use omnimath_backends::routine::{Call, Operand};

/// The array with its observations along the last axis. Kernels count them in 32 bits.
pub(crate) fn as_lines<'a, T>(call: Call, x: Operand<'a, T>, axis: Axis) -> Result<Operand<'a, T>> {
    let x = x.with_axis_last(axis.0).map_err(|reason| call.invalid("axis", reason))?;
    match x.shape()[x.shape().len() - 1] {
        length if u32::try_from(length).is_ok() => Ok(x),
        length => Err(call
            .invalid("x", format!("it has {length} observations, and the limit is {}", u32::MAX))),
    }
}
