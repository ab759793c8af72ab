// Gamma variates, by Marsaglia and Tsang. A shape under one is raised by one, and the variate is
// then scaled by exp(-E boost), where E is exponential and `boost` is one over the shape.

typedef struct { real d, c, boost; } gamma_shape;

// Before the boost. The first attempt takes the two given fractions. The quick form gives NaN unless a bound
// shows that this one succeeds.
FUNCTION real raised_gamma(gamma_shape shape, real_bits normal, real_bits level, substream own, u32 purpose,
                           bool is_quick) {
    for (u32 attempt = 1;; attempt++) {
        real y = shape.c * normal_quantile(normal, is_quick), root = 1 + y;
        // The excess is at least -y^4 / 4 min(root, 1), and ln u at most u - 1. The margin is above any
        // rounding, so this bound changes no outcome.
        bool is_accepted =
            (1 - unit_of(level)) * MIN(root, 1) >= fma(REAL(0.75) * shape.d * (y * y), y * y, REAL(0.001));
        if (is_quick)
            return is_accepted & is_central(normal) ? shape.d * (root * root * root) : real_from_bits(~SIGN_BIT);
        if (!is_accepted && root > 0) {
            // Their test, with the terms that cancel taken out, so that it holds for large shapes too.
            real excess = fma(y * y, fma(y, REAL(-0.33333333333333333333), REAL(0.5)), log_remainder(y));
            is_accepted = portable_log(unit_of(level)) <= 3 * shape.d * excess;
        }
        if (is_accepted) return shape.d * (root * root * root);
        fractions next = from_substream(own, purpose, attempt);
        normal = leading_part(next.first);
        level = leading_part(next.second);
    }
}

// Minus the logarithm of the boost's factor.
FUNCTION real gamma_decay(gamma_shape shape, u64 fraction) {
    return standard_exponential(leading_part(fraction)) * shape.boost;
}

FUNCTION real standard_gamma(gamma_shape shape, real_bits normal, real_bits level, substream own, bool is_quick) {
    real raised = raised_gamma(shape, normal, level, own, FOR_GAMMA, is_quick);
    if (shape.boost == 0) return raised;
    return flushed(raised * portable_exp(-gamma_decay(shape, from_substream(own, FOR_BOOST, 0).first)));
}
