// The element source of the variance. The parameter is n / (n - ddof).
//
// Values are measured from the line's first, so a large offset costs no digits. Each batch is
// centred in registers, then pooled with the total (Chan, Golub and LeVeque). Partials hold the
// mean square, not the sum of squares, which could overflow where the variance does not.

#define OPERANDS 1
#define PARTS 3
#define COUNT 0
#define MEAN 1
#define VARIANCE 2
typedef struct { real part[PARTS]; } partial;

FUNCTION partial merge(partial a, partial b) {
    if (b.part[COUNT] == 0) return a;
    if (a.part[COUNT] == 0) return b;
    real count = a.part[COUNT] + b.part[COUNT], share = b.part[COUNT] / count;
    real gap = b.part[MEAN] - a.part[MEAN], rise = b.part[VARIANCE] - a.part[VARIANCE];
    // An infinite variance must stay infinite, not cancel into NaN.
    real within = isfinite(rise) ? fma(rise, share, a.part[VARIANCE]) : a.part[VARIANCE] + b.part[VARIANCE];
    partial pooled = {{count, fma(gap, share, a.part[MEAN]), fma(gap * share, gap * (1 - share), within)}};
    return pooled;
}

FUNCTION partial summarise(const batch* values) {
    real weight = 1 / (real)values->count, sum = 0, mean_square = 0;
    UNROLL for (int b = 0; b < BATCH; b++)
        if (b < values->count) sum += values->x[b] - values->origin;
    real mean = sum * weight;
    UNROLL for (int b = 0; b < BATCH; b++) {
        real deviation = values->x[b] - values->origin - mean;
        if (b < values->count) mean_square = fma(deviation * weight, deviation, mean_square);
    }
    partial moments = {{(real)values->count, mean, mean_square}};
    return moments;
}

FUNCTION real finish(partial total, real correction) { return total.part[VARIANCE] * correction; }
