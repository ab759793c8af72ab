// Strided copy, or fill where there is no source. Neighbouring work-items write neighbouring elements.

KERNEL strided_copy(STRIDED_COPY_PARAMETERS) {
    BIND(target);
    BIND(source);
    i64 first = (i64)group_id() * (GROUP_SIZE * ITEMS) + local_id();

    element values[ITEMS];
    i64 targets[ITEMS];
    UNROLL for (int i = 0; i < ITEMS; i++) {
        place at = locate(shape, 0, MIN(first + i * GROUP_SIZE, count - 1));
        targets[i] = at.target;
        values[i] = FILL ? filler : source[at.source];
    }
    UNROLL for (int i = 0; i < ITEMS; i++)
        if (first + i * GROUP_SIZE < count) target[targets[i]] = values[i];
}
