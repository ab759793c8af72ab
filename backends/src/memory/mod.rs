//! The owners of memory, and copies between any two arrays.

mod buffer;
mod coefficient;
mod mirrors;
mod moves;
mod scalar;
mod usm;

pub use buffer::Buffer;
pub use coefficient::Coefficient;
pub(crate) use mirrors::{HostPin, MirrorLock, Mirrors};
pub(crate) use moves::copy_operands;
pub use moves::{copy, fill};
pub use scalar::DeviceScalar;
pub use usm::{Usm, UsmKind};
