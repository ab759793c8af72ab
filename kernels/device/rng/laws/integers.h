// Uniform integers and bits. rng/src/laws/integers.rs is the host's side.

enum { RANGE, UNIFORM_BITS, RAW_BITS, DIGITS, WIDE_RANGE };

// `rejected` is 2^64 modulo the count.
typedef struct { u64 start, count, rejected; } distribution;

// Lemire's method, with retries from the reserve.
FUNCTION u64 fair_below(u64 count, u64 rejected, u64 fraction, reserve own) {
    for (u32 attempt = 1; fraction * count < rejected; attempt++) fraction = from_reserve(own, FOR_DIGITS, attempt).first;
    return wide_high_product(fraction, count);
}

// floor(u count), where the digit is the start of u: (digit count + j) / RADIX, with j uniform below
// the count. The reserve gives j wherever it matters.
FUNCTION u64 uniform_below(u64 count, u64 rejected, u32 digit, reserve own) {
    u64 part = (u64)digit * (u32)(count % RADIX), value = digit * (count / RADIX) + part / RADIX, rest = part % RADIX;
    if (count <= RADIX - rest) return value;
    u64 j = fair_below(count, rejected, from_reserve(own, FOR_DIGITS, 0).first, own);
    return value + j / RADIX + (rest + j % RADIX >= RADIX);
}

FUNCTION u32 uniform_word(const u32* draw, reserve own) {
    return WHOLE_WORDS ? digit_of(draw) : (u32)uniform_below((u64)1 << 32, 0, digit_of(draw), own);
}

FUNCTION void sample(distribution d, GLOBAL const u64* table, const u32* draws, reserve own, i64 index, output_element* values) {
    u64 value = LAW == RAW_BITS       ? draws[0]
                : LAW == DIGITS       ? digit_of(draws)
                : LAW == UNIFORM_BITS ? uniform_word(draws, own)
                : LAW == WIDE_RANGE   ? d.start + fair_below(d.count, d.rejected, wide_fraction(draws), own)
                                      : d.start + uniform_below(d.count, d.rejected, digit_of(draws), own);
    if (DRAWS == 2) value |= (u64)uniform_word(draws + DRAW_WORDS, reserve_at(own.start, own.offset + DRAW_WORDS)) << 32;
    values[0] = (output_element)value;
}
