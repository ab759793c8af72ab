// A warp keeps the sums of one square on NVIDIA's f64 tensor cores, and takes STEP_K rows at a time.

#define MEMBERS (32 * TILES)
#define SUMS (TILE * TILE / 32)
#define OCTETS (TILE / 8)
#define SINGLES OCTETS
// One access reads 4 rows of 4 variables. This pitch puts them in distinct banks.
#define PITCH (WIDTH + 4)

FUNCTION u32 tile_of(u32 member) { return member / 32; }
FUNCTION u32 place_of(u32 variable) { return variable; }

FUNCTION u32 entry_of(int sum) {
    return (sum / (2 * OCTETS) * 8 + local_id() % 32 / 4) * TILE + sum / 2 % OCTETS * 8 + local_id() % 4 * 2 + sum % 2;
}

FUNCTION void multiply(const real* rows, square own, real* sums) {
    const real* from = rows + local_id() % 4 * PITCH + local_id() % 32 / 4;
    double a[OCTETS][QUADS], b[OCTETS][QUADS];
    UNROLL for (int i = 0; i < OCTETS; i++)
        UNROLL for (int q = 0; q < QUADS; q++)
            a[i][q] = from[4 * q * PITCH + own.down * TILE + 8 * i],
                b[i][q] = from[4 * q * PITCH + own.across * TILE + 8 * i];
    auto add_blocks = [&](bool are_upper) {
        UNROLL for (int i = 0; i < OCTETS; i += 2)
            UNROLL for (int j = 0; j < OCTETS; j++)
                if ((j >= i + 2) == are_upper)
                    mma(sums + 2 * (i * OCTETS + j), sums + 2 * ((i + 1) * OCTETS + j), a[i], a[i + 1], b[j]);
    };
    add_blocks(false);
    if (own.down > own.across) return add_blocks(true);
    UNROLL for (int q = 0; q < QUADS; q++)
        UNROLL for (int i = 0; i < OCTETS; i++) sums[SUMS + i] += a[i][q];
}

FUNCTION void write_singles(const real* singles, real* to) {
    UNROLL for (int i = 0; i < OCTETS; i++) {
        real total = singles[i] + __shfl_xor_sync(~0u, singles[i], 1);
        total += __shfl_xor_sync(~0u, total, 2);
        if (local_id() % 4 == 0) to[8 * i + local_id() % 32 / 4] = total;
    }
}
