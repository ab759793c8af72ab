//! The Philox engine's state, and its words on the host.

/// Philox4x32-10, with oneMKL's seeding and word order. It lives on the host and serves any device.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Philox4x32x10 {
    key: u64,
    counter: u128,
    /// Words of the counter's block that are spent.
    phase: usize,
    /// The number of words just behind the position that made a pair of which only the first
    /// sample was given out; zero if there is none.
    open_pair: usize,
}

/// The part of a stream that one call uses: the samples from `skip` on, made from the words that
/// start `phase` into the block of `counter`.
pub(crate) struct Run {
    pub key: u64,
    pub counter: u128,
    pub phase: usize,
    pub skip: usize,
}

impl Philox4x32x10 {
    /// The start of the stream whose key is `seed`.
    pub fn new(seed: u64) -> Self {
        Self::with_counter(seed, 0)
    }

    /// That stream from the block of `counter` on. Each block is four 32-bit words.
    pub fn with_counter(seed: u64, counter: u128) -> Self {
        Self { key: seed, counter, phase: 0, open_pair: 0 }
    }

    /// Passes over `words` 32-bit words, in constant time. An `f32` takes one and an `f64` two.
    pub fn skip_ahead(&mut self, words: u128) {
        if words > 0 {
            let phase = self.phase + (words % 4) as usize;
            self.counter = self.counter.wrapping_add(words / 4 + phase as u128 / 4);
            (self.phase, self.open_pair) = (phase % 4, 0);
        }
    }

    /// The run for `count` samples of `words` words each, and the engine after it.
    pub(crate) fn run(&self, words: usize, paired: bool, count: usize) -> (Run, Self) {
        let mut engine = self.clone();
        let skip = usize::from(paired && self.open_pair == 2 * words);
        if skip == 1 {
            engine.counter = engine.counter.wrapping_sub(1);
            engine.skip_ahead(4 - self.open_pair as u128);
        }
        let run = Run { key: engine.key, counter: engine.counter, phase: engine.phase, skip };
        let unfinished = paired && (skip + count) % 2 == 1;
        engine.skip_ahead((skip + count + usize::from(unfinished)) as u128 * words as u128);
        engine.open_pair = if unfinished { 2 * words } else { 0 };
        (run, engine)
    }
}

/// Seed 0, as in oneMKL.
impl Default for Philox4x32x10 {
    fn default() -> Self {
        Self::new(0)
    }
}

#[inline(always)]
pub(crate) fn block(key: u64, counter: u128) -> [u32; 4] {
    let mut c = [0, 32, 64, 96].map(|shift| (counter >> shift) as u32);
    let mut k = [key as u32, (key >> 32) as u32];
    for _ in 0..10 {
        let (p, q) = (0xD251_1F53 * u64::from(c[0]), 0xCD9E_8D57 * u64::from(c[2]));
        c = [(q >> 32) as u32 ^ c[1] ^ k[0], q as u32, (p >> 32) as u32 ^ c[3] ^ k[1], p as u32];
        k = [k[0].wrapping_add(0x9E37_79B9), k[1].wrapping_add(0xBB67_AE85)];
    }
    c
}

/// Known answers published with Random123. The first is also oneMKL's default stream.
#[test]
fn blocks_match_the_known_answers() {
    assert_eq!(block(0, 0), [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8]);
    assert_eq!(block(u64::MAX, u128::MAX), [0x408f_276d, 0x41c8_3b0e, 0xa20b_c7c6, 0x6d54_51fd]);
    let digits_of_pi = block(0x299f_31d0_a409_3822, 0x0370_7344_1319_8a2e_85a3_08d3_243f_6a88);
    assert_eq!(digits_of_pi, [0xd16c_fe09, 0x94fd_cceb, 0x5001_e420, 0x2412_6ea1]);
}
