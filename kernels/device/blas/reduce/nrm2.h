// The element source of the 2-norm, after Blue's three accumulators.
//
// Squares are summed at three scales, with no branch. The plain sum is the answer unless it
// overflowed, or is so small that underflow may have cost it digits; then another one is in range.

#define OPERANDS 1
#define ADDITIVE
#define PARTS 3
#define PLAIN 0
#define SHRUNK 1
#define GROWN 2
typedef struct { real part[PARTS]; } partial;

// GROW makes the square of the least subnormal normal, yet keeps a sum under TOO_SMALL finite.
#if REAL_BYTES == 8
#define GROW 0x1p600
#define SHRINK 0x1p-600
#define TOO_SMALL 0x1p-500
#else
#define GROW 0x1p86f
#define SHRINK 0x1p-86f
#define TOO_SMALL 0x1p-62f
#endif

FUNCTION partial summarise(const batch* values) {
    partial sums = {{0, 0, 0}};
    UNROLL for (int i = 0; i < BATCH * SCALAR_PARTS; i++) {
        real x = part_of(values->x[i / SCALAR_PARTS], i % SCALAR_PARTS), shrunk = x * SHRINK, grown = x * GROW;
        sums.part[PLAIN] = fma(x, x, sums.part[PLAIN]);
        sums.part[SHRUNK] = fma(shrunk, shrunk, sums.part[SHRUNK]);
        sums.part[GROWN] = fma(grown, grown, sums.part[GROWN]);
    }
    return sums;
}

FUNCTION output_element finish(partial total, real unused) {
    real squares = total.part[PLAIN];
    bool overflowed = isinf(squares), tiny = squares < TOO_SMALL;
    squares = overflowed ? total.part[SHRUNK] : tiny ? total.part[GROWN] : squares;
    return narrow_output(sqrt(squares) * (overflowed ? GROW : tiny ? SHRINK : 1));
}
