//! What quantiles and histograms share: an array as lines of observations, cut into chunks.

use ndarray::Axis;
use omnimath_backends::routine::{Call, Operand};
use omnimath_backends::{DeviceInfo, Result};
use omnimath_kernels::tuning::stats::{GROUPS_PER_UNIT, LEAST_CHUNK};

/// The array with its observations along the last axis. Kernels count them in 32 bits.
pub(crate) fn as_lines<'a, T>(call: Call, x: Operand<'a, T>, axis: Axis) -> Result<Operand<'a, T>> {
    let x = x.with_axis_last(axis.0).map_err(|reason| call.invalid("axis", reason))?;
    match x.shape()[x.shape().len() - 1] {
        length if u32::try_from(length).is_ok() => Ok(x),
        length => Err(call
            .invalid("x", format!("it has {length} observations, and the limit is {}", u32::MAX))),
    }
}

/// The groups that share each line, and the elements that each takes.
pub(crate) fn chunks(info: &DeviceInfo, lines: usize, length: usize) -> (usize, usize) {
    let chunk =
        length.div_ceil((info.compute_units * GROUPS_PER_UNIT / lines).max(1)).max(LEAST_CHUNK);
    (length.div_ceil(chunk), chunk)
}
