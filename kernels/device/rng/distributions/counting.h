// Poisson and binomial counts whose parameters differ from element to element. Fills take f64.
// rng/src/distributions/counting.rs is the host's side.

CONSTANT real stirling_errors[] = STIRLING_ERRORS;

// ln k! less Stirling's formula, given r = 1 / k.
FUNCTION real stirling_error(real k, real r) {
    if (k < 16) return stirling_errors[(int)k - 1];
    real s = r * r;
    return r * fma(s, fma(s, fma(s, fma(s, REAL(1.0) / 1188, -REAL(1.0) / 1680), REAL(1.0) / 1260), -REAL(1.0) / 360),
        REAL(1.0) / 12);
}

// mean^k exp(-mean) / k! is exp(poisson_exponent) / sqrt(poisson_spread). This keeps the large terms from cancelling.
FUNCTION real poisson_exponent(real k, real mean) {
    real r = 1 / k;
    return k == 0 ? -mean : fma(k, log_remainder((mean - k) * r), -stirling_error(k, r));
}
FUNCTION real poisson_spread(real k) { return k == 0 ? 1 : REAL(6.28318530717958647693) * k; }

// A binomial distribution with p up to a half, or a Poisson distribution, which has no trials and a p of zero.
// The remainder is log_remainder(-p).
typedef struct { real mean, trials, p, remainder; } count_distribution;

FUNCTION real chance_of(count_distribution dist, real k) {
    real exponent = poisson_exponent(k, dist.mean), spread = poisson_spread(k), whole = 1;
    if (dist.p != 0) {
        exponent += poisson_exponent(dist.trials - k, dist.trials - dist.mean)
            + stirling_error(dist.trials, 1 / dist.trials);
        spread *= poisson_spread(dist.trials - k);
        whole = poisson_spread(dist.trials);
    }
    return portable_exp(exponent) * sqrt(whole / spread);
}

FUNCTION real searched_count(count_distribution dist, fractions pair, substream own) {
    real odds = dist.p / (1 - dist.p);
    real at_zero = portable_exp(fma(dist.trials, dist.remainder, -dist.mean));
    for (u32 attempt = 1;; attempt++) {
        real u = unit_of(leading_part(pair.first)), chance = at_zero;
        for (real k = 0; chance > BITS_TO_UNIT; k++) {
            if (u <= chance) return k;
            u -= chance;
            chance *= (dist.p == 0 ? dist.mean : (dist.trials - k) * odds) / (k + 1);
        }
        // Rounding has left the chances short of one.
        pair = from_substream(own, FOR_COUNT, attempt);
    }
}

// Hormann's transformed rejection, with a hat that is a little taller than his.
FUNCTION real rejected_count(count_distribution dist, fractions pair, substream own) {
    real deviation = sqrt(dist.mean * (1 - dist.p));
    real b = fma(REAL(2.53), deviation, REAL(1.15));
    real a = fma(REAL(0.0248), b, fma(REAL(0.01), dist.p, -REAL(0.0873)));
    real height = REAL(1.15) + REAL(2.5) / b, squeeze = REAL(0.9) - REAL(4.2) / b;
    for (u32 attempt = 1;; attempt++) {
        real edge = REAL(0.5) * unit_of(folded(leading_part(pair.first)));
        real u = is_upper_half(leading_part(pair.first)) ? REAL(0.5) - edge : edge - REAL(0.5);
        real level = unit_of(leading_part(pair.second)), k = floor(fma(2 * a / edge + b, u, dist.mean + REAL(0.5)));
        if (edge >= REAL(0.07) && level <= squeeze) return k;
        if (k >= 0 && k <= (dist.p == 0 ? REAL(0x1p40) : dist.trials) &&
            level * height * (edge * edge) < fma(b, edge * edge, a) * chance_of(dist, k))
            return k;
        pair = from_substream(own, FOR_COUNT, attempt);
    }
}

FUNCTION u32 draw_count(count_distribution dist, fractions pair, substream own) {
    real k = dist.mean < 10 ? searched_count(dist, pair, own) : rejected_count(dist, pair, own);
    return (u32)MIN((u64)k, 0xFFFFFFFFu);
}

// Two fractions, the first of which starts with the digit.
FUNCTION fractions first_attempt(u32 digit, substream own) {
    fractions pair = from_substream(own, FOR_DIGITS, 0);
    pair.first = refined(digit, pair.first);
    return pair;
}
