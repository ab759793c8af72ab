// Applies the operation that precedes this file to each pair of elements of two vectors.
// VECTORISED promises unit strides and 16-byte alignment.

KERNEL map(MAP_PARAMETERS) {
    BIND(x);
    BIND(y);
    BIND(list);
    BIND_COEFFICIENT(alpha);
    BIND_COEFFICIENT(beta);
    coefficients c = {alpha, beta, list, v.list_stride};
    int used = uses(c);
    i64 first = (i64)group_id() * (GROUP_SIZE * INPUT_PACK);
    bool is_vectorised = VECTORISED && first + GROUP_SIZE * INPUT_PACK <= v.length;
    first += is_vectorised ? local_id() * INPUT_PACK : local_id();
    x += first * v.x_stride;
    y += first * v.y_stride;

    input_pack xs, ys;
    UNROLL for (int i = 0; i < INPUT_PACK; i++) xs.at[i] = ys.at[i] = narrow_input(ZERO);
    if (is_vectorised) {
        if (used & READS_X) xs = *(GLOBAL input_pack*)x;
        if (used & READS_Y) ys = *(GLOBAL input_pack*)y;
    } else UNROLL for (int i = 0; i < INPUT_PACK; i++) {
        bool inside = first + i * GROUP_SIZE < v.length;
        if (inside && used & READS_X) xs.at[i] = x[i * GROUP_SIZE * v.x_stride];
        if (inside && used & READS_Y) ys.at[i] = y[i * GROUP_SIZE * v.y_stride];
    }

    UNROLL for (int i = 0; i < INPUT_PACK; i++) {
        pair result = apply(c, make_pair(conjugated_if(v.conjugate_x, widen_input(xs.at[i])), widen_input(ys.at[i])));
        xs.at[i] = narrow_input(result.x);
        ys.at[i] = narrow_input(result.y);
    }

    if (is_vectorised) {
        if (used & WRITES_X) *(GLOBAL input_pack*)x = xs;
        if (used & WRITES_Y) *(GLOBAL input_pack*)y = ys;
    } else UNROLL for (int i = 0; i < INPUT_PACK; i++) {
        bool inside = first + i * GROUP_SIZE < v.length;
        if (inside && used & WRITES_X) x[i * GROUP_SIZE * v.x_stride] = xs.at[i];
        if (inside && used & WRITES_Y) y[i * GROUP_SIZE * v.y_stride] = ys.at[i];
    }
}
