// A scalar as the partial of a plain sum.

#define ADDITIVE
#define PARTS SCALAR_PARTS
typedef struct { real part[PARTS]; } partial;

FUNCTION partial as_partial(scalar sum) {
    partial parts;
    UNROLL for (int p = 0; p < PARTS; p++) parts.part[p] = part_of(sum, p);
    return parts;
}
FUNCTION scalar as_scalar(partial parts) { return from_parts(parts.part[0], parts.part[PARTS - 1]); }
