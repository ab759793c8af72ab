// Words that the host has taken from the operating system.

FUNCTION block engine_block(engine_state state, GLOBAL const u32* table, u32 step) {
    return ((GLOBAL const block*)table)[state.counter_low + step];
}
