// Unbiased integers below a count, by Lemire's method. `rejected` is 2^64 modulo the count.

// Lemire's method, with retries from the rejection substream.
FUNCTION u64 fair_below(u64 count, u64 rejected, u64 fraction, substream own) {
    for (u32 attempt = 1; fraction * count < rejected; attempt++)
        fraction = from_substream(own, FOR_DIGITS, attempt).first;
    return wide_high_product(fraction, count);
}

// floor(u count), where the digit is the start of u: (digit count + j) / RADIX, with j uniform below
// the count. The rejection substream gives j wherever it matters.
typedef struct { u64 value, rest; } scaled_digit;
FUNCTION scaled_digit scale_digit(u64 count, u32 digit) {
    u64 part = (u64)digit * (u32)(count % RADIX);
    scaled_digit own = {digit * (count / RADIX) + part / RADIX, part % RADIX};
    return own;
}
FUNCTION u64 uniform_below(u64 count, u64 rejected, u32 digit, substream own) {
    scaled_digit least = scale_digit(count, digit);
    if (count <= RADIX - least.rest) return least.value;
    u64 j = fair_below(count, rejected, from_substream(own, FOR_DIGITS, 0).first, own);
    return least.value + j / RADIX + (least.rest + j % RADIX >= RADIX);
}

FUNCTION u32 uniform_word(const u32* draw, substream own) {
    return WHOLE_WORDS ? digit_of(draw) : (u32)uniform_below((u64)1 << 32, 0, digit_of(draw), own);
}
