// The reducer of sums and extremes. The channels are the parts of a complex number.

enum { SUM, MINIMUM, MAXIMUM };

// Many batches follow each other, so a sum of floats keeps what their roundings have `lost`.
#define IS_COMPENSATED (KIND == SUM && (value)0.5f != 0)
typedef struct { value of[CHANNELS], lost[CHANNELS], is_started; } totals;
PARTIAL_OF(totals);

FUNCTION value combined(value a, value b) {
    if (KIND == SUM) return (value)((wrapping_value)a + (wrapping_value)b);
    return (KIND == MINIMUM ? a < b : a > b) || a != a ? a : b;
}

FUNCTION partial merge(partial a, partial b) {
    partial both = a;
    UNROLL for (int k = 0; k < CHANNELS; k++) {
        value sum = both.own.of[k] = combined(a.own.of[k], b.own.of[k]);
        if (IS_COMPENSATED) both.own.lost[k] += b.own.lost[k] + SUM_ERROR(a.own.of[k], b.own.of[k], sum);
    }
    return KIND == SUM ? both : b.own.is_started == 0 ? a : a.own.is_started == 0 ? b : both;
}

FUNCTION partial accumulate(partial total, partial* lost, partial next) { return merge(total, next); }

FUNCTION partial absorb(partial total, partial* lost, const element* elements, int capacity, int count) {
    partial fresh = total;
    fresh.own.is_started = KIND != SUM;
    UNROLL for (int k = 0; k < CHANNELS; k++) {
        fresh.own.of[k] = elements[0].of[k];
        fresh.own.lost[k] = 0;
        UNROLL for (int b = 1; b < capacity; b++)
            if (b < count) fresh.own.of[k] = combined(fresh.own.of[k], elements[b].of[k]);
    }
    return merge(total, fresh);
}

FUNCTION value finish(partial total, i64 length, u64 code) {
    value result = code ? total.own.of[CHANNELS - 1] : total.own.of[0];
    value lost = code ? total.own.lost[CHANNELS - 1] : total.own.lost[0];
    // Beside an infinity, what is lost is NaN.
    return IS_COMPENSATED && lost == lost ? result + lost : result;
}
