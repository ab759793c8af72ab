// The standard variates behind the distributions of real numbers.

enum { UNIFORM, GAUSSIAN, LOGNORMAL, EXPONENTIAL, LAPLACE, WEIBULL, CAUCHY, RAYLEIGH, GUMBEL, GAMMA, BETA };

FUNCTION real cauchy_size(real_bits tails) {
    bool is_small = is_upper_half(tails);
    cplx point = near_axis(unit_of(is_small ? ~tails : tails));
    return (is_small ? point.im : point.re) * reciprocal(is_small ? point.re : point.im);
}

// Both gamma variates may underflow, so only the ratio of their boosts is applied.
FUNCTION real standard_beta(const gamma_shape* shapes, const u32* draws, substream own, bool is_quick) {
    real x = raised_gamma(shapes[0], fraction_of(draws), fraction_of(draws + DRAW_WORDS), own, FOR_GAMMA, is_quick);
    real y = raised_gamma(shapes[1], fraction_of(draws + 2 * DRAW_WORDS), fraction_of(draws + 3 * DRAW_WORDS), own,
        FOR_SECOND_GAMMA, is_quick);
    if (shapes[0].boost + shapes[1].boost > 0) {
        fractions pair = from_substream(own, FOR_BOOST, 0);
        real gap = gamma_decay(shapes[0], pair.first) - gamma_decay(shapes[1], pair.second);
        real ratio = portable_exp(-fabs(gap));
        if (gap > 0) x = flushed(x * ratio);
        else y = flushed(y * ratio);
    }
    real lesser = flushed(MIN(x, y) * reciprocal(x + y));
    return x < y ? lesser : 1 - lesser;
}

FUNCTION real standard_variate(int dist, const gamma_shape* shapes, const u32* draws, substream own, bool is_quick) {
    const int DROPPED = WIDTH - FRACTION_BITS - 1;
    real_bits u = fraction_of(draws);
    real sign = is_upper_half(u) ? 1 : -1;
    switch (dist) {
    case UNIFORM: return (real)(uniform_fraction_of(draws) >> DROPPED) * (BITS_TO_UNIT * (1 << DROPPED));
    case GAUSSIAN:
    case LOGNORMAL: return normal_quantile(u, is_quick);
    case EXPONENTIAL: return standard_exponential(u);
    case LAPLACE: return sign * standard_exponential(folded(u));
    case WEIBULL:
    case GUMBEL: return portable_log(standard_exponential(u));
    case CAUCHY: return sign * cauchy_size(folded(u));
    case RAYLEIGH: return exact_sqrt(standard_exponential(u));
    case GAMMA: return standard_gamma(shapes[0], u, fraction_of(draws + DRAW_WORDS), own, is_quick);
    default: return standard_beta(shapes, draws, own, is_quick);
    }
}

// Box and Muller's method makes two normal variates from two draws. The imaginary part comes first.
FUNCTION cplx normal_pair(const u32* draws) {
    // The small term is the square of the least radius, which rounding would make zero.
    real square = fma(REAL(-2.0), portable_log(unit_of(fraction_of(draws))), BITS_TO_UNIT);
    return on_circle(exact_sqrt(square), fraction_of(draws + DRAW_WORDS));
}
