// What the GEMM kernels share: which part of the product a tile is, and how it is stored.
//
// A is m by k and B is given transposed, n by k, so one loader serves both. Under split-K, chunk s of k goes to
// the batch that follows s others in C.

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

// Narrows a job to the part of k where neither operand is all zeros. Its depth may then be negative.
FUNCTION void skip_zeros(tile_job* job, matrix a, matrix b) {
    i64 end = MIN(job->k_start + job->depth,
        MIN(column_end(a, job->row + TILE_M - 1), column_end(b, job->column + TILE_N - 1)));
    job->k_start = MAX(job->k_start, MAX(first_column(a, job->row), first_column(b, job->column)));
    job->depth = end - job->k_start;
}

// The later rows of a lower triangle are the longer, and should not be left until last.
FUNCTION u32 longest_first(u32 index, u32 count, matrix a, matrix b) {
    return a.above == 0 || b.above == 0 ? count - 1 - index : index;
}

#if STRUCTURED
// A triangle's zeros would make NaNs of infinities that they should never meet, so a sum that is not
// finite is worked again without them. Each sum stays with the work-item that stores it.
FUNCTION void mend_sums(LOCAL term* sums, int width, int pitch, tile_job job, matrix a_shape, GLOBAL const scalar* a,
                        matrix b_shape,
                        GLOBAL const scalar* b) {
    NO_UNROLL for (int index = local_id(); index < TILE_M * width; index += GROUP_SIZE) {
        spot at = locate(index, TILE_M, width, false);
        if (is_finite(sums[at.column * pitch + at.row]) || at.row >= job.rows || at.column >= job.columns) continue;
        i64 i = job.row + at.row, j = job.column + at.column;
        i64 k = MAX(job.k_start, MAX(first_column(a_shape, i), first_column(b_shape, j)));
        i64 end = MIN(job.k_start + job.depth, MIN(column_end(a_shape, i), column_end(b_shape, j)));
        scalar sum = ZERO;
        NO_UNROLL for (; k < end; k++) sum = mul_add(entry(a_shape, a, i, k, true), entry(b_shape, b, j, k, true), sum);
        sums[at.column * pitch + at.row] = sum;
    }
}
#endif

// One kernel leaves parts of C to another through a word for each square of this side.
FUNCTION i64 mask_index(matrix c, i64 item, i64 row, i64 column) {
    return (item * ((c.columns + MASK_SIDE - 1) / MASK_SIDE) + column / MASK_SIDE)
        * ((c.rows + MASK_SIDE - 1) / MASK_SIDE) + row / MASK_SIDE;
}

#ifdef __CUDA_ARCH__
// Starts what store_tile will read on its way to the cache.
FUNCTION void prefetch_tile(epilogue o, tile_job job, int height, int width, u32 lane, int lanes) {
    const int per_line = 128 / sizeof(output_element), lines = (height + per_line - 1) / per_line;
    if (!equals(o.beta, 0)) NO_UNROLL for (int line = lane; line < lines * width; line += lanes) {
        i64 row = job.row + line % lines * per_line, column = job.column + line / lines;
        output_element* at =
            o.c + job.c_item * o.shape.item_stride + row * o.shape.row_stride + column * o.shape.column_stride;
        if (row < o.shape.rows && column < o.shape.columns) asm volatile("prefetch.global.L2 [%0];" ::"l"(at));
    }
}
#endif

// `whole` promises that every element of the tile is wanted.
FUNCTION void store_elements(epilogue o, tile_job job, int height, int width, LOCAL const term* sums, int pitch,
                             u32 lane, int lanes, bool whole) {
    const int count = MAX(height * width / lanes, 1), at_once = MIN(count, MAX((whole ? 64 : 32) / SCALAR_BYTES, 4));
    i64 diagonal = job.row - job.column;
    int lowest = MAX(-width, MIN(-o.shape.above - diagonal, height));
    int highest = MAX(-width, MIN(o.shape.below - diagonal, height));
    NO_UNROLL for (int done = 0; done < count; done += at_once) {
        spot own = locate(lane + done * lanes, height, width, false);
        GLOBAL output_element* c = o.c + own.row * o.shape.row_stride + own.column * o.shape.column_stride;
        GLOBAL output_element* at[16];
        output_element old[16];
        bool wanted[16];
        UNROLL for (int i = 0; i < at_once; i++) {
            spot step = locate(i * lanes, height, width, false);
            int row = own.row + step.row, column = own.column + step.column;
            wanted[i] = whole
                || (row < job.rows && column < job.columns && row - column >= lowest && row - column <= highest);
            old[i] = NO_ELEMENT;
            at[i] = c;
            c += spot_offset(o.shape, hop(step, locate((i + 1) * lanes, height, width, false)));
        }
        if (!equals(o.beta, 0)) UNROLL for (int i = 0; i < at_once; i++)
            if (wanted[i]) old[i] = *at[i];
        UNROLL for (int i = 0; i < at_once; i++) {
            spot step = locate(i * lanes, height, width, false);
            int row = own.row + step.row, column = own.column + step.column;
            if (wanted[i]) *at[i] = finished(o, old[i], sums[column * pitch + row], job.row + row, job.column + column);
        }
    }
}

#define PACK (16 / (int)sizeof(output_element))
typedef struct ALIGNED(16) { output_element at[PACK]; } element_pack;
typedef struct ALIGNED(16) { term at[PACK]; } term_pack;

// Stores 16 bytes at a time. Beta must be zero, and C general here, aligned, and not of integers.
FUNCTION void store_packs(epilogue o, tile_job job, int height, int width, LOCAL const term* sums, int pitch, u32 lane,
                          int lanes) {
    o.shape.diagonal = STORED_DIAGONAL;
    o.beta = ZERO;
    _Pragma("unroll 2") for (int done = 0; done < height / PACK * width; done += lanes) {
        spot own = locate(lane + done, MAX(height / PACK, 1), width, false);
        term_pack terms = ((LOCAL const term_pack*)(sums + own.column * pitch))[own.row];
        element_pack pack;
        UNROLL for (int e = 0; e < PACK; e++) pack.at[e] = finished(o, NO_ELEMENT, terms.at[e], 0, 0);
        if (own.row * PACK < job.rows && own.column < job.columns)
            ((GLOBAL element_pack*)(o.c + own.column * o.shape.column_stride))[own.row] = pack;
    }
}

// Updates up to `height` by `width` of C from column-major sums in local memory, which `lanes` work-items share out.
// If `is_shared`, any of them may read any sum, and the columns are aligned. Otherwise each reads every `lanes`th.
FUNCTION void store_tile(epilogue o, tile_job job, int height, int width, LOCAL const term* sums, int pitch, u32 lane,
                         int lanes, bool is_shared) {
    o.c += job.c_item * o.shape.item_stride + job.row * o.shape.row_stride + job.column * o.shape.column_stride;
    if (lane >= height * width) return;
    // A large tile has copies of the loop with fewer checks. Elements of 8 bytes gain nothing from packs.
    bool is_plain = height * width >= 8 * lanes && is_stored(o.shape, job.row + height, job.column) &&
                    is_stored(o.shape, job.row, job.column + width) && !equals(o.alpha, 0);
    bool is_vectorised = is_shared && PACK > 2 && height >= PACK && !OUTPUT_IS_INTEGER && o.shape.row_stride == 1 &&
                     (o.shape.column_stride | job.rows) % PACK == 0 && (u64)o.c % 16 == 0;
    if (is_plain && is_vectorised && equals(o.beta, 0)) {
        store_packs(o, job, height, width, sums, pitch, lane, lanes);
    } else if (is_plain && job.rows == height && job.columns == width) {
        o.shape.diagonal = STORED_DIAGONAL;
        store_elements(o, job, height, width, sums, pitch, lane, lanes, true);
    } else store_elements(o, job, height, width, sums, pitch, lane, lanes, false);
}
