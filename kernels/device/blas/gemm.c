// The portable product: any strides, plain fused multiply-adds.
//
// A group walks along k in panels of TILE_K, fetching the next into registers while it multiplies
// the current one out of local memory. A work-item keeps ITEM_M by ITEM_N sums. With small tiles,
// SLICES teams of work-items each take a share of every panel and add their sums at the end.

#define LANES_M (TILE_M / ITEM_M)
#define LANES_N (TILE_N / ITEM_N)
#define TEAM (LANES_M * LANES_N)
#define SLICES (GROUP_SIZE / TEAM)
#define SLICE_K (TILE_K / SLICES)
// Panels lie k-major. The padding keeps packs aligned and spreads a transposing store over the banks.
#define PANEL_SIZE(rows) (((rows) + PACK) * TILE_K)
#define FETCHES(rows) ((rows) * TILE_K / GROUP_SIZE)
#define PANELS_SIZE (PANEL_SIZE(TILE_M) + PANEL_SIZE(TILE_N))

// Work-items fetch neighbouring elements along whichever axis is denser in memory.
FUNCTION int fetch_row(int rows, bool k_fastest, int i) {
    return k_fastest ? local_id() / TILE_K + i * (GROUP_SIZE / TILE_K) : local_id() % rows;
}
FUNCTION int fetch_k(int rows, bool k_fastest, int i) {
    return k_fastest ? local_id() % TILE_K : local_id() / rows + i * (GROUP_SIZE / rows);
}

FUNCTION void fetch_panel(real* fetched, int rows, bool k_fastest, GLOBAL const real* corner,
                          i64 row_stride, i64 k_stride, int rows_left, int k_left) {
    GLOBAL const real* at =
        corner + fetch_row(rows, k_fastest, 0) * row_stride + fetch_k(rows, k_fastest, 0) * k_stride;
    i64 step = k_fastest ? GROUP_SIZE / TILE_K * row_stride : GROUP_SIZE / rows * k_stride;
    UNROLL for (int i = 0; i < FETCHES(rows); i++) {
        bool inside = fetch_row(rows, k_fastest, i) < rows_left && fetch_k(rows, k_fastest, i) < k_left;
        fetched[i] = inside ? at[i * step] : 0;
    }
}

FUNCTION void store_panel(LOCAL real* panel, int rows, bool k_fastest, const real* fetched) {
    UNROLL for (int i = 0; i < FETCHES(rows); i++)
        panel[fetch_k(rows, k_fastest, i) * (rows + PACK) + fetch_row(rows, k_fastest, i)] = fetched[i];
}

// A work-item's rows come in runs of one pack, so that a sub-group reads a panel without conflicts.
FUNCTION int own_row(int items, int lanes, int lane, int i) {
    int run = MIN(items, PACK);
    return (i / run * lanes + lane) * run + i % run;
}

KERNEL_WITH_RESIDENCY(RESIDENCY) gemm(GEMM_PARAMETERS) {
    LOCAL_ARRAY(real, panels, MAX(PANELS_SIZE, SLICES > 1 ? SLICES * TILE_M * TILE_N : 0));
    BIND_GEMM_PARAMETERS;
    LOCAL real* a_panel = panels;
    LOCAL real* b_panel = panels + PANEL_SIZE(TILE_M);
    tile_job job = find_job(m, n, k, k_chunk, alpha);
    int lane_m = local_id() % LANES_M, lane_n = local_id() / LANES_M % LANES_N;
    int slice = SLICES > 1 ? local_id() / TEAM : 0;
    a += job.row * a_row_stride + job.k_start * a_k_stride;
    b += job.column * b_row_stride + job.k_start * b_k_stride;
    c += job.row * c_row_stride + job.c_column * c_column_stride;

    real sums[ITEM_N][ITEM_M], next_a[FETCHES(TILE_M)], next_b[FETCHES(TILE_N)];
    UNROLL for (int j = 0; j < ITEM_N; j++)
        UNROLL for (int i = 0; i < ITEM_M; i++) sums[j][i] = 0;

    fetch_panel(next_a, TILE_M, A_K_FASTEST, a, a_row_stride, a_k_stride, job.rows, MIN(job.depth, TILE_K));
    fetch_panel(next_b, TILE_N, B_K_FASTEST, b, b_row_stride, b_k_stride, job.columns, MIN(job.depth, TILE_K));
    for (i64 left = job.depth; left > 0; left -= TILE_K) {
        store_panel(a_panel, TILE_M, A_K_FASTEST, next_a);
        store_panel(b_panel, TILE_N, B_K_FASTEST, next_b);
        group_barrier();
        a += TILE_K * a_k_stride;
        b += TILE_K * b_k_stride;
        int next_depth = MIN(left - TILE_K, TILE_K);
        fetch_panel(next_a, TILE_M, A_K_FASTEST, a, a_row_stride, a_k_stride, job.rows, next_depth);
        fetch_panel(next_b, TILE_N, B_K_FASTEST, b, b_row_stride, b_k_stride, job.columns, next_depth);

        UNROLL for (int step = 0; step < SLICE_K; step++) {
            int l = slice * SLICE_K + step;
            real a_values[ITEM_M], b_values[ITEM_N];
            UNROLL for (int i = 0; i < ITEM_M; i++)
                a_values[i] = a_panel[l * (TILE_M + PACK) + own_row(ITEM_M, LANES_M, lane_m, i)];
            UNROLL for (int j = 0; j < ITEM_N; j++)
                b_values[j] = b_panel[l * (TILE_N + PACK) + own_row(ITEM_N, LANES_N, lane_n, j)];
            UNROLL for (int j = 0; j < ITEM_N; j++)
                UNROLL for (int i = 0; i < ITEM_M; i++) sums[j][i] = fma(a_values[i], b_values[j], sums[j][i]);
        }
        group_barrier();
    }

    UNROLL for (int j = 0; j < ITEM_N; j++) {
        UNROLL for (int i = 0; i < ITEM_M; i++) {
            int row = own_row(ITEM_M, LANES_M, lane_m, i), column = own_row(ITEM_N, LANES_N, lane_n, j);
            if (SLICES > 1)
                panels[(slice * TILE_N + column) * TILE_M + row] = sums[j][i];
            else if (row < job.rows && column < job.columns)
                update(c + row * c_row_stride + column * c_column_stride, alpha, sums[j][i], beta);
        }
    }
#if SLICES > 1
    group_barrier();
    for (int at = local_id(); at < TILE_M * TILE_N; at += GROUP_SIZE) {
        int row = at % TILE_M, column = at / TILE_M;
        real sum = 0;
        UNROLL for (int s = 0; s < SLICES; s++) sum += panels[s * TILE_M * TILE_N + at];
        if (row < job.rows && column < job.columns)
            update(c + row * c_row_stride + column * c_column_stride, alpha, sum, beta);
    }
#endif
}
