//! Launch shapes of expressions.

/// Bytes of the widest operand that a work-item of a map has in flight.
pub const MAP_BYTES: usize = 32;
/// Instructions that a library function is taken to cost, and a random sample.
pub const FUNCTION_COST: usize = 30;
/// Instructions in an unrolled batch, beyond which more unrolling only slows the compiler.
pub const UNROLLED_COST: usize = 2200;
/// Words that a work-item holds for a batch at most.
pub const BATCH_WORDS: usize = 64;
/// Real elements that a work-item of a reduction takes between merges.
pub const BATCH_ELEMENTS: usize = 16;
/// Groups per compute unit that a large reduction aims for. The last one merges all their partials.
pub const GROUPS_PER_UNIT: usize = 6;
/// Bytes that a work-item of a cumulative sum takes at a time.
pub const SCAN_BYTES: usize = 32;
