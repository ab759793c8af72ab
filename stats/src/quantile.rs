//! Exact quantiles.

use crate::lines::{as_lines, chunks};
use ndarray::{ArrayView1, ArrayViewMut1, Axis, IxDyn, Zip};
use omnimath_backends::routine::{
    Argument, Call, Operand, OperandMut, PARALLEL_ELEMENTS, Place, Resident,
};
use omnimath_backends::{Input, Output, Queue, Real, Result};
use omnimath_kernels::families::stats::SelectRanks;
use omnimath_kernels::tuning;

/// Words in the `progress` of select.c, at most.
const PROGRESS_WORDS: usize = 18;

/// The quantile of each variable at a probability p, by NumPy's linear rule: the value at rank
/// p (n − 1), between its two neighbours.
pub fn quantile<T: Real>(
    queue: &Queue,
    x: impl Input<T>,
    axis: Axis,
    p: f64,
    mut output: impl Output<T>,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "quantile")?.traced();
    select(call, call.input("x", &x)?, axis, &[p], call.output("output", &mut output)?, false)
}

/// The quantile at a half.
///
/// ```
/// # use omnimath_backends::*;
/// # let q = Queue::new(&Device::best()?)?;
/// let mut middle = 0.0;
/// omnimath_stats::median(&q, [9.0f32, 1.0, 4.0, 2.0], ndarray::Axis(0), &mut middle)?;
/// assert_eq!(middle, 3.0);
/// # Ok::<(), Error>(())
/// ```
pub fn median<T: Real>(
    queue: &Queue,
    x: impl Input<T>,
    axis: Axis,
    mut output: impl Output<T>,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "median")?.traced();
    select(call, call.input("x", &x)?, axis, &[0.5], call.output("output", &mut output)?, false)
}

/// Several quantiles, along a first axis of the output. On a device each takes its own passes.
pub fn quantiles<T: Real>(
    queue: &Queue,
    x: impl Input<T>,
    axis: Axis,
    p: &[f64],
    mut output: impl Output<T>,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "quantiles")?.traced();
    select(call, call.input("x", &x)?, axis, p, call.output("output", &mut output)?, true)
}

/// Two ranks, and how far the quantile lies from the first to the second.
#[derive(Clone, Copy)]
struct Position<T>([usize; 2], T);

fn select<T: Real>(
    call: Call,
    x: Operand<T>,
    axis: Axis,
    p: &[f64],
    output: OperandMut<T>,
    are_stacked: bool,
) -> Result<()> {
    if let Some(bad) = p.iter().find(|p| !(0.0..=1.0).contains(*p)) {
        return Err(call.invalid("p", format!("{bad} is not within 0 to 1")));
    }
    let x = as_lines(call, x, axis)?;
    let (&length, variables) = x.shape().split_last().expect("it has the axis");
    call.expect_shape(
        "output",
        output.shape(),
        &[&[p.len()][..usize::from(are_stacked)], variables].concat(),
    )?;
    if output.is_empty() {
        return Ok(());
    }
    if length == 0 {
        return Err(call.invalid("x", format!("it has no observations along axis {}", axis.0)));
    }
    let position = |&p: &f64| {
        let rank = p * (length - 1) as f64;
        Position([rank as usize, rank.ceil() as usize], T::narrow(rank.fract()))
    };
    let (positions, last): (Vec<_>, _) = (p.iter().map(position).collect(), variables.len());
    let mut output = if are_stacked {
        output.with_axis_last(0).expect("it has that axis")
    } else {
        output.with_new_axis(last)
    };
    if call.is_cpu() {
        let (x, mut output) = (x.on_host()?, output.on_host()?);
        let (x, mut output) = (x.array::<IxDyn>(), output.array::<IxDyn>());
        let lines = Zip::from(x.lanes(Axis(last))).and(output.lanes_mut(Axis(last)));
        let work = |x: ArrayView1<T>, output: ArrayViewMut1<T>| on_host(x, &positions, output);
        if x.len() > PARALLEL_ELEMENTS {
            lines.par_for_each(work)
        } else {
            lines.for_each(work)
        }
        return Ok(());
    }
    call.with_resident([x.read().batched(last), output.overwrite().batched(last)], |[x, output]| {
        let place = |at: isize| output.start().shifted(at * output.layout().strides()[last]);
        (0..).zip(&positions).try_for_each(|(at, &position)| {
            on_device(call, x, position, (place(at), output.batch_stride()))
        })
    })
}

fn on_host<T: Real>(x: ArrayView1<T>, positions: &[Position<T>], mut output: ArrayViewMut1<T>) {
    if x.iter().any(|x| x.is_nan()) {
        return output.fill(T::nan());
    }
    let mut values = x.to_vec();
    for (quantile, &Position([lower, upper], t)) in output.iter_mut().zip(positions) {
        let (_, &mut a, above) =
            values.select_nth_unstable_by(lower, |a, b| a.widen().total_cmp(&b.widen()));
        let b = if upper == lower { a } else { above.iter().copied().fold(T::infinity(), T::min) };
        *quantile = match b - a {
            _ if a == b || t == T::zero() => a,
            gap if !gap.is_finite() => a * (T::one() - t) + b * t,
            gap if t < T::narrow(0.5) => a + gap * t,
            gap => b - gap * (T::one() - t),
        };
    }
}

fn on_device<T: Real>(
    call: Call,
    x: Resident,
    Position([lower, upper], fraction): Position<T>,
    (results, result_stride): (Place, isize),
) -> Result<()> {
    let (info, last) = (call.info(), x.layout().shape().len() - 1);
    let (length, stride) = (x.layout().shape()[last], x.layout().strides()[last]);
    let lines = x.layout().len() / length;
    let ((splits, chunk), (digit_bits, group_size)) = (
        chunks(info, lines, length),
        tuning::stats::selection_shape(length, info.local_memory_bytes),
    );
    let variant = SelectRanks { digit_bits, split: splits > 1 }
        .variant(T::PRECISION, info.fitting_group_size(group_size));
    let room = tuning::stats::kept_elements(length);
    let shape = [
        lines as isize,
        length as isize,
        chunk as isize,
        stride,
        x.batch_stride(),
        result_stride,
        room as isize,
        lower as isize,
        upper as isize,
    ]
    .map(|field| field as i64);
    let memory = (splits > 1)
        .then(|| call.zeroed_words(lines * ((2 << digit_bits) + PROGRESS_WORDS)))
        .transpose()?;
    let kept = (splits > 1).then(|| call.scratch(lines * room, size_of::<T>())).transpose()?;
    let launches = if splits > 1 { (8 * size_of::<T>()).div_ceil(digit_bits) } else { 1 };
    (0..launches as u32).try_for_each(|pass| {
        let arguments = [
            Argument::fields(&shape),
            Argument::value(fraction),
            Argument::value(pass),
            Argument::value(splits as u32),
            x.read(),
            results.write(),
            memory.as_ref().map_or(Argument::NULL, |memory| memory.start().write()),
            kept.as_ref().map_or(Argument::NULL, |kept| kept.start().write()),
        ];
        // SAFETY: these are the parameters of select.c, with two histograms, a progress and room for each line.
        unsafe { call.launch(&variant, lines * splits, &arguments) }
    })
}
