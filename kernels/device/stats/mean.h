// The element source of the mean. The parameter is the number of observations.
// A second, shrunk sum rescues a mean whose plain sum overflows.

#define OPERANDS 1
#define ADDITIVE
#define PARTS 2
#define PLAIN 0
#define SHRUNK 1
#define SHRINK REAL(0x1p-64)
#define GROW REAL(0x1p64)
typedef struct { real part[PARTS]; } partial;

FUNCTION partial summarise(const batch* values) {
    partial sums = {{0, 0}};
    UNROLL for (int b = 0; b < BATCH; b++) {
        sums.part[PLAIN] += values->x[b];
        sums.part[SHRUNK] = fma(values->x[b], SHRINK, sums.part[SHRUNK]);
    }
    return sums;
}

FUNCTION real finish(partial total, real observations) {
    if (isfinite(total.part[PLAIN])) return total.part[PLAIN] / observations;
    return total.part[SHRUNK] / observations * GROW;
}
