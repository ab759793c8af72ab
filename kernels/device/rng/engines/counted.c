// Fills a vector from a counter-based engine. The words start PHASE words into the first block, a
// batch takes whole blocks, and a work-item makes `rounds` times SPAN batches.

#define BLOCKS (WORDS / 4)

FUNCTION void batch_at(engine_state state, GLOBAL const u32* table, u32 step, bool is_near, u32* words) {
    UNROLL for (int b = 0; b < BLOCKS + (PHASE != 0); b++) {
        u32 offset = step * BLOCKS + b;
        block made = is_near
            ? engine_block(state, table, offset) : engine_block(engine_advanced(state, offset), table, 0);
        UNROLL for (int w = 0; w < 4; w++)
            if (4 * b + w >= PHASE && 4 * b + w < PHASE + WORDS) words[4 * b + w - PHASE] = made.at[w];
    }
}

FILL_KERNEL generate(COUNTED_FILL_PARAMETERS) {
    BIND_FILL;
    BIND(engine_table);
    u32 count = GROUP_SIZE * SPAN * rounds;
    i64 first = (i64)group_id() * count;
    engine_state state = engine_advanced(engine, first * BLOCKS);
    u32 words[WORDS];

    if (is_plain_run(wanted, first, count) && engine_is_near(state, count * BLOCKS)) {
        NO_UNROLL for (u32 step = local_id(); step < count; step += GROUP_SIZE * SPAN) {
            UNROLL_BATCHES for (int s = 0; s < SPAN; s++) {
                batch_at(state, engine_table, step + s * GROUP_SIZE, true, words);
                emit(FILL, first + step + s * GROUP_SIZE, words, true);
            }
        }
        return;
    }
    NO_UNROLL for (u32 step = local_id(); step < count && (first + step) * SAMPLES < wanted.end; step += GROUP_SIZE) {
        batch_at(state, engine_table, step, false, words);
        emit(FILL, first + step, words, false);
    }
}
