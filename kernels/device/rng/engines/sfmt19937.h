// The SIMD-oriented Mersenne Twister (Saito and Matsumoto), in steps of 128 bits.

#define WINDOW 624
#define STEP_WORDS 4
#define JUMP_BITS 19968
#define EXCESS 0

// All work-items add up the terms that lie 34 steps back or more. One then adds those of the last two steps.
#define FAR_WORDS 128
FUNCTION void extend(LOCAL u32* sequence) {
    NO_UNROLL for (LOCAL u32* from = sequence; from < sequence + SPAN; from += FAR_WORDS) {
        for (u32 at = local_id(); at < FAR_WORDS; at += GROUP_SIZE) {
            u32 mask = at & 2 ? (at & 1 ? 0xBFFFFFF6u : 0xBFFAFFFFu) : at & 1 ? 0xDDFECB7Fu : 0xDFFFFFEFu;
            u32 raised = from[at] << 8 | (at % 4 ? from[at - 1] >> 24 : 0);
            from[WINDOW + at] = from[at] ^ raised ^ (from[at + 4 * 122] >> 11 & mask);
        }
        group_barrier();
        if (local_id() == 0) {
            LOCAL u32* words = from + WINDOW;
            UNROLL for (int at = 0; at < FAR_WORDS; at++)
                words[at] ^= (words[at - 8] >> 8 | (at % 4 < 3 ? words[at - 7] << 24 : 0)) ^ words[at - 4] << 18;
        }
        group_barrier();
    }
}

FUNCTION u32 tempered(u32 word) { return word; }
