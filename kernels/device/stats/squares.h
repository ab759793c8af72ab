// A work-item keeps the sums of one square, and takes a row at a time.

#define MEMBERS TILES
#define SUMS (TILE * TILE)
#define SINGLES TILE
#define STEP_K 1
#define PITCH (WIDTH + (VARIABLES_FASTEST ? 0 : PACK))

FUNCTION u32 tile_of(u32 member) { return member; }
FUNCTION u32 entry_of(int sum) { return sum; }

// Neighbouring squares read neighbouring packs.
FUNCTION u32 place_of(u32 variable) {
    return (variable % TILE / PACK * SIDE + variable / TILE) * PACK + variable % PACK;
}

FUNCTION void load_side(LOCAL const real* row, u32 first, real* values) {
    UNROLL for (int p = 0; p < TILE / PACK; p++) {
        pack part = ((LOCAL const pack*)row)[p * SIDE + first];
        UNROLL for (int i = 0; i < PACK; i++) values[p * PACK + i] = part.at[i];
    }
}

FUNCTION void multiply(LOCAL const real* row, square own, real* sums) {
    real a[TILE], b[TILE];
    load_side(row, own.down, a);
    load_side(row, own.across, b);
    UNROLL for (int e = 0; e < SUMS; e++) sums[e] = fma(a[e / TILE], b[e % TILE], sums[e]);
    UNROLL for (int i = 0; i < TILE; i++) sums[SUMS + i] += a[i];
}

FUNCTION void write_singles(const real* singles, GLOBAL real* to) {
    UNROLL for (int i = 0; i < TILE; i++) to[i] = singles[i];
}
