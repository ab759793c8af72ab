// The reduction of split-K: adds the dense column-major partial products in a fixed order, and applies the
// epilogue to C. A work-item takes a row of COLUMNS neighbouring columns. If that is one element, `lanes`
// work-items may share it.

#define EACH_COLUMN(j) UNROLL for (int j = 0; j < COLUMNS; j++)
#define IS_WANTED(j) ((j >= first) & (j < end))

KERNEL gemm_combine(GEMM_COMBINE_PARAMETERS) {
    if (COLUMNS > 1) lanes = 1;
    u32 across = GROUP_SIZE / lanes, lane = COLUMNS > 1 ? 0 : local_id() / across;
    i64 at = (i64)group_id() * across + local_id() - lane * across, strips = (c_shape.columns + COLUMNS - 1) / COLUMNS;
    i64 strip = quotient(at, c_shape.rows), item = c_shape.items == 1 ? strip >= strips : quotient(strip, strips);
    i64 row = at - strip * c_shape.rows, column = (strip - item * strips) * COLUMNS;
    BIND(partials);
    BIND_EPILOGUE(o);
    i64 count = c_shape.items * c_shape.columns * c_shape.rows;
    partials += (item * c_shape.columns + column) * c_shape.rows + row;
    c += item * c_shape.item_stride + row * c_shape.row_stride + column * c_shape.column_stride;
    i64 beyond = MIN(c_shape.columns, row + c_shape.above + 1);
    int first = MAX(0, MIN(row - c_shape.below - column, COLUMNS)), end = MAX(0, MIN(beyond - column, COLUMNS));
    if (item >= c_shape.items || changes_nothing(o)) end = 0;

    total sums[COLUMNS], lost[COLUMNS];
    output_element old[COLUMNS];
    EACH_COLUMN(j) {
        old[j] = IS_WANTED(j) && lane == 0 && !equals(beta, 0) ? c[j * c_shape.column_stride] : NO_ELEMENT;
        sums[j] = lost[j] = NO_TERM;
    }
    partials += lane * count;
#if COLUMNS > 1
    _Pragma("unroll 2")
#else
    _Pragma("unroll 8")
#endif
    for (u32 split = lane; split < k_splits; split += lanes, partials += lanes * count)
        EACH_COLUMN(j) add_term(sums + j, lost + j, IS_WANTED(j) ? partials[j * c_shape.rows] : NO_TERM, COMPENSATED);
#if COLUMNS == 1
    LOCAL_ARRAY(total, shares, GROUP_SIZE);
    shares[local_id()] = sums[0];
    group_barrier();
    if (lane > 0) return;
    for (u32 other = 1; other < lanes; other++) add_term(sums, lost, shares[other * across + local_id()], COMPENSATED);
#endif
    EACH_COLUMN(j) if (IS_WANTED(j)) c[j * c_shape.column_stride] = finished(o, old[j], sums[j], row, column + j);
}
