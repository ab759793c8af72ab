// Fills a vector from a long recurrence that is linear over GF(2). Its state is a window of WINDOW
// words of the sequence, and `extend` makes the SPAN words behind one, ending with a barrier.
//
// Each group makes a segment of the stream. The window at its start is a sum of the windows that its
// polynomial in `jumps` picks from the start of the sequence. The output starts `lead` words into
// the window. The last group leaves the window that is `kept` words into its last span.

#define HELD ((WINDOW + GROUP_SIZE - 1) / GROUP_SIZE)
#define EACH_HELD(h, at) UNROLL for (u32 h = 0, at = local_id(); h < HELD; h++, at += GROUP_SIZE) if (at < WINDOW)
#define JUMP_WORDS ((JUMP_BITS + 31) / 32)
#define SPAN_JUMP_WORDS (SPAN / STEP_WORDS / 32)

FUNCTION void set_window(LOCAL u32* sequence, const u32* held) {
    group_barrier();
    EACH_HELD(h, at) sequence[at] = held[h];
    group_barrier();
}

FUNCTION void slide(LOCAL u32* sequence) {
    u32 held[HELD];
    EACH_HELD(h, at) held[h] = sequence[SPAN + at];
    set_window(sequence, held);
}

KERNEL generate(FILL_PARAMETERS, u32 lead, u32 kept, i64 segment_spans, TABLE(u32, jumps), MEMORY(const u32, window),
                MEMORY(u32, last_window)) {
    LOCAL_ARRAY(u32, memory, WINDOW + SPAN + 4);
    BIND_FILL;
    BIND(jumps);
    BIND(window);
    BIND(last_window);
    // This aligns the batches.
    LOCAL u32* sequence = memory + (-lead & 3);
    u32 held[HELD];
    EACH_HELD(h, at) held[h] = window[at];
    set_window(sequence, held);

    u32 jump_words = group_id() ? JUMP_WORDS : 0;
    if (jump_words) EACH_HELD(h, at) held[h] = 0;
    NO_UNROLL for (u32 done = 0; done < jump_words; done += SPAN_JUMP_WORDS) {
        extend(sequence);
        NO_UNROLL for (u32 word = done; word < MIN(done + SPAN_JUMP_WORDS, JUMP_WORDS); word++) {
            u32 terms = jumps[(group_id() - 1) * JUMP_WORDS + word];
            LOCAL u32* from = sequence + (word - done) * 32 * STEP_WORDS;
            // In this order the loads are predicated, and overlap.
            EACH_HELD(h, at) {
                UNROLL for (u32 bit = 0; bit < 32; bit++)
                    if (terms >> bit & 1) held[h] ^= from[bit * STEP_WORDS + at];
            }
        }
        slide(sequence);
    }
    set_window(sequence, held);

    i64 batches = (wanted.end + SAMPLES - 1) / SAMPLES, first = group_id() * segment_spans * (SPAN / WORDS);
    i64 end = MIN(batches, first + segment_spans * (SPAN / WORDS));
    NO_UNROLL for (; first < end; first += SPAN / WORDS) {
        extend(sequence);
        emit_tile(FILL, first, sequence + lead, SPAN / WORDS, 0);
        if (first + SPAN / WORDS >= batches) EACH_HELD(h, at) last_window[at] = sequence[kept + at];
        slide(sequence);
    }
}
