//! Exact quantiles.

use crate::lines::as_lines;
use crate::{cpu, device};
use ndarray::Axis;
use omnimath_backends::routine::{Call, Operand, OperandMut};
use omnimath_backends::{Input, Output, Queue, Real, Result, fill};
use omnimath_primitives::select::Position;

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
/// # use omnimath_stats as stats;
/// # let q = Queue::new(&Device::best()?)?;
/// let mut middle = 0.0;
/// stats::median(&q, [9.0f32, 1.0, 4.0, 2.0], ndarray::Axis(0), &mut middle)?;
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
    let output = if are_stacked {
        output.with_axis_last(0).expect("it has that axis")
    } else {
        output.with_new_axis(last)
    };
    if call.is_cpu() {
        cpu::quantiles(x, &positions, output)
    } else {
        device::quantiles(call, x, &positions, output)
    }
}
