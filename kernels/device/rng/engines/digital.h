// The words of a digital sequence in base two, in Gray-code order. `directions` has a row for each bit
// of a point's number, and then one of shifts. A row has a word for each dimension.

typedef struct { u32 point, dimension, dimensions, log_points; } engine_state;

FUNCTION u32 coordinate(GLOBAL const u32* directions, u32 dimensions, u32 point, u32 dimension) {
    u32 word = directions[32 * dimensions + dimension];
    for (u32 gray = point ^ point >> 1, bit; gray; gray ^= 1u << bit) {
        bit = 31 - leading_zeros(gray);
        word ^= directions[bit * dimensions + dimension];
    }
    return word;
}

// `count` words from word `first` on.
FUNCTION void words_at(engine_state start, GLOBAL const u32* directions, u64 first, int count, bool aligned, u32* words) {
    u64 place = start.dimension + first, points = quotient(place, start.dimensions);
    u32 point = start.point + (u32)points, dimension = (u32)(place - points * start.dimensions);
    UNROLL for (int w = 0; w < count; w++) {
        words[w] = coordinate(directions, start.dimensions, point, dimension);
        if (++dimension == start.dimensions) dimension = 0, point++;
    }
}
