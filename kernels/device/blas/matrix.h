// Matrices of any storage and structure. blas/src/device/matrix.rs makes them.
//
// Element (i, j) lies at offset(i) + offset(j). Band storage is dense storage with a shortened column stride.
// Packed storage adds stride_growth i (i + 1) / 2 along one axis, in kernels that are PACKED_STORAGE.

#ifndef PACKED_STORAGE
#define PACKED_STORAGE 0
#endif

#if INPUT_IS_INTEGER
// An encoding holds the bit that makes a byte unsigned, and above it the byte that then means zero.
#define decoded(shape, byte) ((i32)((byte) ^ ((shape).zero_point & 255)) - (i32)((shape).zero_point >> 8))
#define zero_element(shape) ((shape).zero_point ^ (shape).zero_point >> 8)
#else
#define decoded(shape, element) conjugated_if((shape).conjugated, widen_input(element))
#define zero_element(shape) narrow_input(ZERO)
#endif

FUNCTION i64 axis_offset(i64 index, i64 stride, i64 stride_growth) {
    return index * stride + (PACKED_STORAGE ? stride_growth * (index * (index + 1) >> 1) : 0);
}
FUNCTION i64 row_offset(matrix m, i64 row) { return axis_offset(row, m.row_stride, m.row_growth); }
FUNCTION i64 column_offset(matrix m, i64 column) { return axis_offset(column, m.column_stride, m.column_growth); }

FUNCTION bool is_stored(matrix m, i64 row, i64 column) { return row - column <= m.below && column - row <= m.above; }

// The columns of a row that are not zero, stored or mirrored.
FUNCTION i64 first_column(matrix m, i64 row) { return MAX(0, row - (m.mirror ? m.below + m.above : m.below)); }
FUNCTION i64 column_end(matrix m, i64 row) {
    return MIN(m.columns, row + 1 + (m.mirror ? m.below + m.above : m.above));
}

// What lies opposite the stored triangle, as a matrix that stores it.
FUNCTION matrix mirror_image(matrix m) {
    matrix image = {m.columns, m.rows, m.items, m.column_stride, m.row_stride, m.item_stride,
                    m.column_growth, m.row_growth, m.above, m.below, STORED_DIAGONAL, UNMIRRORED,
                    m.conjugated != (m.mirror == HERMITIAN), m.zero_point};
    return image;
}

// Of a vector that is not empty. PoCL 5 miscompiles a branch to a zero here.
FUNCTION scalar element_or_last(matrix shape, GLOBAL const scalar* vector, i64 i) {
    return conjugated_if(shape.conjugated, vector[MIN(i, shape.rows - 1) * shape.row_stride]);
}

// Walks along a row by `step` columns with additions alone.
typedef struct { i64 offset, step, growth; } walk;
FUNCTION walk start_walk(matrix m, i64 row, i64 column, int step) {
    i64 stride_growth = PACKED_STORAGE ? m.column_growth : 0;
    walk w = {row_offset(m, row) + column_offset(m, column),
              step * (m.column_stride + stride_growth * column) + stride_growth * (step * (step + 1) / 2),
              stride_growth * (step * step)};
    return w;
}
FUNCTION i64 advance(walk* w) {
    i64 offset = w->offset;
    w->offset += w->step;
    w->step += w->growth;
    return offset;
}
FUNCTION i64 retreat(walk* w) {
    w->step -= w->growth;
    return w->offset -= w->step;
}

#if !INPUT_IS_INTEGER
// What the structure makes of (row, column), which must lie in the matrix if it is `wanted`.
// There is no branch, so the loads of several calls overlap.
FUNCTION scalar entry(matrix m, GLOBAL const input_element* at, i64 row, i64 column, bool wanted) {
    bool mirrored = m.mirror && !is_stored(m, row, column), on_diagonal = row == column;
    i64 i = mirrored ? column : row, j = mirrored ? row : column;
    bool unit = wanted && on_diagonal && m.diagonal == UNIT_DIAGONAL;
    scalar value = unit ? ONE : ZERO;
    if (wanted && !unit && is_stored(m, i, j)) value = widen_input(at[row_offset(m, i) + column_offset(m, j)]);
    if (on_diagonal && m.diagonal == REAL_DIAGONAL) value = from_parts(real_part(value), 0);
    return conjugated_if(m.conjugated != (mirrored && m.mirror == HERMITIAN), value);
}
#endif

// Where element `index` lies in a stack of tiles whose sides are powers of two. The spot of
// `lane + i lanes` is the sum of the two terms' spots, and the second is a constant.
typedef struct { int row, column, tile; } spot;
FUNCTION spot locate(u32 index, int rows, int columns, bool columns_fastest) {
    spot at = {(int)(columns_fastest ? index / columns % rows : index % rows),
               (int)(columns_fastest ? index % columns : index / rows % columns), (int)(index / (rows * columns))};
    return at;
}
FUNCTION i64 spot_offset(matrix m, spot at) {
    return at.row * m.row_stride + at.column * m.column_stride + at.tile * m.item_stride;
}

// Successive spots differ in few ways, so a pointer that hops takes few registers and additions.
FUNCTION spot hop(spot from, spot to) {
    spot gap = {to.row - from.row, to.column - from.column, to.tile - from.tile};
    return gap;
}
