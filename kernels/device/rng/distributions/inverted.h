// Counts by inversion, in integers alone. rng/src/distributions/inverted.rs is the host's side.

enum { TABULATED, GEOMETRIC, BERNOULLI };

typedef struct { u64 first, size, guide_shift; } distribution;

// A table holds each count's last fraction, and then a guide with an entry for each cell of 31-bit fractions. Adding
// a fraction to its entry gives the count's index above the lowest `guide_shift` bits. That is decided unless those
// bits are about to carry, or the highest bit says that the cell holds more than two counts.
FUNCTION u32 guided(distribution d, GLOBAL const u64* table, u32 fraction) {
    return ((GLOBAL const u32*)(table + d.size))[fraction >> (u32)d.guide_shift] + fraction;
}

// A count, and the last fraction that gives it.
typedef struct { u32 count; u64 last; } rung;

FUNCTION rung invert(distribution d, GLOBAL const u64* table, u64 fraction) {
    rung found = {0, ~(u64)0};
    if (VARIATE == TABULATED) {
        u32 at = (guided(d, table, (u32)(fraction >> 33)) & 0x7FFFFFFFu) >> (u32)d.guide_shift;
        while ((found.last = table[at]) < fraction) at++;
        found.count = (u32)d.first + at;
    } else if (VARIATE == GEOMETRIC) {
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

FUNCTION bool sample(distribution d, GLOBAL const u64* table, const u32* draws, substream own, i64 index,
                     output_element* values, bool is_quick) {
    u32 digit = digit_of(draws);
    if (is_quick && VARIATE == TABULATED) {
        u32 sum = guided(d, table, (u32)(digit * CELL >> 33));
        values[0] = (u32)d.first + (sum >> (u32)d.guide_shift);
        return ((i32)sum >= 0) & ((~sum & ((1u << (u32)d.guide_shift) - 4)) != 0);
    }
    rung found = invert(d, table, digit * CELL);
    bool is_decided = found.last >= digit * CELL + (CELL - 1);
    if (!is_decided && !is_quick) found = invert(d, table, refined(digit, from_substream(own, FOR_DIGITS, 0).first));
    values[0] = found.count;
    return is_decided;
}
