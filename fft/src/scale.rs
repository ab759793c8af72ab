//! Where a transform applies its scale.

use omnimath_backends::Real;

/// Factors for the input and for the output.
#[derive(Clone, Copy)]
pub(crate) struct Scale<T> {
    pub input: T,
    pub output: T,
}

impl<T: Real> Scale<T> {
    pub fn one() -> Self {
        Self { input: T::one(), output: T::one() }
    }

    /// A factor under 1 shrinks the input by a power of two, which is exact, so that no sum
    /// overflows on its way to a result that fits.
    pub fn of(factor: T) -> Self {
        let size = factor.widen().abs();
        let input = if size < 1.0 && factor.is_normal() { size.log2().floor().exp2() } else { 1.0 };
        Self { input: T::narrow(input), output: factor / T::narrow(input) }
    }
}

/// A power of two that keeps a sum of so many complex terms, each turned by any angle, within the
/// range of their parts.
pub(crate) fn headroom(terms: usize) -> f64 {
    0.5 / terms.next_power_of_two() as f64
}
