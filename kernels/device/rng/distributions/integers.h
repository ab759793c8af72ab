// Uniform integers and bits. rng/src/distributions/integers.rs is the host's side.

enum { RANGE, UNIFORM_BITS, RAW_BITS, DIGITS, WIDE_RANGE };

typedef struct { u64 start, count, rejected; } distribution;

FUNCTION bool sample(distribution d, GLOBAL const u64* table, const u32* draws, substream own, i64 index,
                     output_element* values, bool is_quick) {
    if (is_quick) {
        scaled_digit least = scale_digit(d.count, digit_of(draws));
        values[0] = (output_element)(d.start
            + (VARIATE == WIDE_RANGE ? wide_high_product(wide_fraction(draws), d.count) : least.value));
        return VARIATE == WIDE_RANGE ? wide_fraction(draws) * d.count >= d.rejected : d.count <= RADIX - least.rest;
    }
    u64 value = VARIATE == RAW_BITS       ? draws[0]
                : VARIATE == DIGITS       ? digit_of(draws)
                : VARIATE == UNIFORM_BITS ? uniform_word(draws, own)
                : VARIATE == WIDE_RANGE   ? d.start + fair_below(d.count, d.rejected, wide_fraction(draws), own)
                                      : d.start + uniform_below(d.count, d.rejected, digit_of(draws), own);
    if (DRAWS == 2)
        value |= (u64)uniform_word(draws + DRAW_WORDS, substream_at(own.start, own.offset + DRAW_WORDS)) << 32;
    values[0] = (output_element)value;
    return true;
}
