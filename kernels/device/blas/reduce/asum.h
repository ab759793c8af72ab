// The element source of the sum of abs1(x[i]).

#define OPERANDS 1
#define ADDITIVE
#define PARTS 1
typedef struct { real part[PARTS]; } partial;

FUNCTION partial summarise(const batch* values) {
    partial sum = {{0}};
    UNROLL for (int b = 0; b < BATCH; b++) sum.part[0] += abs1(values->x[b]);
    return sum;
}

FUNCTION output_element finish(partial total, real unused) { return narrow_output(total.part[0]); }
