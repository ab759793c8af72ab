//! How a tile transforms a line of some length, and what that costs in instructions.

use crate::factors::prime_factors;
use omnimath_kernels::Precision;
use omnimath_kernels::tuning::fft as tuning;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    /// A stage for each factor.
    Direct,
    /// A prime length p, as a circular convolution of p − 1 points.
    Rader,
    /// Any length n, as a convolution of at least 2n − 2 points between two chirps.
    Bluestein,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Way {
    pub method: Method,
    /// Points of a line in the tile.
    pub width: usize,
    /// Instructions per point of the line.
    pub work: f64,
}

pub(crate) struct Methods {
    /// Each radix, and the instructions per point of its stage.
    radices: Vec<(usize, f64)>,
    /// A length's least work and a radix that reaches it, if it has only small factors.
    factorings: FxHashMap<usize, Option<(f64, usize)>>,
}

impl Methods {
    pub fn new(precision: Precision) -> Self {
        let stage = |radix: usize| {
            let factors = prime_factors(radix);
            let arithmetic: f64 = (factors.iter().map(|&prime| prime as f64))
                .map(|prime| if prime == 2.0 { 2.5 } else { prime + 2.5 - 3.0 / prime })
                .sum();
            // Wide butterflies leave fewer work-items to hide waits. This also makes radices even.
            let registers = (radix * precision.bytes()) as f64 / 128.0;
            let work = tuning::STAGE_INSTRUCTIONS + arithmetic + 2.0 * registers * registers;
            (factors.len() == 1 || radix <= tuning::largest_radix(precision))
                .then_some((radix, work))
        };
        Self {
            radices: (2..=tuning::largest_prime(precision)).filter_map(stage).collect(),
            factorings: FxHashMap::from_iter([(1, Some((0.0, 1)))]),
        }
    }

    fn factoring(&mut self, length: usize) -> Option<(f64, usize)> {
        if let Some(&known) = self.factorings.get(&length) {
            return known;
        }
        let mut best = None::<(f64, usize)>;
        for index in 0..self.radices.len() {
            let (radix, work) = self.radices[index];
            if length.is_multiple_of(radix) {
                // What one radix leaves unfactored, all do.
                let Some((rest, _)) = self.factoring(length / radix) else { break };
                if best.is_none_or(|(least, _)| work + rest < least) {
                    best = Some((work + rest, radix));
                }
            }
        }
        self.factorings.insert(length, best);
        best
    }

    /// Whether butterflies alone can transform it.
    pub fn is_smooth(&mut self, length: usize) -> bool {
        self.factoring(length).is_some()
    }

    pub(super) fn direct(&mut self, length: usize) -> Option<Way> {
        self.factoring(length).map(|(work, _)| Way { method: Method::Direct, width: length, work })
    }

    /// Of a smooth length, in the order of their stages. The first and last meet global memory,
    /// where wide butterflies keep the most accesses in flight.
    pub(super) fn radices(&mut self, mut length: usize) -> Vec<usize> {
        let mut radices = Vec::new();
        while length > 1 || radices.is_empty() {
            let (_, radix) = self.factoring(length).expect("the length is smooth");
            radices.push(radix);
            length /= radix;
        }
        radices.sort_unstable_by(|a, b| b.cmp(a));
        radices.rotate_left(1);
        radices
    }

    /// Lengths from `least` on with no factor above 7, the cheapest first.
    fn fast_lengths(&mut self, least: usize) -> Vec<usize> {
        let most = least.next_power_of_two().min(least + least / 4 + 2);
        let mut lengths = vec![1];
        for prime in [7, 5, 3, 2] {
            let multiples = |length| {
                std::iter::successors(Some(length), move |length| Some(length * prime))
                    .take_while(move |&length| length <= most)
            };
            lengths = lengths.into_iter().flat_map(multiples).collect();
        }
        lengths.retain(|&length| length >= least);
        lengths.push(least.next_power_of_two());
        lengths.sort_by_cached_key(|&length| {
            let (work, _) = self.factoring(length).expect("the length is smooth");
            ((length as f64 * work).to_bits(), length)
        });
        lengths
    }

    /// The cheapest length to pad a convolution to.
    pub fn fast_length(&mut self, least: usize) -> usize {
        self.fast_lengths(least)[0]
    }

    /// Every way that is worth weighing.
    pub(super) fn ways(&mut self, length: usize) -> Vec<Way> {
        let mut ways = Vec::from_iter(self.direct(length));
        let is_cheap =
            |length| prime_factors(length).iter().all(|&prime| prime < tuning::DEAR_PRIME);
        if is_cheap(length) {
            return ways;
        }
        // A dearer length may fit where the cheapest does not.
        let padded = self.fast_lengths(2 * length - 2).into_iter().take(4);
        let mut convolution = |method, width: usize, sweeps: f64| {
            let work = 2.0 * self.factoring(width)?.0 * width as f64 / length as f64;
            Some(Way { method, width, work: work + sweeps * tuning::SWEEP_INSTRUCTIONS })
        };
        if prime_factors(length).len() == 1 {
            // Beside a wide butterfly there are too few work-items to hide the scattered accesses.
            let sweeps = if is_cheap(length - 1) { 2.0 } else { 7.0 };
            ways.extend(convolution(Method::Rader, length - 1, sweeps));
        }
        ways.extend(padded.filter_map(|width| convolution(Method::Bluestein, width, 1.0)));
        ways
    }
}
