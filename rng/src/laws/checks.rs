//! The checks of a distribution's parameters.

use crate::elementary::Sample;
use omnimath_backends::{Error, Result};

/// Beyond these, a shape's intermediate values would leave the normal range of `f32`.
const SHAPES: std::ops::RangeInclusive<f64> = 1e-18..=1e18;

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
        self.expect(value == T::zero() || value.abs() > T::min_positive_value(), argument, || {
            format!("{value:e} is too near zero: some devices lose subnormal numbers")
        })?;
        Ok(value + T::zero())
    }

    pub fn positive<T: Sample>(self, argument: &'static str, value: T) -> Result<T> {
        self.finite(argument, value)?;
        self.expect(value > T::zero(), argument, || format!("{value} is not positive"))?;
        Ok(value)
    }

    pub fn shape<T: Sample>(self, argument: &'static str, value: T) -> Result<T> {
        self.positive(argument, value)?;
        self.expect(SHAPES.contains(&value.widen()), argument, || {
            format!("{value:e} is not within {:e} to {:e}", SHAPES.start(), SHAPES.end())
        })?;
        Ok(value)
    }

    pub fn probability(self, p: f64) -> Result<()> {
        self.expect((0.0..=1.0).contains(&p), "p", || format!("{p} is not within 0 to 1"))
    }

    pub fn open_probability(self, p: f64) -> Result<()> {
        self.expect(0.0 < p && p < 1.0, "p", || format!("{p} is not strictly between 0 and 1"))
    }

    /// Refuses a law whose counts may reach `largest`, if `T` cannot hold that.
    pub fn fits<T: super::Count>(self, argument: &'static str, largest: f64) -> Result<()> {
        self.expect(largest <= f64::from(T::LARGEST), argument, || {
            format!(
                "counts could reach {largest:.3e}, but the output's type ends at {}",
                T::LARGEST
            )
        })
    }
}
