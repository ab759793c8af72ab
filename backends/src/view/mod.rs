//! Borrowed, strided looks at memory of any sort, and the traits that routines take them through.

mod argument;
mod layout;
mod methods;
mod operand;

pub use argument::Admits;
pub use argument::{AnyRank, Input, Matrix, Output, Rank, Vector};
pub use layout::{Layout, MAX_ELEMENTS, MAX_RANK, broadcast_shape};
pub(crate) use methods::owner_views;
pub use methods::{View, ViewMut};
pub(crate) use operand::{HostPointer, Storage};
pub use operand::{Operand, OperandMut};
