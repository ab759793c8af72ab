// Uniform integers and bits. rng/src/laws/integers.rs is the host's side.

enum { RANGE, UNIFORM_BITS, RAW_BITS, DIGITS };

// `rejected` is 2^64 modulo the count.
typedef struct { u64 start, count, rejected; } distribution;

// floor(u count), where the digit is the start of u: (digit count + j) / RADIX, with j uniform below
// the count. The reserve gives j, by Lemire's method, wherever it matters.
FUNCTION u64 uniform_below(u64 count, u64 rejected, u32 digit, reserve own) {
    u64 part = (u64)digit * (u32)(count % RADIX), value = digit * (count / RADIX) + part / RADIX, rest = part % RADIX;
    if (count <= RADIX - rest) return value;
    for (u32 attempt = 0;; attempt++) {
        u64 fraction = from_reserve(own, FOR_DIGITS, attempt).first, j = wide_high_product(fraction, count);
        if (fraction * count >= rejected) return value + j / RADIX + (rest + j % RADIX >= RADIX);
    }
}

FUNCTION u32 uniform_word(const u32* draw, reserve own) {
    return WHOLE_WORDS ? digit_of(draw) : (u32)uniform_below((u64)1 << 32, 0, digit_of(draw), own);
}

FUNCTION void sample(distribution d, GLOBAL const u64* table, const u32* draws, reserve own, i64 index, output_element* values) {
    u64 value = LAW == RAW_BITS       ? draws[0]
                : LAW == DIGITS       ? digit_of(draws)
                : LAW == UNIFORM_BITS ? uniform_word(draws, own)
                                      : d.start + uniform_below(d.count, d.rejected, digit_of(draws), own);
    if (DRAWS == 2) value |= (u64)uniform_word(draws + DRAW_WORDS, reserve_after(own, DRAW_WORDS)) << 32;
    values[0] = (output_element)value;
}
