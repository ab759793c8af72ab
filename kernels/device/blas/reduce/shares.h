// How the lines of a reduction are shared out. A group takes ACROSS lines, with ALONG work-items on
// each. If SPLIT, a line is cut into `splits` chunks, one to a group.

#ifndef ACROSS
#define ACROSS 1
#define LINES_FASTEST 0
#endif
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
