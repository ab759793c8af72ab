//! Routines on vectors.

mod reductions;
mod rotations;
mod updates;

pub use reductions::*;
pub use rotations::*;
pub use updates::*;

use crate::lower::Lowering;
use omnimath_backends::Floating;
use omnimath_backends::routine::Call;
use omnimath_kernels::Types;

/// For vectors of `T` and results of `R`.
#[inline]
fn lowering<T: Floating, R: Floating>(call: Call) -> Lowering {
    Lowering { call, types: Types { input: T::FORMAT, scalar: T::Wide::FORMAT, output: R::FORMAT } }
}
