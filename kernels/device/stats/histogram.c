// Privatised histogram: adds to `counts`, for each line, the elements between each two edges. The last bin
// holds its upper edge too. A group counts its chunk in local memory first, if there are at most LOCAL_BINS.

// The bin of an x within the edges. If they are even, `guess` is right or nearly so.
FUNCTION u32 bin_of(GLOBAL const real* edges, u32 bins, real x, real guess) {
    u32 low = (u32)fmin(fmax(guess, REAL(0.0)), REAL(2e9)), high = bins - 1;
    low = MIN(low, high);
    if (edges[low] > x) high = low - 1, low = 0;
    else if (x < edges[low + 1]) return low;
    while (low < high) {
        u32 middle = (low + high + 1) / 2;
        if (edges[middle] <= x) low = middle;
        else high = middle - 1;
    }
    return low;
}

KERNEL histogram(HISTOGRAM_PARAMETERS) {
    LOCAL_ARRAY(u32, own, MAX(LOCAL_BINS, 1));
    BIND(edges);
    BIND(x);
    BIND(counts);
    i64 line = group_id() % s.lines, start = group_id() / s.lines * s.chunk, end = MIN(start + s.chunk, s.length);
    u32 bins = (u32)s.bins, held = LOCAL_BINS ? bins : 0;
    counts += line * bins;
    for (u32 bin = local_id(); bin < held; bin += GROUP_SIZE) own[bin] = 0;
    group_barrier();
    real least = edges[0], greatest = edges[bins], scale = bins / (greatest - least);
    UNROLL_BY_4 for (i64 at = start + local_id(); at < end; at += GROUP_SIZE) {
        real number = x[line * s.line_stride + at * s.stride];
        if (!(number >= least && number <= greatest)) continue;
        u32 bin = bin_of(edges, bins, number, (number - least) * scale);
        if (LOCAL_BINS) local_add_word(own + bin, 1);
        else atomic_add_word(counts + bin, 1);
    }
    group_barrier();
    for (u32 bin = local_id(); bin < held; bin += GROUP_SIZE)
        if (own[bin]) atomic_add_word(counts + bin, own[bin]);
}
