// Elementary functions that give the same bits on every device and in rng/src/elementary.rs.
// They use only integer operations, add, multiply, fma and a correctly rounded square root.
// The polynomials come from kernels/src/polynomials.rs.

#define WIDTH (8 * REAL_BYTES)
#if REAL_BYTES == 8
typedef i64 signed_bits;
#define FRACTION_BITS 52
#define BITS_TO_UNIT 0x1p-64
#define LEAST_NORMAL 0x1p-1022
// NVIDIA's cards spend two instructions on a 64-bit literal, and one on a load from constant memory.
#define TERMS CONSTANT_MEMORY
#else
typedef i32 signed_bits;
#define FRACTION_BITS 23
#define BITS_TO_UNIT 0x1p-32f
#define LEAST_NORMAL 0x1p-126f
#define TERMS CONSTANT
#endif
#define SIGN_BIT ((real_bits)1 << (WIDTH - 1))
#define LN_2 REAL(0.69314718055994530942)

#define POLYNOMIAL(name) \
    TERMS real name##_terms[] = name##_coefficients; \
    FUNCTION real name(real x) { \
        real sum = name##_terms[0]; \
        UNROLL for (u32 i = 1; i < sizeof(name##_terms) / sizeof(real); i++) sum = fma(sum, x, name##_terms[i]); \
        return sum; \
    }
POLYNOMIAL(log_polynomial)
POLYNOMIAL(sine_polynomial)
POLYNOMIAL(cosine_polynomial)
POLYNOMIAL(exp_polynomial)
POLYNOMIAL(quantile_polynomial)
POLYNOMIAL(quantile_tail_polynomial)

// Some devices lose subnormals, and one that is rounded up to the least normal number. So all do.
FUNCTION real flushed(real x) { return fabs(x) <= LEAST_NORMAL ? 0 : x; }

// Of a positive x far from the ends of the range.
FUNCTION real exact_sqrt(real x) {
#if __CUDA_ARCH__ == 900
    // The steps of this card's own root. Its branch for extreme numbers would keep samples from overlapping.
    real inverse;
#if REAL_BYTES == 4
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(x));
#else
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(x));
    real error = fma(-x, inverse * inverse, 1.0);
    inverse = fma(fma(error, 0.375, 0.5), inverse * error, inverse);
#endif
    real root = x * inverse;
    root = fma(fma(-root, root, x), inverse * REAL(0.5), root);
#else
    real root = sqrt(x);
#endif
#if REAL_BYTES == 4 && !EXACT_F32_SQRT
    // The device's root may be 3 ulps off. A Newton step brings it within one; the signs of two
    // exact residuals then pick the nearest (Tuckerman's test).
    root = fma(fma(-root, root, x), 0.5f / root, root);
    real below = real_from_bits(bits_of(root) - 1), above = real_from_bits(bits_of(root) + 1);
    if (fma(-root, below, x) <= 0) return below;
    if (fma(-root, above, x) > 0) return above;
#endif
    return root;
}

// Of a positive x far from the ends of the range. Negated bits are within a sixteenth of it, and
// each Newton step squares the error.
FUNCTION real reciprocal(real x) {
    real y = real_from_bits(2 * bits_of(REAL(1.0)) - ((real_bits)1 << FRACTION_BITS) / 10 - bits_of(x));
    UNROLL for (int step = 0; step < 2 + REAL_WORDS; step++) y = fma(y, fma(-x, y, REAL(1.0)), y);
    return y;
}

// x = 2^exponent (1 + f), with 1 + f within a factor of the root of two from one.
typedef struct { i32 exponent; real f; } reduced;
FUNCTION reduced reduce_for_log(real x) {
    real_bits shifted = bits_of(x) - bits_of(REAL(0.70710678118654752440));
    i32 exponent = (i32)((signed_bits)shifted >> FRACTION_BITS);
    reduced parts = {exponent, real_from_bits(bits_of(x) - ((real_bits)exponent << FRACTION_BITS)) - 1};
    return parts;
}
FUNCTION real log_of_parts(i32 exponent, real f) { return fma((real)exponent, LN_2, fma(f * f, log_polynomial(f), f)); }

// The natural logarithm of a positive normal x.
FUNCTION real portable_log(real x) {
    reduced parts = reduce_for_log(x);
    return log_of_parts(parts.exponent, parts.f);
}

// ln(1 + y) - y for y > -1, without cancellation.
FUNCTION real log_remainder(real y) {
    reduced parts = reduce_for_log(1 + y);
    real f = parts.exponent ? parts.f : y;
    return fma(f * f, log_polynomial(f), fma((real)parts.exponent, LN_2, f - y));
}

// For x from EXP_LOWEST to EXP_HIGHEST.
FUNCTION real moderate_exp(real x) {
    const real ROUNDER = REAL(1.5) * ((real_bits)1 << FRACTION_BITS);
    real shifted = fma(x, REAL(1.44269504088896340736), ROUNDER), n = shifted - ROUNDER;
    real r = fma(-n, LN_2_REST, fma(-n, LN_2, x));
    real power = fma(fma(exp_polynomial(r), r, REAL(1.0)), r, REAL(1.0));
    return real_from_bits(bits_of(power) + (bits_of(shifted) << FRACTION_BITS));
}

// Zero where the result would be subnormal.
FUNCTION real portable_exp(real x) {
    real result = moderate_exp(x);
    return x < EXP_LOWEST ? 0 : x > EXP_HIGHEST ? real_from_bits(bits_of(REAL(1.0)) | bits_of(REAL(2.0))) : result;
}

// The middle of a fraction's last step. It is above zero, but may be rounded to one.
FUNCTION real unit_of(real_bits fraction) { return fma((real)fraction, BITS_TO_UNIT, BITS_TO_UNIT / 2); }

// Minus the logarithm of that middle, from the complement where it is near one. It is above zero.
FUNCTION real standard_exponential(real_bits fraction) {
    reduced parts = reduce_for_log(unit_of(fraction));
    return -log_of_parts(parts.exponent, parts.exponent ? parts.f : -unit_of(~fraction));
}

FUNCTION bool is_upper_half(real_bits fraction) { return (signed_bits)fraction < 0; }

// Twice the distance to the nearer of zero and one.
FUNCTION real_bits folded(real_bits fraction) { return (is_upper_half(fraction) ? ~fraction : fraction) << 1; }

// The cosine and sine of t quarter turns, for |t| up to a half.
FUNCTION cplx near_axis(real t) {
    real square = t * t;
    return make_cplx(fma(square, cosine_polynomial(square), REAL(1.0)), t * sine_polynomial(square));
}

// The point at `turn` / 2^WIDTH of a full turn.
FUNCTION cplx on_circle(real radius, real_bits turn) {
    real_bits rounded = turn + (SIGN_BIT >> 2);
    cplx point = near_axis((real)(signed_bits)(turn << 2) * BITS_TO_UNIT);
    point = rounded & SIGN_BIT >> 1 ? make_cplx(-point.im, point.re) : point;
    return cplx_scale(point, real_from_bits(bits_of(radius) ^ (rounded & SIGN_BIT)));
}

// Twice the middle of a fraction's step, less the nearer of zero and two.
FUNCTION real doubled(real_bits fraction) { return fma((real)(signed_bits)fraction, 2 * BITS_TO_UNIT, BITS_TO_UNIT); }

FUNCTION bool is_central(real_bits fraction) { return fabs(doubled(fraction)) > REAL(0x1p-10); }

// With x = 2u - 1, the quantile is x times a smooth function of w = -ln(1 - x^2), after Giles. The
// quick form serves a central fraction.
FUNCTION real normal_quantile(real_bits fraction, bool is_quick) {
    real tails = fabs(doubled(fraction));
    real x = doubled(fraction ^ SIGN_BIT);
    real w = -portable_log(fma(tails, fabs(x), tails));
    if (is_quick || w < REAL(6.25)) return x * quantile_polynomial(w - REAL(3.125));
    return x * quantile_tail_polynomial(exact_sqrt(w) - QUANTILE_TAIL_MIDDLE);
}
