// Lays out the start of a shift register's sequence for jump_bits.cu, a span to each group.

KERNEL sequence_planes(SEQUENCE_PLANES_PARAMETERS) {
    LOCAL_ARRAY(u32, sequence, SEQUENCE_WORDS);
    BIND(window);
    BIND(planes);
    EACH_HELD(h, at) sequence[at] = window[at];
    group_barrier();
    NO_UNROLL for (u32 span = 0;; span++) {
        extend(sequence);
        if (span == group_id()) break;
        slide(sequence);
    }
    NO_UNROLL for (u32 at = local_id(); at < SPAN; at += GROUP_SIZE) {
        u32 word = sequence[at], own = 0;
        UNROLL for (u32 bit = 0; bit < 32; bit++) {
            u32 bits = native_ballot(word & 1u << bit);
            own = local_id() % 32 == bit ? bits : own;
        }
        u32 row = (group_id() * SPAN + at) / 32, plane = at % 32;
        planes[4 * place_of_planes(row, plane / 4) + plane % 4] = own;
    }
}
