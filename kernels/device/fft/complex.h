// Complex arithmetic for the generated butterflies and the twiddles.

FUNCTION cplx times_minus_i(cplx z) { return make_cplx(z.im, -z.re); }
FUNCTION cplx signed_im(cplx z, real sign) { return make_cplx(z.re, z.im * sign); }

// z x + sum
FUNCTION cplx scaled_add(cplx z, real x, cplx sum) { return make_cplx(fma(z.re, x, sum.re), fma(z.im, x, sum.im)); }

// Multiplies v[q] by w^q, and by `first` too if `has_first`. powers[bit] is w^(2^bit).
// A few products cost less than a load for each point, and keep the tables small.
FUNCTION void apply_powers(cplx* v, int count, const cplx* powers, bool has_first, cplx first) {
    cplx factors[MAX_RADIX];
    factors[0] = first;
    if (has_first) v[0] = cplx_mul(v[0], first);
    UNROLL for (int q = 1; q < count; q++) {
        int rest = q & (q - 1), bit = q & 1 ? 0 : q & 2 ? 1 : q & 4 ? 2 : q & 8 ? 3 : q & 16 ? 4 : 5;
        factors[q] = rest || has_first ? cplx_mul(factors[rest], powers[bit]) : powers[bit];
        v[q] = cplx_mul(v[q], factors[q]);
    }
}
#define MAX_POWERS 6

// A real line of 2 m points is transformed as m complex pairs. Given bins k and m - k of the pairs'
// spectrum and a half turn -i exp(-pi i k / m), this gives twice those bins of the line's. With the
// conjugate turn it goes back.
FUNCTION void untangle(cplx* low, cplx* high, cplx half_turn) {
    cplx sum = cplx_add(*low, cplx_conj(*high));
    cplx difference = cplx_mul(cplx_sub(*low, cplx_conj(*high)), half_turn);
    *low = cplx_add(sum, difference);
    *high = cplx_conj(cplx_sub(sum, difference));
}
