// Multistage GEMM in real and complex f64 on NVIDIA's tensor cores (`mma.sync`, sm_80 and later), with any
// strides.
//
// Panels stream from global to shared memory through a pipeline of STAGES `cp.async` copies. Each warp keeps a
// WARP_M by WARP_N block of sums, and loads the fragments of the next step along k while it multiplies the
// current ones, across the barrier between panels too.
//
// If STRUCTURED, an operand is triangular, with its zeros written out. Unless COMPENSATION_INTERVAL is zero,
// real sums go to totals by Kahan's summation each time they have taken that many products.

#define WARPS_M (TILE_M / WARP_M)
#define STEPS (TILE_K / STEP_K)
#define SUMS_PITCH (TILE_M + (COMPLEX ? 1 : 2))
#define EACH_SUM(i, j, e) UNROLL for (int i = 0; i < WARP_M / 8; i++) UNROLL for (int j = 0; j < WARP_N / 8; j++) UNROLL for (int e = 0; e < 2; e++)

// One operand's side of the pipeline. A panel keeps the orientation that it has in global memory.
// PAIRS promises a unit stride along the denser axis and 16-byte alignment of every line.
template <int ROWS, bool K_FASTEST, bool PAIRS> struct Panels {
    static constexpr int LINE = K_FASTEST ? TILE_K : ROWS, LINES = K_FASTEST ? ROWS : TILE_K;
    // One access reads 4 along k by 4 rows, or 2 if complex. This pitch puts them in distinct banks.
    static constexpr int PITCH = LINE + (COMPLEX && !K_FASTEST ? 2 : 4), SIZE = PITCH * LINES;
    static constexpr int WIDTH = PAIRS ? 2 : 1, LINES_AT_ONCE = GROUP_SIZE * WIDTH / LINE;

    scalar* pipeline;
    const scalar* source;
    i64 line_step, panel_step;
    int along, line, rows;

    __device__ Panels(scalar* pipeline, const scalar* corner, i64 row_stride, i64 k_stride, int rows)
        : pipeline(pipeline), along(local_id() * WIDTH % LINE), line(local_id() * WIDTH / LINE), rows(rows) {
        i64 line_stride = K_FASTEST ? row_stride : k_stride;
        source = corner + along * (K_FASTEST ? k_stride : row_stride) + line * line_stride;
        line_step = LINES_AT_ONCE * line_stride;
        panel_step = TILE_K * k_stride;
    }

    // Starts copying the next panel. The copy unit reads `bytes` and pads with zeros.
    __device__ void fetch(int stage, int k_left) {
        int bytes_in_line = SCALAR_BYTES * MAX(0, MIN(WIDTH, (K_FASTEST ? k_left : rows) - along));
        int lines_left = (K_FASTEST ? rows : k_left) - line;
        u32 target = __cvta_generic_to_shared(pipeline + stage * SIZE + line * PITCH + along);
        const scalar* from = source;
        UNROLL for (int l = 0; l < LINES; l += LINES_AT_ONCE) {
            int bytes = l < lines_left ? bytes_in_line : 0;
            u32 to = target + SCALAR_BYTES * PITCH * l;
            if (PAIRS || COMPLEX)
                asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "r"(bytes));
            else
                asm volatile("cp.async.ca.shared.global [%0], [%1], 8, %2;" ::"r"(to), "l"(from), "r"(bytes));
            from += line_step;
        }
        source += panel_step;
    }

    __device__ scalar at(int stage, int row, int l) const {
        return pipeline[stage * SIZE + (K_FASTEST ? row * PITCH + l : l * PITCH + row)];
    }
};

struct Fragments {
    double a[SCALAR_PARTS][WARP_M / 8][QUADS], b[SCALAR_PARTS][WARP_N / 8][QUADS];
};

// Multiplies each pair of parts, with the product of the imaginary ones subtracted.
template <typename Sums> FUNCTION void multiply(Sums& sums, const Fragments& f) {
    UNROLL for (int pair = 0; pair < SCALAR_PARTS * SCALAR_PARTS; pair++) {
        int p = pair / 2, q = pair % 2;
        UNROLL for (int j = 0; j < WARP_N / 8; j++) {
            double b[QUADS];
            UNROLL for (int l = 0; l < QUADS; l++) b[l] = p && q ? -f.b[q][j][l] : f.b[q][j][l];
            UNROLL for (int i = 0; i < WARP_M / 8; i += 2)
                mma(sums[p ^ q][i][j], sums[p ^ q][i + 1][j], f.a[p][i], f.a[p][i + 1], b);
        }
    }
}

// One integer instruction, where a negation would take the f64 unit.
FUNCTION double signed_part(scalar z, int part, u32 conjugated) {
    double x = part_of(z, part);
    return part ? __hiloint2double(__double2hiint(x) ^ conjugated << 31, __double2loint(x)) : x;
}

// Returns once the oldest panel in flight has arrived and no warp still reads the one before it.
FUNCTION void await_panel() {
    asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
    group_barrier();
}

KERNEL_WITH_RESIDENCY(OCCUPANCY) gemm_f64_mma(GEMM_PARAMETERS) {
    extern __shared__ ALIGNED(16) scalar pipeline[];
    tile_job job = find_job(STRUCTURED ? longest_first(group_id(), group_count(), a_shape, b_shape) : group_id(),
        c_shape, a_shape.columns, k_chunk);
    if (STRUCTURED) skip_zeros(&job, a_shape, b_shape);
    Panels<TILE_M, A_K_FASTEST, A_PAIRS> a_panels(
        pipeline, a + corner_offset(a_shape, job, job.row), a_shape.row_stride, a_shape.column_stride, job.rows);
    Panels<TILE_N, B_K_FASTEST, B_PAIRS> b_panels(
        pipeline + STAGES * a_panels.SIZE, b + corner_offset(b_shape, job, job.column), b_shape.row_stride,
        b_shape.column_stride, job.columns);
    static_assert(MAX(STAGES * (a_panels.SIZE + b_panels.SIZE), SUMS_PITCH * TILE_N)
        * SCALAR_BYTES <= DYNAMIC_LOCAL_BYTES, "the pipeline fits");
    int warp = local_id() / 32, g = local_id() % 32 / 4, t = local_id() % 4;
    int warp_row = warp % WARPS_M * WARP_M, warp_column = warp / WARPS_M * WARP_N;
    BIND(a);
    if (job.rows == 0) return;

    // The host keeps a chunk of k within 32 bits.
    int unfetched = job.depth;
    auto fetch = [&](int stage) {
        a_panels.fetch(stage, unfetched);
        b_panels.fetch(stage, unfetched);
        asm volatile("cp.async.commit_group;" ::: "memory");
        unfetched -= TILE_K;
    };
    auto load = [&](Fragments& fragments, int stage, int step) {
        UNROLL for (int q = 0; q < QUADS; q++) {
            int l = step * STEP_K + 4 * q + t;
            UNROLL for (int i = 0; i < WARP_M / 8; i++) {
                scalar z = a_panels.at(stage, warp_row + 8 * i + g, l);
                UNROLL for (int p = 0; p < SCALAR_PARTS; p++)
                    fragments.a[p][i][q] = signed_part(z, p, a_shape.conjugated);
            }
            UNROLL for (int j = 0; j < WARP_N / 8; j++) {
                scalar z = b_panels.at(stage, warp_column + 8 * j + g, l);
                UNROLL for (int p = 0; p < SCALAR_PARTS; p++)
                    fragments.b[p][j][q] = signed_part(z, p, b_shape.conjugated);
            }
        }
    };

    double sums[SCALAR_PARTS][WARP_M / 8][WARP_N / 8][2] = {}, totals[WARP_M / 8][WARP_N / 8][2] = {};
    Fragments fragments[2];
    int stage = 0, free_stage = STAGES - 1;
    NO_UNROLL for (int s = 0; s < STAGES - 1; s++) fetch(s);
    // A long product would push C out of the cache again.
    if (job.depth <= 1024) {
        BIND_EPILOGUE(early);
        prefetch_tile(early, job, TILE_M, TILE_N, local_id(), GROUP_SIZE);
    }
    await_panel();
    load(fragments[0], stage, 0);
    NO_UNROLL for (int left = job.depth; left > 0; left -= TILE_K) {
        UNROLL for (int step = 0; step < STEPS; step++) {
            if (step == STEPS - 1) {
                await_panel();
                free_stage = stage;
                stage = stage == STAGES - 1 ? 0 : stage + 1;
            }
            load(fragments[(step + 1) % 2], stage, (step + 1) % STEPS);
            if (step == 0) fetch(free_stage);
            multiply(sums, fragments[step % 2]);
        }
#if COMPENSATION_INTERVAL
        if ((u32)(job.depth - left + TILE_K) % COMPENSATION_INTERVAL == 0)
            EACH_SUM(i, j, e) KAHAN_ADD(double, totals[i][j][e], sums[0][i][j][e]);
#endif
    }
    if (COMPENSATION_INTERVAL) EACH_SUM(i, j, e) sums[0][i][j][e] += totals[i][j][e];
    BIND_EPILOGUE(o);
    if (a_shape.columns == 0) o.alpha = ZERO;
    // The last fetches only write zeros, but they must land before the pipeline is reused.
    asm volatile("cp.async.wait_all;" ::: "memory");
    group_barrier();

    UNROLL for (int j = 0; j < WARP_N / 4; j++)
        UNROLL for (int i = 0; i < WARP_M / 8; i++)
            pipeline[(warp_column + j / 2 * 8 + 2 * t + j % 2) * SUMS_PITCH + warp_row + 8 * i + g] =
                from_parts(sums[0][i][j / 2][j % 2], sums[COMPLEX][i][j / 2][j % 2]);
    group_barrier();
#if STRUCTURED
    if (!equals(o.alpha, 0)) mend_sums(pipeline, TILE_N, SUMS_PITCH, job, a_shape, a, b_shape, b);
#endif
    if (!changes_nothing(o)) store_tile(o, job, TILE_M, TILE_N, pipeline, SUMS_PITCH, local_id(), GROUP_SIZE, false);
}
