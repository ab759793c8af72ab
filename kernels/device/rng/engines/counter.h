// The state of an engine whose blocks are a function of a key and a counter.

typedef struct { u64 key_low, key_high, counter_low, counter_high; } engine_state;

FUNCTION engine_state engine_advanced(engine_state start, u64 blocks) {
    engine_state state = start;
    state.counter_low += blocks;
    state.counter_high += state.counter_low < blocks;
    return state;
}

// Whether the next `blocks` counters differ only in their lowest word.
FUNCTION bool engine_is_near(engine_state state, u32 blocks) { return (u32)state.counter_low <= ~blocks; }

// The counter `step` further on, which must be near. Work-items that share a state then share part of
// the first rounds.
FUNCTION block counter_at(engine_state state, u32 step) {
    u64 low = state.counter_low, high = state.counter_high;
    block counter = {{(u32)low + step, (u32)(low >> 32), (u32)high, (u32)(high >> 32)}};
    return counter;
}
