// dot.h in twice the working precision, for a device that has no f64 to do it in.

#define OPERANDS 2
#define PARTS 2
#define HIGH 0
#define LOW 1
typedef struct { real part[PARTS]; } partial;

FUNCTION partial merge(partial a, partial b) {
    real high = a.part[HIGH] + b.part[HIGH], lost = SUM_ERROR(a.part[HIGH], b.part[HIGH], high);
    partial sum = {{high, a.part[LOW] + b.part[LOW] + lost}};
    return sum;
}

FUNCTION partial accumulate(partial total, partial* lost, partial next) { return merge(total, next); }

FUNCTION partial summarise(const batch* values) {
    partial sum = {{0, 0}};
    UNROLL for (int b = 0; b < BATCH; b++) {
        real high = values->x[b] * values->y[b];
        partial product = {{high, fma(values->x[b], values->y[b], -high)}};
        sum = merge(sum, product);
    }
    return sum;
}

FUNCTION real finish(partial total, real addend) {
    partial last = {{addend, 0}};
    total = merge(total, last);
    return total.part[HIGH] + (isfinite(total.part[HIGH]) ? total.part[LOW] : 0);
}
