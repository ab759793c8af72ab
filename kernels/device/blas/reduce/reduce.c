// Single-pass reduction of a vector to one value, in a fixed order. The last group to arrive merges the others'
// results.
//
// The element source that precedes this file defines what merge.h needs, and
//   OPERANDS                  1, or 2 if it reads y beside x;
//   summarise(batch)          the partial of a batch, whose zeros must not count;
//   finish(total, parameter)  the result.
// VECTORISED promises unit strides and 16-byte alignment.

FUNCTION void load_batch(scalar* values, GLOBAL const input_element* line, i64 stride, i64 start, u32 lane) {
#if VECTORISED
    UNROLL for (int p = 0; p < BATCH / INPUT_PACK; p++) {
        input_pack loaded = ((GLOBAL const input_pack*)(line + start))[p * ALONG + lane];
        UNROLL for (int i = 0; i < INPUT_PACK; i++) values[p * INPUT_PACK + i] = widen_input(loaded.at[i]);
    }
#else
    UNROLL for (int b = 0; b < BATCH; b++) values[b] = widen_input(line[(start + b * ALONG + lane) * stride]);
#endif
}

FUNCTION partial absorb(partial total, partial* lost, batch* values, bool conjugate_x) {
    UNROLL for (int b = 0; b < BATCH; b++) values->x[b] = conjugated_if(conjugate_x, values->x[b]);
    return accumulate(total, lost, summarise(values));
}

FUNCTION partial reduce_chunk(reduction r, GLOBAL const input_element* x, GLOBAL const input_element* y,
                              i64 start, i64 end, u32 lane) {
    partial total = empty_partial(), lost = empty_partial();
    batch values;
    values.count = BATCH;
    values.run = VECTORISED ? INPUT_PACK : 1;
    for (; start + STEP <= end; start += STEP) {
        load_batch(values.x, x, r.x_stride, start, lane);
        if (OPERANDS == 2) load_batch(values.y, y, r.y_stride, start, lane);
        values.first = start + lane * values.run;
        total = absorb(total, &lost, &values, r.conjugate_x);
    }
    if (start + lane >= end) return total;

    values.count = (int)(end - start - lane + ALONG - 1) / ALONG;
    values.run = 1;
    values.first = start + lane;
    UNROLL for (int b = 0; b < BATCH; b++) {
        i64 i = start + b * ALONG + lane;
        values.x[b] = b < values.count ? widen_input(x[i * r.x_stride]) : ZERO;
        if (OPERANDS == 2) values.y[b] = b < values.count ? widen_input(y[i * r.y_stride]) : ZERO;
    }
    return absorb(total, &lost, &values, r.conjugate_x);
}

KERNEL reduce(REDUCE_PARAMETERS) {
    COLLECTIVES(scratch);
    partition own = find_partition(chunk, splits);
    BIND(x);
    BIND(y);
    BIND(result);
    BIND(partials);
    BIND(tickets);
    partial total = reduce_chunk(r, x, y, own.split * chunk, MIN((own.split + 1) * chunk, r.length), own.lane);
    if (merge_line(scratch, &total, own, partials, tickets)) *result = finish(total, parameter);
}
