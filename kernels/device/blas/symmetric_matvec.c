// Tiled SYMV and HEMV: partial sums of A x for a large A, reading each stored element once.
//
// A group takes a square tile, a row to each work-item. An element adds to its row's sum in a
// register, and its mirror image to its column's sum through local memory. The sums go to one of
// tiles + 1 vectors, each element of which is written once, for gemm/combine.c to add up.

#define PITCH (GROUP_SIZE + 1)
#define SEGMENTS (GROUP_SIZE / BATCH)

FUNCTION void fetch(scalar* values, GLOBAL const scalar* a, walk* along, int begin, int end) {
    UNROLL for (int b = 0; b < BATCH; b++) {
        i64 at = advance(along);
        values[b] = b >= begin && b < end ? a[at] : ZERO;
    }
}

KERNEL_WITH_RESIDENCY(4) symmetric_matvec(SYMMETRIC_MATVEC_PARAMETERS) {
    LOCAL_ARRAY(scalar, images, BATCH * PITCH);
    LOCAL_ARRAY(scalar, segment_sums, GROUP_SIZE);
    LOCAL_ARRAY(scalar, xs, GROUP_SIZE);
    BIND(a);
    BIND(x);
    BIND(partials);
    i64 n = a_shape.rows;
    u32 id = local_id(), tiles = (n + GROUP_SIZE - 1) / GROUP_SIZE, lower = a_shape.above == 0;
    // Tiles go by diagonals, so the slow ones on the main diagonal start first.
    u32 near = group_id() % tiles, far = near + group_id() / tiles;
    bool exists = far < tiles;
    if (EARLY_EXITS && !exists) return;
    u32 tile_row = lower ? far : near, tile_column = lower ? near : far;
    i64 row = (i64)tile_row * GROUP_SIZE + id, first = (i64)tile_column * GROUP_SIZE;
    int columns = exists ? MIN(n - first, GROUP_SIZE) : 0;
    bool on_diagonal = near == far, hermitian = a_shape.mirror == HERMITIAN;
    // The row's stored columns in this tile, less the diagonal.
    int begin = on_diagonal && !lower ? id + 1 : 0, end = row >= n ? 0 : on_diagonal && lower ? id : columns;

    scalar own_x = element_or_last(x_shape, x, row);
    // No branch around this, which PoCL 5 would miscompile. A zero must not meet an infinite x.
    scalar sum = times(entry(a_shape, a, row, row, on_diagonal && row < n), on_diagonal ? own_x : ZERO);
    xs[id] = element_or_last(x_shape, x, first + id);
    walk along = start_walk(a_shape, row, first, 1);
    scalar as[BATCH];
    fetch(as, a, &along, begin, end);
    group_barrier();
    NO_UNROLL for (int start = 0; start < columns; start += BATCH) {
        UNROLL for (int b = 0; b < BATCH; b++) {
            scalar value = conjugated_if(a_shape.conjugated, as[b]);
            bool stored = start + b >= begin && start + b < end;
            if (stored) sum = mul_add(value, xs[start + b], sum);
            images[b * PITCH + id] = stored ? times(conjugated_if(hermitian, value), own_x) : ZERO;
        }
        fetch(as, a, &along, begin - start - BATCH, end - start - BATCH);
        group_barrier();
        scalar mirrored = ZERO;
        UNROLL for (int i = 0; i < BATCH; i++)
            mirrored = plus(mirrored, images[id % BATCH * PITCH + id / BATCH * BATCH + i]);
        segment_sums[id] = mirrored;
        group_barrier();
        if (id < BATCH && start + id < columns) {
            UNROLL for (int s = 1; s < SEGMENTS; s++) mirrored = plus(mirrored, segment_sums[s * BATCH + id]);
            partials[(tile_row + lower) * n + first + start + id] = mirrored;
        }
    }
    if (exists && row < n) partials[(tile_column + 1 - lower) * n + row] = sum;
}
