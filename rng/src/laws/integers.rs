//! The host's side of kernels/device/rng/laws/integers.h.

use crate::draws::{Draws, Lattice, Purpose, Reserve, high_product};
use crate::elementary::vectorised;
use crate::sampler::{Description, Effort, Sampler, Usage};
use omnimath_backends::Element;
use omnimath_kernels::Precision;
use omnimath_kernels::families::rng::INTEGERS;

/// An integer of 32 or 64 bits.
pub trait Integer: Element {
    #[doc(hidden)]
    fn wrapped(value: u64) -> Self;
}

/// A type that counts are given in: `i32` or `u32`.
pub trait Count: Integer {
    #[doc(hidden)]
    const LARGEST: u32;
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl Integer for $type {
            #[inline(always)]
            fn wrapped(value: u64) -> Self {
                value as Self
            }
        }
    )*};
}
integers!(i32, u32, i64, u64);

impl Count for i32 {
    const LARGEST: u32 = i32::MAX as u32;
}

impl Count for u32 {
    const LARGEST: u32 = u32::MAX;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Law {
    Range,
    UniformBits,
    RawBits,
    Digits,
}

#[derive(Clone, Copy, Debug)]
pub struct Integers {
    law: Law,
    /// The start, the count, and 2⁶⁴ modulo the count.
    parameters: [u64; 3],
}

impl Integers {
    pub(super) const UNIFORM_BITS: Self = Self { law: Law::UniformBits, parameters: [0; 3] };
    pub(super) const RAW_BITS: Self = Self { law: Law::RawBits, ..Self::UNIFORM_BITS };
    pub(super) const DIGITS: Self = Self { law: Law::Digits, ..Self::UNIFORM_BITS };

    pub(super) fn range(start: u64, count: u64) -> Self {
        Self { law: Law::Range, parameters: [start, count, count.wrapping_neg() % count] }
    }
}

/// The part of [`uniform_below`] that the digit decides, and what it leaves over.
#[inline(always)]
fn scaled_digit(radix: u64, count: u64, digit: u32) -> (u64, u64) {
    let part = u64::from(digit) * (count % radix);
    (u64::from(digit) * (count / radix) + part / radix, part % radix)
}

#[inline(always)]
fn uniform_below(
    radix: u64,
    [count, rejected]: [u64; 2],
    digit: u32,
    own: impl Fn() -> Reserve,
) -> u64 {
    let (value, rest) = scaled_digit(radix, count, digit);
    if count <= radix - rest {
        return value;
    }
    let mut fractions = (0..).map(|attempt| own().fractions(Purpose::Digits, attempt)[0]);
    let fair = fractions.find(|fraction| fraction.wrapping_mul(count) >= rejected);
    let j = high_product(fair.expect("most attempts succeed"), count);
    value + j / radix + u64::from(rest + j % radix >= radix)
}

#[inline(always)]
pub(crate) fn uniform_word(lattice: Lattice, digit: u32, own: Reserve) -> u32 {
    match lattice.radix() {
        0x1_0000_0000 => digit,
        radix => uniform_below(radix, [1 << 32, 0], digit, || own) as u32,
    }
}

impl Integers {
    /// Takes the lattice as a constant, which makes its divisions cheap.
    #[inline(always)]
    fn sample_from<T: Integer>(&self, lattice: Lattice, draws: &Draws, output: &mut [T]) {
        let ([start, count, rejected], words) = (self.parameters, lattice.draw_words(false));
        let per_sample = if self.law == Law::UniformBits { size_of::<T>() / 4 } else { 1 };
        let word = |index: usize, draw: &[u32]| {
            u64::from(uniform_word(lattice, lattice.digit(draw), draws.reserve_at(index)))
        };
        macro_rules! each {
            ($draws:literal, |$index:pat_param, $own:ident| $value:expr) => {
                for ($index, (value, $own)) in
                    output.iter_mut().zip(draws.words.chunks_exact($draws * words)).enumerate()
                {
                    *value = T::wrapped($value);
                }
            };
        }
        match (self.law, per_sample) {
            (Law::Range, _) => each!(1, |index, own| {
                let reserve = || draws.reserve_at(index);
                start.wrapping_add(uniform_below(
                    lattice.radix(),
                    [count, rejected],
                    lattice.digit(own),
                    reserve,
                ))
            }),
            (Law::UniformBits, 1) => each!(1, |index, own| word(index, own)),
            (Law::UniformBits, _) => each!(2, |index, own| word(2 * index, own)
                | word(2 * index + 1, &own[words..]) << 32),
            _ => each!(1, |_, own| lattice.digit(own).into()),
        }
    }
}

impl<T: Integer> Sampler<T> for Integers {
    fn describe(&self) -> Description<'_> {
        Description {
            usage: match self.law {
                Law::RawBits => Usage::Word,
                Law::UniformBits => Usage::Narrow(size_of::<T>() / 4),
                Law::Range | Law::Digits => Usage::Narrow(1),
            },
            paired: false,
            effort: if self.law == Law::Range { Effort::Branching } else { Effort::Straight },
            source: &INTEGERS,
            law: self.law as usize,
            precision: Precision::Single,
            guarded: false,
            parameters: bytemuck::bytes_of(&self.parameters),
            table: None,
        }
    }

    fn sample(&self, draws: &Draws, _: usize, output: &mut [T]) {
        vectorised!(match if self.law == Law::RawBits { Lattice::Plain } else { draws.lattice } {
            Lattice::Mrg => self.sample_from(Lattice::Mrg, draws, output),
            Lattice::Mcg31 => self.sample_from(Lattice::Mcg31, draws, output),
            Lattice::Mcg59 => self.sample_from(Lattice::Mcg59, draws, output),
            _ => self.sample_from(Lattice::Plain, draws, output),
        });
    }
}
