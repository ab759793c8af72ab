// PCG64 DXSM (O'Neill): x = a x + increment modulo 2^128, and a hash of x.

typedef struct { u64 low, high; } u128;
typedef struct { u128 x, increment; } engine_state;
// The factors of x and of the increment.
#define LEAP_WORDS 8
#define MULTIPLIER ((u64)0xDA942042E4DD58B5)

FUNCTION u128 long_mul_add(u128 a, u128 b, u128 c) {
    u128 sum = {a.low * b.low + c.low, wide_high_product(a.low, b.low) + a.low * b.high + a.high * b.low + c.high};
    sum.high += sum.low < c.low;
    return sum;
}

FUNCTION void leap(engine_state* state, GLOBAL const u32* by) {
    u128 of_x = {joined(by[1], by[0]), joined(by[3], by[2])};
    u128 of_increment = {joined(by[5], by[4]), joined(by[7], by[6])};
    u128 zero = {0, 0};
    state->x = long_mul_add(state->x, of_x, long_mul_add(state->increment, of_increment, zero));
}

FUNCTION u64 next_output(engine_state* state) {
    u128 x = state->x, multiplier = {MULTIPLIER, 0};
    state->x = long_mul_add(x, multiplier, state->increment);
    u64 hash = (x.high ^ x.high >> 32) * MULTIPLIER;
    return (hash ^ hash >> 48) * (x.low | 1);
}
