// Partial sums of A x for a large symmetric or Hermitian A, reading each stored element once.
//
// A group takes a square tile, a row to each work-item. An element adds to its row's sum in a
// register, and its mirror image to its column's sum through local memory. The sums go to one of
// tiles + 1 vectors, each element of which is written once, for gemm/combine.c to add up.

#define PITCH (GROUP_SIZE + 1)
#define SEGMENTS (GROUP_SIZE / BATCH)

KERNEL symmetric_matvec(MATRIX(const scalar, a), MATRIX(const scalar, x), MEMORY(scalar, partials)) {
    LOCAL_ARRAY(scalar, images, BATCH * PITCH);
    LOCAL_ARRAY(scalar, segment_sums, GROUP_SIZE);
    LOCAL_ARRAY(scalar, xs, GROUP_SIZE);
    BIND(a);
    BIND(x);
    BIND(partials);
    i64 n = a_shape.rows;
    u32 id = local_id(), tiles = (n + GROUP_SIZE - 1) / GROUP_SIZE, lower = a_shape.above == 0;
    u32 tile_row = group_id() % tiles, tile_column = group_id() / tiles;
    if (lower ? tile_row < tile_column : tile_row > tile_column) return;
    i64 row = (i64)tile_row * GROUP_SIZE + id, first = (i64)tile_column * GROUP_SIZE;
    int columns = MIN(n - first, GROUP_SIZE);
    bool whole = tile_row != tile_column && columns == GROUP_SIZE && row < n, hermitian = a_shape.mirror == HERMITIAN;
    matrix triangle = a_shape;
    triangle.mirror = UNMIRRORED;

    scalar own_x = conjugated_if(x_shape.conjugated, row < n ? x[row * x_shape.row_stride] : ZERO), sum = ZERO;
    xs[id] = conjugated_if(x_shape.conjugated, id < columns ? x[(first + id) * x_shape.row_stride] : ZERO);
    walk along = start_walk(a_shape, row, first, 1);
    group_barrier();
    NO_UNROLL for (int start = 0; start < columns; start += BATCH) {
        if (whole) {
            scalar as[BATCH];
            UNROLL for (int b = 0; b < BATCH; b++) as[b] = conjugated_if(a_shape.conjugated, a[advance(&along)]);
            UNROLL for (int b = 0; b < BATCH; b++) {
                sum = mul_add(as[b], xs[start + b], sum);
                images[b * PITCH + id] = times(conjugated_if(hermitian, as[b]), own_x);
            }
        } else {
            _Pragma("unroll 8") for (int b = 0; b < BATCH; b++) {
                i64 column = first + start + b;
                bool stored = row < n && column < n && is_stored(a_shape, row, column);
                scalar value = entry(triangle, a, row, column, stored);
                sum = mul_add(value, stored ? xs[start + b] : ZERO, sum);
                images[b * PITCH + id] = stored && row != column ? times(conjugated_if(hermitian, value), own_x) : ZERO;
            }
        }
        group_barrier();
        scalar mirrored = ZERO;
        UNROLL for (int i = 0; i < BATCH; i++) mirrored = plus(mirrored, images[id % BATCH * PITCH + id / BATCH * BATCH + i]);
        segment_sums[id] = mirrored;
        group_barrier();
        if (id < BATCH && start + id < columns) {
            UNROLL for (int s = 1; s < SEGMENTS; s++) mirrored = plus(mirrored, segment_sums[s * BATCH + id]);
            partials[(tile_row + lower) * n + first + start + id] = mirrored;
        }
    }
    if (row < n) partials[(tile_column + 1 - lower) * n + row] = sum;
}
