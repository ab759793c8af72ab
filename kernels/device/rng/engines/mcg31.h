// x = a x modulo 2^31 - 1.

typedef struct { u32 x, multiplier; } engine_state;
#define LEAP_WORDS 1

FUNCTION u32 modular_product(u32 a, u32 b) {
    u64 product = (u64)a * b;
    u32 sum = (u32)(product >> 31) + ((u32)product & 0x7FFFFFFF), less = sum - 0x7FFFFFFF;
    return MIN(sum, less);
}

FUNCTION void leap(engine_state* state, GLOBAL const u32* by) { state->x = modular_product(state->x, *by); }

FUNCTION u64 next_output(engine_state* state) {
    u32 x = state->x;
    state->x = modular_product(x, state->multiplier);
    return x;
}
