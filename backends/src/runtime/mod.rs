//! What stands between routines and a driver: ordering, pooling, staging and kernel caches.

mod allocation;
mod caches;
mod context;
mod disk_cache;
mod fault;
mod helpers;
mod kernel_cache;
mod ordering;
mod owned_kernel;
mod pool;
mod room;
mod staging;

pub(crate) use allocation::{Allocation, Block};
pub(crate) use caches::Caches;
pub(crate) use context::Context;
pub(crate) use ordering::{Access, Marker, TimelineId};
pub use owned_kernel::{Code, OwnedKernel};
pub(crate) use staging::Direction;
