// Fills a vector from a counter-based engine. The words start PHASE words into the first block, a
// batch takes whole blocks, and a work-item makes SPAN batches.

#define BLOCKS (WORDS / 4)

FUNCTION void batch_at(engine_state state, GLOBAL const u32* table, u32 step, bool is_near, u32* words) {
    UNROLL for (int b = 0; b < BLOCKS + (PHASE != 0); b++) {
        u32 offset = step * BLOCKS + b;
        block made = is_near ? engine_block(state, table, offset) : engine_block(engine_advanced(state, offset), table, 0);
        UNROLL for (int w = 0; w < 4; w++)
            if (4 * b + w >= PHASE && 4 * b + w < PHASE + WORDS) words[4 * b + w - PHASE] = made.at[w];
    }
}

KERNEL generate(FILL_PARAMETERS, engine_state start, TABLE(u32, table)) {
    BIND_FILL;
    BIND(table);
    i64 first = (i64)group_id() * (GROUP_SIZE * SPAN);
    engine_state state = engine_advanced(start, first * BLOCKS);
    u32 words[WORDS];

    if (is_plain_run(wanted, first, GROUP_SIZE * SPAN) && engine_is_near(state, GROUP_SIZE * SPAN * BLOCKS)) {
        UNROLL for (int s = 0; s < SPAN; s++) {
            batch_at(state, table, s * GROUP_SIZE + local_id(), true, words);
            emit(FILL, first + local_id() + s * GROUP_SIZE, words, true);
        }
        return;
    }
    NO_UNROLL for (u32 step = local_id(); step < GROUP_SIZE * SPAN && (first + step) * SAMPLES < wanted.end; step += GROUP_SIZE) {
        batch_at(state, table, step, false, words);
        emit(FILL, first + step, words, false);
    }
}
