// The laws of real numbers: a standard variate, scaled and shifted. rng/src/laws/continuous.rs is
// the host's side. Unless GUARDED, the parameters rule out overflow and subnormal results.

enum { UNIFORM, GAUSSIAN, LOGNORMAL, EXPONENTIAL, LAPLACE, WEIBULL, CAUCHY, RAYLEIGH, GUMBEL, GAMMA, BETA };

// The location and the scale are divided by `factor`, which is 2 where the scale would overflow.
typedef struct {
    real location, scale, factor, lowest, highest;
    real inner_scale, inner_location;
    gamma_shape shapes[2];
} distribution;

FUNCTION real cauchy_size(real_bits tails) {
    bool is_small = is_upper_half(tails);
    cplx point = near_axis(unit_of(is_small ? ~tails : tails));
    return (is_small ? point.im : point.re) * reciprocal(is_small ? point.re : point.im);
}

// Both gamma variates may underflow, so only the ratio of their boosts is applied.
FUNCTION real standard_beta(distribution d, const u32* draws, reserve own, bool is_quick) {
    real x = raised_gamma(d.shapes[0], fraction_of(draws), fraction_of(draws + DRAW_WORDS), own, FOR_GAMMA, is_quick);
    real y = raised_gamma(d.shapes[1], fraction_of(draws + 2 * DRAW_WORDS), fraction_of(draws + 3 * DRAW_WORDS), own, FOR_SECOND_GAMMA, is_quick);
    if (d.shapes[0].boost + d.shapes[1].boost > 0) {
        fractions pair = from_reserve(own, FOR_BOOST, 0);
        real gap = gamma_decay(d.shapes[0], pair.first) - gamma_decay(d.shapes[1], pair.second);
        real ratio = portable_exp(-fabs(gap));
        if (gap > 0) x = flushed(x * ratio);
        else y = flushed(y * ratio);
    }
    real lesser = flushed(MIN(x, y) * reciprocal(x + y));
    return x < y ? lesser : 1 - lesser;
}

FUNCTION real standard_variate(distribution d, const u32* draws, reserve own, bool is_quick) {
    const int DROPPED = WIDTH - FRACTION_BITS - 1;
    real_bits u = fraction_of(draws);
    real sign = is_upper_half(u) ? 1 : -1;
    switch (LAW) {
    case UNIFORM: return (real)(uniform_fraction_of(draws) >> DROPPED) * (BITS_TO_UNIT * (1 << DROPPED));
    case GAUSSIAN:
    case LOGNORMAL: return normal_quantile(u, is_quick);
    case EXPONENTIAL: return standard_exponential(u);
    case LAPLACE: return sign * standard_exponential(folded(u));
    case WEIBULL:
    case GUMBEL: return portable_log(standard_exponential(u));
    case CAUCHY: return sign * cauchy_size(folded(u));
    case RAYLEIGH: return exact_sqrt(standard_exponential(u));
    case GAMMA: return standard_gamma(d.shapes[0], u, fraction_of(draws + DRAW_WORDS), own, is_quick);
    default: return standard_beta(d, draws, own, is_quick);
    }
}

FUNCTION real placed(distribution d, real variate) {
    real power = fma(variate, d.inner_scale, d.inner_location);
    if ((LAW == LOGNORMAL) | (LAW == WEIBULL)) variate = GUARDED ? portable_exp(power) : moderate_exp(power);
    real value = fma(variate, d.scale, d.location);
    if (GUARDED) value = MAX(flushed(value) * d.factor, d.lowest);
    // `fmin` is one instruction in f32, but more than a comparison in f64.
    real capped = REAL_BYTES == 4 ? fmin(value, d.highest) : MIN(value, d.highest);
    return GUARDED | (LAW == UNIFORM) ? capped : value;
}

// Box and Muller's method makes two values from two draws.
FUNCTION bool sample(distribution d, GLOBAL const u64* table, const u32* draws, reserve own, i64 index, real* values, bool is_quick) {
#if PAIRED
    // The small term is the square of the least radius, which rounding would make zero.
    real square = fma(REAL(-2.0), portable_log(unit_of(fraction_of(draws))), BITS_TO_UNIT);
    cplx point = on_circle(exact_sqrt(square), fraction_of(draws + DRAW_WORDS));
    values[0] = placed(d, point.im);
    values[1] = placed(d, point.re);
    return true;
#else
    real variate = standard_variate(d, draws, own, is_quick);
    values[0] = placed(d, variate);
    return LAW <= LOGNORMAL ? is_central(fraction_of(draws)) : !isnan(variate);
#endif
}
