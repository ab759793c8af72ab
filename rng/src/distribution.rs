//! Distributions, and their samplers on the host.

use crate::elementary::{Sample, log, unit_circle};
use omnimath_backends::{Error, Result};
use omnimath_kernels::Operation;
use omnimath_kernels::families::{GAUSSIAN, UNIFORM};

/// A law that [`generate`](crate::generate) can draw `T` from.
pub trait Distribution<T: Sample>: Sampler<T> {}
impl<T: Sample, S: Sampler<T>> Distribution<T> for S {}

/// Turns random bits into samples, on a device and on the host.
pub trait Sampler<T: Sample>: Sync {
    /// The device's sampler.
    const SOURCE: &'static Operation;
    /// Whether two neighbouring samples share their bits.
    const PAIRED: bool;

    /// The fields of the device sampler's `distribution`.
    fn parameters(&self) -> &[T];

    /// Two samples, from two runs of bits as wide as `T`.
    fn sample(&self, bits: [u64; 2]) -> [T; 2];
}

fn expect_finite<T: Sample>(routine: &'static str, argument: &'static str, value: T) -> Result<()> {
    if value.is_finite() {
        Ok(())
    } else {
        Err(Error::invalid(routine, argument, format!("{value} is not finite")))
    }
}

/// Uniform on [a, b). It never gives b, even where rounding would.
#[derive(Clone, Copy, Debug)]
pub struct Uniform<T> {
    /// Start, width, factor and largest value, as in uniform.h.
    parameters: [T; 4],
}

impl<T: Sample> Uniform<T> {
    /// Both must be finite, with a < b.
    pub fn new(a: T, b: T) -> Result<Self> {
        expect_finite("Uniform::new", "a", a)?;
        expect_finite("Uniform::new", "b", b)?;
        if a >= b {
            return Err(Error::invalid(
                "Uniform::new",
                "b",
                format!("{b} is not above a, which is {a}"),
            ));
        }
        let factor = T::narrow(if (b - a).is_finite() { 1.0 } else { 2.0 });
        Ok(Self { parameters: [a / factor, b / factor - a / factor, factor, b.just_below()] })
    }
}

impl<T: Sample> Sampler<T> for Uniform<T> {
    const SOURCE: &'static Operation = &UNIFORM;
    const PAIRED: bool = false;

    fn parameters(&self) -> &[T] {
        &self.parameters
    }

    #[inline(always)]
    fn sample(&self, [first, second]: [u64; 2]) -> [T; 2] {
        [self.scale(first), self.scale(second)]
    }
}

impl<T: Sample> Uniform<T> {
    #[inline(always)]
    fn scale(&self, bits: u64) -> T {
        let [start, width, factor, largest] = self.parameters;
        let dropped = T::WIDTH - T::FRACTION_BITS - 1;
        let unit = T::nearest_to_signed((bits ^ 1 << (T::WIDTH - 1)) >> dropped)
            * (T::BITS_TO_UNIT * T::nearest_to_signed(1 << dropped));
        let value = unit.mul_add(width, start) * factor;
        if value < largest { value } else { largest }
    }
}

/// Normal, by the method of Box and Muller.
#[derive(Clone, Copy, Debug)]
pub struct Gaussian<T> {
    /// Mean and standard deviation.
    parameters: [T; 2],
}

impl<T: Sample> Gaussian<T> {
    /// Both must be finite, and the standard deviation positive.
    pub fn new(mean: T, stddev: T) -> Result<Self> {
        expect_finite("Gaussian::new", "mean", mean)?;
        expect_finite("Gaussian::new", "stddev", stddev)?;
        if stddev <= T::zero() {
            return Err(Error::invalid(
                "Gaussian::new",
                "stddev",
                format!("{stddev} is not positive"),
            ));
        }
        Ok(Self { parameters: [mean, stddev] })
    }
}

impl<T: Sample> Sampler<T> for Gaussian<T> {
    const SOURCE: &'static Operation = &GAUSSIAN;
    const PAIRED: bool = true;

    fn parameters(&self) -> &[T] {
        &self.parameters
    }

    #[inline(always)]
    fn sample(&self, [length, turn]: [u64; 2]) -> [T; 2] {
        let [mean, stddev] = self.parameters;
        let unit = T::nearest_to_unsigned(length)
            .mul_add(T::BITS_TO_UNIT, T::BITS_TO_UNIT * T::narrow(0.5));
        let radius = (T::narrow(-2.0) * log(unit)).sqrt();
        let (cosine, sine) = unit_circle::<T>(turn);
        [(radius * sine).mul_add(stddev, mean), (radius * cosine).mul_add(stddev, mean)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn extreme_bits<T: Sample>() -> impl Iterator<Item = [u64; 2]> {
        let ones = u64::MAX >> (64 - T::WIDTH);
        let words = [0, 1, ones >> 1, (ones >> 1) + 1, ones];
        words.into_iter().flat_map(move |first| words.map(|second| [first, second]))
    }

    fn stays_in_the_support<T: Sample>() {
        let (one, huge) = (T::one(), T::max_value());
        for (a, b) in [
            (T::zero(), one),
            (-huge, huge),
            (one.just_below(), one),
            (T::narrow(16777216.0), T::narrow(16777218.0)),
        ] {
            let mut values =
                extreme_bits::<T>().flat_map(|bits| Uniform::new(a, b).unwrap().sample(bits));
            assert!(values.all(|value| a <= value && value < b), "[{a:e}, {b:e})");
        }
        let normal = Gaussian::new(T::zero(), one).unwrap();
        assert!(
            extreme_bits::<T>()
                .flat_map(|bits| normal.sample(bits))
                .all(|value| value.widen().abs() < 10.0)
        );
    }

    #[test]
    fn r1_r2_extreme_words_stay_in_the_support() {
        stays_in_the_support::<f32>();
        stays_in_the_support::<f64>();
    }
}
