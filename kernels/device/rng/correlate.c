// output = mean + L z for each vector of standard normals z, summed from the first column on.
// `factor` holds the mean, and then the columns of L, or its diagonal alone.

KERNEL correlate(CORRELATE_PARAMETERS) {
    BIND(factor);
    BIND(normals);
    BIND(output);
    u64 item = (u64)group_id() * GROUP_SIZE + local_id(), bundle = quotient(item, size);
    u32 row = (u32)(item - bundle * size);
    i64 first = bundle * VECTORS;
    if (first >= vectors) return;
    int count = (int)MIN(vectors - first, VECTORS);
    real sums[VECTORS];
    UNROLL for (int v = 0; v < VECTORS; v++) sums[v] = 0;
    for (u32 column = DIAGONAL ? row : 0; column <= row; column++) {
        real weight = factor[(i64)(DIAGONAL ? 1 : 1 + column) * size + row];
        UNROLL for (int v = 0; v < VECTORS; v++)
            if (v < count) sums[v] = flushed(fma(weight, normals[(first + v) * size + column], sums[v]));
    }
    UNROLL for (int v = 0; v < VECTORS; v++)
        if (v < count) output[((first + v) * size + row) * stride] = flushed(sums[v] + factor[row]);
}
