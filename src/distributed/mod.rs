//! Beyond one device, on MPI, with a device for each rank. It needs the `mpi` feature.
//! `docs/distributed.md` gives the distributions of the data, and a model of the costs.
//!
//! Every rank of a [`Group`] makes the same calls in the same order, each with its own [`Block`] of
//! the arrays. A call is complete on return. If it fails on one rank, or the ranks disagree on an
//! argument, it returns the same error on all.
//!
//! ```
//! use omnimath::distributed::{self, Group, RealFft, mpi};
//! use omnimath::prelude::*;
//!
//! let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Funneled).unwrap();
//! let group = Group::new(&universe.world())?;
//! let mut plan = RealFft::<f32>::new(&group, [16, 16, 16], Axis(1))?;
//! let (signal, bins) = (plan.signal_block(), plan.spectrum_block());
//! let mut noise = group.all_ok(Usm::zeros(group.queue(), signal.shape()))?;
//! let mut spectrum = group.all_ok(Usm::zeros(group.queue(), bins.shape()))?;
//!
//! let mut engine = Philox4x32x10::new(42);
//! distributed::generate(&group, Gaussian::new(5.0, 1.0)?, &mut engine, &signal, &mut noise)?;
//! plan.forward(&noise, fft::Norm::Ortho, &mut spectrum)?;
//! let totals = distributed::accumulate(&group, &noise, stats::Over::All)?;
//! assert!((totals.estimate(stats::Estimate::Mean)?[[]] - 5.0).abs() < 0.1);
//! # Ok::<(), omnimath::Error>(())
//! ```

mod agreement;
mod block;
mod collective;
mod failure;
mod fourier;
mod grid;
mod group;
mod panel;
mod product;
mod random;
mod ranks;
mod slabs;
mod staging;
mod statistics;

pub use block::Block;
pub use fourier::{Fft, RealFft};
pub use grid::Grid;
pub use group::Group;
pub use mpi;
pub use product::gemm;
pub use random::generate;
pub use statistics::{accumulate, merge};
