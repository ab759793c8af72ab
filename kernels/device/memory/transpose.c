// Tiled transpose: a strided copy where the target is densest along axis 0 and the source along axis 1. Tiles
// pass through local memory so that reads and writes both coalesce.

#define LINES (GROUP_SIZE / TILE)

KERNEL transpose(TRANSPOSE_PARAMETERS) {
    // The odd pitch spreads a column over the banks.
    LOCAL_ARRAY(element, tile, TILE * (TILE + 1));
    BIND(target);
    BIND(source);
    axis rows = shape.at[0], columns = shape.at[1];
    u32 row_tiles = (rows.length + TILE - 1) / TILE, column_tiles = (columns.length + TILE - 1) / TILE;
    i64 first_row = (i64)(group_id() % row_tiles) * TILE;
    i64 first_column = (i64)(group_id() / row_tiles % column_tiles) * TILE;
    place matrix = locate(shape, 2, group_id() / row_tiles / column_tiles);
    u32 lane = local_id() % TILE, first_line = local_id() / TILE;

    UNROLL for (u32 step = 0; step < TILE; step += LINES) {
        i64 row = first_row + first_line + step, column = first_column + lane;
        if (row < rows.length && column < columns.length)
            tile[(first_line + step) * (TILE + 1) + lane] =
                source[matrix.source + row * rows.source_stride + column * columns.source_stride];
    }
    group_barrier();
    UNROLL for (u32 step = 0; step < TILE; step += LINES) {
        i64 row = first_row + lane, column = first_column + first_line + step;
        if (row < rows.length && column < columns.length)
            target[matrix.target + row * rows.target_stride + column * columns.target_stride] =
                tile[lane * (TILE + 1) + first_line + step];
    }
}
