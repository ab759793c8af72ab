//! Launch shapes of random fills. No stream depends on them. Only the first has been measured; the
//! others come from counts of instructions.

/// Batches per work-item of a counter-based engine, for a law without branches.
pub const COUNTED_BATCHES: usize = 4;

/// Words that a work-item of a congruential engine makes between leaps.
pub const RUN_WORDS: usize = 32;
/// Its group's size.
pub const RUN_GROUP_SIZE: usize = 128;
/// Its groups per compute unit. More balance better, but each starts with several leaps.
pub const RUN_GROUPS_PER_UNIT: usize = 32;

/// Vectors that share each load of a multivariate normal's factor.
pub const CORRELATED_VECTORS: usize = 8;

/// Tables of jumps grow by so many, so that similar lengths share one.
pub const JUMPS_AT_A_TIME: usize = 16;

/// How a shift register's stream is shared out. Each group but the first starts with a jump.
#[derive(Clone, Copy, Debug)]
pub struct Segments {
    /// Work-items per group.
    pub group_size: usize,
    groups_per_unit: usize,
    /// The words that take about as long as a jump.
    least_words: usize,
}

/// One group makes samples while the other waits at its barriers.
pub const TWISTER_SEGMENTS: Segments =
    Segments { group_size: 256, groups_per_unit: 2, least_words: 1 << 18 };
/// One work-item of each group makes its words.
pub const SIMD_TWISTER_SEGMENTS: Segments =
    Segments { group_size: 128, groups_per_unit: 8, least_words: 1 << 16 };
/// Jumps are cheap.
pub const R250_SEGMENTS: Segments =
    Segments { group_size: 128, groups_per_unit: 16, least_words: 1 << 13 };

impl Segments {
    /// The spans in a segment. It has three significant bits, so there are few tables of jumps.
    pub fn spans_each(self, spans: usize, span_words: usize, units: usize) -> usize {
        let even = spans.div_ceil(units * self.groups_per_unit).max(self.least_words / span_words);
        even.next_multiple_of(1 << even.ilog2().saturating_sub(2))
    }
}

/// Words that a group of a shift register makes at a time: five of the Twister's steps, if they fit.
pub fn register_span(local_memory_bytes: usize) -> usize {
    if local_memory_bytes >= 16 << 10 { 3072 } else { 384 }
}

/// Work-items for a digital sequence. Each starts by summing up to 32 directions for each word.
pub fn digital_items(batches: usize, units: usize) -> usize {
    batches.div_ceil(8).min(units * 4096)
}
