// Joins an engine's kernel to a distribution. A work-item makes a batch of SAMPLES samples from WORDS words at a time.
// WHOLE_STORES promises a unit stride, and that each batch is aligned.

#define WORDS (SAMPLES * SAMPLE_WORDS)

#if REAL_BYTES == 8
// With registers to spare, the compiler interleaves the samples, which then share the loads of their constants.
#define FILL_KERNEL KERNEL_WITH_RESIDENCY(MAX(512 / GROUP_SIZE, 1))
#else
#define FILL_KERNEL KERNEL
#endif
#define BIND_FILL BIND(dist_table); BIND(output)
#define FILL wanted, dist, dist_table, output

typedef struct ALIGNED(MIN(16, SAMPLES * sizeof(output_element))) { output_element at[SAMPLES]; } batch;

// A batch that is `whole` lies within the output.
FUNCTION void emit(request wanted, distribution dist, GLOBAL const u64* table, GLOBAL output_element* output,
                   i64 number, const u32* words, bool whole) {
    i64 first = number * SAMPLES;
    batch values;
    if (EFFORT == RETRYING) {
        // The words move up to one copy of the sampler, which is long.
        u32 waiting[WORDS];
        UNROLL for (int w = 0; w < WORDS; w++) waiting[w] = words[w];
        NO_UNROLL for (i64 index = first; index < MIN(first + SAMPLES, wanted.end); index++) {
            sample(dist, table, waiting, substream_at(wanted.start, index * SAMPLE_WORDS), index, values.at, false);
            output[index * wanted.stride] = values.at[0];
            UNROLL for (int w = SAMPLE_WORDS; w < WORDS; w++) waiting[w - SAMPLE_WORDS] = waiting[w];
        }
        return;
    }
    make_samples(dist, table, wanted.start, first, SAMPLES, words, values.at);
    if (WHOLE_STORES && (whole || ((!PAIRED || first >= wanted.skip) && first + SAMPLES <= wanted.end))) {
        ((GLOBAL batch*)(output - wanted.skip))[number] = values;
        return;
    }
    UNROLL for (int s = 0; s < SAMPLES; s++)
        if (first + s >= wanted.skip && first + s < wanted.end)
            output[(first + s - wanted.skip) * wanted.stride] = values.at[s];
}

#if EFFORT == 0
#define UNROLL_BATCHES UNROLL_BY_4
#else
#define UNROLL_BATCHES NO_UNROLL
#endif

// Whether `count` batches lie within the output, and are short enough to be worth their own code.
FUNCTION bool is_plain_run(request wanted, i64 first, u32 count) {
    return (DRAWS == 1) & WHOLE_STORES && first * SAMPLES >= wanted.skip && (first + count) * SAMPLES <= wanted.end;
}
