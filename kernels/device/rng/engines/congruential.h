// The words of an engine with a small state and a cheap leap. Entry 16 p + d of `leaps` passes d 16^p
// runs of SPAN words. An engine with outputs of two words starts PHASE words into the first.

#define OUTPUT_WORDS (LATTICE == HALVED || LATTICE == MCG59 ? 2 : 1)

FUNCTION engine_state after_runs(engine_state start, GLOBAL const u32* leaps, u64 runs) {
    engine_state state = start;
    NO_UNROLL for (u32 place = 0; runs; place++, runs /= 16)
        leap(&state, leaps + (16 * place + runs % 16) * LEAP_WORDS);
    return state;
}

#ifdef PHASE
// `count` words from word `first` on.
FUNCTION void words_at(engine_state start, GLOBAL const u32* leaps, u64 first, int count, bool aligned, u32* words) {
    engine_state state = after_runs(start, leaps, first / SPAN);
    u32 into = (u32)(first % SPAN) + PHASE;
    NO_UNROLL for (u32 passed = 0; passed < into / OUTPUT_WORDS; passed++) next_output(&state);
    u64 pending = into % OUTPUT_WORDS ? next_output(&state) >> 32 : 0;
    UNROLL for (int w = 0; w < count; w++) {
        if ((into + w) % OUTPUT_WORDS == 0) pending = next_output(&state);
        words[w] = (u32)pending;
        pending >>= 32;
    }
}
#endif
