//! Scalars such as alpha and beta, by value or on the device.

use super::scalar::Slot;
use crate::routine::{Number, Place, Read};
use crate::{DeviceScalar, Floating, Real, Result, Scalar};
use half::{bf16, f16};
use num_complex::Complex;
use omnimath_kernels::{Format, parameter};
use std::{fmt, ptr};

/// An alpha or beta. Routines convert a number or a `&DeviceScalar` into one: a real also stands
/// for a complex number, and a 16-bit float for an `f32`. A kernel reads a device scalar after the
/// work that computes it, so the host does not wait.
#[derive(Clone, Copy)]
pub struct Coefficient<'a, T>(Origin<'a, T>);

#[derive(Clone, Copy)]
enum Origin<'a, T> {
    Value(T),
    Stored { slot: &'a Slot, format: Format, conjugated: bool },
}

impl<'a, T: Scalar> Coefficient<'a, T> {
    #[inline]
    fn stored<S: Floating>(scalar: &'a DeviceScalar<S>) -> Self {
        Self(Origin::Stored { slot: &scalar.slot, format: S::FORMAT, conjugated: false })
    }

    /// A real coefficient as one of this type.
    #[inline]
    pub fn real(real: Coefficient<'a, T::Real>) -> Self {
        Self(match real.0 {
            Origin::Value(value) => Origin::Value(T::from_parts(value.into())),
            Origin::Stored { slot, format, conjugated } => {
                Origin::Stored { slot, format, conjugated }
            }
        })
    }

    /// Its conjugate.
    #[inline]
    pub fn conj(mut self) -> Self {
        match &mut self.0 {
            Origin::Value(value) => *value = value.conjugated_if(true),
            Origin::Stored { conjugated, .. } => *conjugated ^= true,
        }
        self
    }

    /// Whether the host knows it to be zero.
    #[inline]
    pub fn is_known_zero(&self) -> bool {
        matches!(self.0, Origin::Value(value) if value.is_zero())
    }

    /// The value, waiting for it if it is on a device.
    #[inline]
    pub fn get(&self) -> Result<T> {
        let (slot, format, conjugated) = match self.0 {
            Origin::Value(value) => return Ok(value),
            Origin::Stored { slot, format, conjugated } => (slot, format, conjugated),
        };
        let value = match format {
            Format::F16 => slot.get::<f16>()?.to_c64(),
            Format::Bf16 => slot.get::<bf16>()?.to_c64(),
            Format::F32 | Format::F64 => slot.get::<T::Real>()?.to_c64(),
            _ => slot.get::<T>()?.to_c64(),
        };
        Ok(T::from_c64(value).conjugated_if(conjugated))
    }

    #[inline]
    pub(crate) fn slot(&self) -> Option<&'a Slot> {
        if let Origin::Stored { slot, .. } = self.0 { Some(slot) } else { None }
    }

    /// As a kernel takes it.
    #[doc(hidden)]
    #[inline]
    pub fn arguments(self) -> parameter::Coefficient<Place<'a>> {
        match self.0 {
            Origin::Value(value) => {
                parameter::Coefficient { given: Number::new(value), stored: Read::NULL }
            }
            Origin::Stored { slot, format, conjugated } => {
                // As prelude/numbers.h numbers them.
                let mut form = T::zero();
                bytemuck::bytes_of_mut(&mut form)[0] = match format {
                    Format::C32 | Format::C64 => 1 + u8::from(conjugated),
                    Format::F16 => 3,
                    Format::Bf16 => 4,
                    _ => 0,
                };
                let stored = Place::start_of(slot.allocation.block()).read();
                parameter::Coefficient { given: Number::new(form), stored }
            }
        }
    }
}

/// The same bits, or the same device scalar.
impl<T: Scalar> PartialEq for Coefficient<'_, T> {
    fn eq(&self, other: &Self) -> bool {
        match (self.0, other.0) {
            (Origin::Value(a), Origin::Value(b)) => {
                bytemuck::bytes_of(&a) == bytemuck::bytes_of(&b)
            }
            (
                Origin::Stored { slot: a, conjugated: flipped, .. },
                Origin::Stored { slot: b, conjugated, .. },
            ) => ptr::eq(a, b) && flipped == conjugated,
            _ => false,
        }
    }
}

impl<T: Scalar> fmt::Debug for Coefficient<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Origin::Value(value) => value.fmt(f),
            Origin::Stored { format, .. } => write!(f, "DeviceScalar<{format:?}>"),
        }
    }
}

macro_rules! conversions {
    ($([$($generics:tt)*] $from:ty => $to:ty, $convert:expr;)*) => {$(
        impl<$($generics)*> From<$from> for Coefficient<'_, $to> {
            #[inline]
            fn from(value: $from) -> Self {
                Self(Origin::Value($convert(value)))
            }
        }

        impl<'a, $($generics)*> From<&'a DeviceScalar<$from>> for Coefficient<'a, $to> {
            #[inline]
            fn from(scalar: &'a DeviceScalar<$from>) -> Self {
                Self::stored(scalar)
            }
        }
    )*};
}

conversions! {
    [T: Scalar] T => T, std::convert::identity;
    [T: Real] T => Complex<T>, Complex::from;
    [] f16 => f32, f32::from;
    [] bf16 => f32, f32::from;
}
