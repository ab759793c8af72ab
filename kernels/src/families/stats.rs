//! Statistics.

use super::families;
use crate::variant::source_file;

families! {
    /// The reducer of moments and extremes, as part of a [`ReduceExpression`](super::vm::ReduceExpression).
    Moments: "reduce_expression" ["vm/value.h"] ["stats/moments.h"];
    {
        /// The highest order that is wanted.
        order: usize,
        /// Whether the extremes are.
        extremes: bool,
        /// Whether observations have weights.
        weighted: bool,
        /// Whether a mean is given.
        given: bool,
    }

    /// One quantile of each line.
    SelectRanks: "select_ranks" [] ["stats/select.c"];
    {
        /// Bits of a key that a pass decides.
        digit_bits: usize,
        /// Whether several groups share a line.
        split: bool,
    }

    /// A histogram of each line.
    Histogram: "histogram" [] ["stats/histogram.c"];
    {
        /// The most bins that a group holds, or zero if it counts in global memory.
        local_bins: usize,
    }
}
