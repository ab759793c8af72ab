// Makes neighbouring samples of the distribution before this file, which defines `distribution` and `sample`.
//
// A distribution that is BRANCHING has a quick form without branches, which says whether it has decided the sample.
// Only one that is RETRYING may use a sample's index, since the others make samples past the end too.

enum { STRAIGHT, BRANCHING, RETRYING };

#define SAMPLE_WORDS (DRAWS * DRAW_WORDS)

// Samples share one copy of the full form, and a sub-group's work-items go through it together.
FUNCTION void make_samples(distribution dist, GLOBAL const u64* table, substream_start start, i64 first, int count,
                           const u32* words,
                           output_element* values) {
    u32 undecided = 0;
    UNROLL for (int s = 0; s < count; s += 1 + PAIRED) {
        substream own = substream_at(start, (first + s) * SAMPLE_WORDS);
        if (!sample(dist, table, words + s * SAMPLE_WORDS, own, first + s, values + s, EFFORT == BRANCHING))
            undecided |= 1u << s;
    }
#if EFFORT == 1
    NO_UNROLL while (undecided) {
        int chosen = 31 - leading_zeros(undecided);
        u32 draws[SAMPLE_WORDS];
        output_element value;
        UNROLL for (int s = 0; s < count; s++)
            UNROLL for (int w = 0; w < SAMPLE_WORDS; w++)
                draws[w] = s == 0 || s == chosen ? words[s * SAMPLE_WORDS + w] : draws[w];
        sample(dist, table, draws, substream_at(start, (first + chosen) * SAMPLE_WORDS), first + chosen, &value, false);
        UNROLL for (int s = 0; s < count; s++) values[s] = s == chosen ? value : values[s];
        undecided ^= 1u << chosen;
    }
#endif
}
