// Tiled real GEMM on AMD's matrix cores, with any strides.
//
// A group walks along k in panels, fetching the next into registers while it multiplies the current one out of
// local memory. Each wave keeps a WAVE_M by WAVE_N block of sums. A side that is VECTORISED has a unit stride along its
// denser axis, and 16-byte alignment of every line.

#define WAVES_M (TILE_M / WAVE_M)
// Panels lie by rows, so a fragment is one access. The padding spreads 16 rows over the banks.
#define PITCH (TILE_K + INPUT_PACK)
#define FETCHES(rows) ((rows) * TILE_K / (GROUP_SIZE * INPUT_PACK))
#define SUMS_PITCH (TILE_M + 1)
#define EACH_BLOCK(i, j) UNROLL for (int j = 0; j < WAVE_N / 16; j++) UNROLL for (int i = 0; i < WAVE_M / 16; i++)

typedef struct { int rows; bool k_fastest, is_vectorised; } side;

FUNCTION spot pack_spot(side s, int fetch) {
    return locate((fetch * GROUP_SIZE + local_id()) * INPUT_PACK, s.rows, TILE_K, s.k_fastest);
}

FUNCTION void fetch_panel(input_pack* fetched, side s, matrix shape, GLOBAL const input_element* corner, int rows,
                          int depth) {
    UNROLL for (int f = 0; f < FETCHES(s.rows); f++) {
        spot at = pack_spot(s, f);
        GLOBAL const input_element* from = corner + spot_offset(shape, at);
        int inside = at.row >= rows || at.column >= depth ? 0 : s.k_fastest ? depth - at.column : rows - at.row;
        if (s.is_vectorised && inside >= INPUT_PACK) {
            fetched[f] = *(GLOBAL const input_pack*)from;
            continue;
        }
        UNROLL for (int e = 0; e < INPUT_PACK; e++)
            fetched[f].at[e] = e < inside ? from[e * (s.k_fastest ? shape.column_stride : shape.row_stride)] : 0;
    }
}

FUNCTION void store_panel(LOCAL input_element* panel, side s, const input_pack* fetched) {
    UNROLL for (int f = 0; f < FETCHES(s.rows); f++) {
        spot at = pack_spot(s, f);
        LOCAL input_element* to = panel + at.row * PITCH + at.column;
        if (s.k_fastest) *(LOCAL input_pack*)to = fetched[f];
        else UNROLL for (int e = 0; e < INPUT_PACK; e++) to[e * PITCH] = fetched[f].at[e];
    }
}

// Also says whether the instruction would lose any of them.
FUNCTION bool load_fragments(fragment* fragments, int count, LOCAL const input_element* rows) {
    bool is_lost = false;
    UNROLL for (int i = 0; i < count; i++) {
        fragments[i] = *(LOCAL const fragment*)(rows + (16 * i + wave_lane() % 16) * PITCH + fragment_start());
        if (FLUSHES) UNROLL for (int k = 0; k < FRAGMENT; k++) is_lost |= is_subnormal(fragments[i].at[k]);
    }
    return is_lost;
}

KERNEL gemm_matrix_cores(GEMM_PARAMETERS) {
    LOCAL_ARRAY(u8, memory, MAX((TILE_M + TILE_N) * PITCH * INPUT_BYTES, SUMS_PITCH * WAVE_N * REAL_BYTES));
    INSTRUCTION_SCRATCH(scratch);
    const side a_side = {TILE_M, A_K_FASTEST, A_VECTORISED}, b_side = {TILE_N, B_K_FASTEST, B_VECTORISED};
    LOCAL input_element* a_panel = (LOCAL input_element*)memory;
    LOCAL input_element* b_panel = a_panel + TILE_M * PITCH;
    tile_job job = find_job(group_id(), c_shape, a_shape.columns, k_chunk);
    int wave_row = local_id() / WAVE % WAVES_M * WAVE_M, wave_column = local_id() / WAVE / WAVES_M * WAVE_N;
    BIND(a);
    BIND(b);
    a += corner_offset(a_shape, job, job.row);
    b += corner_offset(b_shape, job, job.column);

    block_sums sums[WAVE_N / 16][WAVE_M / 16];
    input_pack next_a[FETCHES(TILE_M)], next_b[FETCHES(TILE_N)];
    EACH_BLOCK(i, j) UNROLL for (int s = 0; s < BLOCK_SUMS; s++) sums[j][i].at[s] = 0;
    // The host keeps a chunk of k within 32 bits.
    int depth = job.rows > 0 ? job.depth : 0;
    NO_UNROLL for (int fetched = 0;; fetched += TILE_K) {
        fetch_panel(next_a, a_side, a_shape, a + fetched * a_shape.column_stride, job.rows, depth - fetched);
        fetch_panel(next_b, b_side, b_shape, b + fetched * b_shape.column_stride, job.columns, depth - fetched);
        UNROLL for (int k = 0; k < TILE_K && fetched > 0; k += 16) {
            fragment x[WAVE_M / 16], y[WAVE_N / 16];
            bool is_lost = load_fragments(x, WAVE_M / 16, a_panel + wave_row * PITCH + k);
            is_lost |= load_fragments(y, WAVE_N / 16, b_panel + wave_column * PITCH + k);
            // Four wide instructions take the same fragments, and keep their subnormals.
            if (!IS_NARROW || (FLUSHES && any_in_wave(scratch, is_lost))) {
                UNROLL for (int q = 0; q < 4; q++)
                    EACH_BLOCK(i, j) add_wide(scratch, widen_input(x[i].at[q]), widen_input(y[j].at[q]), &sums[j][i]);
            } else {
                EACH_BLOCK(i, j) add_narrow(scratch, x[i], y[j], &sums[j][i]);
            }
        }
        group_barrier();
        if (fetched >= depth) break;
        store_panel(a_panel, a_side, next_a);
        store_panel(b_panel, b_side, next_b);
        group_barrier();
    }

    BIND_EPILOGUE(o);
    if (a_shape.columns == 0) o.alpha = ZERO;
    LOCAL real* staged = (LOCAL real*)memory;
    // The whole tile would not fit in local memory.
    NO_UNROLL for (int first = 0; first < TILE_N; first += WAVE_N) {
        if (wave_column == first) EACH_BLOCK(i, j) UNROLL for (int s = 0; s < BLOCK_SUMS; s++)
            staged[(16 * j + wave_lane() % 16) * SUMS_PITCH + wave_row + 16 * i + row_of_sum(s)] = sums[j][i].at[s];
        group_barrier();
        tile_job part = job;
        part.column += first;
        part.columns = MIN(job.columns - first, WAVE_N);
        if (!changes_nothing(o)) store_tile(o, part, TILE_M, WAVE_N, staged, SUMS_PITCH, local_id(), GROUP_SIZE, false);
        group_barrier();
    }
}
