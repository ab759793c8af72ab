//! Engines whose blocks of four words are a function of a key and a counter.

use super::{after, pseudo_random_engine, two_limbs};
use crate::device::{EngineSource, Exposed, FillLaunch};
use crate::draws::Lattice;
use crate::philox::{philox_run, words_of};
use crate::sampler::Effort;
use crate::stream::{Core, Deterministic, PseudoRandom, Stream};
use crate::table::shared_table;
use aes::hazmat::{Block8, cipher_round, cipher_round_par, inv_mix_columns};
use omnimath_backends::routine::{Call, Constant};
use omnimath_backends::{Result, Usm};
use omnimath_kernels::families::rng::{ARS, COUNTED_FILL, PHILOX};
use omnimath_kernels::signatures::rng::CountedFillParameters;
use omnimath_kernels::{Operation, tuning};
use std::marker::PhantomData;
use std::sync::Arc;

pseudo_random_engine! {
    /// Philox4x32-10, the default engine. Its outputs are 32-bit words, four to a counter.
    Philox4x32x10(Counter<Philox>), u64
}

impl Philox4x32x10 {
    /// From the key, then the counter's low and high halves. Missing ones are zero.
    pub fn with_seeds(seeds: &[u64]) -> Self {
        Self::with_counter(two_limbs(seeds) as u64, two_limbs(after(seeds, 1)))
    }

    /// The stream whose key is `seed`, from the block of `counter` on.
    pub fn with_counter(seed: u64, counter: u128) -> Self {
        Self(Counter::stream(seed.into(), counter))
    }
}

pseudo_random_engine! {
    /// ARS-5, which is five rounds of AES. Its outputs are 32-bit words, four to a counter.
    Ars5(Counter<Ars>), u64
}

impl Ars5 {
    /// From the key's low and high halves, then the counter's. Missing ones are zero.
    pub fn with_seeds(seeds: &[u64]) -> Self {
        Self(Counter::stream(two_limbs(seeds), two_limbs(after(seeds, 2))))
    }
}

/// Blocks that the host makes at a time.
const KEPT: usize = 32;

pub trait Cipher: Clone + Send + Sync + 'static {
    const NAME: &'static str;
    const SOURCE: &'static Operation;

    /// Makes the blocks from `counter` on.
    fn encrypt(key: u128, counter: u128, blocks: &mut [[u32; 4]; KEPT]);

    /// What its source reads.
    fn table(call: Call) -> Result<Option<Arc<Usm<u32, 1>>>>;
}

#[derive(Clone)]
pub struct Philox;

impl Cipher for Philox {
    const NAME: &'static str = "philox4x32x10";
    const SOURCE: &'static Operation = &PHILOX;

    fn encrypt(key: u128, counter: u128, blocks: &mut [[u32; 4]; KEPT]) {
        let before_carry = (!(counter as u32) as usize).saturating_add(1);
        let (near, far) = blocks.split_at_mut(KEPT.min(before_carry));
        philox_run(key as u64, words_of(counter), 1, near);
        philox_run(key as u64, words_of(counter.wrapping_add(near.len() as u128)), 1, far);
    }

    fn table(_: Call) -> Result<Option<Arc<Usm<u32, 1>>>> {
        Ok(None)
    }
}

#[derive(Clone)]
pub struct Ars;

impl Cipher for Ars {
    const NAME: &'static str = "ars5";
    const SOURCE: &'static Operation = &ARS;

    fn encrypt(key: u128, counter: u128, blocks: &mut [[u32; 4]; KEPT]) {
        let round_key = |round: u64| {
            let low = (key as u64).wrapping_add(round.wrapping_mul(0x9E37_79B9_7F4A_7C15));
            let high = ((key >> 64) as u64).wrapping_add(round.wrapping_mul(0xBB67_AE85_84CA_A73B));
            u128::from(high) << 64 | u128::from(low)
        };
        // The last round mixes no columns, so it is undone, and its key is added afterwards.
        let keys = [round_key(1), round_key(2), round_key(3), round_key(4), 0]
            .map(|key| Block8::from_fn(|_| key.to_le_bytes().into()));
        for (first, group) in (0..).step_by(8).zip(blocks.chunks_exact_mut(8)) {
            let mut blocks = Block8::from_fn(|lane| {
                (counter.wrapping_add(first + lane as u128) ^ key).to_le_bytes().into()
            });
            keys.iter().for_each(|keys| cipher_round_par(&mut blocks, keys));
            for (words, mut block) in group.iter_mut().zip(blocks) {
                inv_mix_columns(&mut block);
                *words = words_of(u128::from_le_bytes(block.into()) ^ round_key(5));
            }
        }
    }

    fn table(call: Call) -> Result<Option<Arc<Usm<u32, 1>>>> {
        // AES substitutes zero for this byte.
        const VANISHING: u8 = 0x52;
        let column_of = |byte: u8| {
            let mut block = aes::Block::from_fn(|at| if at == 0 { byte } else { VANISHING });
            cipher_round(&mut block, &aes::Block::default());
            u128::from_le_bytes(block.into()) as u32
        };
        let columns = || (0..=u8::MAX).map(column_of).collect();
        shared_table(call, (Self::NAME, [0; 2]), columns).map(Some)
    }
}

/// # Safety
///
/// The engine must be one for counted.c, with a table that holds what its source reads.
pub(super) unsafe fn launch_counted(fill: &FillLaunch, engine: Exposed) -> Result<()> {
    let (batches, group_size) =
        (fill.batches(4), fill.call.info().fitting_group_size(tuning::GROUP_SIZE));
    let span = if fill.effort() == Effort::Retrying { 1 } else { tuning::rng::COUNTED_BATCHES };
    let spans = batches.count.div_ceil(group_size * span);
    let rounds = tuning::rng::counted_rounds(spans, fill.call.info().compute_units);
    let kernel =
        fill.kernel(EngineSource { span, ..engine.source }, &COUNTED_FILL, batches, group_size);
    let parameters = CountedFillParameters {
        fill: fill.parameters(),
        engine: engine.parameters,
        rounds: rounds as u32,
    };
    // SAFETY: the caller vouches for the engine.
    unsafe { fill.call.launch(&kernel, spans.div_ceil(rounds), &parameters) }
}

#[derive(Clone)]
pub struct Counter<C> {
    key: u128,
    counter: u128,
    /// Words of the counter's block that are spent.
    phase: usize,
    /// The blocks that the host made last, and the counter of the first.
    kept: Option<(u128, [[u32; 4]; KEPT])>,
    cipher: PhantomData<C>,
}

impl<C: Cipher> Counter<C> {
    fn new(key: u128, counter: u128, phase: usize) -> Self {
        Self { key, counter, phase, kept: None, cipher: PhantomData }
    }

    /// Some of the next words.
    #[inline]
    fn ready(&mut self) -> &[u32] {
        if self
            .kept
            .as_ref()
            .is_none_or(|(first, _)| self.counter.wrapping_sub(*first) >= KEPT as u128)
        {
            let (first, blocks) = self.kept.get_or_insert_default();
            *first = self.counter;
            C::encrypt(self.key, self.counter, blocks);
        }
        let (first, blocks) = self.kept.as_ref().expect("they have been made");
        &blocks.as_flattened()[4 * self.counter.wrapping_sub(*first) as usize + self.phase..]
    }

    /// A counter is a position in the key's stream, to the rejection substream too.
    fn stream(key: u128, counter: u128) -> Stream<Self> {
        let mut stream = Stream::new(Self::new(key, 0, 0));
        stream.skip(&[counter << 2, counter >> 62, counter >> 126].map(|limb| limb as u64));
        stream
    }
}

impl<C: Cipher> Core for Counter<C> {
    #[inline]
    fn lattice(&self) -> Lattice {
        Lattice::Counted
    }

    fn fork(&self) -> Box<dyn Core> {
        Box::new(self.clone())
    }

    #[inline]
    fn advance(&mut self, words: u64) {
        let words = u128::from(words) + self.phase as u128;
        (self.counter, self.phase) = (self.counter.wrapping_add(words / 4), words as usize % 4);
    }

    fn fill(&mut self, mut words: &mut [u32]) -> Result<()> {
        while !words.is_empty() {
            let ready = self.ready();
            let (filled, rest) = words.split_at_mut(words.len().min(ready.len()));
            filled.copy_from_slice(&ready[..filled.len()]);
            self.advance(filled.len() as u64);
            words = rest;
        }
        Ok(())
    }

    fn launch(&mut self, fill: &FillLaunch) -> Result<()> {
        // SAFETY: it is a counter-based engine.
        self.expose(fill.call, &mut |engine| unsafe { launch_counted(fill, engine) })?;
        self.advance(fill.spent());
        Ok(())
    }

    fn expose(&self, call: Call, work: &mut dyn FnMut(Exposed) -> Result<()>) -> Result<()> {
        let (state, table) = ([self.key, self.counter], C::table(call)?);
        let table = Constant(table.as_ref().map(|table| table.start()).into());
        work(Exposed::new(
            EngineSource { files: C::SOURCE, phase: self.phase, span: 0 },
            &state,
            table,
        ))
    }
}

impl<C: Cipher> Deterministic for Counter<C> {
    const NAME: &'static str = C::NAME;

    fn skip(&mut self, outputs: &[u64]) {
        self.counter = self.counter.wrapping_add(two_limbs(after(outputs, 1)) << 62);
        self.advance(two_limbs(outputs) as u64);
    }

    fn save(&self) -> Vec<u32> {
        [&words_of(self.key)[..], &words_of(self.counter), &[self.phase as u32]].concat()
    }

    fn restore(words: &[u32]) -> Option<Self> {
        let (&[key, counter], &[phase @ 0..4]) = words.as_chunks::<4>() else { return None };
        let whole =
            |words: [u32; 4]| words.iter().rev().fold(0, |high, &low| high << 32 | u128::from(low));
        Some(Self::new(whole(key), whole(counter), phase as usize))
    }
}

impl<C: Cipher> PseudoRandom for Counter<C> {
    #[inline]
    fn next_word(&mut self) -> u32 {
        let word = self.ready()[0];
        self.advance(1);
        word
    }
}
