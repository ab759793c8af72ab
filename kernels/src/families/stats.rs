//! Statistics.

use super::{families, operations};
use crate::Operation;
use crate::signatures::stats::*;
use crate::variant::source_file;

families! {
    /// The reducer of moments and extremes, as part of a [`ReduceExpression`](super::vm::ReduceExpression).
    Moments: "reduce_expression" uses()
        ["vm/value.h"] ["stats/moments.h"];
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

    /// Sums of products of a few variables. Takes the way that squares are multiplied.
    AddProducts: "add_products"(AddProductsParameters<()>) uses(stats)
        ["stats/products.h"] ["stats/products.c"];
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
        occupancy: usize,
        /// Rows between two steps of Kahan's summation, or zero if the sums have digits to spare.
        compensation_interval: usize,
        /// Whether the totals of that summation are kept in local memory.
        local_totals: bool,
    }

    /// Covariances or correlations from those sums.
    FinishCovariance: "finish_covariance"(FinishCovarianceParameters<()>) uses(stats)
        ["stats/products.h"] ["stats/covariance.c"];
    {
        /// That of the sums.
        tile: usize,
        /// Likewise.
        width: usize,
    }

    /// A histogram of each line.
    Histogram: "histogram"(HistogramParameters<()>) uses(stats)
        [] ["stats/histogram.c"];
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
