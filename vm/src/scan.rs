//! Cumulative sums.

use crate::cpu::Part;
use crate::expr::Expr;
use crate::graph::{Type, with_type};
use ndarray::{ArrayView1, ArrayViewMut1, Axis, IxDyn, Zip};
use omnimath_backends::routine::{Argument, Call, PARALLEL_ELEMENTS, Place, Resident};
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
        let (x, mut output) = (x.array::<IxDyn>(), output.array::<IxDyn>());
        let lines = Zip::from(x.lanes(Axis(last))).and(output.lanes_mut(Axis(last)));
        if x.len() > PARALLEL_ELEMENTS {
            lines.par_for_each(on_host)
        } else {
            lines.for_each(on_host)
        }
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

fn added<T: Element>(mut a: T, b: T) -> T {
    with_type!(const { Expr::<T>::TYPE }, V => {
        let parts = bytemuck::cast_slice_mut::<T, V>(std::slice::from_mut(&mut a)).iter_mut();
        parts.zip(bytemuck::cast_slice(&[b])).for_each(|(a, &b)| *a = a.plus(b));
    });
    a
}

/// Sums of one block, of 64 blocks and so on are kept apart, so the error grows with the logarithm.
fn on_host<T: Element>(x: ArrayView1<T>, mut output: ArrayViewMut1<T>) {
    const BLOCK: usize = 64;
    let (mut levels, mut before) = ([T::zeroed(); 10], None);
    for (number, (x, output)) in (1usize..)
        .zip(x.axis_chunks_iter(Axis(0), BLOCK).zip(output.axis_chunks_iter_mut(Axis(0), BLOCK)))
    {
        let mut running = None;
        Zip::from(x).and(output).for_each(|&x, sum| {
            let own = *running.insert(running.map_or(x, |running| added(running, x)));
            *sum = before.map_or(own, |before| added(before, own));
        });
        let full = (number.trailing_zeros() / BLOCK.ilog2()) as usize;
        levels[full] =
            levels[..=full].iter().copied().chain(running).reduce(added).expect("there is a level");
        levels[..full].fill(T::zeroed());
        before = levels.into_iter().reduce(added);
    }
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
