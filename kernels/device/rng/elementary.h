// Elementary functions that give the same bits on every device and in rng/src/elementary.rs.
// They use only integer operations, add, multiply, fma and a correctly rounded square root.
// The polynomials come from kernels/src/polynomials.rs.

#define WIDTH (8 * REAL_BYTES)
#if REAL_BYTES == 8
typedef i64 signed_bits;
#define FRACTION_BITS 52
#define BITS_TO_UNIT 0x1p-64
#else
typedef i32 signed_bits;
#define FRACTION_BITS 23
#define BITS_TO_UNIT 0x1p-32f
#endif

// For zero or a normal x.
FUNCTION real exact_sqrt(real x) {
    real root = sqrt(x);
#if REAL_BYTES == 4 && !EXACT_F32_SQRT
    // The device's root may be 3 ulps off. A Newton step brings it within one; the signs of two
    // exact residuals then pick the nearest (Tuckerman's test).
    if (x == 0) return x;
    root = fma(fma(-root, root, x), 0.5f / root, root);
    real below = real_from_bits(bits_of(root) - 1), above = real_from_bits(bits_of(root) + 1);
    if (fma(-root, below, x) <= 0) return below;
    if (fma(-root, above, x) > 0) return above;
#endif
    return root;
}

// The natural logarithm of a positive normal x = 2^exponent (1 + f), with 1 + f within a factor
// of the root of two from one.
FUNCTION real portable_log(real x) {
    real_bits shifted = bits_of(x) - bits_of(REAL(0.70710678118654752440));
    i32 exponent = (i32)((signed_bits)shifted >> FRACTION_BITS);
    real f = real_from_bits(bits_of(x) - ((real_bits)exponent << FRACTION_BITS)) - 1;
    return fma((real)exponent, REAL(0.69314718055994530942), fma(f * f, LOG_POLYNOMIAL(f), f));
}

// The cosine and sine of `turn` / 2^WIDTH of a full turn.
FUNCTION cplx unit_circle(real_bits turn) {
    u32 quadrant = (u32)((turn + ((real_bits)1 << (WIDTH - 3))) >> (WIDTH - 2));
    real t = (real)(signed_bits)(turn << 2) * BITS_TO_UNIT, square = t * t;
    real sine = t * SINE_POLYNOMIAL(square), cosine = fma(square, COSINE_POLYNOMIAL(square), REAL(1.0));
    cplx point = quadrant & 1 ? make_cplx(-sine, cosine) : make_cplx(cosine, sine);
    return quadrant & 2 ? make_cplx(-point.re, -point.im) : point;
}
