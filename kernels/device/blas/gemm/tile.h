// What the gemm kernels share: which part of the product a tile is, and how it is stored.
//
// A is m by k and B is given transposed, n by k, so one loader serves both. Where k is split,
// chunk s of it goes to the batch that follows s others in C.

#define GEMM_PARAMETERS MATRIX(const input_element, a), MATRIX(const input_element, b), i64 k_chunk, OUTCOME_PARAMETERS

// Tiles sweep bands of this many tile rows, so those that run together share panels in the cache.
#define BAND 8

typedef struct {
    i64 item, c_item, row, column, k_start, depth;
    int rows, columns;
} tile_job;

FUNCTION tile_job find_job(u64 index, matrix c, i64 k, i64 k_chunk) {
    u32 tile_rows = (c.rows + TILE_M - 1) / TILE_M, tile_columns = (c.columns + TILE_N - 1) / TILE_N;
    tile_job job = {(i64)index, (i64)index, 0, 0, 0, k, 0, 0};
    if (tile_rows * tile_columns > 1) {
        job.item = job.c_item = quotient(index, tile_rows * tile_columns);
        u32 tile = index - job.item * (tile_rows * tile_columns);
        u32 band_start = tile / (tile_columns * BAND) * BAND, band_rows = MIN(tile_rows - band_start, BAND);
        u32 in_band = tile - band_start * tile_columns;
        job.row = (i64)(band_start + in_band % band_rows) * TILE_M;
        job.column = (i64)(in_band / band_rows) * TILE_N;
    }
    if (k_chunk < k) {
        i64 split = quotient(job.item, c.items);
        job.item -= split * c.items;
        job.k_start = split * k_chunk;
        job.depth = MIN(k_chunk, k - job.k_start);
    }
    job.rows = MIN(c.rows - job.row, TILE_M);
    job.columns = MIN(c.columns - job.column, TILE_N);
    // A tile past the batch, or outside the triangle of C that is wanted, is empty.
    if (job.item >= c.items || job.row - job.column - TILE_N >= c.below || job.column - job.row - TILE_M >= c.above)
        job.rows = job.columns = 0;
    return job;
}

FUNCTION i64 corner_offset(matrix m, tile_job job, i64 row) {
    return job.item * m.item_stride + row * m.row_stride + job.k_start * m.column_stride;
}

// `whole` promises that every element of the tile is wanted.
FUNCTION void store_elements(outcome o, tile_job job, LOCAL const term* sums, int pitch, u32 lane, int lanes, bool whole) {
    const int count = MAX(TILE_M * TILE_N / lanes, 1), at_once = MIN(count, MAX((whole ? 64 : 32) / SCALAR_BYTES, 4));
    i64 diagonal = job.row - job.column;
    int lowest = MAX(-TILE_N, MIN(-o.shape.above - diagonal, TILE_M)), highest = MAX(-TILE_N, MIN(o.shape.below - diagonal, TILE_M));
    NO_UNROLL for (int done = 0; done < count; done += at_once) {
        spot own = locate(lane + done * lanes, TILE_M, TILE_N, false);
        GLOBAL output_element* c = o.c + own.row * o.shape.row_stride + own.column * o.shape.column_stride;
        GLOBAL output_element* at[16];
        output_element old[16];
        bool wanted[16];
        UNROLL for (int i = 0; i < at_once; i++) {
            spot step = locate(i * lanes, TILE_M, TILE_N, false);
            int row = own.row + step.row, column = own.column + step.column;
            wanted[i] = whole || (row < job.rows && column < job.columns && row - column >= lowest && row - column <= highest);
            old[i] = NO_ELEMENT;
            at[i] = c;
            c += spot_offset(o.shape, hop(step, locate((i + 1) * lanes, TILE_M, TILE_N, false)));
        }
        if (!equals(o.beta, 0)) UNROLL for (int i = 0; i < at_once; i++)
            if (wanted[i]) old[i] = *at[i];
        UNROLL for (int i = 0; i < at_once; i++) {
            spot step = locate(i * lanes, TILE_M, TILE_N, false);
            int row = own.row + step.row, column = own.column + step.column;
            if (wanted[i]) *at[i] = finished(o, old[i], sums[column * pitch + row], job.row + row, job.column + column);
        }
    }
}

// Updates C from column-major sums in local memory, which `lanes` work-items share out.
FUNCTION void store_tile(outcome o, tile_job job, LOCAL const term* sums, int pitch, u32 lane, int lanes) {
    o.c += job.c_item * o.shape.item_stride + job.row * o.shape.row_stride + job.column * o.shape.column_stride;
    if (lane >= TILE_M * TILE_N) return;
    bool whole = job.rows == TILE_M && job.columns == TILE_N && is_stored(o.shape, job.row + TILE_M, job.column) &&
                 is_stored(o.shape, job.row, job.column + TILE_N);
    // A large tile has a copy of the loop without checks.
    if (TILE_M * TILE_N >= 8 * lanes && whole && !equals(o.alpha, 0)) {
        o.shape.diagonal = STORED_DIAGONAL;
        store_elements(o, job, sums, pitch, lane, lanes, true);
    } else store_elements(o, job, sums, pitch, lane, lanes, false);
}
