// Prefix sums of each line by reduce-then-scan, in a fixed order. A work-item takes BATCH neighbours, and an
// element has CHANNELS parts.
//
// Where lines are cut into chunks, one launch writes just the TOTALS of the chunks. Once they are
// scanned in turn, a second one starts each chunk from the total before it.

typedef struct { output_element of[CHANNELS]; } element;

FUNCTION element added(element a, element b) {
    element sum;
    UNROLL for (int k = 0; k < CHANNELS; k++)
        sum.of[k] = OUTPUT_IS_INTEGER ? (output_element)((u64)a.of[k] + (u64)b.of[k]) : a.of[k] + b.of[k];
    return sum;
}

KERNEL scan(SCAN_PARAMETERS) {
    LOCAL_ARRAY(element, sums, GROUP_SIZE);
    BIND(x);
    BIND(y);
    BIND(totals);
    partition own = find_partition(s.chunk, splits);
    const u32 PITCH = LINES_FASTEST ? ACROSS : 1;
    bool counts = own.line < s.lines;
    i64 first = own.split * s.chunk, end = MIN(first + s.chunk, s.length);
    element nothing, carried, lost;
    // Adding a negative zero changes no number.
    UNROLL for (int k = 0; k < CHANNELS; k++) nothing.of[k] = -(output_element)0;
    lost = nothing;
    carried = SPLIT && !TOTALS && counts && own.split > 0 ? totals[own.line * splits + own.split - 1] : nothing;

    NO_UNROLL for (; first < end; first += STEP) {
        i64 start = first + own.lane * BATCH;
        int count = counts ? (int)MAX(0, MIN(end - start, BATCH)) : 0;
        element values[BATCH];
        UNROLL for (int b = 0; b < BATCH; b++)
            values[b] = b < count ? x[own.line * s.x_line_stride + (start + b) * s.x_stride] : nothing;
        UNROLL for (int b = 1; b < BATCH; b++) values[b] = added(values[b - 1], values[b]);

        element total = values[BATCH - 1], before = nothing;
        UNROLL for (u32 distance = 1; distance < ALONG; distance *= 2) {
            sums[local_id()] = total;
            group_barrier();
            element other = sums[local_id() ^ distance * PITCH];
            group_barrier();
            if (own.lane & distance) before = added(other, before);
            total = added(total, other);
        }
        UNROLL for (int b = 0; b < (TOTALS ? 0 : BATCH); b++)
            if (b < count)
                y[own.line * s.y_line_stride + (start + b) * s.y_stride] =
                    added(carried, added(added(lost, before), values[b]));

        // Many steps follow each other, so what they lose is carried too.
        element sum = added(carried, total);
#if !OUTPUT_IS_INTEGER
        UNROLL for (int k = 0; k < CHANNELS; k++) {
            output_element error = SUM_ERROR(carried.of[k], total.of[k], sum.of[k]);
            if (isfinite(error)) lost.of[k] += error;
        }
#endif
        carried = sum;
    }
    if (TOTALS && counts && own.lane == 0) totals[own.line * splits + own.split] = added(carried, lost);
}
