// ARS-5 (Salmon, Moraes, Dror and Shaw): five rounds of AES, with round keys from a Weyl sequence.
// `table` holds the column that a round makes of each byte in the top row: its substitute times 2, 1, 1 and 3.

FUNCTION block engine_block(engine_state state, GLOBAL const u32* table, u32 step) {
    block columns = counter_at(state, step);
    UNROLL for (int r = 0; r <= 5; r++) {
        u64 key[2] = {state.key_low + r * (u64)0x9E3779B97F4A7C15, state.key_high + r * (u64)0xBB67AE8584CAA73B};
        block next;
        UNROLL for (int c = 0; c < 4; c++) {
            u32 column = r == 0 ? columns.at[c] : 0;
            UNROLL for (int row = 0; row < (r == 0 ? 0 : 4); row++) {
                u32 mixed = table[columns.at[(c + row) % 4] >> 8 * row & 0xFF];
                column ^= r == 5 ? (mixed >> 8 & 0xFF) << 8 * row : mixed << 8 * row | mixed >> (32 - 8 * row) % 32;
            }
            next.at[c] = column ^ (u32)(key[c / 2] >> c % 2 * 32);
        }
        columns = next;
    }
    return columns;
}
