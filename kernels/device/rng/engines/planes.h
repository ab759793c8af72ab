// Word p of row i of the planes holds bit p of a sequence's words 32 i to 32 i + 31.

// Counts fours of words. Each 16 rows are so arranged that the eight lanes of jump_bits.cu which load
// together, from four rows that lie four apart, touch few cache lines.
FUNCTION u32 place_of_planes(u32 row, u32 four) { return row / 16 * 128 + row % 4 * 32 + four * 4 + row / 4 % 4; }
