// Fills a vector from a counter-based engine and the sampler that precedes this file, which defines
// `distribution` and `pack sample(distribution, words)`.
//
// Draw i is the four words that start PHASE words into block i. The first `skip` samples belong to
// an earlier call. PACKED promises a unit stride, and 16-byte alignment of each draw's samples.

FUNCTION words engine_draw(engine_state state, u64 index) {
    words block = engine_block(state, index);
    if (PHASE == 0) return block;
    words next = engine_block(state, index + 1), draw;
    UNROLL for (int w = 0; w < 4; w++) draw.at[w] = (w + PHASE < 4 ? block : next).at[(w + PHASE) % 4];
    return draw;
}

KERNEL generate(engine_state state, distribution law, i64 skip, i64 length, MEMORY(real, output), i64 stride) {
    BIND(output);
    i64 first_draw = (i64)group_id() * (GROUP_SIZE * DRAWS);
    bool whole = first_draw * PACK >= skip && (first_draw + GROUP_SIZE * DRAWS) * PACK - skip <= length;
    first_draw += local_id();

    if (PACKED && whole) {
        GLOBAL pack* packs = (GLOBAL pack*)(output - skip) + first_draw;
        UNROLL for (int d = 0; d < DRAWS; d++)
            packs[d * GROUP_SIZE] = sample(law, engine_draw(state, first_draw + d * GROUP_SIZE));
        return;
    }
    for (int d = 0; d < DRAWS; d++) {
        i64 draw = first_draw + d * GROUP_SIZE, first = draw * PACK - skip;
        if (first >= length) return;
        pack values = sample(law, engine_draw(state, draw));
        UNROLL for (int i = 0; i < PACK; i++)
            if (first + i >= 0 && first + i < length) output[(first + i) * stride] = values.at[i];
    }
}
