// Samples at any position of a stream, for another domain's kernel. The distribution and the engine precede
// this file, and the engine defines `words_at`.

// Words of one sample's value.
#define SAMPLE_SIZE ((int)sizeof(output_element) / 4)

typedef struct {
    stream_start at;
    distribution dist;
    engine_state engine;
    GLOBAL const u64* dist_table;
    GLOBAL const u32* engine_table;
} random_stream;

#define STREAM_PARAMETERS RANDOM_STREAM_PARAMETERS,
#define BIND_STREAM(stream) \
    BIND(dist_table); \
    BIND(engine_table); \
    stream.at = stream_at, stream.dist = dist, stream.engine = engine, stream.dist_table = dist_table, stream.engine_table = engine_table

typedef union { output_element value; u32 words[SAMPLE_SIZE]; } sample_bits;

FUNCTION void put_sample(output_element value, u32* words) {
    sample_bits bits = {value};
    UNROLL for (int w = 0; w < SAMPLE_SIZE; w++) words[w] = bits.words[w];
}

FUNCTION void draw_sample(const random_stream* s, u64 index, u32* into) {
    u64 own = index + s->at.skip, first = PAIRED ? own & ~(u64)1 : own;
    u32 words[(1 + PAIRED) * SAMPLE_WORDS];
    output_element values[2];
    words_at(s->engine, s->engine_table, first * SAMPLE_WORDS, (1 + PAIRED) * SAMPLE_WORDS, false, words);
    sample(s->dist, s->dist_table, words, substream_at(s->at.start, first * SAMPLE_WORDS), first, values, false);
    put_sample(own == first ? values[0] : values[1], into);
}

// Nothing may be skipped, the distribution must not be one that retries, and `first` and `count`, which is at
// most MOST_SAMPLES, must both be whole pairs and whole blocks of four words.
FUNCTION void draw_samples(const random_stream* s, u64 first, int count, u32* into) {
    u32 words[MOST_SAMPLES * SAMPLE_WORDS];
    words_at(s->engine, s->engine_table, first * SAMPLE_WORDS, count * SAMPLE_WORDS, true, words);
    UNROLL for (int i = 0; i < count; i += 4) {
        output_element values[4];
        make_samples(s->dist, s->dist_table, s->at.start, first + i, MIN(count - i, 4), words + i * SAMPLE_WORDS,
            values);
        UNROLL for (int k = 0; k < MIN(count - i, 4); k++) put_sample(values[k], into + (i + k) * SAMPLE_SIZE);
    }
}
