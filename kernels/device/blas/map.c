// y[i] = apply(alpha, x[i], y[i]), for the operation that precedes this file. It defines
//   bool is_identity(alpha)      whether y stays as it is, in which case nothing is read;
//   real apply(alpha, x, y).
// PACKED promises unit strides and 16-byte alignment.

#define VALUES (PACKS * PACK)

KERNEL map(i64 length, COEFFICIENT(alpha), MEMORY(const real, x), i64 x_stride, MEMORY(real, y),
           i64 y_stride) {
    BIND_COEFFICIENT(alpha);
    BIND(x);
    BIND(y);
    if (is_identity(alpha)) return;
    i64 first = (i64)group_id() * (GROUP_SIZE * VALUES);

    if (PACKED && first + GROUP_SIZE * VALUES <= length) {
        GLOBAL const pack* x_packs = (GLOBAL const pack*)(x + first) + local_id();
        GLOBAL pack* y_packs = (GLOBAL pack*)(y + first) + local_id();
        pack xs[PACKS], ys[PACKS];
        UNROLL for (int p = 0; p < PACKS; p++) {
            xs[p] = x_packs[p * GROUP_SIZE];
            ys[p] = y_packs[p * GROUP_SIZE];
        }
        UNROLL for (int p = 0; p < PACKS; p++) {
            UNROLL for (int i = 0; i < PACK; i++) ys[p].at[i] = apply(alpha, xs[p].at[i], ys[p].at[i]);
            y_packs[p * GROUP_SIZE] = ys[p];
        }
        return;
    }

    real results[VALUES];
    UNROLL for (int v = 0; v < VALUES; v++) {
        i64 i = first + v * GROUP_SIZE + local_id();
        if (i < length) results[v] = apply(alpha, x[i * x_stride], y[i * y_stride]);
    }
    UNROLL for (int v = 0; v < VALUES; v++) {
        i64 i = first + v * GROUP_SIZE + local_id();
        if (i < length) y[i * y_stride] = results[v];
    }
}
