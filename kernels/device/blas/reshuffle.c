// One of the three passes that transpose a dense row-major m by n matrix where it lies, each of
// which keeps elements in their row or in their column (Catanzaro, Keller and Garland, 2014).
//
// Element (i, j) must end at position j m + i. With `period` = n / gcd(m, n), column j is rotated
// down by j / period. Then no two elements of a row need the same column, so they move to their
// columns, and last to their rows. `copy` holds the panel that a launch rewrites.

FUNCTION u64 modulo(u64 a, u64 b) { return a - quotient(a, b) * b; }

KERNEL reshuffle(RESHUFFLE_PARAMETERS) {
    BIND(copy);
    BIND(memory);
    i64 index = (i64)group_id() * GROUP_SIZE + local_id(), width = copy_shape.columns;
    if (index >= copy_shape.rows * width) return;
    i64 row = t.first_row + quotient(index, width), column = t.first_column + modulo(index, width);

    if (t.pass == SHUFFLE_COLUMNS) {
        i64 position = row * t.n + column, j = quotient(position, t.m), i = position - j * t.m;
        index += (modulo(i + quotient(j, t.period), t.m) - row) * width;
    } else {
        i64 i = modulo(row + t.m - quotient(column, t.period), t.m);
        if (t.pass == ROTATE_COLUMNS) index += (i - row) * width;
        else column = modulo(column * t.m + i, t.n);
    }
    memory[(row * t.n + column) * t.stride] = copy[index];
}
