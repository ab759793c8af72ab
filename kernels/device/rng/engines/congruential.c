// Fills a vector from an engine with a small state and a cheap leap. A work-item makes a run of SPAN
// words in turn; they cross local memory, so that neighbours then take neighbouring batches.
// The number of work-items is a power of two.

// Padding spreads the runs over the banks.
#define PITCH (SPAN + 4)
#define RUN_BATCHES (SPAN / WORDS)

FUNCTION u32 tempered(u32 word) { return word; }

FUNCTION void make_run(engine_state start, LOCAL block* run) {
    engine_state state = start;
    u64 pending = PHASE ? next_output(&state) >> 32 : 0;
    UNROLL for (int b = 0; b < SPAN / 4; b++) {
        block words;
        UNROLL for (int w = 0; w < 4; w++) {
            if ((w + PHASE) % OUTPUT_WORDS == 0) pending = next_output(&state);
            words.at[w] = (u32)pending;
            pending >>= 32;
        }
        run[b] = words;
    }
}

FILL_KERNEL generate(SEEKABLE_FILL_PARAMETERS) {
    LOCAL_ARRAY(u32, tile, GROUP_SIZE * PITCH);
    BIND_FILL;
    BIND(engine_table);
    engine_state state = after_runs(engine, engine_table, group_id() * GROUP_SIZE + local_id());
    u32 runs = group_count() * GROUP_SIZE, top = (31 - leading_zeros(runs)) / 4;

    NO_UNROLL for (i64 first = (i64)group_id() * (GROUP_SIZE * RUN_BATCHES);
                   first * SAMPLES < wanted.end; first += (i64)runs * RUN_BATCHES) {
        make_run(state, (LOCAL block*)(tile + local_id() * PITCH));
        leap(&state, engine_table + (16 * top + (runs >> 4 * top)) * LEAP_WORDS);
        group_barrier();
        emit_tile(FILL, first, tile, GROUP_SIZE * RUN_BATCHES, PITCH - SPAN);
        group_barrier();
    }
}
