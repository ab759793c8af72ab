//! The shift-register engines, as in kernels/device/rng/engines, and their seeding.

use super::polynomial::Modulus;
use super::pseudo_random_engine;
use super::recurrence::Recurrence;
use super::shift_register::ShiftRegister;
use crate::draws::Lattice;
use crate::elementary::vectorised;
use crate::stream::Stream;
use omnimath_kernels::Operation;
use omnimath_kernels::families::rng as sources;
use omnimath_kernels::tuning::rng::{self as tuning, Segments};
use std::num::Wrapping;
use std::sync::OnceLock;

const TWISTER_WINDOW: usize = 624;

macro_rules! own_modulus {
    () => {
        fn modulus_cell() -> &'static OnceLock<Modulus> {
            static MODULUS: OnceLock<Modulus> = OnceLock::new();
            &MODULUS
        }
    };
}

/// Makes each word behind a window from the window's first two and its word `middle`, in runs
/// that do not depend on themselves.
#[inline(always)]
fn extend_in_runs(
    sequence: &mut [u32],
    window: usize,
    middle: usize,
    next: impl Fn([u32; 3]) -> u32,
) {
    for start in (0..sequence.len() - window).step_by(window - middle) {
        let (known, unknown) = sequence[start..].split_at_mut(window);
        let sources = known.iter().zip(&known[1..]).zip(&known[middle..]);
        for (word, ((&first, &second), &middle)) in unknown.iter_mut().zip(sources) {
            *word = next([first, second, middle]);
        }
    }
}

fn or_default(seeds: &[u32]) -> &[u32] {
    if seeds.is_empty() { &[1] } else { seeds }
}

pseudo_random_engine! {
    /// The Mersenne Twister. Its outputs are 32-bit words.
    Mt19937(ShiftRegister<Twister>), u32
}

impl Mt19937 {
    /// By the authors' `init_by_array` of 2002, as oneMKL and Python seed it. The default is `[1]`.
    pub fn with_seeds(seeds: &[u32]) -> Self {
        const N: usize = TWISTER_WINDOW;
        let seeds = or_default(seeds);
        let stirred = |word: Wrapping<u32>, factor: u32| (word ^ word >> 30) * Wrapping(factor);
        let mut state = [Wrapping(19_650_218); N];
        for at in 1..N {
            state[at] = stirred(state[at - 1], 1_812_433_253) + Wrapping(at as u32);
        }
        let seeding = N.max(seeds.len());
        for (turn, at) in (1..N).cycle().take(seeding + N - 1).enumerate() {
            let index = turn % seeds.len();
            let (factor, addend) = match turn < seeding {
                true => (1_664_525, Wrapping(seeds[index]) + Wrapping(index as u32)),
                false => (1_566_083_941, -Wrapping(at as u32)),
            };
            state[at] = (state[at] ^ stirred(state[at - 1], factor)) + addend;
            if at == N - 1 {
                state[0] = state[at];
            }
        }
        state[0] = Wrapping(1 << 31);
        Self(Stream::new(ShiftRegister::behind(&state.map(|word| word.0))))
    }
}

#[derive(Clone)]
pub struct Twister;

impl Recurrence for Twister {
    const NAME: &'static str = "mt19937";
    const LATTICE: Lattice = Lattice::Plain;
    const SOURCE: &'static Operation = &sources::MT19937;
    const WINDOW: usize = TWISTER_WINDOW;
    const STEP: usize = 1;
    const DEGREE: usize = 19937;
    const SEGMENTS: Segments = tuning::TWISTER_SEGMENTS;
    own_modulus!();

    fn extend(sequence: &mut [u32]) {
        vectorised!(extend_in_runs(sequence, Self::WINDOW, 397, |[first, second, middle]| {
            let y = first & 0x8000_0000 | second & 0x7FFF_FFFF;
            middle ^ y >> 1 ^ (y & 1).wrapping_neg() & 0x9908_B0DF
        }));
    }

    #[inline(always)]
    fn tempered(mut y: u32) -> u32 {
        y ^= y >> 11;
        y ^= y << 7 & 0x9D2C_5680;
        y ^= y << 15 & 0xEFC6_0000;
        y ^ y >> 18
    }
}

pseudo_random_engine! {
    /// The SIMD-oriented Mersenne Twister. Its outputs are 32-bit words.
    Sfmt19937(ShiftRegister<SimdTwister>), u32
}

impl Sfmt19937 {
    /// By the authors' `init_by_array`, as oneMKL seeds it. The default is `[1]`.
    pub fn with_seeds(seeds: &[u32]) -> Self {
        const N: usize = TWISTER_WINDOW;
        const PARITY: [u32; 4] = [1, 0, 0, 0x13C9_E684];
        let seeds = or_default(seeds);
        let stirred = |word: Wrapping<u32>, factor: u32| (word ^ word >> 27) * Wrapping(factor);
        let mut state = [Wrapping(0x8B8B_8B8B); N];
        let mut inputs = [seeds.len() as u32].into_iter().chain(seeds.iter().copied());
        let seeding = N.max(seeds.len() + 1);
        for turn in 0..seeding + N {
            let [at, middle, lagged, before] = [0, 306, 317, N - 1].map(|step| (turn + step) % N);
            if turn < seeding {
                let mixed = stirred(state[at] ^ state[middle] ^ state[before], 1_664_525);
                state[at] = mixed + Wrapping(inputs.next().unwrap_or(0)) + Wrapping(at as u32);
                state[middle] += mixed;
                state[lagged] += state[at];
            } else {
                let mixed = stirred(state[at] + state[middle] + state[before], 1_566_083_941);
                state[at] = mixed - Wrapping(at as u32);
                state[middle] ^= mixed;
                state[lagged] ^= state[at];
            }
        }
        // An odd parity certifies the long period.
        let mut state = state.map(|word| word.0);
        let parity = state.iter().zip(PARITY).fold(0, |sum, (word, mask)| sum ^ word & mask);
        state[0] ^= !parity.count_ones() & 1;
        Self(Stream::new(ShiftRegister::behind(&state)))
    }
}

#[derive(Clone)]
pub struct SimdTwister;

impl Recurrence for SimdTwister {
    const NAME: &'static str = "sfmt19937";
    const LATTICE: Lattice = Lattice::Signed;
    const SOURCE: &'static Operation = &sources::SFMT19937;
    const WINDOW: usize = TWISTER_WINDOW;
    const STEP: usize = 4;
    const DEGREE: usize = 32 * TWISTER_WINDOW;
    const SEGMENTS: Segments = tuning::SIMD_TWISTER_SEGMENTS;
    own_modulus!();

    fn extend(sequence: &mut [u32]) {
        const STEPS: usize = TWISTER_WINDOW / 4;
        const MASK: u128 =
            0xBFFF_FFF6_BFFA_FFFF_DDFE_CB7F_DFFF_FFEF & 0x001F_FFFF_001F_FFFF_001F_FFFF_001F_FFFF;
        const HIGH_LANES: u128 = 0xFFFC_0000_FFFC_0000_FFFC_0000_FFFC_0000;
        let steps = sequence.as_chunks_mut::<4>().0;
        let whole = bytemuck::cast::<[u32; 4], u128>;
        let (mut before, mut last) = (whole(steps[STEPS - 2]), whole(steps[STEPS - 1]));
        for at in 0..steps.len() - STEPS {
            let (oldest, middle) = (whole(steps[at]), whole(steps[at + 122]));
            let next =
                oldest ^ oldest << 8 ^ middle >> 11 & MASK ^ before >> 8 ^ last << 18 & HIGH_LANES;
            (steps[at + STEPS], before, last) = (bytemuck::cast(next), last, next);
        }
    }
}

pseudo_random_engine! {
    /// Kirkpatrick and Stoll's shift register, with oneMKL's lags of 147 and 250. Its outputs are
    /// 32-bit words, and each is the sum of two earlier ones, which some simulations notice.
    R250(ShiftRegister<TwoTaps>), u32
}

impl R250 {
    /// From 250 words that are not all zero, or else from the first seed, where zero or none counts as one.
    ///
    /// oneMKL's stream from one seed starts with poor low bits. `SeedableRng` gives 250 good words.
    pub fn with_seeds(seeds: &[u32]) -> Self {
        let given =
            seeds.get(..TwoTaps::WINDOW).filter(|words| words.iter().any(|&word| word != 0));
        let mut word = or_default(seeds)[0].max(1);
        let mut state = [0; TwoTaps::WINDOW].map(|_: u32| {
            word = word.wrapping_mul(69069);
            word
        });
        // These make the 32 columns of bits independent.
        for bit in 0..32 {
            state[7 * bit + 3] = state[7 * bit + 3] & u32::MAX >> bit | 1 << (31 - bit);
        }
        Self(Stream::new(ShiftRegister::behind(given.unwrap_or(&state))))
    }
}

#[derive(Clone)]
pub struct TwoTaps;

impl Recurrence for TwoTaps {
    const NAME: &'static str = "r250";
    const LATTICE: Lattice = Lattice::Plain;
    const SOURCE: &'static Operation = &sources::R250;
    const WINDOW: usize = 250;
    const STEP: usize = 1;
    const DEGREE: usize = 250;
    const SEGMENTS: Segments = tuning::R250_SEGMENTS;
    own_modulus!();

    fn extend(sequence: &mut [u32]) {
        extend_in_runs(sequence, Self::WINDOW, 103, |[first, _, middle]| first ^ middle);
    }
}
