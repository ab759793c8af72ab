// Reduces each of `lines` lines of `length` elements to one value, in one launch and a fixed order.
//
// The element source that precedes this file defines
//   partial              a struct of PARTS reals named `part`; all zeros is the empty reduction;
//   OPERANDS             1, or 2 if it reads y beside x;
//   absorb(total, x, y, count, origin)
//                        adds the first `count` of BATCH values, the rest being zero; `origin` is
//                        the line's first element;
//   merge(a, b), and finish(total, parameter), which gives the result.
//
// A group takes ACROSS lines, with ALONG work-items on each. A long line is cut into `splits`
// chunks, and the group that finishes last merges their partials in chunk order.
// PACKED promises unit strides along the lines and 16-byte alignment of each.

#define ALONG (GROUP_SIZE / ACROSS)
#define STEP (ALONG * BATCH)
#define PARTIALS_IN_FLIGHT 4

FUNCTION partial empty_partial() {
    partial none;
    UNROLL for (int p = 0; p < PARTS; p++) none.part[p] = 0;
    return none;
}

// The total over the work-items that share a line.
FUNCTION partial merge_along(LOCAL real* scratch, partial total) {
    UNROLL for (u32 distance = 1; distance < ALONG; distance *= 2) {
        partial other;
        UNROLL for (int p = 0; p < PARTS; p++)
            other.part[p] = group_swap(scratch, total.part[p], LINES_FASTEST ? distance * ACROSS : distance);
        total = merge(total, other);
    }
    return total;
}

FUNCTION void load_batch(real* values, GLOBAL const real* line, i64 stride, i64 start, u32 lane) {
#if PACKED
    UNROLL for (int p = 0; p < BATCH / PACK; p++) {
        pack loaded = ((GLOBAL const pack*)(line + start))[p * ALONG + lane];
        UNROLL for (int i = 0; i < PACK; i++) values[p * PACK + i] = loaded.at[i];
    }
#else
    UNROLL for (int b = 0; b < BATCH; b++) values[b] = line[(start + b * ALONG + lane) * stride];
#endif
}

FUNCTION partial reduce_chunk(GLOBAL const real* x, i64 x_stride, GLOBAL const real* y, i64 y_stride,
                              i64 start, i64 end, u32 lane) {
    partial total = empty_partial();
    real xs[BATCH], ys[BATCH];
    real origin = start < end ? x[0] : 0;
    for (; start + STEP <= end; start += STEP) {
        load_batch(xs, x, x_stride, start, lane);
        if (OPERANDS == 2) load_batch(ys, y, y_stride, start, lane);
        total = absorb(total, xs, ys, BATCH, origin);
    }
    if (start + lane >= end) return total;

    int count = (int)(end - start - lane + ALONG - 1) / ALONG;
    UNROLL for (int b = 0; b < BATCH; b++) {
        i64 i = start + b * ALONG + lane;
        xs[b] = b < count ? x[i * x_stride] : 0;
        if (OPERANDS == 2) ys[b] = b < count ? y[i * y_stride] : 0;
    }
    return absorb(total, xs, ys, count, origin);
}

#if SPLIT
FUNCTION void publish_partial(GLOBAL u32* partials, i64 slot, partial total) {
    UNROLL for (int w = 0; w < PARTS * REAL_WORDS; w++)
        publish_word(partials + slot * (PARTS * REAL_WORDS) + w,
                     (u32)(bits_of(total.part[w / REAL_WORDS]) >> 32 * (w % REAL_WORDS)));
}

FUNCTION partial observe_partial(GLOBAL u32* partials, i64 slot) {
    partial seen;
    UNROLL for (int p = 0; p < PARTS; p++) {
        real_bits bits = 0;
        UNROLL for (int w = 0; w < REAL_WORDS; w++)
            bits |= (real_bits)observe_word(partials + (slot * PARTS + p) * REAL_WORDS + w) << 32 * w;
        seen.part[p] = real_from_bits(bits);
    }
    return seen;
}

// Whether every other chunk of this group's lines is published. Leaves the ticket at zero if so.
FUNCTION bool arrives_last(LOCAL real* scratch, GLOBAL u32* ticket, u32 splits) {
    device_fence();
    group_barrier();
    bool last = local_id() == 0 && atomic_add_word(ticket, 1) == splits - 1;
    if (last) publish_word(ticket, 0);
    device_fence();
    return group_shuffle(scratch, last, 0) != 0;
}

FUNCTION partial merge_chunks(GLOBAL u32* partials, i64 first_slot, u32 splits, u32 lane) {
    partial total = empty_partial();
    for (u32 split = lane; split < splits; split += ALONG * PARTIALS_IN_FLIGHT) {
        partial seen[PARTIALS_IN_FLIGHT];
        UNROLL for (int i = 0; i < PARTIALS_IN_FLIGHT; i++)
            seen[i] = observe_partial(partials, first_slot + MIN(split + i * ALONG, splits - 1));
        UNROLL for (int i = 0; i < PARTIALS_IN_FLIGHT; i++)
            if (split + i * ALONG < splits) total = merge(total, seen[i]);
    }
    return total;
}
#endif

KERNEL reduce(i64 lines, i64 length, MEMORY(const real, x), i64 x_stride, i64 x_line_stride,
              MEMORY(const real, y), i64 y_stride, real parameter, MEMORY(real, results), i64 result_stride
#if SPLIT
              , i64 chunk, u32 splits, MEMORY(u32, partials), MEMORY(u32, tickets)
#endif
) {
    COLLECTIVES(scratch);
    BIND(x);
    BIND(y);
    BIND(results);
    u32 lane = LINES_FASTEST ? local_id() / ACROSS : local_id() % ALONG;
    u32 across = LINES_FASTEST ? local_id() % ACROSS : local_id() / ALONG;
#if SPLIT
    u32 tiles = group_count() / splits, tile = group_id() % tiles, split = group_id() / tiles;
    i64 start = split * chunk, end = MIN(start + chunk, length);
#else
    u32 tile = group_id();
    i64 start = 0, end = length;
#endif
    i64 line = (i64)tile * ACROSS + across;
    if (line >= lines) end = start;

    partial total = reduce_chunk(x + line * x_line_stride, x_stride, y, y_stride, start, end, lane);
    total = merge_along(scratch, total);
    bool writes = lane == 0 && line < lines;
#if SPLIT
    BIND(partials);
    BIND(tickets);
    if (lane == 0) publish_partial(partials, line * splits + split, total);
    if (!arrives_last(scratch, tickets + tile, splits)) return;
    total = merge_along(scratch, merge_chunks(partials, line * splits, splits, lane));
#endif
    if (writes) results[line * result_stride] = finish(total, parameter);
}
