// The packed operands that Hopper's tensor cores multiply. pack.cu writes them for wgmma.cu.
//
// A real becomes SPLIT_COUNT narrower numbers that add up to it, the largest first: three bf16 in BF16x3. A
// complex product is a real one of twice the depth: B's rows hold (re, im), and A has two rows, (re, -im) and
// (im, re).
//
// An operand is cut into blocks of a tile's rows by ROW_BYTES of k, k fastest. A block holds each split in
// turn, as shared memory will: row after row, with their 16-byte chunks swizzled against bank conflicts.

#define SPLIT_BYTES (SPLIT_FORMAT == I8_SPLITS ? 1 : SPLIT_FORMAT == TF32_SPLITS ? 4 : 2)
#define BLOCK_K (ROW_BYTES / SPLIT_BYTES)

// Whether the splits are made from f32, and so may not be good enough.
#define CONVERTED (sizeof(input_element) >= 4)
// Whether they are bytes less their zero, which only a wider format holds.
#define CENTRED (INPUT_IS_INTEGER && SPLIT_FORMAT == BF16_SPLITS)
// Whether each row is scaled so that its largest element is just within the range of f16.
#define SCALED (CONVERTED && SPLIT_FORMAT == F16_SPLITS)

FUNCTION int exponent_field(u32 bits) { return bits >> 23 & 255; }
FUNCTION int scaling_exponent(u32 amax) { return 127 + 14 - exponent_field(amax); }

// Each group of pack.cu reports its largest exponent field, and above it 255 less the least of a non-zero.
FUNCTION u32 range_of(u32 bits) {
    bool is_zero = bits << 1 == 0;
    return is_zero ? 0 : exponent_field(bits) | (255 - exponent_field(bits)) << 16;
}

FUNCTION u32 warp_range(u32 range) {
    return __reduce_max_sync(~0u, range & 0xffff) | __reduce_max_sync(~0u, range >> 16) << 16;
}

// Every non-zero magnitude in a range is at least 2^least_exponent, and under 2^top_exponent.
FUNCTION int top_exponent(u32 range) { return (int)(range & 255) - 126; }
FUNCTION int least_exponent(u32 range) { return 128 - (int)(range >> 16); }
