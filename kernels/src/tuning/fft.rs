//! What the planner of Fourier transforms takes a GPU to be like.
//!
//! Costs are in trips: the time to read a complex point from global memory and write it back.

use crate::Precision;

/// Instructions that fit in the time of a trip.
pub const TRIP_INSTRUCTIONS: f64 = 130.0;
/// Instructions per point in a stage, apart from its butterflies.
pub const STAGE_INSTRUCTIONS: f64 = 10.0;
/// The same in a stage that finds each point's place by itself.
pub const SWEEP_INSTRUCTIONS: f64 = 18.0;
/// The share of the lesser of traffic and arithmetic that the greater does not hide.
pub const UNHIDDEN_SHARE: f64 = 0.3;

/// The least that memory moves at once.
pub const SECTOR_BYTES: usize = 32;
/// The bytes of local memory that one access reaches without conflict.
pub const BANK_ROW_BYTES: usize = 128;
/// The size up to which a tile takes more lines than it needs.
pub const TILE_BYTES: usize = 32 << 10;
/// Points per compute unit below which a larger tile leaves units idle.
pub const BUSY_POINTS: usize = 4096;

/// The largest prime with a butterfly of its own. Registers set the limit.
pub fn largest_prime(precision: Precision) -> usize {
    if precision == Precision::Single { 61 } else { 41 }
}

/// Butterflies of primes from this on cost more than their points' traffic.
pub const DEAR_PRIME: usize = 17;

/// The largest composite radix.
pub fn largest_radix(precision: Precision) -> usize {
    if precision == Precision::Single { 32 } else { 25 }
}

/// Work-items that a compute unit holds if they keep `bytes` of points each.
pub fn resident_work_items(bytes: usize) -> usize {
    let registers = 36 + bytes / 4 * 5 / 4;
    128 * (512 / registers).max(2)
}

/// How much slower memory is when it is accessed in runs of `bytes`.
pub fn run_penalty(bytes: usize) -> f64 {
    match bytes {
        256.. => 1.0,
        128.. => 1.05,
        64.. => 1.17,
        SECTOR_BYTES.. => 1.4,
        _ => 1.2 * SECTOR_BYTES as f64 / bytes as f64,
    }
}

/// How much slower a pass is when a compute unit holds only so many tiles, to hide each other's waits.
pub fn crowding_penalty(tiles: usize) -> f64 {
    [1.18, 1.07, 1.02].get(tiles - 1).copied().unwrap_or(1.0)
}

/// What a work-item's second butterfly in a stage costs a tile, as a share of its speed. Where
/// arithmetic is the limit, it matters more that all work-items are busy.
pub fn round_penalty(is_arithmetic_bound: bool) -> f64 {
    if is_arithmetic_bound { 0.02 } else { 0.3 }
}

/// The data that stay in the cache from one pass to the next, while others stream through it.
pub fn cached_bytes(l2_bytes: usize) -> usize {
    l2_bytes / 25 * 9
}

/// The part of a batch that goes through the scratch at a time.
pub fn chunk_bytes(workspace_bytes: usize) -> usize {
    8 * workspace_bytes
}

/// The points from which a signal goes in windows.
pub const OVERLAP_SAVE_POINTS: usize = 1 << 16;

/// The same where a GPU keeps the kernel's spectrum, so that only the signal's passes can pay for the copies.
pub fn kept_overlap_save_points(l2_bytes: usize) -> usize {
    (l2_bytes / 50).max(OVERLAP_SAVE_POINTS)
}

/// The window for a kernel of k points, if it fits fast memory. About three quarters of its results, or
/// more, are kept.
pub fn overlap_save_length(k: usize, point_bytes: usize) -> Option<usize> {
    let length = (4 * k).next_power_of_two().max((16 << 10) / point_bytes);
    (length * point_bytes <= 128 << 10).then_some(length)
}
