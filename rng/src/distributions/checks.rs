//! The checks of a distribution's parameters.

use crate::elementary::Sample;
use omnimath_backends::{Error, Result};

/// Above this shape, and below its reciprocal, a sampler's intermediate values would leave the
/// normal range.
pub(super) fn largest_shape<T: Sample>() -> T {
    T::narrow(if T::WIDTH == 32 { 1e18 } else { 1e150 })
}

/// The nearest shape that the samplers take.
pub(super) fn clamped_shape<T: Sample>(shape: T) -> T {
    shape.max(T::narrow(largest_shape::<T>().widen().recip())).min(largest_shape())
}

/// The name of a constructor.
#[derive(Clone, Copy)]
pub(super) struct Checks(pub &'static str);

impl Checks {
    pub fn expect(
        self,
        holds: bool,
        argument: &'static str,
        reason: impl FnOnce() -> String,
    ) -> Result<()> {
        if holds { Ok(()) } else { Err(Error::invalid(self.0, argument, reason())) }
    }

    /// Gives it back with a zero made positive.
    pub fn finite<T: Sample>(self, argument: &'static str, value: T) -> Result<T> {
        self.expect(value.is_finite(), argument, || format!("{value} is not finite"))?;
        Ok(value + T::zero())
    }

    pub fn not_negative<T: Sample>(self, argument: &'static str, value: T) -> Result<T> {
        let value = self.finite(argument, value)?;
        self.expect(value >= T::zero(), argument, || format!("{value} is negative"))?;
        Ok(value)
    }

    pub fn positive<T: Sample>(self, argument: &'static str, value: T) -> Result<T> {
        self.finite(argument, value)?;
        self.expect(value > T::zero(), argument, || format!("{value} is not positive"))?;
        Ok(value)
    }

    pub fn probability(self, p: f64) -> Result<()> {
        self.expect((0.0..=1.0).contains(&p), "p", || format!("{p} is not within 0 to 1"))
    }

    pub fn positive_probability(self, p: f64) -> Result<()> {
        self.probability(p)?;
        self.positive("p", p).map(drop)
    }

    /// Refuses a distribution whose counts may reach `largest`, if `T` cannot hold that.
    pub fn fits<T: super::Count>(self, argument: &'static str, largest: f64) -> Result<()> {
        self.expect(largest <= f64::from(T::LARGEST), argument, || {
            format!(
                "counts could reach {largest:.3e}, but the output's type ends at {}",
                T::LARGEST
            )
        })
    }
}
