//! Elementwise expressions, and what else keeps a program on the device.

use super::families;
use crate::signatures::vm::*;
use crate::variant::source_file;

families! {
    /// The results of a generated expression.
    MapExpression: "map_expression"(MapExpressionParameters<'static, ()>) uses(vm)
        [] ["vm/arrays.h", "vm/map.c"];
    {
        /// Runs per work-item.
        items: usize,
    }

    /// A reduction of each line of a generated expression, which must end with a reducer.
    ReduceExpression: "reduce_expression"(ReduceExpressionParameters<'static, ()>) uses(primitives, vm)
        ["primitives/partition.h"]
        ["vm/arrays.h", "primitives/merge.h", "vm/reduce.c"];
    {
        /// Lines per group.
        across: usize,
        /// Whether neighbouring work-items take neighbouring lines.
        lines_fastest: bool,
        /// Elements that a work-item takes at a time.
        batch: usize,
        /// Whether several groups share a line.
        split: bool,
        /// Whether only some lines count.
        selected: bool,
        /// Results of each line.
        result_count: usize,
    }

    /// Elements by their indices.
    Gather: "gather"(GatherParameters<'static, ()>) uses(memory, vm)
        ["memory/element.h", "status.h"] ["vm/gather.c"];
    {
        /// The size of an element.
        element_bytes: usize,
        /// The output's number of axes.
        rank: usize,
        /// Whether the indices have no sign.
        is_unsigned: bool,
    }

    /// The reducer of sums and extremes, as part of a [`ReduceExpression`].
    Totals: "reduce_expression" uses()
        ["vm/value.h"] ["vm/totals.h"];
    {
        /// The sum, the minimum or the maximum.
        kind: usize,
    }
}
