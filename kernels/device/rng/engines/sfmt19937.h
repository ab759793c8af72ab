// The SIMD-oriented Mersenne Twister (Saito and Matsumoto), in steps of 128 bits.

#define WINDOW 624
#define STEP_WORDS 4
#define JUMP_BITS 19968
#define EXCESS 0

// Of the last 33 steps, a word needs only the words in its own place and in the one above. So the four places go
// through chunks of 32 steps, each a chunk behind the one above it. All work-items add up the terms that are
// known by then, and four of them run each place's own recurrence.
#define CHUNK_WORDS 128
FUNCTION void extend(LOCAL u32* sequence) {
    int place = local_id() % 4, has_lower = place > 0, has_upper = place < 3;
    u32 mask = place & 2 ? (place & 1 ? 0xBFFFFFF6u : 0xBFFAFFFFu) : place & 1 ? 0xDDFECB7Fu : 0xDFFFFFEFu;
    NO_UNROLL for (int lowest = -3 * CHUNK_WORDS; lowest < SPAN; lowest += CHUNK_WORDS) {
        u32 start = lowest + place * CHUNK_WORDS;
        UNROLL for (u32 first = 0; first < CHUNK_WORDS; first += GROUP_SIZE) {
            if (start >= SPAN || first + local_id() >= CHUNK_WORDS) continue;
            LOCAL u32* from = sequence + start + first + local_id();
            u32 raised = from[0] << 8 | (from[-has_lower] >> 24 & -has_lower);
            u32 lowered = from[WINDOW - 8 + has_upper] << 24 & -has_upper;
            from[WINDOW] = from[0] ^ raised ^ lowered ^ (from[4 * 122] >> 11 & mask);
        }
        group_barrier();
        if (start < SPAN && local_id() < 4) {
            LOCAL u32* words = sequence + WINDOW + start + place;
            UNROLL for (int at = 0; at < CHUNK_WORDS; at += 4) words[at] ^= words[at - 8] >> 8 ^ words[at - 4] << 18;
        }
        group_barrier();
    }
}

FUNCTION u32 tempered(u32 word) { return word; }
