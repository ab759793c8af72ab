//! Summary statistics in `f32` and `f64`. `docs/stats.md` gives each formula.
//!
//! Observations lie along an axis that the caller names, and every other axis indexes variables.
//! The output has the input's shape without that axis; for a vector it is a `DeviceScalar` or any
//! array of no axes. A NaN in a variable makes its estimates NaN, and so does an undefined estimate.
//!
//! ```
//! # use omnimath_backends::*;
//! # use omnimath_stats as stats;
//! # use ndarray::{Axis, array};
//! # let q = Queue::new(&Device::best()?)?;
//! let x = array![[1.0f32, 10.0], [5.0, 30.0]];
//! let (mut means, mut variances) = ([0.0; 2], [0.0; 2]);
//! stats::mean(&q, &x, Axis(0), &mut means)?;
//! stats::variance(&q, &x, Axis(0), 1, &mut variances)?;
//! assert_eq!((means, variances), ([3.0, 20.0], [8.0, 200.0]));
//! # Ok::<(), Error>(())
//! ```

mod accumulator;
mod covariance;
mod cpu;
mod dataset;
mod device;
mod estimate;
mod histogram;
mod lines;
mod quantile;
mod reducer;
mod summary;

pub use accumulator::Accumulator;
pub use covariance::{correlation, covariance};
pub use dataset::{Dataset, Observations, StoredObservations};
pub use estimate::Estimate;
pub use histogram::{Bins, histogram};
pub use omnimath_vm::Over;
pub use quantile::{median, quantile, quantiles};
pub use summary::*;
