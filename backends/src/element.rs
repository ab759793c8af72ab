//! The types that arrays hold.

use num_complex::Complex;
use num_traits::{Float, FloatConst, FromPrimitive, NumAssign, Signed};
use omnimath_kernels::Precision;
use std::fmt::{Debug, Display, LowerExp};
use std::iter::Sum;

mod sealed {
    pub trait Sealed {}
}

/// A type that device memory can hold: an integer, a float or a complex number.
pub trait Element: sealed::Sealed + bytemuck::Pod + Send + Sync + Debug + PartialEq {}

macro_rules! elements {
    ($($type:ty),*) => {$(
        impl sealed::Sealed for $type {}
        impl Element for $type {}
    )*};
}
elements!(i8, i16, i32, i64, u8, u16, u32, u64, half::f16, half::bf16, f32, f64);

impl<T: Real> sealed::Sealed for Complex<T> {}
impl<T: Real> Element for Complex<T> {}

/// `f32` or `f64`.
pub trait Real:
    Element
    + Float
    + FloatConst
    + FromPrimitive
    + Signed
    + NumAssign
    + Sum
    + Default
    + Display
    + LowerExp
{
    /// What kernels call `real` for this type.
    const PRECISION: Precision;

    /// The nearest value to `value`.
    fn narrow(value: f64) -> Self;

    /// The same value as an `f64`.
    fn widen(self) -> f64;
}

impl Real for f32 {
    const PRECISION: Precision = Precision::Single;

    #[inline]
    fn narrow(value: f64) -> Self {
        value as f32
    }

    #[inline]
    fn widen(self) -> f64 {
        self.into()
    }
}

impl Real for f64 {
    const PRECISION: Precision = Precision::Double;

    #[inline]
    fn narrow(value: f64) -> Self {
        value
    }

    #[inline]
    fn widen(self) -> f64 {
        self
    }
}
