// Poisson and binomial counts whose parameters differ from element to element, in f64.
// rng/src/laws/counting.rs is the host's side.

// ln(mean^k exp(-mean) / k!). Stirling's form keeps the large terms from cancelling.
FUNCTION double log_poisson(double k, double mean) {
    if (k < 16) {
        double factorial = 1;
        for (double factor = 2; factor <= k; factor++) factorial *= factor;
        return fma(k, portable_log(mean), -mean) - portable_log(factorial);
    }
    double r = 1 / k, s = r * r;
    double series = r * fma(s, fma(s, fma(s, fma(s, 1.0 / 1188, -1.0 / 1680), 1.0 / 1260), -1.0 / 360), 1.0 / 12);
    return fma(k, log_remainder((mean - k) * r), -series) - 0.5 * portable_log(6.28318530717958647693 * k);
}

// A binomial law with p up to a half, or a Poisson law, which has no trials and a p of zero.
typedef struct { double mean, trials, p; } count_law;

FUNCTION double log_chance(count_law law, double k) {
    double own = log_poisson(k, law.mean);
    return law.p == 0 ? own : own + log_poisson(law.trials - k, law.trials - law.mean) - log_poisson(law.trials, law.trials);
}

FUNCTION double searched_count(count_law law, fractions pair, reserve own) {
    double odds = law.p / (1 - law.p);
    double at_zero = portable_exp(fma(law.trials, log_remainder(-law.p), -law.mean));
    for (u32 attempt = 1;; attempt++) {
        double u = unit_of(pair.first), chance = at_zero;
        for (double k = 0; chance > BITS_TO_UNIT; k++) {
            if (u <= chance) return k;
            u -= chance;
            chance *= (law.p == 0 ? law.mean : (law.trials - k) * odds) / (k + 1);
        }
        // Rounding has left the chances short of one.
        pair = from_reserve(own, FOR_COUNT, attempt);
    }
}

// Hormann's transformed rejection, with a hat that is a little taller than his.
FUNCTION double rejected_count(count_law law, fractions pair, reserve own) {
    double deviation = sqrt(law.mean * (1 - law.p)), b = fma(2.53, deviation, 1.15), a = fma(0.0248, b, fma(0.01, law.p, -0.0873));
    double height = 1.15 + 2.5 / b, squeeze = 0.9 - 4.2 / b;
    for (u32 attempt = 1;; attempt++) {
        double edge = 0.5 * unit_of(folded(pair.first)), u = is_upper_half(pair.first) ? 0.5 - edge : edge - 0.5;
        double level = unit_of(pair.second), k = floor(fma(2 * a / edge + b, u, law.mean + 0.5));
        if (edge >= 0.07 && level <= squeeze) return k;
        if (k >= 0 && k <= (law.p == 0 ? 0x1p40 : law.trials) &&
            portable_log(level * height / (a / (edge * edge) + b)) <= log_chance(law, k))
            return k;
        pair = from_reserve(own, FOR_COUNT, attempt);
    }
}

FUNCTION u32 draw_count(count_law law, fractions pair, reserve own) {
    double k = law.mean < 10 ? searched_count(law, pair, own) : rejected_count(law, pair, own);
    return (u32)MIN(k, 4294967295.0);
}

// Two fractions, the first of which starts with the digit.
FUNCTION fractions first_attempt(u32 digit, reserve own) {
    fractions pair = from_reserve(own, FOR_DIGITS, 0);
    pair.first = refined(digit, pair.first);
    return pair;
}
