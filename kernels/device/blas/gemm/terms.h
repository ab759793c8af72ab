// The terms that Hopper's tensor cores multiply, and their layout. pack.cu writes it for wgmma.cu.
//
// A real becomes PLANES terms that add up to it, the largest first. A complex product is a real one
// of twice the depth: B's rows hold (re, im), and A has two rows, (re, -im) and (im, re).
//
// An operand is cut into blocks of a tile's rows by ROW_BYTES of k, k fastest. A block holds each
// plane in turn, as shared memory will: row after row, with their 16-byte chunks swizzled.

#define TERM_BYTES (TERMS == I8_TERMS ? 1 : TERMS == TF32_TERMS ? 4 : 2)
#define BLOCK_K (ROW_BYTES / TERM_BYTES)

// Whether the terms are made from f32, and so may not be good enough.
#define CONVERTED (sizeof(input_element) >= 4)
// Whether they are bytes less their zero, which only a wider format holds.
#define CENTRED (INPUT_IS_INTEGER && TERMS == BF16_TERMS)
// Whether each row is scaled so that its largest element is just within the range of f16.
#define SCALED (CONVERTED && TERMS == F16_TERMS)

FUNCTION int exponent_field(u32 bits) { return bits >> 23 & 255; }
FUNCTION int scaling_exponent(u32 peak) { return 127 + 14 - exponent_field(peak); }

// Each group of pack.cu reports its largest exponent field, and above it 255 less the least of a non-zero.
FUNCTION u32 range_of(u32 bits) { return bits << 1 ? exponent_field(bits) | (255 - exponent_field(bits)) << 16 : 0; }
FUNCTION u32 warp_range(u32 range) { return __reduce_max_sync(~0u, range & 0xffff) | __reduce_max_sync(~0u, range >> 16) << 16; }
