// Sums of products of shifted and scaled observations, z = (x - shift) / unit. The lower triangle of the
// variables is cut into TILES squares. A record holds each entry of each square, and then the sums of z.

#define SIDE (WIDTH / TILE)
#define TILES (SIDE * (SIDE + 1) / 2)
#define RECORD (TILES * TILE * TILE + WIDTH)

typedef struct { u32 down, across; } square;

FUNCTION square square_at(u32 tile) {
    square own = {0, tile};
    while (own.across > own.down) own.across -= ++own.down;
    return own;
}

// The rows of a table of each variable's estimates.
enum { SHIFTS, SPREADS };

// One over the unit: a power of two that makes every difference from the shift show in its square.
FUNCTION real scale_of(GLOBAL const input_element* table, u32 variables, u32 variable) {
    real shift = table[SHIFTS * variables + variable], spread = table[SPREADS * variables + variable];
    return normaliser(fmax(spread, fabs(shift) * (sizeof(input_element) == 8 ? REAL(0x1p-52) : REAL(0x1p-23))));
}
