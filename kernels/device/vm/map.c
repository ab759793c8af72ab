// The fused elementwise kernel: writes an expression's results. A work-item has ITEMS runs in flight.

FUNCTION void store_run(const context* c, const offsets* at, int count, const run* r) {
    UNROLL for (int s = 0; s < SLOT_COUNT; s++) {
        if (!(SLOTS[s].role & WRITTEN)) continue;
        int words = SLOTS[s].words;
        const u32* own = r->words + SLOTS[s].result;
        if (SLOTS[s].access == VECTORISED && count == RUN) {
            store_words(own, RUN * words, c->arrays[s] + at->of[s] * words);
            continue;
        }
        UNROLL for (int i = 0; i < RUN; i++)
            if (i < count)
                store_words(own + i * words, words, c->arrays[s] + (at->of[s] + i * stride_of(c, s, 0)) * words);
    }
}

KERNEL map_expression(MAP_EXPRESSION_PARAMETERS) {
    BIND_CONTEXT(c);
    offsets origin = no_offsets(), at[ITEMS];
    run runs[ITEMS];
    i64 total = elements_in(&c, 0, AXES);
    i64 start = (i64)group_id() * (GROUP_SIZE * ITEMS * RUN);
    i64 first = start + local_id() * RUN;
    if (ITEMS > 1 && start + GROUP_SIZE * ITEMS * RUN <= total) {
        UNROLL for (int item = 0; item < ITEMS; item++) {
            at[item] = offsets_at(&c, &origin, 0, AXES, first + item * (GROUP_SIZE * RUN));
            load_run(&c, at + item, RUN, runs + item);
        }
        UNROLL for (int item = 0; item < ITEMS; item++) {
            evaluate(&c, runs + item);
            store_run(&c, at + item, RUN, runs + item);
        }
        return;
    }
    NO_UNROLL for (int item = 0; item < ITEMS && first < total; item++, first += GROUP_SIZE * RUN) {
        int count = (int)MIN(total - first, RUN);
        at[0] = offsets_at(&c, &origin, 0, AXES, first);
        load_run(&c, at, count, runs);
        evaluate(&c, runs);
        store_run(&c, at, count, runs);
    }
}
