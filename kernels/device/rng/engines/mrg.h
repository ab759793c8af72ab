// MRG32k3a (L'Ecuyer): two recurrences of order three, modulo 2^32 - 209 and 2^32 - 22853.

typedef struct { u32 x[3], y[3]; } engine_state;
// A 3 by 3 matrix for each, by rows.
#define LEAP_WORDS 18
#define X_GAP 209u
#define Y_GAP 22853u

// A smaller number that is the same modulo 2^32 - gap.
FUNCTION u64 fold(u64 value, u32 gap) { return (u64)(u32)(value >> 32) * gap + (u32)value; }

// The residue of a value whose high word times the gap is under 2^31.
FUNCTION u32 residue(u64 value, u32 gap) {
    u32 low = (u32)value, raised = (u32)(value >> 32) * gap + gap + low;
    return raised < low ? raised : raised - gap;
}

FUNCTION void transform(u32* vector, GLOBAL const u32* matrix, u32 gap) {
    u32 rows[3];
    UNROLL for (int i = 0; i < 3; i++) {
        u64 sum = 0;
        UNROLL for (int j = 0; j < 3; j++) sum = fold((u64)matrix[3 * i + j] * vector[j], gap) + sum;
        rows[i] = residue(sum, gap);
    }
    UNROLL for (int i = 0; i < 3; i++) vector[i] = rows[i];
}

FUNCTION void leap(engine_state* state, GLOBAL const u32* by) {
    transform(state->x, by, X_GAP);
    transform(state->y, by + 9, Y_GAP);
}

FUNCTION u64 next_output(engine_state* state) {
    u32 x = residue((u64)1403580u * state->x[1] + (u64)810728u * (-X_GAP - state->x[0]), X_GAP);
    u32 y = residue(fold((u64)527612u * state->y[2] + (u64)1370589u * (-Y_GAP - state->y[0]), Y_GAP), Y_GAP);
    engine_state next = {{state->x[1], state->x[2], x}, {state->y[1], state->y[2], y}};
    *state = next;
    return x < y ? x - y - X_GAP : x - y;
}
