// The SIMD-oriented Mersenne Twister (Saito and Matsumoto), in steps of 128 bits.

#define WINDOW 624
#define STEP_WORDS 4
#define JUMP_BITS 19968

// Each step needs the one before, so the parallel work is among groups.
FUNCTION void extend(LOCAL u32* sequence) {
    if (local_id() == 0) {
        const u32 MASKS[4] = {0xDFFFFFEFu, 0xDDFECB7Fu, 0xBFFAFFFFu, 0xBFFFFFF6u};
        u32 before[4], last[4];
        UNROLL for (int w = 0; w < 4; w++) before[w] = sequence[WINDOW - 8 + w], last[w] = sequence[WINDOW - 4 + w];
        UNROLL_BY_4 for (u32 at = 0; at < SPAN; at += 4) {
            u32 oldest[4], next[4];
            UNROLL for (int w = 0; w < 4; w++) oldest[w] = sequence[at + w];
            UNROLL for (int w = 0; w < 4; w++) {
                u32 raised = oldest[w] << 8 | (w > 0 ? oldest[(w + 3) % 4] >> 24 : 0);
                u32 lowered = before[w] >> 8 | (w < 3 ? before[(w + 1) % 4] << 24 : 0);
                next[w] = oldest[w] ^ raised ^ (sequence[at + 4 * 122 + w] >> 11 & MASKS[w]) ^ lowered ^ last[w] << 18;
            }
            UNROLL for (int w = 0; w < 4; w++) before[w] = last[w], sequence[at + WINDOW + w] = last[w] = next[w];
        }
    }
    group_barrier();
}

FUNCTION u32 tempered(u32 word) { return word; }
