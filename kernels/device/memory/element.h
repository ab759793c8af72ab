// An element of ELEMENT_BYTES, moved as bits, and the way to find it in a strided array.

#if ELEMENT_BYTES == 1
typedef u8 element;
#elif ELEMENT_BYTES == 2
typedef u16 element;
#elif ELEMENT_BYTES == 4
typedef u32 element;
#elif ELEMENT_BYTES == 8
typedef u64 element;
#else
typedef struct ALIGNED(16) { u64 low, high; } element;
#endif

// Axes of a target and its source, innermost first, with strides in elements.
typedef struct { axis at[RANK]; } axes;
typedef struct { i64 target, source; } place;

// Where item `index` lies when the axes from `first` outwards are counted through in order.
FUNCTION place locate(axes shape, int first, u64 index) {
    place found = {0, 0};
    UNROLL for (int a = first; a < RANK; a++) {
        u64 length = shape.at[a].length, outer = 0;
        if (a + 1 < RANK) outer = quotient(index, length);
        i64 position = index - outer * length;
        found.target += position * shape.at[a].target_stride;
        found.source += position * shape.at[a].source_stride;
        index = outer;
    }
    return found;
}
