// The element source of the mean. The parameter is the number of observations.
// A second, shrunk sum rescues a mean whose plain sum overflows.

#define OPERANDS 1
#define PARTS 2
#define PLAIN 0
#define SHRUNK 1
#define SHRINK REAL(0x1p-64)
#define GROW REAL(0x1p64)
typedef struct { real part[PARTS]; } partial;

FUNCTION partial merge(partial a, partial b) {
    a.part[PLAIN] += b.part[PLAIN];
    a.part[SHRUNK] += b.part[SHRUNK];
    return a;
}

FUNCTION partial absorb(partial total, const real* x, const real* y, int count, real origin) {
    partial batch = {{0, 0}};
    UNROLL for (int b = 0; b < BATCH; b++) {
        batch.part[PLAIN] += x[b];
        batch.part[SHRUNK] = fma(x[b], SHRINK, batch.part[SHRUNK]);
    }
    return merge(total, batch);
}

FUNCTION real finish(partial total, real observations) {
    if (isfinite(total.part[PLAIN])) return total.part[PLAIN] / observations;
    return total.part[SHRUNK] / observations * GROW;
}
