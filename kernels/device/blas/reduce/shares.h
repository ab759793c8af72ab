// How the lines of a reduction are shared out. A group takes ACROSS lines, with ALONG work-items on
// each. If SPLIT, a line is cut into `splits` chunks, one to a group.

#define ALONG (GROUP_SIZE / ACROSS)
#define STEP (ALONG * BATCH)
#define SPLIT_PARAMETERS i64 chunk, u32 splits, MEMORY(real, partials), MEMORY(u32, tickets)

typedef struct { i64 line; u32 lane, tile, split, splits; } share;

FUNCTION share find_share(u32 splits) {
    share own = {0, LINES_FASTEST ? local_id() / ACROSS : local_id() % ALONG, group_id(), 0, splits};
    if (SPLIT) {
        u32 tiles = group_count() / splits;
        own.split = group_id() / tiles;
        own.tile -= own.split * tiles;
    }
    own.line = (i64)own.tile * ACROSS + (LINES_FASTEST ? local_id() % ACROSS : local_id() / ALONG);
    return own;
}

// What a work-item has loaded: `count` values, then zeros up to BATCH.
typedef struct {
    scalar x[BATCH], y[BATCH];
    int count;
    scalar origin;  // the line's first x
    i64 first;      // the position of x[0] in its line
    int run;        // how many values in a row are neighbours there
} batch;

FUNCTION i64 position_of(const batch* values, int b) {
    return values->first + b / values->run * (ALONG * values->run) + b % values->run;
}
