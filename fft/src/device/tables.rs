//! The constants that passes read from global memory.

use crate::chirp::{chirp, chirp_spectrum, mean_spectrum};
use crate::device::planner::Tile;
use crate::factors::prime_factors;
use crate::roots::{Roots, low_bits};
use num_complex::Complex;
use omnimath_backends::Result;
use omnimath_backends::routine::expect_host_room;
use omnimath_kernels::Precision;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Table {
    /// For each digit of this extent and weight, w^(2^bit) at each place below it. Then the half
    /// turns of so many real pairs.
    Twiddles(Vec<[usize; 2]>, usize),
    /// The roots of this order, for the low bits of an exponent and then for the high ones.
    Roots(usize),
    /// exp(−πi·j²/n) for this length n.
    Chirp(usize),
    /// The spectrum of its conjugate, made even and padded to the second length, over that length.
    ChirpSpectrum([usize; 2]),
    /// The spectrum of the roots of a prime order, in Rader's order, over its length.
    RaderSpectrum(usize),
    /// exp(−πi·k/2n) for the bins of a real line of length n.
    Cosines(usize),
    /// For Rader's method, the slot of each point of a line, and then that of each bin.
    Places(Vec<u32>),
}

/// The entries that a digit has in [`Table::Twiddles`].
pub(super) fn twiddle_count([extent, weight]: [usize; 2]) -> usize {
    if weight == 1 { 0 } else { extent.next_power_of_two().ilog2() as usize * weight }
}

/// g⁰, g¹, … modulo a prime, for its least generator g.
fn generator_powers(prime: usize) -> Vec<usize> {
    let powers = |g: usize| {
        std::iter::successors(Some(1), move |power| Some(power * g % prime)).take(prime - 1)
    };
    let factors = prime_factors(prime - 1);
    let generates =
        |powers: &Vec<usize>| factors.iter().all(|factor| powers[(prime - 1) / factor] != 1);
    (2..prime).map(|g| powers(g).collect()).find(generates).expect("an odd prime has a generator")
}

impl Table {
    /// Point gᵖ goes to place p of the convolution, whose place q then holds bin g⁻ᑫ.
    pub fn places(tile: &Tile) -> Self {
        let prime = tile.lengths[0];
        let mut places = vec![tile.spare_slot() as u32; 2 * prime];
        for (exponent, power) in generator_powers(prime).into_iter().enumerate() {
            places[power] = tile.slot_of(exponent) as u32;
            places[prime + power] = tile.slot_of((tile.width - exponent) % tile.width) as u32;
        }
        Self::Places(places)
    }

    fn values(&self) -> Vec<Complex<f64>> {
        match *self {
            Self::Twiddles(ref digits, pairs) => {
                let mut values = Vec::new();
                for &[extent, weight] in digits {
                    let roots = Roots::new(extent * weight);
                    let entries = 0..twiddle_count([extent, weight]);
                    values.extend(
                        entries.map(|entry| roots.get((entry % weight) << (entry / weight))),
                    );
                }
                let roots = Roots::new(2 * pairs.max(1));
                values.extend((0..=pairs).map(|k| roots.get(k) * -Complex::i()));
                values
            }
            Self::Roots(order) => {
                let (roots, split) = (Roots::new(order), 1 << low_bits(order));
                (0..split).chain((0..order).step_by(split)).map(|k| roots.get(k)).collect()
            }
            Self::Chirp(length) => chirp(length).collect(),
            Self::ChirpSpectrum([length, padded]) => chirp_spectrum(length, padded),
            Self::RaderSpectrum(prime) => {
                let (roots, mut powers) = (Roots::new(prime), generator_powers(prime));
                powers[1..].reverse();
                let mut bins =
                    mean_spectrum(powers.into_iter().map(|power| roots.get(power)).collect());
                // The first is a sum of all roots but one, and the others are Gauss sums of modulus √p.
                let modulus = (prime as f64).sqrt() / (prime - 1) as f64;
                bins.iter_mut().for_each(|bin| *bin *= modulus / bin.norm());
                bins[0] = (-1.0 / (prime - 1) as f64).into();
                bins
            }
            Self::Cosines(length) => {
                let roots = Roots::new(4 * length);
                (0..=length / 2).map(|k| roots.get(k)).collect()
            }
            Self::Places(_) => Vec::new(),
        }
    }

    /// Its contents, as a device holds them.
    pub fn words(&self, precision: Precision) -> Result<Vec<u32>> {
        if let &(Self::Chirp(length) | Self::ChirpSpectrum([_, length]) | Self::Cosines(length)) =
            self
        {
            // The values, the scratch of their transform, and the words.
            expect_host_room::<[Complex<f64>; 3]>(length)?;
        }
        let parts = || self.values().into_iter().flat_map(|z| [z.re, z.im]);
        Ok(match (self, precision) {
            (Self::Places(places), _) => places.clone(),
            (_, Precision::Single) => parts().map(|part| (part as f32).to_bits()).collect(),
            (_, Precision::Double) => parts().flat_map(bytemuck::cast::<f64, [u32; 2]>).collect(),
        })
    }
}
