// What the gemm kernels share: their parameters, and which part of the product a group computes.
//
// A is m by k and B is given transposed, n by k, so one loader serves both. Where k is split,
// chunk s of it goes to the m by n matrix that starts s n columns into C.

#define GEMM_PARAMETERS \
    i64 m, i64 n, i64 k, i64 k_chunk, COEFFICIENT(alpha), COEFFICIENT(beta), \
    MEMORY(const real, a), i64 a_row_stride, i64 a_k_stride, \
    MEMORY(const real, b), i64 b_row_stride, i64 b_k_stride, \
    MEMORY(real, c), i64 c_row_stride, i64 c_column_stride

#define BIND_GEMM_PARAMETERS \
    BIND_COEFFICIENT(alpha); BIND_COEFFICIENT(beta); BIND(a); BIND(b); BIND(c); \
    if (k == 0) alpha = 0

// Groups sweep bands of this many tile rows, so those that run together share panels in the cache.
#define BAND 8

typedef struct {
    i64 row, column, k_start;
    i64 depth;     // of this group's chunk of k
    i64 c_column;  // where the tile's first column is stored
    int rows, columns;
} tile_job;

FUNCTION tile_job find_job(i64 m, i64 n, i64 k, i64 k_chunk, real alpha) {
    u32 tile_rows = (m + TILE_M - 1) / TILE_M, tile_columns = (n + TILE_N - 1) / TILE_N;
    u32 split = group_id() / (tile_rows * tile_columns), tile = group_id() % (tile_rows * tile_columns);
    u32 band_start = tile / tile_columns / BAND * BAND, band_rows = MIN(tile_rows - band_start, BAND);
    u32 in_band = tile - band_start * tile_columns;

    tile_job job;
    job.row = (i64)(band_start + in_band % band_rows) * TILE_M;
    job.column = (i64)(in_band / band_rows) * TILE_N;
    job.k_start = split * k_chunk;
    job.depth = alpha == 0 ? 0 : MIN(k_chunk, k - job.k_start);
    job.c_column = split * n + job.column;
    job.rows = MIN(m - job.row, TILE_M);
    job.columns = MIN(n - job.column, TILE_N);
    return job;
}
