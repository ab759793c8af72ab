//! What defines a shift register: a recurrence that is linear over GF(2).

use super::polynomial::Modulus;
use crate::draws::Lattice;
use crate::philox::philox;
use omnimath_kernels::Operation;
use omnimath_kernels::tuning::rng::Segments;
use std::sync::OnceLock;

pub trait Recurrence: Clone + Send + Sync + 'static {
    const NAME: &'static str;
    const LATTICE: Lattice;
    const SOURCE: &'static Operation;
    /// The words of the sequence that decide the rest.
    const WINDOW: usize;
    /// The words that one step makes.
    const STEP: usize;
    /// Of its polynomial.
    const DEGREE: usize;
    const SEGMENTS: Segments;

    /// Makes all words behind the first window.
    fn extend(sequence: &mut [u32]);

    #[inline(always)]
    fn tempered(word: u32) -> u32 {
        word
    }

    fn modulus_cell() -> &'static OnceLock<Modulus>;
}

pub(super) fn extended<R: Recurrence>(window: &[u32], words: usize) -> Vec<u32> {
    let mut sequence = window.to_vec();
    sequence.resize(R::WINDOW + words, 0);
    R::extend(&mut sequence);
    sequence
}

pub(super) fn modulus<R: Recurrence>() -> &'static Modulus {
    R::modulus_cell().get_or_init(|| {
        // A window may lack a small factor of the polynomial. This one has all, as `Modulus::of` checks.
        let window: Vec<u32> = (0..R::WINDOW as u32).map(|i| philox(1, [i, 0, 0, 0])[0]).collect();
        let sequence = extended::<R>(&window, 2 * R::DEGREE * R::STEP);
        let lowest_bits = sequence[R::WINDOW..].iter().step_by(R::STEP).map(|word| word & 1 == 1);
        Modulus::of(&lowest_bits.collect::<Vec<_>>(), R::DEGREE)
    })
}
