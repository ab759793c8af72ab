// Fills a vector from a counter-based engine and the sampler that precedes this file, which defines
// `distribution` and `pack sample(distribution, words)`.
//
// Draw i is the four words that start PHASE words into block i. The first `skip` samples belong to
// an earlier call. PACKED promises a unit stride, and 16-byte alignment of each draw's samples.

FUNCTION words draw_from(words block, words next) {
    words draw;
    UNROLL for (int w = 0; w < 4; w++) draw.at[w] = (w + PHASE < 4 ? block : next).at[(w + PHASE) % 4];
    return draw;
}

KERNEL generate(engine_state start, distribution law, i64 skip, i64 length, MEMORY(real, output), i64 stride) {
    BIND(output);
    i64 first_draw = (i64)group_id() * (GROUP_SIZE * DRAWS);
    bool whole = first_draw * PACK >= skip && (first_draw + GROUP_SIZE * DRAWS) * PACK - skip <= length;
    engine_state state = engine_advanced(start, first_draw);

    if (PACKED && whole && engine_is_near(state, GROUP_SIZE * DRAWS)) {
        GLOBAL pack* packs = (GLOBAL pack*)(output - skip) + first_draw + local_id();
        UNROLL for (int d = 0; d < DRAWS; d++) {
            u32 step = d * GROUP_SIZE + local_id();
            packs[d * GROUP_SIZE] = sample(law, draw_from(engine_block(state, step), engine_block(state, step + 1)));
        }
        return;
    }
    NO_UNROLL for (u32 step = local_id(); step < GROUP_SIZE * DRAWS; step += GROUP_SIZE) {
        i64 first = (first_draw + step) * PACK - skip;
        if (first >= length) return;
        pack values = sample(law, draw_from(engine_block(engine_advanced(state, step), 0),
                                            engine_block(engine_advanced(state, step + 1), 0)));
        UNROLL for (int i = 0; i < PACK; i++)
            if (first + i >= 0 && first + i < length) output[(first + i) * stride] = values.at[i];
    }
}
