// What map.c and its operations share. An operation defines
//   int uses(coefficients)            what it reads and writes;
//   pair apply(coefficients, pair)    the new elements. One that was not read is zero.

enum { READS_X = 1, READS_Y = 2, WRITES_X = 4, WRITES_Y = 8, UPDATES_BOTH = 15 };

typedef struct { scalar x, y; } pair;
typedef struct { scalar alpha, beta; GLOBAL const real* list; i64 list_stride; } coefficients;

FUNCTION pair make_pair(scalar x, scalar y) {
    pair both = {x, y};
    return both;
}
