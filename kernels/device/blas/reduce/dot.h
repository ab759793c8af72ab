// The element source of the parameter plus the sum of x[i] y[i]. It follows sum.h.

#define OPERANDS 2

FUNCTION partial summarise(const batch* values) {
    scalar sum = ZERO;
    UNROLL for (int b = 0; b < BATCH; b++) sum = mul_add(values->x[b], values->y[b], sum);
    return as_partial(sum);
}

FUNCTION output_element finish(partial total, real addend) {
    return narrow_output(plus(as_scalar(total), from_parts(addend, 0)));
}
