// The sampler of the uniform distribution. docs/rng.md defines the stream.

// The start and the width are divided by `factor`, which is 2 where the width would overflow.
typedef struct { real start, width, factor, largest; } distribution;

FUNCTION pack sample(distribution d, words draw) {
    pack values;
    UNROLL for (int i = 0; i < PACK; i++) {
        real_bits bits = (random_bits(draw, i) ^ (real_bits)1 << (WIDTH - 1)) >> (WIDTH - FRACTION_BITS - 1);
        real unit = (real)bits * (BITS_TO_UNIT * (1 << (WIDTH - FRACTION_BITS - 1)));
        real value = fma(unit, d.width, d.start) * d.factor;
        values.at[i] = MIN(value, d.largest);
    }
    return values;
}
