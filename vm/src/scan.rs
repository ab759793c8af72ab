//! Cumulative sums.

use crate::cpu;
use crate::expr::Expr;
use crate::graph::Type;
use ndarray::Axis;
use omnimath_backends::routine::Call;
use omnimath_backends::{Element, Input, Output, Queue, Result};
use omnimath_kernels::{Format, Types};
use omnimath_primitives::scan::{StridedLines, prefix_sums};

/// Each element of the output is the sum of those of `x` up to it along `axis`. Floats are added in
/// blocks, in an order that repeats, so long sums do not stall. Integers wrap.
///
/// ```
/// # use omnimath_backends::*;
/// # use omnimath_vm as vm;
/// # let q = Queue::new(&Device::best()?)?;
/// let mut sums = [0; 3];
/// vm::cumsum(&q, [1, 2, 3], ndarray::Axis(0), &mut sums)?;
/// assert_eq!(sums, [1, 3, 6]);
/// # Ok::<(), Error>(())
/// ```
pub fn cumsum<T: Element>(
    queue: &Queue,
    x: impl Input<T>,
    axis: Axis,
    mut output: impl Output<T>,
) -> Result<()> {
    let (call, _span) = Call::new(queue, "cumsum").traced();
    let (x, output) = (call.input("x", &x)?, call.output("output", &mut output)?);
    call.expect_shape("output", output.shape(), x.shape())?;
    let bad_axis = |reason| call.invalid("axis", reason);
    let (x, mut output) = (
        x.with_axis_last(axis.0).map_err(bad_axis)?,
        output.with_axis_last(axis.0).map_err(bad_axis)?,
    );
    let (last, part) = (x.shape().len() - 1, Expr::<T>::TYPE);
    if part == Type::F64 {
        call.expect_f64()?;
    }
    if output.is_empty() {
        return Ok(());
    }
    if call.is_cpu() {
        let (x, mut output) = (x.on_host()?, output.on_host()?);
        cpu::cumsum(x.array(), output.array());
        return Ok(());
    }
    let output_format =
        [Format::I32, Format::I32, Format::I64, Format::I64, Format::F32, Format::F64]
            [part as usize];
    // It stands for the size of a whole element, also on a device with no `f64`.
    let input = [Format::I32, Format::I64, Format::C64][size_of::<T>() / 8];
    let types = Types { input, scalar: Format::F32, output: output_format };
    call.with_resident([x.read().batched(last), output.overwrite().batched(last)], |[x, output]| {
        let (length, lines) = (x.layout().shape()[last], x.layout().len());
        // SAFETY: both arrays have that shape.
        unsafe {
            prefix_sums(call, types, [lines / length, length], [x, output].map(StridedLines::of))
        }
    })
}
