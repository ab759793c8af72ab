//! Statistics.

mod covariance;
mod ranks;
mod summaries;
mod variance;

pub use ranks::sample as sample_ranks;
pub use variance::sample;

use omnimath::Result;
use omnimath::prelude::*;
use omnimath::stats::{Bins, Dataset, Estimate};

/// Launches each source file of these kernels once.
pub fn launch_each_source(q: &Queue) -> Result<()> {
    let x = Usm::<f32, 1>::zeros(q, [1 << 20])?;
    let dataset = Dataset::new(&x).weights(&x).given_mean(DeviceScalar::new(q, 0.0)?);
    stats::summary(
        q,
        dataset,
        Axis(0),
        &[Estimate::Kurtosis, Estimate::Min],
        &mut Usm::zeros(q, [2])?,
    )?;
    stats::correlation(
        q,
        x.view().as_matrix(Order::RowMajor, [1000, 100], 100),
        Axis(0),
        &mut Usm::zeros(q, [100; 2])?,
    )?;
    stats::median(q, &x, Axis(0), &mut DeviceScalar::new(q, 0.0)?)?;
    stats::median(q, x.view().slice(Axis(0), ..9), Axis(0), &mut DeviceScalar::new(q, 0.0)?)?;
    stats::histogram(q, &x, Axis(0), &Bins::even(2, 0.0, 1.0)?, &mut Usm::<u32, 1>::zeros(q, [2])?)
}
