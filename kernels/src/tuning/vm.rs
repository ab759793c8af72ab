//! Launch shapes of expressions. They come from those of level 1, and have not been measured.

/// Bytes of the widest operand that a work-item of a map has in flight.
pub const MAP_BYTES: usize = 32;
/// Instructions that a library function is taken to cost, and a random sample.
pub const FUNCTION_COST: usize = 30;
/// Instructions in an unrolled batch, beyond which more unrolling only slows the compiler.
pub const UNROLLED_COST: usize = 1500;
/// Words that a work-item holds for a batch at most.
pub const BATCH_WORDS: usize = 64;
/// Bytes that a work-item of a cumulative sum takes at a time.
pub const SCAN_BYTES: usize = 32;
