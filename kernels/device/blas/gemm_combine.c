// Adds the dense column-major partial products of a split k, in order, and updates C.

KERNEL gemm_combine(i64 m, i64 n, u32 splits, COEFFICIENT(alpha), COEFFICIENT(beta),
                    MEMORY(const real, partials), MEMORY(real, c), i64 c_row_stride,
                    i64 c_column_stride) {
    BIND_COEFFICIENT(alpha);
    BIND_COEFFICIENT(beta);
    BIND(partials);
    BIND(c);
    i64 at = (i64)group_id() * GROUP_SIZE + local_id();
    if (at >= m * n) return;
    real sum = 0;
    _Pragma("unroll 8") for (u32 split = 0; split < splits; split++) sum += partials[split * m * n + at];
    update(c + at % m * c_row_stride + at / m * c_column_stride, alpha, sum, beta);
}
