// The element source of the 2-norm.
//
// Squares are summed at three scales, with no branch. The plain sum is the answer unless it
// overflowed, or is so small that underflow may have cost it digits; then another one is in range.

#define OPERANDS 1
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

FUNCTION partial merge(partial a, partial b) {
    UNROLL for (int p = 0; p < PARTS; p++) a.part[p] += b.part[p];
    return a;
}

FUNCTION partial absorb(partial total, const real* x, const real* y, int count, real origin) {
    partial batch = {{0, 0, 0}};
    UNROLL for (int b = 0; b < BATCH; b++) {
        real shrunk = x[b] * SHRINK, grown = x[b] * GROW;
        batch.part[PLAIN] = fma(x[b], x[b], batch.part[PLAIN]);
        batch.part[SHRUNK] = fma(shrunk, shrunk, batch.part[SHRUNK]);
        batch.part[GROWN] = fma(grown, grown, batch.part[GROWN]);
    }
    return merge(total, batch);
}

FUNCTION real finish(partial total, real parameter) {
    real plain = total.part[PLAIN];
    if (isinf(plain)) return sqrt(total.part[SHRUNK]) * GROW;
    if (plain < TOO_SMALL) return sqrt(total.part[GROWN]) * SHRINK;
    return sqrt(plain);
}
