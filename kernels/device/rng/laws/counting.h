// Poisson and binomial counts whose parameters differ from element to element. Fills take f64.
// rng/src/laws/counting.rs is the host's side.

CONSTANT real stirling_errors[] = STIRLING_ERRORS;

// ln k! less Stirling's formula, given r = 1 / k.
FUNCTION real stirling_error(real k, real r) {
    if (k < 16) return stirling_errors[(int)k - 1];
    real s = r * r;
    return r * fma(s, fma(s, fma(s, fma(s, REAL(1.0) / 1188, -REAL(1.0) / 1680), REAL(1.0) / 1260), -REAL(1.0) / 360), REAL(1.0) / 12);
}

// mean^k exp(-mean) / k! is exp(poisson_exponent) / sqrt(poisson_spread). This keeps the large terms from cancelling.
FUNCTION real poisson_exponent(real k, real mean) {
    real r = 1 / k;
    return k == 0 ? -mean : fma(k, log_remainder((mean - k) * r), -stirling_error(k, r));
}
FUNCTION real poisson_spread(real k) { return k == 0 ? 1 : REAL(6.28318530717958647693) * k; }

// A binomial law with p up to a half, or a Poisson law, which has no trials and a p of zero.
// The remainder is log_remainder(-p).
typedef struct { real mean, trials, p, remainder; } count_law;

FUNCTION real chance_of(count_law law, real k) {
    real exponent = poisson_exponent(k, law.mean), spread = poisson_spread(k), whole = 1;
    if (law.p != 0) {
        exponent += poisson_exponent(law.trials - k, law.trials - law.mean) + stirling_error(law.trials, 1 / law.trials);
        spread *= poisson_spread(law.trials - k);
        whole = poisson_spread(law.trials);
    }
    return portable_exp(exponent) * sqrt(whole / spread);
}

FUNCTION real searched_count(count_law law, fractions pair, reserve own) {
    real odds = law.p / (1 - law.p);
    real at_zero = portable_exp(fma(law.trials, law.remainder, -law.mean));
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
            level * height * (edge * edge) < fma(b, edge * edge, a) * chance_of(law, k))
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
