//! Uniform numbers and bits.

use super::Distribution;
use super::checks::Checks;
use super::continuous::{Continuous, Law};
use super::integers::{Integer, Integers};
use crate::elementary::{Sample, flushed};
use crate::sampler::Sampler;
use crate::stream::{Core, Stream};
use omnimath_backends::{Element, Result};
use std::fmt::{Debug, Display};

const CHECKS: Checks = Checks("Uniform::new");

/// A type that [`Uniform`] produces: `f32`, `f64`, or an integer of 32 or 64 bits.
pub trait UniformSample: Element + PartialOrd + Display {
    #[doc(hidden)]
    type Law: Copy + Debug + Distribution<Self>;

    #[doc(hidden)]
    fn law(a: Self, b: Self) -> Result<Self::Law>;
}

/// Uniform on [a, b). It never gives b, even where rounding would, and integers are unbiased.
#[derive(Clone, Copy, Debug)]
pub struct Uniform<T: UniformSample>(T::Law);

impl<T: UniformSample> Uniform<T> {
    /// Both must be finite, with a < b.
    pub fn new(a: T, b: T) -> Result<Self> {
        T::law(a, b).map(Self)
    }
}

/// On [0, 1).
impl<T: Sample> Default for Uniform<T> {
    fn default() -> Self {
        Self::new(T::zero(), T::one()).expect("they are valid")
    }
}

impl<T: UniformSample> Distribution<T> for Uniform<T> {
    fn sampler(&self, stream: &Stream<dyn Core>) -> Option<Box<dyn Sampler<T>>> {
        self.0.sampler(stream)
    }
}

fn expect_ordered<T: UniformSample>(a: T, b: T) -> Result<()> {
    CHECKS.expect(a < b, "b", || format!("{b} is not above a, which is {a}"))
}

/// The next lower number that no device flushes.
pub(super) fn next_below<T: Sample>(x: T) -> T {
    if x == T::zero() { (-T::min_positive_value()).just_below() } else { flushed(x.just_below()) }
}

impl<T: Sample> UniformSample for T {
    type Law = Continuous<T>;

    fn law(a: T, b: T) -> Result<Continuous<T>> {
        let (a, b) = (CHECKS.finite("a", a)?, CHECKS.finite("b", b)?);
        expect_ordered(a, b)?;
        let factor = T::narrow(if (b - a).is_finite() { 1.0 } else { 2.0 });
        let width = CHECKS.finite("b - a", b / factor - a / factor)?;
        let mut law = Continuous::new(Law::Uniform, a / factor, width);
        (law.parameters.factor, law.parameters.highest) = (factor, next_below(b));
        Ok(law)
    }
}

macro_rules! uniform_integers {
    ($($type:ty),*) => {$(
        impl UniformSample for $type {
            type Law = Integers;

            fn law(a: Self, b: Self) -> Result<Integers> {
                expect_ordered(a, b)?;
                Ok(Integers::range(a as u64, b.abs_diff(a).into()))
            }
        }
    )*};
}
uniform_integers!(i32, u32, i64, u64);

impl<T: Integer> Distribution<T> for Integers {
    fn sampler(&self, stream: &Stream<dyn Core>) -> Option<Box<dyn Sampler<T>>> {
        Some(Box::new(self.suited_to(stream.core.lattice())))
    }
}

/// An engine's raw 32-bit words, as oneMKL gives them. They need not fill the range of a `u32`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bits;

impl Distribution<u32> for Bits {
    fn sampler(&self, stream: &Stream<dyn Core>) -> Option<Box<dyn Sampler<u32>>> {
        Integers::RAW_BITS.sampler(stream)
    }
}

/// Integers of 32 or 64 bits whose every bit is fair, from any engine.
#[derive(Clone, Copy, Debug, Default)]
pub struct UniformBits;

impl<T: Integer> Distribution<T> for UniformBits {
    fn sampler(&self, stream: &Stream<dyn Core>) -> Option<Box<dyn Sampler<T>>> {
        Integers::UNIFORM_BITS.sampler(stream)
    }
}
