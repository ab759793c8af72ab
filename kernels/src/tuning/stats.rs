//! Launch shapes of quantiles and histograms. They have not been measured.

/// Elements of a line below which another group costs more than it saves.
pub const LEAST_CHUNK: usize = 1 << 15;
/// Groups per compute unit that a pass over long lines aims for.
pub const GROUPS_PER_UNIT: usize = 8;
/// The most bins that a group counts in local memory.
pub const LOCAL_BINS: usize = 4096;

/// The bits that a pass of a selection decides, and its group's size. A wide digit saves passes,
/// but a short line would not fill its histogram.
pub fn selection_shape(length: usize, local_memory_bytes: usize) -> (usize, usize) {
    match length {
        8192.. if local_memory_bytes >= 20 << 10 => (11, 256),
        1024.. => (8, 128),
        _ => (8, 32),
    }
}
