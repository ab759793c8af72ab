// Adds the dense column-major partial products of a split k, in a fixed order, and updates C.
// `lanes` work-items share each element.

KERNEL gemm_combine(MEMORY(const term, partials), u32 splits, u32 lanes, OUTCOME_PARAMETERS) {
    LOCAL_ARRAY(total, sums, GROUP_SIZE);
    u32 across = GROUP_SIZE / lanes, lane = local_id() / across;
    i64 count = c_shape.items * c_shape.columns * c_shape.rows, at = (i64)group_id() * across + local_id() % across;
    i64 line = quotient(at, c_shape.rows), item = quotient(line, c_shape.columns);
    i64 row = at - line * c_shape.rows, column = line - item * c_shape.columns;
    BIND(partials);
    BIND_OUTCOME(o);
    bool wanted = at < count && is_stored(c_shape, row, column) && !changes_nothing(o);

    total sum = NO_TERM;
    if (wanted) _Pragma("unroll 8") for (u32 split = lane; split < splits; split += lanes) sum = term_plus(sum, partials[split * count + at]);
    sums[local_id()] = sum;
    group_barrier();
    if (!wanted || lane > 0) return;
    for (u32 other = 1; other < lanes; other++) sum = term_plus(sum, sums[other * across + local_id()]);
    c += item * c_shape.item_stride + row * c_shape.row_stride + column * c_shape.column_stride;
    *c = finished(o, equals(beta, 0) ? NO_ELEMENT : *c, sum, row, column);
}
