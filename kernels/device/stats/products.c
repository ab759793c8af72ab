// The cross products of the shifted-data covariance. It adds them up for a chunk of observations, which pass
// through local memory in panels, and writes a record. Each of the TEAMS has all squares in the registers of
// its MEMBERS, and takes its own rows. Given a `fallback_mask`, it does nothing unless some variable is marked
// there.
//
// Unless COMPENSATION_INTERVAL is zero, a team's sums go to its totals by Kahan's summation each time they have
// taken that many rows. The totals are in local memory if LOCAL_TOTALS, since registers are scarce.

#define ROWS (LOADERS * ITEMS / PADDED)
#define ROW_OF(index) (VARIABLES_FASTEST ? (index) / PADDED : (index) % ROWS)
#define VARIABLE_OF(index) (VARIABLES_FASTEST ? (index) % PADDED : (index) / ROWS)
// A square has SUMS of products, and one on the diagonal also SINGLES of z.
#define HELD (SUMS + SINGLES)
// Sums that cross local memory at a time.
#define SLICE 12
#define PANELS_PER_INTERVAL MAX(COMPENSATION_INTERVAL * TEAMS / ROWS, 1)

// A total is only the high word of a real. That is enough, since what it cannot hold stays in the sum.
FUNCTION real total_value(u32 total) { return real_from_bits((real_bits)total << 32 * (REAL_WORDS - 1)); }

FUNCTION u32 move_to_total(u32 total, real* sum) {
    u32 rounded = (u32)(bits_of(total_value(total) + *sum) >> 32 * (REAL_WORDS - 1));
    *sum -= total_value(rounded) - total_value(total);
    return rounded;
}

// Leaves the sums of all teams with the first.
FUNCTION void merge_teams(LOCAL real* scratch, real* sums) {
    u32 id = local_id();
    NO_UNROLL for (u32 lower = TEAMS / 2 * MEMBERS; lower >= MEMBERS; lower /= 2) {
        UNROLL for (int first = 0; first < HELD; first += SLICE) {
            if (id >= lower && id < 2 * lower)
                UNROLL for (int e = first; e < MIN(first + SLICE, HELD); e++)
                    scratch[(e - first) * lower + id - lower] = sums[e];
            group_barrier();
            if (id < lower)
                UNROLL for (int e = first; e < MIN(first + SLICE, HELD); e++)
                    sums[e] += scratch[(e - first) * lower + id];
            group_barrier();
        }
    }
}

KERNEL_WITH_RESIDENCY(OCCUPANCY) add_products(ADD_PRODUCTS_PARAMETERS) {
    LOCAL_ARRAY(real, panel, MAX(ROWS * PITCH, TEAMS / 2 * MEMBERS * SLICE));
    LOCAL_ARRAY(cplx, maps, PADDED);
    LOCAL_ARRAY(u32, is_wanted, 1);
#if LOCAL_TOTALS
    LARGE_LOCAL_ARRAY(u32, totals, HELD * GROUP_SIZE);
#define TOTAL(e) totals[(e) * GROUP_SIZE + local_id()]
#else
    u32 totals[HELD];
#define TOTAL(e) totals[e]
#endif
    BIND(x);
    BIND(table);
    BIND(records);
    u32 id = local_id(), team = id / MEMBERS, member = id % MEMBERS;
    if (id == 0) is_wanted[0] = !fallback_mask;
    group_barrier();
    if (fallback_mask) BIND(fallback_mask);
    for (u32 v = id; v < PADDED; v += GROUP_SIZE) {
        // With a short shift, the sums of counts and of flags are exact.
        real scale = v < variables ? scale_of(table, variables, v) : 0;
        maps[v] = make_cplx(scale, v < variables ? -rint(table[SHIFTS * variables + v] * scale * 16) / 16 : 0);
        if (fallback_mask && v < variables && fallback_mask[v]) local_add_word(is_wanted, 1);
    }
    group_barrier();
    if (EARLY_EXITS && !is_wanted[0]) return;
    square own_square = square_at(tile_of(member));
    u32 row = ROW_OF(id), variable = VARIABLE_OF(id);
    i64 start = (i64)group_id() * chunk;
    x += (start + row) * row_stride + variable * variable_stride;

    input_element loaded[ITEMS];
    real sums[HELD];
    UNROLL for (int e = 0; e < HELD; e++) sums[e] = TOTAL(e) = 0;
    int length = is_wanted[0] ? (int)MIN(count - start, chunk) : 0;
    // Each round loads a panel while it multiplies the one before.
    NO_UNROLL for (int left = length; left > -ROWS; left -= ROWS) {
        int rows = id < LOADERS ? left - (int)row : 0, columns = variables - variable;
        UNROLL for (int i = 0; i < ITEMS; i++) {
            if (ROW_OF(i * LOADERS) < rows && VARIABLE_OF(i * LOADERS) < columns) loaded[i] = *x;
            int next = (i + 1) % ITEMS * LOADERS, down = ROW_OF(next) - ROW_OF(i * LOADERS) + (next ? 0 : ROWS);
            x += down * row_stride + (VARIABLE_OF(next) - VARIABLE_OF(i * LOADERS)) * variable_stride;
        }
        if (left < length && team < TEAMS) {
            UNROLL_BY_4 for (int step = 0; step < ROWS; step += TEAMS * STEP_K)
                multiply(panel + (team * STEP_K + step) * PITCH, own_square, sums);
            if (COMPENSATION_INTERVAL && (u32)(length - left) / ROWS % PANELS_PER_INTERVAL == 0)
                UNROLL for (int e = 0; e < HELD; e++) TOTAL(e) = move_to_total(TOTAL(e), sums + e);
        }
        group_barrier();
        UNROLL for (int i = 0; i < ITEMS; i++) {
            u32 own = variable + VARIABLE_OF(i * LOADERS);
            if (id >= LOADERS || own >= WIDTH) continue;
            cplx map = maps[own];
            bool exists = ROW_OF(i * LOADERS) < rows && VARIABLE_OF(i * LOADERS) < columns;
            panel[(row + ROW_OF(i * LOADERS)) * PITCH + place_of(own)] = exists
                ? fma((real)loaded[i], map.re, map.im) : 0;
        }
        group_barrier();
    }

    if (COMPENSATION_INTERVAL) UNROLL for (int e = 0; e < HELD; e++) sums[e] += total_value(TOTAL(e));
    merge_teams(panel, sums);
    records += (i64)group_id() * RECORD;
    if (team > 0 || length == 0) return;
    UNROLL for (int e = 0; e < SUMS; e++) records[tile_of(member) * (TILE * TILE) + entry_of(e)] = sums[e];
    if (own_square.down == own_square.across)
        write_singles(sums + SUMS, records + TILES * TILE * TILE + own_square.down * TILE);
}
