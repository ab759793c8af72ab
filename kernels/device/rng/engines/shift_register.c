// Fills a vector from a shift register. Each group makes a segment of the stream: the first from `window`, and the
// others from the sums of their `parts` in `starts`. The output starts `lead` words into the window. The last
// group leaves the window that is `kept` words into its last span.

KERNEL_WITH_RESIDENCY(2) generate(SHIFT_REGISTER_FILL_PARAMETERS) {
    LOCAL_ARRAY(u32, memory, SEQUENCE_WORDS + 4);
    BIND_FILL;
    BIND(starts);
    BIND(window);
    BIND(last_window);
    // This aligns the batches.
    LOCAL u32* sequence = memory + (-lead & 3);
    u32 held[HELD];
    EACH_HELD(h, at) held[h] = group_id() ? 0 : window[at];
    UNROLL_BY_4 for (u32 part = 0; group_id() && part < parts; part++)
        EACH_HELD(h, at) held[h] ^= starts[((group_id() - 1) * parts + part) * WINDOW + at];
    EACH_HELD(h, at) sequence[at] = held[h];
    group_barrier();

    i64 batches = (wanted.end + SAMPLES - 1) / SAMPLES, first = group_id() * segment_spans * (SPAN / WORDS);
    i64 end = MIN(batches, first + segment_spans * (SPAN / WORDS));
    NO_UNROLL for (; first < end; first += SPAN / WORDS) {
        extend(sequence);
        emit_tile(FILL, first, sequence + lead, SPAN / WORDS, 0);
        if (first + SPAN / WORDS >= batches) EACH_HELD(h, at) last_window[at] = sequence[kept + at];
        slide(sequence);
    }
}
