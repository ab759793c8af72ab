//! Integers below a bound, exactly uniform whatever the radix of the engine's outputs.

use crate::draws::{Lattice, Purpose, Substream, high_product};

/// The part of [`uniform_below`] that the digit decides, and what it leaves over.
#[inline(always)]
pub(crate) fn scaled_digit(radix: u64, count: u64, digit: u32) -> (u64, u64) {
    let part = u64::from(digit) * u64::from((count % radix) as u32);
    (u64::from(digit) * (count / radix) + part / radix, part % radix)
}

/// Lemire's method, with retries from the rejection substream.
#[inline(always)]
pub(crate) fn fair_below(
    [count, rejected]: [u64; 2],
    mut fraction: u64,
    own: impl Fn() -> Substream,
) -> u64 {
    let mut attempt = 0;
    while fraction.wrapping_mul(count) < rejected {
        attempt += 1;
        fraction = own().fractions(Purpose::Digits, attempt)[0];
    }
    high_product(fraction, count)
}

#[inline(always)]
pub(crate) fn uniform_below(
    radix: u64,
    [count, rejected]: [u64; 2],
    digit: u32,
    own: impl Fn() -> Substream,
) -> u64 {
    let (value, rest) = scaled_digit(radix, count, digit);
    if count <= radix - rest {
        return value;
    }
    let j = fair_below([count, rejected], own().fractions(Purpose::Digits, 0)[0], own);
    value + j / radix + u64::from(rest + j % radix >= radix)
}

#[inline(always)]
pub(crate) fn uniform_word(lattice: Lattice, digit: u32, own: Substream) -> u32 {
    match lattice.radix() {
        0x1_0000_0000 => digit,
        radix => uniform_below(radix, [1 << 32, 0], digit, || own) as u32,
    }
}
