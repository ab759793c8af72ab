// The distributions of real numbers: a standard variate, scaled and shifted. rng/src/distributions/continuous.rs is
// the host's side. Unless GUARDED, the parameters rule out overflow and subnormal results.

// The location and the scale are divided by `factor`, a power of two, where the scale would overflow
// or be subnormal.
typedef struct {
    real location, scale, factor, lowest, highest;
    real inner_scale, inner_location;
    gamma_shape shapes[2];
} distribution;

FUNCTION real placed(distribution d, real variate) {
    real power = fma(variate, d.inner_scale, d.inner_location);
    if ((VARIATE == LOGNORMAL) | (VARIATE == WEIBULL)) variate = GUARDED ? portable_exp(power) : moderate_exp(power);
    real value = fma(variate, d.scale, d.location);
    if (GUARDED) value = MAX(flushed(value * d.factor), d.lowest);
    // `fmin` is one instruction in f32, but more than a comparison in f64.
    real capped = REAL_BYTES == 4 ? fmin(value, d.highest) : MIN(value, d.highest);
    return GUARDED | (VARIATE == UNIFORM) ? capped : value;
}

FUNCTION bool sample(distribution d, GLOBAL const u64* table, const u32* draws, substream own, i64 index, real* values,
                     bool is_quick) {
#if PAIRED
    cplx point = normal_pair(draws);
    values[0] = placed(d, point.im);
    values[1] = placed(d, point.re);
    return true;
#else
    real variate = standard_variate(VARIATE, d.shapes, draws, own, is_quick);
    values[0] = placed(d, variate);
    return VARIATE <= LOGNORMAL ? is_central(fraction_of(draws)) : !isnan(variate);
#endif
}
