//! Cumulative sums.

use crate::cpu;
use crate::expr::Expr;
use crate::graph::Type;
use ndarray::Axis;
use omnimath_backends::routine::{Argument, Call, Place, Resident};
use omnimath_backends::{Element, Input, Output, Queue, Result};
use omnimath_blas::lower::Lines;
use omnimath_kernels::families::vm::Scan;
use omnimath_kernels::{Format, Types, tuning};

/// Each element of the output is the sum of those of `x` up to it along `axis`. Floats are added in
/// blocks, in an order that repeats, so long sums do not stall. Integers wrap.
///
/// ```
/// # use omnimath_backends::*;
/// # let q = Queue::new(&Device::best()?)?;
/// let mut sums = [0; 3];
/// omnimath_vm::cumsum(&q, [1, 2, 3], ndarray::Axis(0), &mut sums)?;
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
        on_device(call, types, [lines / length, length], [x, output].map(Strided::of))
    })
}

/// Lines on the device, with the strides along and between them.
#[derive(Clone, Copy)]
struct Strided<'a>(Place<'a>, [isize; 2]);

impl<'a> Strided<'a> {
    fn of(lines: Resident<'a>) -> Self {
        Self(
            lines.start(),
            [*lines.layout().strides().last().expect("it has an axis"), lines.batch_stride()],
        )
    }
}

fn on_device(
    call: Call,
    types: Types,
    [count, length]: [usize; 2],
    [x, y]: [Strided; 2],
) -> Result<()> {
    let bytes = types.input.bytes();
    let fastest = count > 1 && x.1[1].unsigned_abs() < x.1[0].unsigned_abs();
    let shares = Lines { count, length, fastest, groups_per_unit: tuning::REDUCE_GROUPS_PER_UNIT }
        .share(call, bytes, tuning::vm::SCAN_BYTES / bytes);
    let shape =
        [count as isize, length as isize, shares.chunk as isize, x.1[0], x.1[1], y.1[0], y.1[1]]
            .map(|field| field as i64);
    let launch = |totals: bool, memory: Argument| {
        let (across, batch, split) = (shares.across, shares.batch, shares.splits > 1);
        let channels = bytes / types.output.bytes();
        let kernel = Scan { across, lines_fastest: fastest, batch, split, totals, channels };
        let variant = kernel.variant(types, call.info().fitting_group_size(tuning::GROUP_SIZE));
        let arguments = [
            Argument::fields(&shape),
            Argument::value(shares.splits as u32),
            x.0.read(),
            y.0.write(),
            memory,
        ];
        // SAFETY: these are the parameters of scan.c, with a total for each chunk of each line.
        unsafe { call.launch(&variant, shares.tiles * shares.splits, &arguments) }
    };
    if shares.splits == 1 {
        return launch(false, Argument::NULL);
    }
    let totals = call.scratch(count * shares.splits, bytes)?;
    launch(true, totals.start().write())?;
    // A work-item reads its elements before it writes them, so this can be in place.
    on_device(
        call,
        types,
        [count, shares.splits],
        [Strided(totals.start(), [1, shares.splits as isize]); 2],
    )?;
    launch(false, totals.start().read())
}
