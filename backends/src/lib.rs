//! The runtime of omnimath: devices, queues, memory and views. Programs use it through the
//! `omnimath` crate.
//!
//! Routines are written against [`routine`], and backends against [`driver`].

mod device;
pub mod driver;
mod element;
mod error;
mod info;
pub mod interop;
pub mod kernel;
mod memory;
mod mode;
mod precompiled;
mod queue;
pub mod routine;
mod runtime;
mod trace;
mod view;

pub use device::{Backend, Device, Restrictions};
pub use element::{Element, Floating, Real, Scalar};
pub use error::{Error, Result};
pub use info::{Capabilities, DeviceInfo, DeviceKind};
pub use memory::{Buffer, Coefficient, DeviceScalar, Usm, UsmKind, copy, fill};
pub use mode::ComputeMode;
pub use omnimath_kernels::{F64Mma, MatrixCores, Profile, Rates};
pub use queue::{Event, Queue};
pub use routine::RankMarker;
pub use view::{Admits, AnyRank, Input, MAX_RANK, Matrix, Output, Rank, Vector, View, ViewMut};
