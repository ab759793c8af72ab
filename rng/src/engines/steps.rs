//! The congruential engines, as in kernels/device/rng/engines.

use super::congruential::{Congruential, Step};
use super::{after, pseudo_random_engine, two_limbs};
use crate::draws::Lattice;
use crate::stream::{Progress, Stream, hashed};
use bytemuck::{Pod, Zeroable};
use omnimath_backends::Error;
use omnimath_kernels::Operation;
use omnimath_kernels::families::rng::{MCG31, MCG59, MRG, PCG};
use std::array::from_fn;

/// An engine of the form x = ax, which can also leapfrog.
macro_rules! multiplicative {
    (
        $(#[$doc:meta])* $name:ident($state:ident), $word:ty, $text:literal, $lattice:ident, $source:ident,
        multiplier $multiplier:expr, modulus $modulus:expr, $product:expr
    ) => {
        pseudo_random_engine! { $(#[$doc])* $name(Congruential<$state>), $word }

        impl $name {
            /// From the first seed, modulo the engine's modulus. Zero or none counts as one.
            pub fn with_seeds(seeds: &[$word]) -> Self {
                let x = seeds.first().map_or(1, |seed| seed % $modulus).max(1);
                Self(Stream::new(Congruential::new($state { x, multiplier: $multiplier })))
            }

            /// Keeps only outputs `index`, `index + stride`, … of those to come.
            pub fn leapfrog(&mut self, index: u64, stride: u64) -> Result<(), Error> {
                if index >= stride {
                    let reason = format!("{index} is not below the stride, which is {stride}");
                    return Err(Error::invalid("leapfrog", "index", reason));
                }
                self.0.align(true);
                let mut state = self.0.core.state();
                state.leap(&state.steps(&[index]));
                state.multiplier = state.steps(&[stride]);
                let history = self.0.progress.position().into_iter().chain([index, stride]);
                let progress = Progress::new(hashed(self.0.progress.seed(), history), &[]);
                self.0 = Stream { progress, core: Congruential::new(state) };
                Ok(())
            }
        }

        #[derive(Clone, Copy, Pod, Zeroable)]
        #[repr(C)]
        pub struct $state {
            x: $word,
            multiplier: $word,
        }

        impl Step for $state {
            const NAME: &'static str = $text;
            const LATTICE: Lattice = Lattice::$lattice;
            const SOURCE: &'static Operation = &$source;
            type Leap = $word;
            const STAY: $word = 1;

            fn one_step(&self) -> $word {
                self.multiplier
            }

            #[inline(always)]
            fn compose(first: &$word, second: &$word) -> $word {
                $product(*first, *second)
            }

            #[inline(always)]
            fn leap(&mut self, by: &$word) {
                self.x = Self::compose(&self.x, by);
            }

            #[inline(always)]
            fn next_output(&mut self) -> u64 {
                let x = self.x;
                self.leap(&self.one_step());
                x.into()
            }

            fn is_valid(&self) -> bool {
                [self.x, self.multiplier].iter().all(|value| (1..$modulus).contains(value))
                    && Self::compose(&self.x, &self.multiplier) != 0
            }
        }
    };
}

const MODULUS_31: u32 = (1 << 31) - 1;
const MODULUS_59: u64 = 1 << 59;

#[inline(always)]
fn product_31(a: u32, b: u32) -> u32 {
    let product = u64::from(a) * u64::from(b);
    let sum = (product >> 31) as u32 + (product as u32 & MODULUS_31);
    sum.min(sum.wrapping_sub(MODULUS_31))
}

#[inline(always)]
fn product_59(a: u64, b: u64) -> u64 {
    a.wrapping_mul(b) % MODULUS_59
}

multiplicative! {
    /// x = 1132489760 x modulo 2³¹ − 1. Its period is only 2³¹ − 2.
    Mcg31m1(State31), u32, "mcg31m1", Mcg31, MCG31, multiplier 1_132_489_760, modulus MODULUS_31, product_31
}

multiplicative! {
    /// x = 13¹³ x modulo 2⁵⁹. An output is two words, the lower first.
    Mcg59(State59), u64, "mcg59", Mcg59, MCG59, multiplier 13u64.pow(13), modulus MODULUS_59, product_59
}

pseudo_random_engine! {
    /// L'Ecuyer's MRG32k3a. Its outputs are words below 2³² − 209.
    Mrg32k3a(Congruential<Mrg>), u32
}

impl Mrg32k3a {
    /// From x₋₃, x₋₂, x₋₁, y₋₃, y₋₂ and y₋₁, each reduced. Missing ones are one, and so is the first
    /// of three zeros.
    pub fn with_seeds(seeds: &[u32]) -> Self {
        let triple = |part: usize| {
            let reduced = |&seed| (u64::from(seed) % MODULI[part]) as u32;
            let triple = from_fn(|i| seeds.get(3 * part + i).map_or(1, reduced));
            if triple == [0; 3] { [1, 0, 0] } else { triple }
        };
        Self(Stream::new(Congruential::new(Mrg(from_fn(triple)))))
    }
}

const MODULI: [u64; 2] = [(1 << 32) - 209, (1 << 32) - 22853];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Mrg([[u32; 3]; 2]);

#[inline(always)]
fn modular_dot<const PART: usize>(a: [u32; 3], b: [u32; 3]) -> u32 {
    let folded = |i: usize| {
        let product = u64::from(a[i]) * u64::from(b[i]);
        (product >> 32) * ((1 << 32) - MODULI[PART]) + (product & 0xFFFF_FFFF)
    };
    ((folded(0) + folded(1) + folded(2)) % MODULI[PART]) as u32
}

fn matrix_product<const PART: usize>(a: &[[u32; 3]; 3], b: &[[u32; 3]; 3]) -> [[u32; 3]; 3] {
    from_fn(|i| from_fn(|j| modular_dot::<PART>(a[i], [b[0][j], b[1][j], b[2][j]])))
}

impl Step for Mrg {
    const NAME: &'static str = "mrg32k3a";
    const LATTICE: Lattice = Lattice::Mrg;
    const SOURCE: &'static Operation = &MRG;
    type Leap = [[[u32; 3]; 3]; 2];
    const STAY: Self::Leap = [[[1, 0, 0], [0, 1, 0], [0, 0, 1]]; 2];

    fn one_step(&self) -> Self::Leap {
        let [m1, m2] = MODULI.map(|modulus| modulus as u32);
        [[m1 - 810_728, 1_403_580, 0], [m2 - 1_370_589, 0, 527_612]]
            .map(|last| [[0, 1, 0], [0, 0, 1], last])
    }

    fn compose(first: &Self::Leap, second: &Self::Leap) -> Self::Leap {
        [matrix_product::<0>(&first[0], &second[0]), matrix_product::<1>(&first[1], &second[1])]
    }

    #[inline(always)]
    fn leap(&mut self, by: &Self::Leap) {
        let [x, y] = self.0;
        self.0 = [
            from_fn(|i| modular_dot::<0>(by[0][i], x)),
            from_fn(|i| modular_dot::<1>(by[1][i], y)),
        ];
    }

    #[inline(always)]
    fn next_output(&mut self) -> u64 {
        let ([xs, ys], [m1, m2]) = (self.0, MODULI);
        let x = (1_403_580 * u64::from(xs[1]) + 810_728 * (m1 - u64::from(xs[0]))) % m1;
        let y = (527_612 * u64::from(ys[2]) + 1_370_589 * (m2 - u64::from(ys[0]))) % m2;
        self.0 = [[xs[1], xs[2], x as u32], [ys[1], ys[2], y as u32]];
        x.wrapping_sub(y).min(x + m1 - y)
    }

    fn is_valid(&self) -> bool {
        let fits = |(triple, modulus): (&[u32; 3], u64)| {
            *triple != [0; 3] && triple.iter().all(|&value| u64::from(value) < modulus)
        };
        self.0.iter().zip(MODULI).all(fits)
    }
}

pseudo_random_engine! {
    /// O'Neill's PCG64 DXSM, as in NumPy and `rand_pcg`. An output is two words, the lower first.
    Pcg64Dxsm(Congruential<Pcg>), u64
}

impl Pcg64Dxsm {
    /// As `rand_pcg`'s `new`, from the low and high halves of a state, and then of a stream's number.
    /// The default state is one, and the default stream has oneMKL's increment.
    pub fn with_seeds(seeds: &[u64]) -> Self {
        let increment = match after(seeds, 2) {
            [] => 0x5851_F42D_4C95_7F2D_1405_7B7E_F767_814F,
            stream => two_limbs(stream) << 1 | 1,
        };
        let seed = if seeds.is_empty() { 1 } else { two_limbs(seeds) };
        let mut state = Pcg { x: seed.wrapping_add(increment), increment };
        state.next_output();
        Self::with_state(state.x, increment)
    }

    /// From the `state` and `inc` that NumPy shows. The increment's lowest bit is set.
    pub fn with_state(state: u128, increment: u128) -> Self {
        Self(Stream::new(Congruential::new(Pcg { x: state, increment: increment | 1 })))
    }
}

const PCG_MULTIPLIER: u64 = 0xDA94_2042_E4DD_58B5;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Pcg {
    x: u128,
    increment: u128,
}

impl Step for Pcg {
    const NAME: &'static str = "pcg64_dxsm";
    const LATTICE: Lattice = Lattice::Halved;
    const SOURCE: &'static Operation = &PCG;
    /// The factors of x and of the increment.
    type Leap = [u128; 2];
    const STAY: [u128; 2] = [1, 0];

    #[inline(always)]
    fn one_step(&self) -> [u128; 2] {
        [PCG_MULTIPLIER.into(), 1]
    }

    fn compose([a, b]: &[u128; 2], [c, d]: &[u128; 2]) -> [u128; 2] {
        [a.wrapping_mul(*c), b.wrapping_mul(*c).wrapping_add(*d)]
    }

    #[inline(always)]
    fn leap(&mut self, [of_x, of_increment]: &[u128; 2]) {
        self.x =
            self.x.wrapping_mul(*of_x).wrapping_add(self.increment.wrapping_mul(*of_increment));
    }

    #[inline(always)]
    fn next_output(&mut self) -> u64 {
        let (high, low) = ((self.x >> 64) as u64, self.x as u64);
        self.leap(&self.one_step());
        let hash = (high ^ high >> 32).wrapping_mul(PCG_MULTIPLIER);
        (hash ^ hash >> 48).wrapping_mul(low | 1)
    }

    fn is_valid(&self) -> bool {
        self.increment % 2 == 1
    }
}
