//! The owners of memory, and copies between any two arrays.

mod buffer;
mod mirrors;
mod moves;
mod scalar;
mod usm;

pub use buffer::Buffer;
pub(crate) use mirrors::{HostPin, MirrorLock, Mirrors};
pub use moves::{copy, fill};
pub use scalar::{Coefficient, DeviceScalar};
pub use usm::{Usm, UsmKind};
