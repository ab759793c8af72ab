// The fused map-reduce: reduces an expression along each line, in a single pass and a fixed order.
//
// The reducer that precedes this file defines what merge.h needs, and
//   absorb(total, lost, elements, capacity, count)  accumulates the first `count` elements, at least one;
//   finish(total, length, code)                     the result that a code asks for.
// The last slot takes each line's results. If SELECTED, the one before it says which lines count.
// The first numbers are the stride of a line's RESULT_COUNT results, in values, and their codes.

#define ITEMS (BATCH / RUN)
#define VALUE_WORDS ((int)sizeof(value) / 4)
#define RESULTS (SLOT_COUNT - 1)

FUNCTION void take_results(const run* r, element* elements) {
    UNROLL for (int i = 0; i < RUN; i++)
        UNROLL for (int k = 0; k < CHANNELS; k++)
            elements[i].of[k] = GET_VALUE(SLOTS[RESULTS].result + k * VALUE_WORDS, CHANNELS * VALUE_WORDS);
}

KERNEL reduce_expression(REDUCE_EXPRESSION_PARAMETERS) {
    COLLECTIVES(scratch);
    BIND_CONTEXT(c);
    BIND(partials);
    BIND(tickets);
    partition own = find_partition(chunk, splits);
    offsets origin = no_offsets(), line = offsets_at(&c, &origin, ALONG_AXES, LINE_AXES, own.line);
    bool counts = own.line < elements_in(&c, ALONG_AXES, LINE_AXES);
    if (SELECTED && counts) counts = c.arrays[RESULTS - SELECTED][line.of[RESULTS - SELECTED]] != 0;
    // All groups that share these lines leave together.
    if (EARLY_EXITS && SELECTED && group_sum(scratch, counts, GROUP_SIZE) == 0) return;
    i64 length = elements_in(&c, 0, ALONG_AXES);
    i64 start = own.split * chunk;
    i64 end = counts ? MIN(start + chunk, length) : start;

    partial total = empty_partial(), lost = empty_partial();
    run runs[ITEMS];
    element elements[BATCH];
    NO_UNROLL for (; ITEMS > 1 && start + STEP <= end; start += STEP) {
        UNROLL for (int item = 0; item < ITEMS; item++) {
            offsets at = offsets_at(&c, &line, 0, ALONG_AXES, start + own.lane * RUN + item * (ALONG * RUN));
            load_run(&c, &at, RUN, runs + item);
        }
        UNROLL for (int item = 0; item < ITEMS; item++) {
            evaluate(&c, runs + item);
            take_results(runs + item, elements + item * RUN);
        }
        total = absorb(total, &lost, elements, BATCH, BATCH);
    }
    NO_UNROLL for (start += own.lane * RUN; start < end; start += ALONG * RUN) {
        int count = (int)MIN(end - start, RUN);
        offsets at = offsets_at(&c, &line, 0, ALONG_AXES, start);
        load_run(&c, &at, count, runs);
        evaluate(&c, runs);
        take_results(runs, elements);
        total = absorb(total, &lost, elements, RUN, count);
    }

    if (!merge_line(scratch, &total, own, partials, tickets) || !counts) return;
    GLOBAL value* results = (GLOBAL value*)(c.arrays[RESULTS] + line.of[RESULTS] * SLOTS[RESULTS].words);
    NO_UNROLL for (int k = 0; k < RESULT_COUNT; k++) {
        // Constant places keep the settings out of the stack.
        u64 code = 0;
        UNROLL for (int at = 0; at < RESULT_COUNT; at++) code = at == k ? number(&c, 1 + at) : code;
        results[k * (i64)number(&c, 0)] = finish(total, length, code);
    }
}
