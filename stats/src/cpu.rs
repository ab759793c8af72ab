//! The CPU reference: textbook passes in `f64`.

use crate::Estimate;
use ndarray::{ArrayView1, ArrayViewD, ArrayViewMutD, Axis, Zip};
use omnimath_backends::Real;
use omnimath_backends::routine::PARALLEL_ELEMENTS;
use omnimath_blas::pairwise::sum;

/// The mean of term(xᵢ), also where the sum of the terms overflows.
fn average<T: Real>(x: ArrayView1<T>, term: impl Fn(f64) -> f64 + Sync) -> f64 {
    let count = x.len() as f64;
    let total = sum(x, &term);
    if total.is_finite() { total / count } else { sum(x, |x| term(x) / count) }
}

fn variance<T: Real>(x: ArrayView1<T>, ddof: usize) -> f64 {
    if ddof >= x.len() {
        return f64::NAN;
    }
    // Measuring from the first value keeps the mean's rounding error small beside the spread.
    let origin = x[0].widen();
    let centre = average(x, |x| x - origin);
    average(x, |x| (x - origin - centre).powi(2)) * (x.len() as f64 / (x.len() - ddof) as f64)
}

/// Observations lie along the last axis.
pub(crate) fn estimate<T: Real>(estimate: Estimate, x: ArrayViewD<T>, output: ArrayViewMutD<T>) {
    let variables = Zip::from(output).and(x.lanes(Axis(x.ndim() - 1)));
    let compute = |output: &mut T, x: ArrayView1<T>| {
        *output = T::narrow(match estimate {
            Estimate::Mean => average(x, |x| x),
            Estimate::Variance { ddof } => variance(x, ddof),
        });
    };
    if x.len() > PARALLEL_ELEMENTS {
        variables.par_for_each(compute)
    } else {
        variables.for_each(compute)
    }
}
