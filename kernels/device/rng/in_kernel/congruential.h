// Reads an engine with a small state word by word.

typedef struct { engine_state state; GLOBAL const u32* table; u32 upper_half, has_half; } word_reader;

FUNCTION u32 read_word(word_reader* r) {
    if (OUTPUT_WORDS == 2 && !(r->has_half ^= 1)) return r->upper_half;
    u64 output = next_output(&r->state);
    r->upper_half = (u32)(output >> 32);
    return (u32)output;
}

FUNCTION void pass_words(word_reader* r, u64 count) {
    u32 spare = count && r->has_half;
    r->has_half -= spare;
    r->state = after_runs(r->state, r->table, (count - spare) / SPAN);
    NO_UNROLL for (u32 left = (u32)((count - spare) % SPAN); left > 0; left--) read_word(r);
}
