// The Mersenne Twister (Matsumoto and Nishimura).

#define WINDOW 624
#define STEP_WORDS 1
#define JUMP_BITS 19944
#define AT_ONCE MIN(WINDOW - 1, SPAN)
#define EXCESS (AT_ONCE - 1 - (SPAN - 1) % AT_ONCE)

FUNCTION u32 twisted(LOCAL const u32* pair) {
    u32 low = pair[1];
    return (((pair[0] ^ low) & 0x80000000u) ^ low) >> 1 ^ (low & 1) * 0x9908B0DFu;
}

// Word i + 624 needs word i + 397, which the same work-item has made 227 words earlier. So 623 words
// can be made between barriers.
FUNCTION void extend(LOCAL u32* sequence) {
    UNROLL for (u32 start = 0; start < SPAN; start += AT_ONCE) {
        UNROLL for (u32 first = 0; first < 227; first += GROUP_SIZE) {
            u32 lane = first + local_id();
            LOCAL u32* from = sequence + start + lane;
            if (lane >= 227) continue;
            bool has_second = lane + 227 < AT_ONCE, has_third = lane + 454 < AT_ONCE;
            u32 word = from[397] ^ twisted(from);
            u32 second = twisted(from + 227);
            u32 third = has_third ? twisted(from + 454) : 0;
            from[WINDOW] = word;
            if (has_second) from[WINDOW + 227] = word ^ second;
            if (has_third) from[WINDOW + 454] = word ^ second ^ third;
        }
        group_barrier();
    }
}

FUNCTION u32 tempered(u32 y) {
    y ^= y >> 11;
    y ^= y << 7 & 0x9D2C5680u;
    y ^= y << 15 & 0xEFC60000u;
    return y ^ y >> 18;
}
