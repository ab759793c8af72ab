// Poisson counts whose means are in a table, or are gamma variates.

enum { GIVEN_MEANS, GAMMA_MEANS };

typedef struct { gamma_shape shape; double scale; } distribution;

FUNCTION bool sample(distribution d, GLOBAL const u64* table, const u32* draws, substream own, i64 index,
                     output_element* values, bool is_quick) {
    fractions pair = first_attempt(digit_of(draws), own);
    count_distribution dist = {0, 0, 0, 0};
    if (VARIATE == GIVEN_MEANS) {
        dist.mean = f64_from_bits(table[index]);
    } else {
        dist.mean = d.scale * standard_gamma(d.shape, pair.first, pair.second, own, false);
        pair = from_substream(own, FOR_COUNT, 0);
    }
    values[0] = draw_count(dist, pair, own);
    return true;
}
