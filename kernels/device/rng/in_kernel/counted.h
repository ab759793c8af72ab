// Reads a counter-based engine word by word. `position` counts from the start of its first block.

typedef struct { engine_state state; GLOBAL const u32* table; u64 position; block ready; u32 left; } word_reader;

FUNCTION void pass_words(word_reader* r, u64 count) {
    r->position += count;
    r->left = 0;
}

// Constant places keep the block in registers.
FUNCTION u32 shift_out(word_reader* r) {
    u32 word = r->ready.at[0];
    UNROLL for (int w = 0; w < 3; w++) r->ready.at[w] = r->ready.at[w + 1];
    r->left--;
    return word;
}

FUNCTION u32 read_word(word_reader* r) {
    if (r->left == 0) {
        r->ready = engine_block(engine_advanced(r->state, r->position / 4), r->table, 0);
        for (r->left = 4; r->left > 4 - r->position % 4;) shift_out(r);
    }
    r->position++;
    return shift_out(r);
}
