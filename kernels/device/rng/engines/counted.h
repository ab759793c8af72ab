// The words of a counter-based engine, which start PHASE words into its first block.

#ifdef PHASE
// `count` words from word `first` on. They are `aligned` if both are multiples of four.
FUNCTION void words_at(engine_state start, GLOBAL const u32* table, u64 first, int count, bool aligned, u32* words) {
    int phase = aligned ? PHASE : (int)((first + PHASE) % 4);
    u64 blocks = aligned ? first / 4 : (first + PHASE) / 4;
    UNROLL for (int b = 0; 4 * b < count + (aligned ? PHASE : 3); b++) {
        if (4 * b >= count + phase) break;
        block made = engine_block(engine_advanced(start, blocks + b), table, 0);
        UNROLL for (int w = 0; w < count; w++)
            UNROLL for (int k = 0; k < 4; k++)
                if (w + phase == 4 * b + k) words[w] = made.at[k];
    }
}
#endif
