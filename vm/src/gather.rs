//! Elements by their indices.

use crate::cpu::{self, position};
use crate::device;
use ndarray::{Axis, IxDyn};
use num_traits::PrimInt;
use omnimath_backends::routine::{Call, FailureKind, Place};
use omnimath_backends::{Element, Input, Output, Queue, Result};
use omnimath_kernels::signatures::memory::StatusParameters;

/// A type of indices: an integer of 32 or 64 bits.
pub trait Index: omnimath_rng::Integer + PrimInt {}
impl<I: omnimath_rng::Integer + PrimInt> Index for I {}

/// Takes the elements of `x` at `indices` along `axis`, as NumPy's `take` does. The output has the
/// shape of `x`, with that axis replaced by those of `indices`.
///
/// A negative index counts from the end. One that is out of bounds is refused, if the indices are in host
/// memory. Otherwise only the device can see it, and its results are NaN, or the integer furthest from
/// zero. An [`Error::InvalidData`](omnimath_backends::Error::InvalidData) then comes from this call if the
/// output is in host memory, and else from the queue's next wait.
///
/// ```
/// # use omnimath_backends::*;
/// # use omnimath_vm as vm;
/// # let q = Queue::new(&Device::best()?)?;
/// let mut picked = [0.0f32; 3];
/// vm::gather(&q, [0.5, 1.5], ndarray::Axis(0), [1, -1, 0], &mut picked)?;
/// assert_eq!(picked, [1.5, 1.5, 0.5]);
/// # Ok::<(), Error>(())
/// ```
pub fn gather<T: Element, I: Index>(
    queue: &Queue,
    x: impl Input<T>,
    axis: Axis,
    indices: impl Input<I>,
    mut output: impl Output<T>,
) -> Result<()> {
    let (call, _span) = Call::new(queue, "gather").traced();
    let (x, indices) = (call.input("x", &x)?, call.input("indices", &indices)?);
    let mut output = call.output("output", &mut output)?;
    let limit = crate::Over::Axis(axis).split(call, x.shape())?.1;
    let (before, after) = (&x.shape()[..axis.0], &x.shape()[axis.0 + 1..]);
    call.expect_shape("output", output.shape(), &[before, indices.shape(), after].concat())?;
    if call.is_cpu() || indices.is_on_host() {
        let distinct = indices.without_repeats();
        let indices = distinct.on_host()?;
        let indices = indices.array::<IxDyn>();
        if let Some(bad) = indices.iter().find(|&&index| position(index, limit).is_none()) {
            let reason = format!("{bad:?} is not within axis {}, of length {limit}", axis.0);
            return Err(call.invalid("indices", reason));
        }
    }
    if output.is_empty() {
        return Ok(());
    }
    if limit == 0 {
        return Err(call.invalid("x", format!("its axis {} is empty", axis.0)));
    }
    if call.is_cpu() {
        cpu::gather(
            x.on_host()?.array(),
            axis,
            indices.on_host()?.array(),
            output.on_host()?.array(),
        );
        return Ok(());
    }
    let kind = FailureKind { routine: "gather", describe: out_of_bounds::<I> };
    let status = output.shared().is_on_host().then(|| call.status(kind)).transpose()?;
    call.with_resident([x.read(), indices.read(), output.overwrite()], |operands| {
        let launch = |status: StatusParameters<Place>| {
            device::gather::<T, I>(call, axis.0, operands, status)
        };
        match &status {
            Some(status) => launch(status.parameters()),
            None => call.with_queue_status(kind, launch),
        }
    })?;
    status.map_or(Ok(()), |status| status.check())
}

fn out_of_bounds<I: Index>(bits: i64, length: i64) -> (i128, String) {
    let index = if I::KIND == 'u' { (bits as u64).into() } else { bits.into() };
    (index, format!("index {index} is out of bounds for an axis of length {length}"))
}
