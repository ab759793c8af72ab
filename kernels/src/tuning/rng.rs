//! Launch shapes of random fills. No stream depends on them.

/// Batches that a work-item of a counter-based engine makes in a round.
pub const COUNTED_BATCHES: usize = 4;

/// Its rounds, which share the cost of starting it, while there are groups enough.
pub fn counted_rounds(spans: usize, units: usize) -> usize {
    (spans / (32 * units)).clamp(1, 8)
}

/// Samples in a batch, which are `widest` to a store. Undecided ones cost less in a longer batch.
pub fn batch_samples(widest: usize, branches: bool, draws: usize) -> usize {
    if branches && draws <= 2 { 2 * widest } else { widest }
}

/// Words that a work-item of a congruential engine makes between leaps, at least.
pub const RUN_WORDS: usize = 32;

/// The same in a fill of so many words. A longer run saves leaps, but leaves fewer work-items.
pub fn run_words(words: usize, units: usize) -> usize {
    if words >= units << 17 { 2 * RUN_WORDS } else { RUN_WORDS }
}

/// That engine's group.
pub const RUN_GROUP_SIZE: usize = 64;
/// Its groups per compute unit. More balance better, but each starts with several leaps.
pub const RUN_GROUPS_PER_UNIT: usize = 64;

/// Vectors that share each load of a multivariate normal's factor.
pub const CORRELATED_VECTORS: usize = 8;

/// Tables of jumps grow by so many, so that similar lengths share one. A warp of `jump_bits.cu` takes as many.
pub const JUMPS_AT_A_TIME: usize = 16;
/// Words of the sequence that a group lays out for that kernel: four of the Mersenne Twister's steps.
pub const PLANE_SPAN: usize = 2464;

/// How a shift register's stream is shared out. Each group but the first needs a jump.
#[derive(Clone, Copy, Debug)]
pub struct Segments {
    /// Work-items per group.
    pub group_size: usize,
    groups_per_unit: usize,
    /// The words that a group makes while a compute unit makes a jump.
    jump_words: usize,
    /// The most groups that are worth sharing a jump.
    most_parts: usize,
}

/// One group makes samples while the other waits at its barriers.
pub const TWISTER_SEGMENTS: Segments =
    Segments { group_size: 256, groups_per_unit: 2, jump_words: 1 << 18, most_parts: 16 };
/// Four work-items of each group make its words, and those that a part of a jump passes over.
pub const SIMD_TWISTER_SEGMENTS: Segments =
    Segments { group_size: 128, groups_per_unit: 4, jump_words: 1 << 14, most_parts: 1 };
/// Jumps are cheap.
pub const R250_SEGMENTS: Segments =
    Segments { group_size: 128, groups_per_unit: 16, jump_words: 1 << 12, most_parts: 1 };

impl Segments {
    /// The spans in a segment, such that the jumps take no longer than the segments. It has few significant
    /// bits, so there are few tables of jumps.
    pub fn spans_each(self, spans: usize, span_words: usize, units: usize) -> usize {
        let balanced = (spans * self.jump_words / (span_words * units)).isqrt().max(LEAST_SPANS);
        let even = spans.div_ceil(units * self.groups_per_unit).max(balanced);
        even.next_multiple_of(1 << even.ilog2().saturating_sub(4))
    }

    /// The groups that share each of so many jumps.
    pub fn jump_parts(self, jumps: usize, units: usize) -> usize {
        (JUMP_GROUPS_PER_UNIT * units / jumps).clamp(1, self.most_parts)
    }
}

/// Spans that take as long as the launch of the jumps.
const LEAST_SPANS: usize = 5;
const JUMP_GROUPS_PER_UNIT: usize = 6;

/// Words that a group of a shift register makes at a time: ten of the Mersenne Twister's steps, if they fit.
pub fn register_span(local_memory_bytes: usize) -> usize {
    if local_memory_bytes >= 32 << 10 { 6144 } else { 256 }
}

/// A quasi-random sequence's group. Its work-items keep to their tails or to the middle, so they end unevenly.
pub const QUASI_RANDOM_GROUP_SIZE: usize = 64;

/// Work-items for a quasi-random sequence. Each starts by summing up to 32 directions for each word.
pub fn quasi_random_items(batches: usize, units: usize) -> usize {
    batches.div_ceil(8).clamp(units * 128, units * 2048).min(batches)
}
