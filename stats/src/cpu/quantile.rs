//! Quantiles, by selection in a copy of each line.

use ndarray::{ArrayView1, ArrayViewMut1, Axis, IxDyn, Zip};
use omnimath_backends::routine::{Operand, OperandMut, PARALLEL_ELEMENTS, expect_host_room};
use omnimath_backends::{Real, Result};
use omnimath_primitives::select::Position;

/// Lines lie along the last axis of `x`, and their results along that of `output`.
pub(crate) fn quantiles<T: Real>(
    x: Operand<T>,
    positions: &[Position<T>],
    mut output: OperandMut<T>,
) -> Result<()> {
    let last = x.shape().len() - 1;
    let length = x.shape()[last];
    // Each thread sorts a copy of its line.
    expect_host_room::<T>(x.layout().len().min(length * rayon::current_num_threads()))?;
    let (x, mut output) = (x.on_host()?, output.on_host()?);
    let (x, mut output) = (x.array::<IxDyn>(), output.array::<IxDyn>());
    let lines = Zip::from(x.lanes(Axis(last))).and(output.lanes_mut(Axis(last)));
    let work = |x: ArrayView1<T>, output: ArrayViewMut1<T>| of_line(x, positions, output);
    if x.len() > PARALLEL_ELEMENTS {
        lines.par_for_each(work)
    } else {
        lines.for_each(work)
    }
    Ok(())
}

fn of_line<T: Real>(x: ArrayView1<T>, positions: &[Position<T>], mut output: ArrayViewMut1<T>) {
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
