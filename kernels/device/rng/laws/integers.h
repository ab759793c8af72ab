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
typedef struct { u64 value, rest; } scaled_digit;
FUNCTION scaled_digit scale_digit(u64 count, u32 digit) {
    u64 part = (u64)digit * (u32)(count % RADIX);
    scaled_digit own = {digit * (count / RADIX) + part / RADIX, part % RADIX};
    return own;
}
FUNCTION u64 uniform_below(u64 count, u64 rejected, u32 digit, reserve own) {
    scaled_digit least = scale_digit(count, digit);
    if (count <= RADIX - least.rest) return least.value;
    u64 j = fair_below(count, rejected, from_reserve(own, FOR_DIGITS, 0).first, own);
    return least.value + j / RADIX + (least.rest + j % RADIX >= RADIX);
}

FUNCTION u32 uniform_word(const u32* draw, reserve own) {
    return WHOLE_WORDS ? digit_of(draw) : (u32)uniform_below((u64)1 << 32, 0, digit_of(draw), own);
}

FUNCTION bool sample(distribution d, GLOBAL const u64* table, const u32* draws, reserve own, i64 index, output_element* values, bool is_quick) {
    if (is_quick) {
        scaled_digit least = scale_digit(d.count, digit_of(draws));
        values[0] = (output_element)(d.start + (LAW == WIDE_RANGE ? wide_high_product(wide_fraction(draws), d.count) : least.value));
        return LAW == WIDE_RANGE ? wide_fraction(draws) * d.count >= d.rejected : d.count <= RADIX - least.rest;
    }
    u64 value = LAW == RAW_BITS       ? draws[0]
                : LAW == DIGITS       ? digit_of(draws)
                : LAW == UNIFORM_BITS ? uniform_word(draws, own)
                : LAW == WIDE_RANGE   ? d.start + fair_below(d.count, d.rejected, wide_fraction(draws), own)
                                      : d.start + uniform_below(d.count, d.rejected, digit_of(draws), own);
    if (DRAWS == 2) value |= (u64)uniform_word(draws + DRAW_WORDS, reserve_at(own.start, own.offset + DRAW_WORDS)) << 32;
    values[0] = (output_element)value;
    return true;
}
