// The words of a quasi-random sequence in base two, in Gray-code order. `directions` has a row for each bit of a
// point's number, and then one of shifts. A row has a word for each dimension, and then starts over for WRAPPED more.

#define WRAPPED 7

typedef struct { u32 point, dimension, dimensions, log_points; } engine_state;

// The direction of the state's dimension in a row.
FUNCTION GLOBAL const u32* in_row(engine_state at, GLOBAL const u32* directions, u32 row) {
    return directions + (row * (at.dimensions + WRAPPED) + at.dimension);
}

FUNCTION engine_state after_words(engine_state start, u64 words) {
    engine_state later = start;
    u64 place = start.dimension + words, points = quotient(place, start.dimensions);
    later.point += (u32)points;
    later.dimension = (u32)(place - points * start.dimensions);
    return later;
}

// Up to WRAPPED + 1 words, and the point of each.
FUNCTION void next_words(engine_state at, GLOBAL const u32* directions, int count, u32* words, u32* points) {
    u32 point = at.point, dimension = at.dimension, all = 0;
    UNROLL for (int w = 0; w < count; w++) {
        words[w] = in_row(at, directions, 32)[w];
        all |= points[w] = point;
        if (++dimension == at.dimensions) dimension = 0, point++;
    }
    UNROLL_BY_4 for (u32 bit = 0; bit < 32 - leading_zeros(all); bit++)
        UNROLL for (int w = 0; w < count; w++)
            words[w] ^= in_row(at, directions, bit)[w] * ((points[w] ^ points[w] >> 1) >> bit & 1);
}

// `count` words from word `first` on.
FUNCTION void words_at(engine_state start, GLOBAL const u32* directions, u64 first, int count, bool aligned,
                       u32* words) {
    u32 points[WRAPPED + 1];
    UNROLL for (int done = 0; done < count; done += WRAPPED + 1)
        next_words(after_words(start, first + done), directions, MIN(count - done, WRAPPED + 1), words + done, points);
}
