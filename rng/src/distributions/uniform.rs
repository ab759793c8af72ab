//! Uniform numbers and bits.

use super::Distribution;
use super::checks::Checks;
use super::continuous::{Continuous, Variate, without_subnormal};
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
    type Sampler: Copy + Debug + Distribution<Self>;

    #[doc(hidden)]
    fn dist(a: Self, b: Self) -> Result<Self::Sampler>;
}

/// Uniform on [a, b). It never gives b, even where rounding would, and integers are unbiased.
#[derive(Clone, Copy, Debug)]
pub struct Uniform<T: UniformSample>(T::Sampler);

impl<T: UniformSample> Uniform<T> {
    /// Both must be finite, with a < b. Floats may be equal too, and then every sample is a.
    pub fn new(a: T, b: T) -> Result<Self> {
        T::dist(a, b).map(Self)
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

/// The next lower number that no device flushes.
pub(super) fn next_below<T: Sample>(x: T) -> T {
    if x == T::zero() { (-T::min_positive_value()).just_below() } else { flushed(x.just_below()) }
}

impl<T: Sample> UniformSample for T {
    type Sampler = Continuous<T>;

    fn dist(a: T, b: T) -> Result<Continuous<T>> {
        let (a, b) = (CHECKS.finite("a", a)?, CHECKS.finite("b", b)?);
        CHECKS.expect(a <= b, "b", || format!("{b} is below a, which is {a}"))?;
        // No sample is subnormal, so a range starts at the first number that is not.
        let least = T::min_positive_value();
        let a = if a > T::zero() && b > least { a.max(least) } else { without_subnormal(a) };
        if a >= without_subnormal(b) {
            return Ok(Continuous::new(Variate::Uniform, a, T::zero()));
        }
        let mut dist = if (b - a).is_finite() {
            Continuous::new(Variate::Uniform, a, b - a)
        } else {
            let two = T::narrow(2.0);
            let mut halved = Continuous::new(Variate::Uniform, a / two, b / two - a / two);
            halved.parameters.factor = two;
            halved
        };
        dist.parameters.lowest = a;
        dist.parameters.highest = next_below(without_subnormal(b)).max(a);
        Ok(dist)
    }
}

macro_rules! uniform_integers {
    ($($type:ty),*) => {$(
        impl UniformSample for $type {
            type Sampler = Integers;

            fn dist(a: Self, b: Self) -> Result<Integers> {
                CHECKS.expect(a < b, "b", || format!("{b} is not above a, which is {a}"))?;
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
