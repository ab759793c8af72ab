// output = x, with one of its axes replaced by the axes of an array of indices. A negative index counts from the
// end. One that is out of bounds gives `undefined`, and is reported.

// The output's axes, the densest first.
typedef struct { gather_axis at[RANK]; } gather_axes;

KERNEL gather(GATHER_PARAMETERS) {
    BIND(x);
    BIND(indices);
    BIND(output);
    BIND(status);
    u64 rest = (u64)group_id() * GROUP_SIZE + local_id();
    if (rest >= count) return;
    i64 item = 0;
    UNROLL for (int axis = 0; axis < RANK; axis++) {
        u64 outer = axis + 1 < RANK ? quotient(rest, axes.at[axis].length) : 0;
        i64 own = rest - outer * axes.at[axis].length;
        x += own * axes.at[axis].x;
        indices += own * axes.at[axis].indices;
        output += own * axes.at[axis].output;
        item += own * axes.at[axis].item;
        rest = outer;
    }
    i64 given = IS_UNSIGNED && sizeof(input_element) == 4 ? (i64)(u32)*indices : (i64)*indices;
    u64 index = !IS_UNSIGNED && given < 0 ? given + limit : given;
    if (index < limit) {
        *output = x[(i64)index * step];
        return;
    }
    *output = undefined;
    report_failure(status, failure_kind, item, given, limit);
}
