//! Statistics.

use super::{families, operations};
use crate::Operation;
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
    SelectRanks: "select_ranks" ["stats/select.h"] ["stats/select.c"];
    {
        /// Bits of a key that a pass decides.
        digit_bits: usize,
        /// Whether several groups share a line.
        split: bool,
    }

    /// One quantile of each short line.
    SelectShort: "select_short" ["stats/select.h"] ["stats/select_short.c"];
    {
        /// Elements that a work-item holds.
        items: usize,
        /// Whether neighbouring lines lie closer than the elements of one.
        lines_fastest: bool,
    }

    /// Sums of products of a few variables. Takes the way that squares are multiplied.
    AddProducts: "add_products" ["stats/products.h"] ["stats/products.c"];
    {
        /// The side of a square.
        tile: usize,
        /// The variables, rounded up to whole squares.
        width: usize,
        /// That, rounded up to a power of two.
        padded: usize,
        /// Whether neighbouring variables lie closer than neighbouring observations.
        variables_fastest: bool,
        /// Work-items that load a panel, a power of two.
        loaders: usize,
        /// Elements that each of them loads.
        items: usize,
        /// Sets of squares in a group, a power of two.
        teams: usize,
        /// The depth of the matrix instruction, if there is one.
        mma_k: usize,
        /// Groups that must fit on a compute unit together.
        residency: usize,
        /// Rows between two steps of Kahan's summation, or zero if the sums have digits to spare.
        compensation_interval: usize,
        /// Whether the totals of that summation are kept in local memory.
        local_totals: bool,
    }

    /// Covariances or correlations from those sums.
    FinishCovariance: "finish_covariance" ["stats/products.h"] ["stats/covariance.c"];
    {
        /// That of the sums.
        tile: usize,
        /// Likewise.
        width: usize,
    }

    /// A histogram of each line.
    Histogram: "histogram" [] ["stats/histogram.c"];
    {
        /// The most bins that a group holds, or zero if it counts in global memory.
        local_bins: usize,
    }
}

operations! {
    /// A work-item multiplies a square.
    SQUARES: "stats/squares.h";
    /// A warp does, on NVIDIA's `f64` tensor cores.
    TENSOR_SQUARES: "blas/gemm/f64_mma.h", "stats/squares.cu";
}
