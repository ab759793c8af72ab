// Philox4x32-10 (Salmon, Moraes, Dror and Shaw): four words as a function of a key and a counter.

typedef struct { u32 at[4]; } words;
typedef struct { u64 key, counter_low, counter_high; } engine_state;

FUNCTION engine_state engine_advanced(engine_state state, u64 blocks) {
    state.counter_low += blocks;
    state.counter_high += state.counter_low < blocks;
    return state;
}

// Whether the next `blocks` counters differ only in their lowest word.
FUNCTION bool engine_is_near(engine_state state, u32 blocks) { return (u32)state.counter_low <= ~blocks; }

// The block that lies `step` counters on, which must be near. Work-items that share a state then
// share part of the first rounds.
FUNCTION words engine_block(engine_state state, u32 step) {
    u64 low = state.counter_low, high = state.counter_high;
    words c = {{(u32)low + step, (u32)(low >> 32), (u32)high, (u32)(high >> 32)}};
    u32 k0 = (u32)state.key, k1 = (u32)(state.key >> 32);
    UNROLL for (int r = 0; r < 10; r++) {
        words next = {{high_product(0xCD9E8D57u, c.at[2]) ^ c.at[1] ^ k0, 0xCD9E8D57u * c.at[2],
                       high_product(0xD2511F53u, c.at[0]) ^ c.at[3] ^ k1, 0xD2511F53u * c.at[0]}};
        c = next;
        k0 += 0x9E3779B9u;
        k1 += 0xBB67AE85u;
    }
    return c;
}

// The i-th run of words as wide as a real; the earlier word is the more significant.
FUNCTION real_bits random_bits(words draw, int i) {
#if REAL_BYTES == 8
    return (u64)draw.at[2 * i] << 32 | draw.at[2 * i + 1];
#else
    return draw.at[i];
#endif
}
