//! Routines on vectors.

mod reductions;
mod rotations;
mod updates;

pub use reductions::*;
pub use rotations::*;
pub use updates::*;

use crate::device::DeviceBlas;
use omnimath_backends::Floating;
use omnimath_backends::routine::Call;
use omnimath_kernels::Types;

/// For vectors of `T` and results of `R`.
#[inline]
fn device_blas<T: Floating, R: Floating>(call: Call) -> DeviceBlas {
    DeviceBlas {
        call,
        types: Types { input: T::FORMAT, scalar: T::Wide::FORMAT, output: R::FORMAT },
    }
}
