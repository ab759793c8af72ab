//! Exact quantiles.

use crate::lines::as_lines;
use ndarray::{ArrayView1, ArrayViewMut1, Axis, IxDyn, Zip};
use omnimath_backends::routine::{Call, Operand, OperandMut, PARALLEL_ELEMENTS, expect_host_room};
use omnimath_backends::{Input, Output, Queue, Real, Result, fill};
use omnimath_kernels::tuning::stats::COPIED_SHARE;
use omnimath_primitives::select::{Position, Selection, is_short};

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
        return fill(call.queue(), T::nan(), output);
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
        // Each thread sorts a copy of its line.
        expect_host_room::<T>(x.layout().len().min(length * rayon::current_num_threads()))?;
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
    // Each pass over a long line would otherwise fetch its neighbours too.
    let is_copied = !is_short(call, length)
        && x.layout().strides()[last].unsigned_abs() > 1
        && x.layout().len() <= call.info().memory_bytes / COPIED_SHARE / size_of::<T>();
    let request = if is_copied { x.read().dense() } else { x.read().batched(last) };
    call.with_resident([request, output.overwrite().batched(last)], |[x, output]| {
        let (strides, lines) = (x.layout().strides(), x.layout().len() / length);
        (0..).zip(&positions).try_for_each(|(at, &position)| {
            let selection = Selection {
                x: x.start(),
                lines,
                length,
                strides: [
                    strides[last],
                    if is_copied { length as isize } else { x.batch_stride() },
                ],
                results: output.start().shifted(at * output.layout().strides()[last]),
                result_stride: output.batch_stride(),
                position,
            };
            // SAFETY: these are the lines of `x`, and the output has a place for each.
            unsafe { selection.launch(call) }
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
