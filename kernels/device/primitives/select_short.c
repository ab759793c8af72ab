// A quantile of each short line, by rank sort. A group takes `chunk` lines, and sorts each by counting, for
// each element, the smaller ones. Equal elements land on one place, and leave the places after it empty.

// No number has these keys.
#define EMPTY ((real_bits)0)
#define NAN_KEY (~EMPTY)

FUNCTION real_bits key_at_rank(LOCAL const real_bits* sorted, u32 rank) {
    while (sorted[rank] == EMPTY) rank--;
    return sorted[rank];
}

KERNEL select_short(SELECT_SHORT_PARAMETERS) {
    LOCAL_ARRAY(real_bits, keys, (ITEMS + 1) * GROUP_SIZE);
    BIND(x);
    BIND(results);
    u32 length = s.length, lines = s.chunk, lanes = (length + ITEMS - 1) / ITEMS;
    u32 lane = LINES_FASTEST ? local_id() / lines : local_id() % lanes;
    u32 place = LINES_FASTEST ? local_id() % lines : local_id() / lanes;
    i64 line = (i64)group_id() * lines + place;
    // Work-items that are left over have a line of no length.
    if (lane >= lanes || place >= lines || line >= s.lines) length = place = 0;
    // An odd pitch spreads the lines over the banks.
    LOCAL real_bits* own = keys + place * (length | 1);

    real_bits held[ITEMS];
    u32 smaller[ITEMS];
    UNROLL for (int i = 0; i < ITEMS; i++) {
        real value = lane + i * lanes < length ? x[line * s.line_stride + (lane + i * lanes) * s.stride] : 0;
        held[i] = isnan(value) ? NAN_KEY : key_of(value);
        smaller[i] = 0;
    }
    UNROLL for (int i = 0; i < ITEMS; i++)
        if (lane + i * lanes < length) own[lane + i * lanes] = held[i];
    group_barrier();
    UNROLL_BY_4 for (u32 other = 0; other < length; other++) {
        real_bits key = own[other];
        UNROLL for (int i = 0; i < ITEMS; i++) smaller[i] += key < held[i];
    }
    group_barrier();
    UNROLL for (int i = 0; i < ITEMS; i++)
        if (lane + i * lanes < length) own[lane + i * lanes] = EMPTY;
    group_barrier();
    UNROLL for (int i = 0; i < ITEMS; i++)
        if (lane + i * lanes < length) own[smaller[i]] = held[i];
    group_barrier();

    if (lane == 0 && length > 0) {
        real quantile = between(number_of(key_at_rank(own, s.ranks[0])), number_of(key_at_rank(own, s.ranks[1])),
            fraction);
        results[line * s.result_stride] = key_at_rank(own, length - 1) == NAN_KEY ? number_of(NAN_KEY) : quantile;
    }
}
