// Counts by inversion, in integers alone. rng/src/laws/inverted.rs is the host's side.

enum { TABULATED, GEOMETRIC, BERNOULLI };

typedef struct { u64 first, size, guide_shift; } distribution;

// A count, and the last fraction that gives it.
typedef struct { u32 count; u64 last; } rung;

FUNCTION rung invert(distribution d, GLOBAL const u64* table, u64 fraction) {
    rung found = {0, ~(u64)0};
    if (LAW == TABULATED) {
        // The table holds each count's last fraction, and then a guide to where a search starts.
        u32 at = ((GLOBAL const u32*)(table + d.size))[(u32)(fraction >> 32) >> (u32)d.guide_shift];
        while ((found.last = table[at]) < fraction) at++;
        found.count = (u32)d.first + at;
    } else if (LAW == GEOMETRIC) {
        // The table holds the chance of 2^bit failures, and the count is found bit by bit.
        u64 beyond = ~(u64)0;
        for (int bit = (int)d.size - 1; bit >= 0; bit--) {
            u64 further = wide_high_product(beyond, table[bit]);
            if (~fraction < further) {
                beyond = further;
                found.count |= 1u << bit;
            } else {
                found.last = ~further;
            }
        }
    } else {
        // The first `size` fractions give `first`.
        found.count = (fraction < d.size) == d.first;
        if (fraction < d.size) found.last = d.size - 1;
    }
    return found;
}

FUNCTION void sample(distribution d, GLOBAL const u64* table, const u32* draws, reserve own, i64 index, output_element* values) {
    u32 digit = digit_of(draws);
    rung found = invert(d, table, digit * CELL);
    if (found.last < digit * CELL + (CELL - 1)) found = invert(d, table, refined(digit, from_reserve(own, FOR_DIGITS, 0).first));
    values[0] = found.count;
}
