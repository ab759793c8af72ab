// The partition of a reduction's lines among groups. A group takes ACROSS lines, with ALONG work-items on each.
// If SPLIT, a line is cut into `splits` chunks, one to a group. Without a device-wide fence, a second launch
// with a `chunk` of zero and a group for each tile merges them.

#ifndef ACROSS
#define ACROSS 1
#define LINES_FASTEST 0
#endif
#define ALONG (GROUP_SIZE / ACROSS)
#define STEP (ALONG * BATCH)

typedef struct { i64 line; u32 lane, tile, split, splits; bool only_merges; } partition;

FUNCTION partition find_partition(i64 chunk, u32 splits) {
    bool only_merges = SPLIT && !HAS_DEVICE_FENCE && chunk == 0;
    partition own = {0, LINES_FASTEST ? local_id() / ACROSS : local_id() % ALONG, group_id(), 0, splits, only_merges};
    if (SPLIT && !only_merges) {
        u32 tiles = group_count() / splits;
        own.split = group_id() / tiles;
        own.tile -= own.split * tiles;
    }
    own.line = (i64)own.tile * ACROSS + (LINES_FASTEST ? local_id() % ACROSS : local_id() / ALONG);
    return own;
}
