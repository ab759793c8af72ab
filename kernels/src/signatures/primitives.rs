//! The partition of a reduction, scans, and selection.

use crate::parameter::*;

super::declarations! {
    /// Words in the `progress` of select.c, at most.
    const MAX_PROGRESS_WORDS: usize = 18;

    structs {
        /// Lines, and their strides in the input and the output.
        ScanShape as scan_shape {
            lines: i64,
            length: i64,
            chunk: i64,
            x_strides: [i64; 2] as "x_stride, x_line_stride",
            y_strides: [i64; 2] as "y_stride, y_line_stride",
        }

        /// Lines, and the two neighbouring ranks that are wanted of each.
        SelectionShape as selection {
            lines: i64,
            length: i64,
            chunk: i64,
            strides: [i64; 2] as "stride, line_stride",
            result_stride: i64,
            /// The most candidates of a line that are copied aside.
            room: i64,
            ranks: [i64; 2],
        }
    }

    parameters {
        /// How the lines of a reduction are cut between groups.
        PartitionParameters<P> {
            chunk: usize,
            splits: u32,
            partials: Write<P> as "real",
            tickets: Write<P> as "u32",
        }

        /// Of primitives/scan.c.
        ScanParameters<P> {
            s: ScanShape,
            splits: u32,
            x: Read<P> as "element",
            y: Write<P> as "element",
            totals: Write<P> as "element",
        }

        /// Of primitives/select_short.c.
        SelectShortParameters<P> {
            s: SelectionShape,
            fraction: Number as "real",
            x: Read<P> as "real",
            results: Write<P> as "real",
        }

        /// Of primitives/select.c.
        SelectRanksParameters<P> {
            lines: SelectShortParameters<P>,
            only_pass: u32,
            splits: u32,
            memory: Write<P> as "u32",
            kept: Write<P> as "real",
        }
    }
}
