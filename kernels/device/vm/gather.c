// output = x, with one of its axes replaced by the axes of an array of indices.

// The output's axes, the densest first, with the stride that each array has along them.
typedef struct { i64 length, output, x, indices; } gather_axis;
typedef struct { gather_axis at[RANK]; } gather_axes;

KERNEL gather(i64 count, gather_axes axes, u64 limit, i64 step, MEMORY(const element, x), MEMORY(const input_element, indices),
              MEMORY(element, output), FAULT_WORD) {
    BIND(x);
    BIND(indices);
    BIND(output);
    BIND(fault_word);
    u64 rest = (u64)group_id() * GROUP_SIZE + local_id();
    if (rest >= count) return;
    UNROLL for (int axis = 0; axis < RANK; axis++) {
        u64 outer = axis + 1 < RANK ? quotient(rest, axes.at[axis].length) : 0;
        i64 own = rest - outer * axes.at[axis].length;
        x += own * axes.at[axis].x;
        indices += own * axes.at[axis].indices;
        output += own * axes.at[axis].output;
        rest = outer;
    }
    u64 index = IS_UNSIGNED_WORD ? (u64)(u32)*indices : (u64)(i64)*indices;
    if (device_assert(index < limit)) *output = x[(i64)index * step];
}
