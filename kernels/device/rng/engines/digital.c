// Fills a vector from a digital sequence. A work-item steps by 2^`log_points` points, which are whole
// batches, so it keeps its dimensions.

KERNEL generate(FILL_PARAMETERS, engine_state start, TABLE(u32, directions)) {
    BIND_FILL;
    BIND(directions);
    u32 own = group_id() * GROUP_SIZE + local_id(), step = (start.dimensions << start.log_points) / WORDS;
    if (own >= step) return;

    u32 words[WORDS], steps[WORDS], always[WORDS], column[WORDS];
    UNROLL for (int w = 0; w < WORDS; w++) {
        u32 place = start.dimension + own * WORDS + w, point = start.point + place / start.dimensions;
        u32 dimension = place % start.dimensions;
        words[w] = coordinate(directions, start.dimensions, point, dimension);
        // A step flips two bits of the Gray code: the one below it, and the last that its carry reaches.
        steps[w] = point >> start.log_points;
        always[w] = directions[(start.log_points - 1) * start.dimensions + dimension];
        column[w] = start.log_points * start.dimensions + dimension;
    }
    NO_UNROLL for (i64 number = own; number * SAMPLES < wanted.end; number += step) {
        u32 flips[WORDS];
        UNROLL for (int w = 0; w < WORDS; w++) {
            u32 carries = MIN(31 - leading_zeros(steps[w] ^ (steps[w] + 1)), 32 - start.log_points);
            flips[w] = directions[carries * start.dimensions + column[w]];
            steps[w]++;
        }
        emit(FILL, number, words, false);
        UNROLL for (int w = 0; w < WORDS; w++) words[w] ^= always[w] ^ flips[w];
    }
}
