// Poisson and binomial counts whose parameters differ from element to element. Fills take f64.
// rng/src/laws/counting.rs is the host's side.

// ln(mean^k exp(-mean) / k!). Stirling's form keeps the large terms from cancelling.
FUNCTION real log_poisson(real k, real mean) {
    if (k < 16) {
        real factorial = 1;
        for (real factor = 2; factor <= k; factor++) factorial *= factor;
        return fma(k, portable_log(mean), -mean) - portable_log(factorial);
    }
    real r = 1 / k, s = r * r;
    real series = r * fma(s, fma(s, fma(s, fma(s, REAL(1.0) / 1188, -REAL(1.0) / 1680), REAL(1.0) / 1260), -REAL(1.0) / 360), REAL(1.0) / 12);
    return fma(k, log_remainder((mean - k) * r), -series) - REAL(0.5) * portable_log(REAL(6.28318530717958647693) * k);
}

// A binomial law with p up to a half, or a Poisson law, which has no trials and a p of zero.
typedef struct { real mean, trials, p; } count_law;

FUNCTION real log_chance(count_law law, real k) {
    real own = log_poisson(k, law.mean);
    return law.p == 0 ? own : own + log_poisson(law.trials - k, law.trials - law.mean) - log_poisson(law.trials, law.trials);
}

FUNCTION real searched_count(count_law law, fractions pair, reserve own) {
    real odds = law.p / (1 - law.p);
    real at_zero = portable_exp(fma(law.trials, log_remainder(-law.p), -law.mean));
    for (u32 attempt = 1;; attempt++) {
        real u = unit_of(leading_part(pair.first)), chance = at_zero;
        for (real k = 0; chance > BITS_TO_UNIT; k++) {
            if (u <= chance) return k;
            u -= chance;
            chance *= (law.p == 0 ? law.mean : (law.trials - k) * odds) / (k + 1);
        }
        // Rounding has left the chances short of one.
        pair = from_reserve(own, FOR_COUNT, attempt);
    }
}

// Hormann's transformed rejection, with a hat that is a little taller than his.
FUNCTION real rejected_count(count_law law, fractions pair, reserve own) {
    real deviation = sqrt(law.mean * (1 - law.p)), b = fma(REAL(2.53), deviation, REAL(1.15)), a = fma(REAL(0.0248), b, fma(REAL(0.01), law.p, -REAL(0.0873)));
    real height = REAL(1.15) + REAL(2.5) / b, squeeze = REAL(0.9) - REAL(4.2) / b;
    for (u32 attempt = 1;; attempt++) {
        real edge = REAL(0.5) * unit_of(folded(leading_part(pair.first))), u = is_upper_half(leading_part(pair.first)) ? REAL(0.5) - edge : edge - REAL(0.5);
        real level = unit_of(leading_part(pair.second)), k = floor(fma(2 * a / edge + b, u, law.mean + REAL(0.5)));
        if (edge >= REAL(0.07) && level <= squeeze) return k;
        if (k >= 0 && k <= (law.p == 0 ? REAL(0x1p40) : law.trials) &&
            portable_log(level * height / (a / (edge * edge) + b)) <= log_chance(law, k))
            return k;
        pair = from_reserve(own, FOR_COUNT, attempt);
    }
}

FUNCTION u32 draw_count(count_law law, fractions pair, reserve own) {
    real k = law.mean < 10 ? searched_count(law, pair, own) : rejected_count(law, pair, own);
    return (u32)MIN((u64)k, 0xFFFFFFFFu);
}

// Two fractions, the first of which starts with the digit.
FUNCTION fractions first_attempt(u32 digit, reserve own) {
    fractions pair = from_reserve(own, FOR_DIGITS, 0);
    pair.first = refined(digit, pair.first);
    return pair;
}
