// Forward transforms of 2, 4, 8 and 16 points in registers, in place and in natural order.
// Point i is v[i * stride].

#define ROOT_HALF REAL(0.70710678118654752440)
#define COS_SIXTEENTH REAL(0.92387953251128675613)
#define SIN_SIXTEENTH REAL(0.38268343236508977173)

// z exp(-2 pi i turns / 16), for a constant `turns` below 8.
FUNCTION cplx rotate_sixteenths(cplx z, int turns) {
    if (turns >= 4) z = make_cplx(z.im, -z.re);
    if (turns % 4 == 1) return cplx_mul(z, make_cplx(COS_SIXTEENTH, -SIN_SIXTEENTH));
    if (turns % 4 == 2) return cplx_scale(make_cplx(z.re + z.im, z.im - z.re), ROOT_HALF);
    if (turns % 4 == 3) return cplx_mul(z, make_cplx(SIN_SIXTEENTH, -COS_SIXTEENTH));
    return z;
}

// Joins the transforms of the even and the odd points into one of `points`.
FUNCTION void join_halves(cplx* v, int stride, int points) {
    cplx joined[16];
    UNROLL for (int k = 0; k < points / 2; k++) {
        cplx even = v[2 * k * stride], odd = rotate_sixteenths(v[(2 * k + 1) * stride], k * 16 / points);
        joined[k] = cplx_add(even, odd);
        joined[k + points / 2] = cplx_sub(even, odd);
    }
    UNROLL for (int k = 0; k < points; k++) v[k * stride] = joined[k];
}

FUNCTION void butterfly(cplx* v, int stride, int radix) {
    if (radix >= 2) UNROLL for (int i = 0; i < radix / 2; i++) join_halves(v + i * stride, radix / 2 * stride, 2);
    if (radix >= 4) UNROLL for (int i = 0; i < radix / 4; i++) join_halves(v + i * stride, radix / 4 * stride, 4);
    if (radix >= 8) UNROLL for (int i = 0; i < radix / 8; i++) join_halves(v + i * stride, radix / 8 * stride, 8);
    if (radix >= 16) join_halves(v, stride, 16);
}
