// GEMV, y = alpha A x + beta y, as a reduction of each row. STRUCTURED is 0 if A is dense and general, 2 if it
// is symmetric or Hermitian, and otherwise 1.
//
// Rows whose numbers agree under `run_mask` start their chunks at the same column, so that
// neighbouring work-items read neighbouring elements of a band too.

// The work-item's share, from `column`, of the stored elements of a row between `first` and `end`.
FUNCTION scalar row_sum(matrix m, GLOBAL const scalar* a, matrix x_shape, GLOBAL const scalar* x, i64 row,
                        i64 column, i64 first, i64 end) {
    scalar sum = ZERO;
    if (STRUCTURED && first > column) column += (first - column) / STEP * STEP;
    NO_UNROLL for (; column < end; column += STEP) {
        // In a general matrix `from` is zero. Told so, NVRTC 13.0 keeps each offset of a batch in a register, and spills.
        int from = MAX(first - column, 0), to = MIN(end - column, STEP);
        int diagonal = STRUCTURED && m.diagonal != STORED_DIAGONAL ? MAX(-1, MIN(row - column, STEP)) : -1;
        scalar as[BATCH], xs[BATCH], batch_sum = ZERO;
        GLOBAL const scalar* x_at = x + column * x_shape.row_stride;
        walk along = start_walk(m, row, column, ALONG);
        if (from == 0 && to > STEP - ALONG && (diagonal < 0 || diagonal == STEP)) {
            UNROLL for (int b = 0; b < BATCH; b++) as[b] = a[advance(&along)];
            UNROLL for (int b = 0; b < BATCH; b++, x_at += ALONG * x_shape.row_stride) xs[b] = *x_at;
        } else {
            UNROLL for (int b = 0; b < BATCH; b++, x_at += ALONG * x_shape.row_stride) {
                bool inside = b * ALONG >= from && b * ALONG < to;
                bool is_unit = b * ALONG == diagonal && m.diagonal == UNIT_DIAGONAL;
                i64 at = advance(&along);
                as[b] = is_unit ? ONE : ZERO;
                xs[b] = ZERO;
                if (inside && !is_unit) as[b] = a[at];
                if (inside) xs[b] = *x_at;
            }
            if (COMPLEX) UNROLL for (int b = 0; b < BATCH; b++)
                if (b * ALONG == diagonal) as[b] = from_parts(real_part(as[b]), 0);
        }
        UNROLL for (int b = 0; b < BATCH; b++)
            batch_sum = mul_add(conjugated_if(m.conjugated, as[b]), conjugated_if(x_shape.conjugated, xs[b]),
                batch_sum);
        sum = plus(sum, batch_sum);
    }
    return sum;
}

KERNEL_WITH_RESIDENCY(4) matvec(MATVEC_PARAMETERS) {
    COLLECTIVES(scratch);
    partition own = find_partition(chunk, splits);
    i64 row = own.line, start = own.split * chunk + (STRUCTURED ? first_column(a_shape, row & run_mask) : 0);
    i64 end = row < a_shape.rows ? MIN(a_shape.columns, start + chunk) : 0;
    i64 stored_first = row - a_shape.below;
    i64 stored_end = row + a_shape.above + 1;
    BIND(a);
    BIND(x);
    BIND(y);
    BIND(partials);
    BIND(tickets);

    scalar sum = row_sum(a_shape, a, x_shape, x, row, start + own.lane, stored_first,
        STRUCTURED ? MIN(end, stored_end) : end);
    if (STRUCTURED == 2) {
        bool is_lower = a_shape.above == 0;
        sum = plus(sum, row_sum(mirror_image(a_shape), a, x_shape, x, row, start + own.lane,
            is_lower ? row + 1 : row - a_shape.above,
                                MIN(end, is_lower ? row + a_shape.below + 1 : row)));
    }

    BIND_COEFFICIENT(alpha);
    BIND_COEFFICIENT(beta);
    partial total = as_partial(sum);
    if (merge_line(scratch, &total, own, partials, tickets) && row < a_shape.rows) {
        y += row * y_shape.row_stride;
        *y = combination(a_shape.columns ? alpha : ZERO, as_scalar(total), beta, equals(beta, 0) ? ZERO : *y);
    }
}
