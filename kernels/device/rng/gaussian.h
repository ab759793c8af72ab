// The sampler of the normal distribution, by Box and Muller. docs/rng.md defines the stream.

typedef struct { real mean, deviation; } distribution;

FUNCTION pack sample(distribution d, words draw) {
    pack values;
    UNROLL for (int i = 0; i < PACK; i += 2) {
        // The half step keeps the logarithm's argument above zero.
        real unit = fma((real)random_bits(draw, i), BITS_TO_UNIT, BITS_TO_UNIT / 2);
        real radius = exact_sqrt(-2 * portable_log(unit));
        cplx direction = unit_circle(random_bits(draw, i + 1));
        values.at[i] = fma(radius * direction.im, d.deviation, d.mean);
        values.at[i + 1] = fma(radius * direction.re, d.deviation, d.mean);
    }
    return values;
}
