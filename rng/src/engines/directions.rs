//! Direction numbers of digital sequences: for each dimension, what each bit of a point's number adds.

use crate::philox::philox;
use sobol::params::JoeKuoD6;
use std::array::from_fn;
use std::sync::LazyLock;

/// Fractions of 2³².
pub(super) type Directions = [u32; 32];

/// Joe and Kuo's, which must have so many dimensions.
pub(super) fn sobol(dimensions: usize) -> Vec<Directions> {
    static FEW: LazyLock<JoeKuoD6> = LazyLock::new(JoeKuoD6::standard);
    static ALL: LazyLock<JoeKuoD6> = LazyLock::new(JoeKuoD6::extended);
    let table = if dimensions <= FEW.max_dims { &FEW } else { &ALL };
    let later = table.dim_params.iter().map(|dimension| {
        let (degree, mut v) = (dimension.m.len(), [0; 32]);
        for bit in 0..32 {
            v[bit] = match dimension.m.get(bit) {
                Some(m) => m << (31 - bit),
                None => (1..degree)
                    .filter(|lag| dimension.a >> (degree - 1 - lag) & 1 == 1)
                    .fold(v[bit - degree] ^ v[bit - degree] >> degree, |sum, lag| {
                        sum ^ v[bit - lag]
                    }),
            };
        }
        v
    });
    [from_fn(|bit| 1 << (31 - bit))].into_iter().chain(later).take(dimensions).collect()
}

/// Of polynomials over GF(2), whose bit i is the term of degree i.
fn remainder(mut dividend: u32, divisor: u32) -> u32 {
    while dividend != 0 && dividend.ilog2() >= divisor.ilog2() {
        dividend ^= divisor << (dividend.ilog2() - divisor.ilog2());
    }
    dividend
}

pub(super) fn is_irreducible(polynomial: u32) -> bool {
    polynomial > 1
        && (2..2 << (polynomial.ilog2() / 2)).all(|divisor| remainder(polynomial, divisor) != 0)
}

/// Niederreiter's construction, with the free choices of Bratley, Fox and Niederreiter: each power
/// of the polynomial gives a linear recurring sequence, and its shifts are the next output bits.
pub(super) fn niederreiter(polynomial: u32) -> Directions {
    let (degree, mut power, mut v) = (polynomial.ilog2(), 1u64, [0; 32]);
    for first_bit in (0..32).step_by(degree as usize) {
        let terms = (0..=degree).filter(|term| polynomial >> term & 1 == 1);
        power = terms.fold(0, |product, term| product ^ power << term);
        let order = first_bit + degree;
        let mut sequence = (1u64 << order) - (1 << first_bit);
        for at in order..64 {
            sequence |= u64::from((sequence >> (at - order) & power).count_ones() & 1) << at;
        }
        for bit in first_bit..order.min(32) {
            for (at, direction) in (bit - first_bit..).zip(&mut v) {
                *direction |= (sequence >> at & 1) as u32 * (1 << (31 - bit));
            }
        }
    }
    v
}

/// Matoušek's scramble of one dimension: its directions times a random triangular matrix, and a
/// random shift.
pub(super) fn scrambled(directions: Directions, seed: u64, dimension: u32) -> (Directions, u32) {
    let blocks: [[u32; 4]; 8] = from_fn(|block| philox(seed, [block as u32, dimension, 0, 0]));
    let words = blocks.as_flattened();
    // The lowest bit has nothing below it to mix into, which leaves its word for the shift.
    let columns: [u32; 32] = from_fn(|bit| 1 << bit | words[bit] & ((1 << bit) - 1));
    let mixed = |v: u32| (0..32).fold(0, |sum, bit| sum ^ ((v >> bit & 1) * columns[bit]));
    (directions.map(mixed), words[0])
}
