// A += alpha x y^T on the stored elements of A, and if TWO_SIDED the mirror image of that too.
// A work-item takes ITEMS elements of one row, and its neighbours the next rows.

#define LANES (GROUP_SIZE / TILE_ROWS)

FUNCTION scalar element_of(matrix shape, GLOBAL const scalar* vector, i64 i) {
    return conjugated_if(shape.conjugated, vector[i * shape.row_stride]);
}

KERNEL rank_update(MATRIX(scalar, a), MATRIX(const scalar, x), MATRIX(const scalar, y), COEFFICIENT(alpha)) {
    u32 tile_rows = (a_shape.rows + TILE_ROWS - 1) / TILE_ROWS;
    i64 row = (i64)(group_id() % tile_rows) * TILE_ROWS + local_id() % TILE_ROWS;
    i64 column = (i64)(group_id() / tile_rows) * (LANES * ITEMS) + local_id() / TILE_ROWS;
    BIND(a);
    BIND(x);
    BIND(y);
    int first = MAX(0, MIN(row - a_shape.below - column, LANES * ITEMS));
    int end = MAX(0, MIN(MIN(row + a_shape.above + 1, a_shape.columns) - column, LANES * ITEMS));
    if (row >= a_shape.rows || first >= end) return;

    scalar old[ITEMS];
    walk loads = start_walk(a_shape, row, column, LANES), stores = loads;
    UNROLL for (int i = 0; i < ITEMS; i++) {
        i64 at = advance(&loads);
        old[i] = i * LANES >= first && i * LANES < end ? a[at] : ZERO;
    }
    BIND_COEFFICIENT(alpha);
    if (equals(alpha, 0)) return;
    scalar own_x = weighted(alpha, element_of(x_shape, x, row));
    scalar own_y = TWO_SIDED ? weighted(alpha, element_of(y_shape, y, row)) : ZERO;
    bool hermitian = a_shape.mirror == HERMITIAN;
    UNROLL for (int i = 0; i < ITEMS; i++) {
        i64 j = column + i * LANES;
        if (i * LANES >= end) continue;
        old[i] = mul_add(own_x, element_of(y_shape, y, j), old[i]);
        if (TWO_SIDED) old[i] = mul_add(conjugated_if(hermitian, own_y), conjugated_if(hermitian, element_of(x_shape, x, j)), old[i]);
        if (hermitian && j == row) old[i] = from_parts(real_part(old[i]), 0);
    }
    UNROLL for (int i = 0; i < ITEMS; i++) {
        i64 at = advance(&stores);
        if (i * LANES >= first && i * LANES < end) a[at] = old[i];
    }
}
