// Fills a vector from a quasi-random sequence. A work-item steps by 2^`log_points` points, which are whole
// batches, so it keeps its dimensions.
//
// A step flips two bits of the Gray code: the one below it, and the last that its carry reaches. A word's
// point has made as many steps as the first point, or one more, so all work-items read the same row of directions.

FUNCTION u32 carry_row(engine_state start, u32 steps) {
    return MIN(start.log_points + 31 - leading_zeros(steps ^ (steps + 1)), 32);
}

FILL_KERNEL generate(SEEKABLE_FILL_PARAMETERS) {
    BIND_FILL;
    BIND(engine_table);
    u32 own = group_id() * GROUP_SIZE + local_id(), step = (engine.dimensions << engine.log_points) / WORDS;
    if (own >= step) return;

    engine_state at = after_words(engine, own * WORDS);
    u32 steps = engine.point >> engine.log_points, words[WORDS], points[WORDS], always[WORDS], flips[WORDS];
    bool is_ahead[WORDS];
    next_words(at, engine_table, WORDS, words, points);
    UNROLL for (int w = 0; w < WORDS; w++) {
        is_ahead[w] = points[w] >> engine.log_points != steps;
        always[w] = in_row(at, engine_table, engine.log_points - 1)[w];
        flips[w] = in_row(at, engine_table, carry_row(engine, steps))[w];
    }
    NO_UNROLL for (i64 number = own; number * SAMPLES < wanted.end; number += step) {
        u32 later[WORDS];
        GLOBAL const u32* row = in_row(at, engine_table, carry_row(engine, ++steps));
        UNROLL for (int w = 0; w < WORDS; w++) later[w] = row[w];
        emit(FILL, number, words, false);
        UNROLL for (int w = 0; w < WORDS; w++)
            words[w] ^= always[w] ^ (is_ahead[w] ? later[w] : flips[w]), flips[w] = later[w];
    }
}
