// y = alpha A x + beta y, as a reduction of each row. A is dense and general unless STRUCTURED.
//
// Rows whose numbers agree under `run_mask` start their chunks at the same column, so that
// neighbouring work-items read neighbouring elements of a band too.

KERNEL matvec(MATRIX(const scalar, a), MATRIX(const scalar, x), MATRIX(scalar, y), COEFFICIENT(alpha),
              COEFFICIENT(beta), i64 run_mask, SPLIT_PARAMETERS) {
    COLLECTIVES(scratch);
    share own = find_share(splits);
    i64 row = own.line, column = own.split * chunk, first = 0, end = a_shape.columns;
    if (STRUCTURED) {
        column += first_column(a_shape, row & run_mask);
        first = first_column(a_shape, row);
        end = column_end(a_shape, row);
    }
    end = row < a_shape.rows ? MIN(end, column + chunk) : 0;
    BIND(a);
    BIND(x);
    BIND(y);
    BIND(partials);
    BIND(tickets);

    scalar sum = ZERO;
    NO_UNROLL for (column += own.lane; column < end; column += STEP) {
        scalar as[BATCH], xs[BATCH], batch_sum = ZERO;
        i64 last = column + STEP - ALONG;
        GLOBAL const scalar* x_at = x + column * x_shape.row_stride;
        bool plain = !STRUCTURED || (is_stored(a_shape, row, column) && is_stored(a_shape, row, last) && (last < row || row < column));
        if (plain && last < end) {
            walk along = start_walk(a_shape, row, column, ALONG);
            UNROLL for (int b = 0; b < BATCH; b++) {
                as[b] = conjugated_if(a_shape.conjugated, a[advance(&along)]);
                xs[b] = x_at[b * ALONG * x_shape.row_stride];
            }
        } else UNROLL for (int b = 0; b < BATCH; b++) {
            i64 j = column + b * ALONG;
            bool inside = j >= first && j < end;
            if (STRUCTURED) as[b] = entry(a_shape, a, row, j, inside);
            else as[b] = conjugated_if(a_shape.conjugated, inside ? a[row_offset(a_shape, row) + column_offset(a_shape, j)] : ZERO);
            xs[b] = inside ? x_at[b * ALONG * x_shape.row_stride] : ZERO;
        }
        UNROLL for (int b = 0; b < BATCH; b++) batch_sum = mul_add(as[b], conjugated_if(x_shape.conjugated, xs[b]), batch_sum);
        sum = plus(sum, batch_sum);
    }

    BIND_COEFFICIENT(alpha);
    BIND_COEFFICIENT(beta);
    partial total = as_partial(sum);
    if (merge_line(scratch, &total, own, partials, tickets) && row < a_shape.rows) {
        y += row * y_shape.row_stride;
        *y = combination(a_shape.columns ? alpha : ZERO, as_scalar(total), beta, equals(beta, 0) ? ZERO : *y);
    }
}
