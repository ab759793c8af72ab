// Philox4x32-10 as a counter-based engine.

FUNCTION block engine_block(engine_state state, GLOBAL const u32* table, u32 step) {
    return philox(state.key_low, counter_at(state, step));
}
