// What the kernels of quantiles share.

#define WIDTH (8 * REAL_BYTES)
#define TOP_BIT ((real_bits)1 << (WIDTH - 1))

// Keys are in the order of their numbers.
FUNCTION real_bits key_of(real x) { return bits_of(x) ^ (-(bits_of(x) >> (WIDTH - 1)) | TOP_BIT); }
FUNCTION real number_of(real_bits key) { return real_from_bits(key & TOP_BIT ? key ^ TOP_BIT : ~key); }

// NumPy's rule, without its overflow.
FUNCTION real between(real a, real b, real t) {
    if (t == 0 || a == b) return a;
    if (!isfinite(b - a)) return a * (1 - t) + b * t;
    return t < REAL(0.5) ? a + (b - a) * t : b - (b - a) * (1 - t);
}
