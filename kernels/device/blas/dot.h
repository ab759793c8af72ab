// The element source of the sum of x[i] y[i].

#define OPERANDS 2
#define PARTS 1
typedef struct { real part[PARTS]; } partial;

FUNCTION partial absorb(partial total, const real* x, const real* y, int count, real origin) {
    // Summing the batch apart keeps the chain of roundings in the total short.
    real sum = 0;
    UNROLL for (int b = 0; b < BATCH; b++) sum = fma(x[b], y[b], sum);
    total.part[0] += sum;
    return total;
}

FUNCTION partial merge(partial a, partial b) {
    a.part[0] += b.part[0];
    return a;
}

FUNCTION real finish(partial total, real parameter) { return total.part[0]; }
