//! The host's side of kernels/device/rng/elementary.h: the same operations, so the same bits.

use omnimath_backends::Real;
use omnimath_kernels::polynomials::{DOUBLE, Polynomials, SINGLE};

/// A type that distributions produce: `f32` or `f64`.
pub trait Sample: Bits {}
impl<T: Bits> Sample for T {}

/// Access to a float's bits. Integers of its width are held in the low bits of a `u64`.
pub trait Bits: Real {
    const WIDTH: u32;
    const FRACTION_BITS: u32;
    /// 2 to the power of −WIDTH.
    const BITS_TO_UNIT: Self;
    const POLYNOMIALS: Polynomials<Self>;

    fn bits(self) -> u64;
    fn with_bits(bits: u64) -> Self;
    fn nearest_to_unsigned(bits: u64) -> Self;
    fn nearest_to_signed(bits: u64) -> Self;
    fn just_below(self) -> Self;
}

macro_rules! bits {
    ($float:ty, $unsigned:ty, $signed:ty, $polynomials:expr) => {
        impl Bits for $float {
            const WIDTH: u32 = <$unsigned>::BITS;
            const FRACTION_BITS: u32 = <$float>::MANTISSA_DIGITS - 1;
            const BITS_TO_UNIT: Self = 1.0 / (1u128 << Self::WIDTH) as $float;
            const POLYNOMIALS: Polynomials<Self> = $polynomials;

            #[inline(always)]
            fn bits(self) -> u64 {
                self.to_bits().into()
            }

            #[inline(always)]
            fn with_bits(bits: u64) -> Self {
                Self::from_bits(bits as $unsigned)
            }

            #[inline(always)]
            fn nearest_to_unsigned(bits: u64) -> Self {
                bits as $unsigned as Self
            }

            #[inline(always)]
            fn nearest_to_signed(bits: u64) -> Self {
                bits as $signed as Self
            }

            fn just_below(self) -> Self {
                self.next_down()
            }
        }
    };
}
bits!(f32, u32, i32, SINGLE);
bits!(f64, u64, i64, DOUBLE);

#[inline(always)]
fn horner<T: Bits>(coefficients: &[T], x: T) -> T {
    coefficients[1..].iter().fold(coefficients[0], |higher, &next| higher.mul_add(x, next))
}

/// The natural logarithm of a positive normal number.
#[inline(always)]
pub(crate) fn log<T: Bits>(x: T) -> T {
    let exponent = (x.bits() as i64 - T::FRAC_1_SQRT_2().bits() as i64) >> T::FRACTION_BITS;
    let f = T::with_bits((x.bits() as i64 - (exponent << T::FRACTION_BITS)) as u64) - T::one();
    T::nearest_to_signed(exponent as u64)
        .mul_add(T::LN_2(), (f * f).mul_add(horner(T::POLYNOMIALS.log, f), f))
}

/// The cosine and sine of `turn` / 2^WIDTH of a full turn.
#[inline(always)]
pub(crate) fn unit_circle<T: Bits>(turn: u64) -> (T, T) {
    let quadrant = turn.wrapping_add(1 << (T::WIDTH - 3)) >> (T::WIDTH - 2);
    let t = T::nearest_to_signed(turn << 2) * T::BITS_TO_UNIT;
    let sine = t * horner(T::POLYNOMIALS.sine, t * t);
    let cosine = (t * t).mul_add(horner(T::POLYNOMIALS.cosine, t * t), T::one());
    let (x, y) = if quadrant & 1 == 1 { (-sine, cosine) } else { (cosine, sine) };
    if quadrant & 2 == 2 { (-x, -y) } else { (x, y) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::philox::block;
    use twofloat::{TwoFloat, consts::TAU};

    fn random_bits<T: Bits>() -> impl Iterator<Item = u64> {
        (0..20_000)
            .map(|counter| block(1, counter))
            .map(|words| (u64::from(words[0]) << 32 | u64::from(words[1])) >> (64 - T::WIDTH))
    }

    fn is_within_two_epsilons<T: Bits>() {
        let bound = 2.0 * T::epsilon().widen();
        for (i, bits) in random_bits::<T>().enumerate() {
            let x = T::nearest_to_unsigned(bits >> (i as u32 % T::WIDTH) | 1) * T::BITS_TO_UNIT;
            let exact = x.widen().ln();
            assert!((log(x).widen() - exact).abs() <= bound * exact.abs(), "log({x:e})");

            let (sine, cosine) = (TAU * TwoFloat::from(bits) * T::BITS_TO_UNIT.widen()).sin_cos();
            let (x, y) = unit_circle::<T>(bits);
            for (ours, exact) in [(x, cosine.hi()), (y, sine.hi())] {
                assert!((ours.widen() - exact).abs() <= bound * exact.abs(), "turn {bits:#x}");
            }
        }
    }

    #[test]
    fn log_sine_and_cosine_are_within_two_epsilons() {
        is_within_two_epsilons::<f32>();
        is_within_two_epsilons::<f64>();
    }
}
