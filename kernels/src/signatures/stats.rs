//! Covariances and histograms.

use crate::parameter::*;

super::declarations! {
    structs {
        /// Lines, and the bins of each.
        HistogramShape as histogram_shape {
            lines: i64,
            length: i64,
            chunk: i64,
            stride: i64,
            line_stride: i64,
            bins: i64,
        }
    }

    parameters {
        /// Of stats/products.c.
        AddProductsParameters<P> {
            count: usize,
            chunk: u32,
            row_stride: isize,
            variable_stride: isize,
            variables: u32,
            x: Read<P> as "input_element",
            table: Read<P> as "input_element",
            fallback_mask: Read<P> as "u32",
            records: Write<P> as "real",
        }

        /// Of stats/covariance.c.
        FinishCovarianceParameters<P> {
            variables: u32,
            is_correlation: bool,
            share: Number as "real",
            correction: Number as "real",
            row_stride: isize,
            column_stride: isize,
            sums: Read<P> as "real",
            table: Read<P> as "input_element",
            fallback_mask: Write<P> as "u32",
            output: Write<P> as "output_element",
        }

        /// Of stats/histogram.c.
        HistogramParameters<P> {
            s: HistogramShape,
            edges: Read<P> as "real",
            x: Read<P> as "real",
            counts: Write<P> as "u32",
        }
    }
}
