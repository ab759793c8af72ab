//! Scans and selection, which several domains use.

use super::families;
use crate::signatures::primitives::*;
use crate::variant::source_file;

families! {
    /// Cumulative sums.
    Scan: "scan"(ScanParameters<()>) uses(primitives)
        ["primitives/partition.h"] ["primitives/scan.c"];
    {
        /// Lines per group.
        across: usize,
        /// Whether neighbouring work-items take neighbouring lines.
        lines_fastest: bool,
        /// Elements that a work-item takes at a time.
        batch: usize,
        /// Whether several groups share a line.
        split: bool,
        /// Whether to write only the total of each chunk.
        totals: bool,
        /// Parts of an element.
        channels: usize,
    }

    /// One quantile of each line.
    SelectRanks: "select_ranks"(SelectRanksParameters<()>) uses(primitives)
        ["primitives/select.h"] ["primitives/select.c"];
    {
        /// Bits of a key that a pass decides.
        digit_bits: usize,
        /// Whether several groups share a line.
        split: bool,
    }

    /// One quantile of each short line.
    SelectShort: "select_short"(SelectShortParameters<()>) uses(primitives)
        ["primitives/select.h"] ["primitives/select_short.c"];
    {
        /// Elements that a work-item holds.
        items: usize,
        /// Whether neighbouring lines lie closer than the elements of one.
        lines_fastest: bool,
    }
}
