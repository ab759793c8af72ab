// x = a x modulo 2^59.

typedef struct { u64 x, multiplier; } engine_state;
#define LEAP_WORDS 2

FUNCTION void leap(engine_state* state, GLOBAL const u32* by) { state->x *= joined(by[1], by[0]); }

FUNCTION u64 next_output(engine_state* state) {
    u64 x = state->x;
    state->x *= state->multiplier;
    return x << 5 >> 5;
}
