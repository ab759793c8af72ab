// The Mersenne Twister (Matsumoto and Nishimura).

#define WINDOW 624
#define STEP_WORDS 1
#define JUMP_BITS 19944

// Word i + 624 needs word i + 397, which the same work-item has made 227 words earlier. So 623 words
// can be made between barriers.
FUNCTION void extend(LOCAL u32* sequence) {
    UNROLL for (u32 start = 0; start < SPAN; start += WINDOW - 1) {
        for (u32 lane = local_id(); lane < 227; lane += GROUP_SIZE) {
            LOCAL u32* from = sequence + start + lane;
            u32 word = start + lane < SPAN ? from[397] : 0;
            UNROLL for (u32 offset = 0; offset < WINDOW; offset += 227) {
                if (lane + offset >= MIN(WINDOW - 1, SPAN - start)) break;
                u32 y = (from[offset] & 0x80000000u) | (from[offset + 1] & 0x7FFFFFFFu);
                word ^= y >> 1 ^ (y & 1) * 0x9908B0DFu;
                from[offset + WINDOW] = word;
            }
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
