// A long recurrence that is linear over GF(2). Its state is a window of WINDOW words of the sequence. The
// engine's `extend` makes the SPAN words behind one, and up to EXCESS more, and ends with a barrier.

#define SEQUENCE_WORDS (WINDOW + SPAN + EXCESS)
#define HELD ((WINDOW + GROUP_SIZE - 1) / GROUP_SIZE)
#define EACH_HELD(h, at) UNROLL for (u32 h = 0, at = local_id(); h < HELD; h++, at += GROUP_SIZE) if (at < WINDOW)

// Moves the window on by a span.
FUNCTION void slide(LOCAL u32* sequence) {
    u32 held[HELD];
    EACH_HELD(h, at) held[h] = sequence[SPAN + at];
    group_barrier();
    EACH_HELD(h, at) sequence[at] = held[h];
    group_barrier();
}
