// The reducer of moments up to ORDER, and of the EXTREMES. stats/src/cpu/moments.rs is the host's side.
// The channels are the observation, then its weight if WEIGHTED, then a mean if it is GIVEN.
//
// A partial holds central moments per unit of weight, of observations that a power of two has brought
// to 2^9 to 2^17, so nothing overflows or underflows on the way. Its mean has two terms, so a large offset
// costs no digits. Each batch is centred in registers, then pooled with the total (Chan, Golub and
// LeVeque; Pebay).

#if VALUE_BYTES == 8
#define BIAS 1023
#define SIZE_OF(x) ((u32)(f64_bits(x) >> 32) << 1)
#define WITH_EXPONENT(field) f64_from_bits((u64)(field) << 52)
#else
#define BIAS 127
#define SIZE_OF(x) (f32_bits(x) << 1)
#define WITH_EXPONENT(field) f32_from_bits((u32)(field) << 23)
#endif
#define HEADROOM 16
// A merge is long, and so would compiling its copies be.
#define UNROLL_MERGES NO_UNROLL
#define UNDEFINED (WITH_EXPONENT(2 * BIAS + 1) * 0)

// Observations are divided by 2^(`exponent` - BIAS - HEADROOM). `concentration` is the sum of the
// squared shares of the weight. `diversity` is one less that, and keeps its digits where one weight outweighs all
// the others. A partial with no observations has an exponent of zero.
typedef struct {
    value weight, exponent, high, low;
    value central[ORDER > 1 ? ORDER - 1 : 1];
#if WEIGHTED
    value concentration, diversity;
#endif
#if GIVEN
    value given;
#endif
#if EXTREMES
    value least, greatest;
#endif
} moments;
PARTIAL_OF(moments);

FUNCTION void rescale(moments* m, value exponent) {
    value ratio = WITH_EXPONENT(MAX(BIAS + (int)(m->exponent - exponent), 0)), power = ratio;
    m->high *= ratio;
    m->low *= ratio;
    UNROLL for (int k = 2; k <= ORDER; k++) m->central[k - 2] *= power *= ratio;
    m->exponent = exponent;
}

// What the moments of orders 2 to 4 gain about a point that lies `gap` below the mean.
FUNCTION void gains_about(const moments* m, value gap, value* gains) {
    value second = m->central[0], third = ORDER > 2 ? m->central[MIN(ORDER - 2, 1)] : 0;
    gains[0] = gap * gap;
    gains[1] = gap * fma(gap, gap, 3 * second);
    gains[2] = gap * fma(gap, fma(gap, gap, 6 * second), 4 * third);
}

// Those moments themselves.
FUNCTION void moments_about(const moments* m, value gap, value* about) {
    gains_about(m, gap, about);
    UNROLL for (int k = 0; k < ORDER - 1; k++) about[k] += m->central[k];
}

FUNCTION void add_compensated(value* sum, value* lost, value change) {
    *lost += change;
    KAHAN_ADD(value, *sum, *lost);
}

// Of two that have observations. Each field moves from the heavier's, so a light outlier costs it no digits.
// `lost` holds what the roundings of earlier moves have lost.
FUNCTION partial pool(partial heavier, moments* lost, partial lighter) {
    partial pooled = heavier;
    moments b = lighter.own, *both = &pooled.own;
    if (both->exponent != b.exponent) {
        value larger = MAX(both->exponent, b.exponent);
        lost->exponent = both->exponent;
        rescale(lost, larger);
        rescale(both, larger);
        rescale(&b, larger);
    }
    moments a = *both;
    // Counts need no compensation: they are multiples of a batch.
    if (WEIGHTED && isfinite(a.weight + b.weight)) add_compensated(&both->weight, &lost->weight, b.weight);
    else both->weight += b.weight;
    value of_b = WEIGHTED && both->weight == 0 ? 0 : b.weight / both->weight, of_a = 1 - of_b;

    value gap = (b.high - a.high) + (b.low - a.low), step = fma(gap, of_b, a.low);
    both->high = a.high + (isfinite(gap) ? step : b.high);
    both->low = step - (both->high - a.high);

    value gains_of_a[3], from_b[3];
    gains_about(&a, -gap * of_b, gains_of_a);
    moments_about(&b, gap * of_a, from_b);
    UNROLL for (int k = 0; k < ORDER - 1; k++)
        add_compensated(both->central + k, lost->central + k,
            fma(from_b[k] - a.central[k], of_b, gains_of_a[k] * of_a));
#if WEIGHTED
    add_compensated(&both->concentration, &lost->concentration,
        of_b * fma(of_b, a.concentration + b.concentration, -2 * a.concentration));
    add_compensated(&both->diversity, &lost->diversity,
        of_b * fma(of_b, b.diversity - a.diversity, 2 * of_a * (1 - a.diversity)));
#endif
#if EXTREMES
    both->least = a.least < b.least || isnan(a.least) ? a.least : b.least;
    both->greatest = a.greatest > b.greatest || isnan(a.greatest) ? a.greatest : b.greatest;
#endif
    return pooled;
}

FUNCTION partial nothing_lost() {
    partial zeros;
    UNROLL for (int p = 0; p < PARTS; p++) zeros.part[p] = 0;
    return zeros;
}

FUNCTION partial accumulate(partial total, partial* lost, partial next) {
    if (next.own.exponent == 0) return total;
    if (total.own.exponent == 0) return next;
    bool is_in_order = total.own.weight >= next.own.weight;
    // A heavier one halves the errors so far, so they cannot add up.
    if (!is_in_order) *lost = nothing_lost();
    return pool(is_in_order ? total : next, &lost->own, is_in_order ? next : total);
}

FUNCTION partial merge(partial first, partial second) {
    partial lost = nothing_lost();
    return accumulate(first, &lost, second);
}

#define EACH(b) UNROLL for (int b = 0; b < capacity; b++) if (b < count)

FUNCTION partial absorb(partial total, partial* lost, const element* elements, int capacity, int count) {
    partial fresh = total;
    moments* m = &fresh.own;
    value x[BATCH], shares[BATCH], origin = 0, heaviest = 0;
    // Keeping the total's exponent where it serves saves rescaling.
    int exponent = MAX((int)total.own.exponent, HEADROOM + 1);
    u32 largest = 0;
    m->weight = WEIGHTED ? 0 : count;
    EACH(b) {
        value weight = WEIGHTED ? elements[b].of[WEIGHTED] : 1;
        x[b] = weight == 0 && !isnan(elements[b].of[0]) ? 0 : elements[b].of[0];
        largest = MAX(largest, SIZE_OF(x[b]));
        if (weight > heaviest) heaviest = weight, origin = x[b];
        if (WEIGHTED) m->weight += weight < 0 ? UNDEFINED : weight;
    }
#if GIVEN
    m->given = elements[0].of[CHANNELS - 1];
    largest = MAX(largest, SIZE_OF(m->given));
#endif
    exponent = MAX(exponent, (int)(largest >> (VALUE_BYTES == 8 ? 21 : 24)));
    // In steps of eight, which ordinary data seldom cross.
    m->exponent = exponent = ((exponent + 4) | 7) - 4;
    value shrink = WITH_EXPONENT(2 * BIAS + HEADROOM - exponent), rise = 0, sums[4] = {0, 0, 0, 0};
    // Without weights the shares are equal, and are applied to the sums.
    value share = WEIGHTED ? 1 : 1 / m->weight;
    EACH(b) shares[b] = !WEIGHTED ? 1 : m->weight == 0 ? 0 : elements[b].of[WEIGHTED] / m->weight;

    // Measured from one of them, equal observations have exactly their own mean.
    origin *= shrink;
    EACH(b) rise = fma(fma(x[b], shrink, -origin), shares[b], rise);
    m->high = fma(rise, share, origin);
    EACH(b) {
        value deviation = fma(x[b], shrink, -m->high), term = deviation * shares[b], square = deviation * deviation;
        sums[0] += term;
        sums[1] = fma(term, deviation, sums[1]);
        sums[2] = fma(WEIGHTED ? term : deviation, square, sums[2]);
        sums[3] = fma(WEIGHTED ? term * deviation : square, square, sums[3]);
    }
    value low = m->low = sums[0] * share, second = sums[1] * share, third = sums[2] * share, square = low * low;
    value central[3] = {second - square, fma(low, fma((value)2, square, -3 * second), third),
                        fma(low, fma(low, fma((value)-3, square, 6 * second), -4 * third), sums[3] * share)};
    UNROLL for (int k = 0; k < ORDER - 1; k++) m->central[k] = central[k];
#if WEIGHTED
    value earlier_shares = 0;
    m->concentration = m->diversity = 0;
    EACH(b) {
        m->concentration = fma(shares[b], shares[b], m->concentration);
        m->diversity = fma(2 * shares[b], earlier_shares, m->diversity);
        earlier_shares += shares[b];
    }
#endif
#if EXTREMES
    m->least = m->greatest = elements[0].of[0];
    EACH(b) {
        // `fmin` is one instruction in f32, but more than a comparison in f64.
        value own = elements[b].of[0];
        m->least = VALUE_BYTES == 4 ? fmin(m->least, own) : MIN(own, m->least);
        m->greatest = VALUE_BYTES == 4 ? fmax(m->greatest, own) : MAX(own, m->greatest);
    }
#endif
    if (!isfinite(m->high)) {
        // An infinity gives the mean its sign, and only a NaN spoils the extremes.
        m->high = 0;
        EACH(b) m->high += x[b] * shrink;
#if EXTREMES
        EACH(b) if (isnan(x[b])) m->least = m->greatest = x[b];
#endif
    }
    // A work-item's batches never grow.
    return WEIGHTED ? accumulate(total, lost, fresh) : total.own.exponent == 0 ? fresh : pool(total, &lost->own, fresh);
}

// A code is one of these, plus 256 times an order or a `ddof`.
enum { RAW_SUM, RAW_MOMENT, CENTRAL_SUM, CENTRAL_MOMENT, VARIANCE, DEVIATION, VARIATION, SKEWNESS, KURTOSIS, LEAST,
    GREATEST, MEAN_REST, FIELD };

FUNCTION value finish(partial total, i64 length, u64 code) {
    moments m = total.own;
    int kind = code & 255, order = (int)MIN(code >> 8, 4), shift = (int)m.exponent - BIAS - HEADROOM;
    value weight = WEIGHTED ? m.weight : (value)length, mean = isfinite(m.high) ? m.high + m.low : m.high;
    value centre = mean, concentration = 1 / (value)length, diversity = 1 - concentration, central[3], raw[3];
    moments_about(&m, 0, central);
#if WEIGHTED
    concentration = m.concentration;
    diversity = m.diversity;
#endif
    if (kind == FIELD) {
        value fields[9] =
            {weight, (value)shift, m.high, m.low, central[0], central[1], central[2], concentration, diversity};
        value chosen = 0;
        UNROLL for (int k = 0; k < 9; k++) chosen = code >> 8 == k ? fields[k] : chosen;
        return chosen;
    }
#if EXTREMES
    if (kind == LEAST || kind == GREATEST) return isnan(weight) ? UNDEFINED : kind == LEAST ? m.least : m.greatest;
#endif
#if GIVEN
    centre = ldexp(m.given, -shift);
    moments_about(&m, (m.high - centre) + m.low, central);
#endif
    if (!isfinite(weight)) return UNDEFINED;
    if (weight == 0) return (kind == RAW_SUM || kind == CENTRAL_SUM) && !isnan(mean) ? 0 : UNDEFINED;
    if (kind == MEAN_REST) return ldexp(m.low - (mean - m.high), shift);

    if (kind <= CENTRAL_MOMENT) {
        moments_about(&m, mean, raw);
        if (!isfinite(mean)) raw[0] = raw[2] = mean * mean, raw[1] = mean;
        UNROLL for (int k = 0; k < 3; k++) raw[k] = kind <= RAW_MOMENT ? raw[k] : central[k];
        value moment = order == 1 ? mean : order == 2 ? raw[0] : order == 3 ? raw[1] : raw[2];
        if (kind == RAW_MOMENT || kind == CENTRAL_MOMENT) return ldexp(moment, order * shift);
        int power = ilogb(weight);
        value factor = ldexp(weight, -power);
        return ldexp(order == 1 && isfinite(mean) ? fma(m.high, factor, m.low * factor) : moment * factor,
            order * shift + power);
    }
    value second = central[0] < 0 ? 0 : central[0];
    if (kind == VARIATION) return centre == 0 ? UNDEFINED : sqrt(second) / centre;
    if (kind == SKEWNESS) return second == 0 ? UNDEFINED : central[1] / second / sqrt(second);
    if (kind == KURTOSIS) return second == 0 ? UNDEFINED : central[2] / second / second - 3;
    i64 ddof = code >> 8;
    value freedom = !WEIGHTED ? (value)(length - ddof) / (value)length : ddof == 1
        ? diversity : fma(-(value)ddof, concentration, (value)1);
    if (!(freedom > 0)) return UNDEFINED;
    return kind == VARIANCE ? ldexp(second / freedom, 2 * shift) : ldexp(sqrt(second / freedom), shift);
}
