//! Polynomials over GF(2), as bytes from the lowest term up, for jumps in a linear recurrence.

use super::bits_downwards;
use crate::elementary::vectorised;

#[inline(always)]
fn add(sum: &mut [u8], addend: &[u8]) {
    sum.iter_mut().zip(addend).for_each(|(sum, addend)| *sum ^= addend);
}

/// Times x, within the same bytes.
fn double(polynomial: &mut [u8]) {
    for at in (0..polynomial.len()).rev() {
        polynomial[at] = polynomial[at] << 1 | if at == 0 { 0 } else { polynomial[at - 1] >> 7 };
    }
}

/// A polynomial's product with each byte.
pub(super) struct Multiples(Vec<Vec<u8>>);

impl Multiples {
    pub fn of(polynomial: &[u8]) -> Self {
        let mut shifted = [polynomial, &[0]].concat();
        let mut multiples = vec![vec![0; shifted.len()]];
        for _ in 0..8 {
            let known = multiples.len();
            multiples.extend_from_within(..);
            multiples[known..].iter_mut().for_each(|multiple| add(multiple, &shifted));
            double(&mut shifted);
        }
        Self(multiples)
    }
}

/// The shortest recurrence of a sequence, by Berlekamp and Massey: its order, and the bits c for
/// which the sum of c[i]·sequence[n − i] is zero.
fn shortest_recurrence(sequence: &[bool]) -> (usize, Vec<u64>) {
    let limbs = sequence.len() / 128 + 2;
    let (mut recent, mut current, mut earlier) =
        (vec![0u64; limbs], vec![0; limbs], vec![0; limbs]);
    let (mut order, mut spare) = (0, vec![0; limbs]);
    (current[0], earlier[0]) = (1, 1);
    vectorised!(for (count, &bit) in sequence.iter().enumerate() {
        for (shifted, lowest) in [(&mut recent, bit), (&mut earlier, false)] {
            spare[0] = shifted[0] << 1 | u64::from(lowest);
            for (limb, (below, own)) in spare[1..].iter_mut().zip(shifted.iter().zip(&shifted[1..]))
            {
                *limb = own << 1 | below >> 63;
            }
            std::mem::swap(shifted, &mut spare);
        }
        let terms = current.iter().zip(&recent).fold(0, |sum, (a, b)| sum ^ a & b);
        if terms.count_ones() % 2 == 1 {
            spare.copy_from_slice(&current);
            current.iter_mut().zip(&earlier).for_each(|(sum, addend)| *sum ^= addend);
            if 2 * order <= count {
                order = count + 1 - order;
                std::mem::swap(&mut earlier, &mut spare);
            }
        }
    });
    (order, current)
}

/// Arithmetic modulo a recurrence's polynomial, times the power of x that makes its degree whole bytes.
pub struct Modulus {
    /// The multiple that has each top byte.
    by_top_byte: Vec<Vec<u8>>,
    bytes: usize,
}

impl Modulus {
    /// From twice `order` terms of a sequence that has no shorter recurrence.
    pub(super) fn of(sequence: &[bool], order: usize) -> Self {
        let (found, recurrence) = shortest_recurrence(sequence);
        assert_eq!(found, order, "the sequence does not show the whole recurrence");
        let bytes = order.div_ceil(8);
        let mut polynomial = vec![0; bytes + 1];
        for lag in (0..=order).filter(|lag| recurrence[lag / 64] >> (lag % 64) & 1 == 1) {
            polynomial[(8 * bytes - lag) / 8] |= 1 << ((8 * bytes - lag) % 8);
        }
        let Multiples(mut by_top_byte) = Multiples::of(&polynomial);
        by_top_byte.sort_unstable_by_key(|multiple| multiple[bytes]);
        Self { by_top_byte, bytes }
    }

    fn reduced(&self, mut long: Vec<u8>) -> Vec<u8> {
        vectorised!(for top in (self.bytes..long.len()).rev() {
            if long[top] != 0 {
                let multiple = &self.by_top_byte[usize::from(long[top])];
                add(&mut long[top - self.bytes..top], multiple);
            }
        });
        long.truncate(self.bytes);
        long
    }

    pub(super) fn product(&self, a: &[u8], b: &Multiples) -> Vec<u8> {
        let mut long = vec![0; 2 * self.bytes];
        vectorised!(for (at, &byte) in a.iter().enumerate() {
            add(&mut long[at..], &b.0[usize::from(byte)]);
        });
        self.reduced(long)
    }

    /// x to a power that is given in limbs.
    pub(super) fn power_of_x(&self, exponent: &[u64]) -> Vec<u8> {
        let mut one = vec![0; self.bytes];
        one[0] = 1;
        bits_downwards(exponent).fold(one, |root, is_odd| {
            // A square has a zero between each two terms of its root.
            let spread = |&byte: &u8| {
                let even =
                    (0..8).fold(0, |bits, bit| bits | u16::from(byte >> bit & 1) << (2 * bit));
                (even << u8::from(is_odd)).to_le_bytes()
            };
            self.reduced(root.iter().flat_map(spread).collect())
        })
    }
}
