// Philox4x32-10 (Salmon, Moraes, Dror and Shaw): four words as a function of a key and a counter.

typedef struct { u32 at[4]; } words;
typedef struct { u64 key, counter_low, counter_high; } engine_state;

// The block that lies `index` counters past the state's.
FUNCTION words engine_block(engine_state state, u64 index) {
    u64 low = state.counter_low + index, high = state.counter_high + (low < index);
    words c = {{(u32)low, (u32)(low >> 32), (u32)high, (u32)(high >> 32)}};
    u32 k0 = (u32)state.key, k1 = (u32)(state.key >> 32);
    UNROLL for (int r = 0; r < 10; r++) {
        u64 p = (u64)0xD2511F53u * c.at[0], q = (u64)0xCD9E8D57u * c.at[2];
        words next = {{(u32)(q >> 32) ^ c.at[1] ^ k0, (u32)q, (u32)(p >> 32) ^ c.at[3] ^ k1, (u32)p}};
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
