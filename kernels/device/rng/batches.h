// Joins an engine's kernel to the law before this file, which defines `distribution` and `sample`.
// A work-item makes a batch of SAMPLES samples from WORDS words at a time. Only a law that is RETRYING
// may use a sample's index, since the others make samples past the end too.

enum { STRAIGHT, BRANCHING, RETRYING };

#define SAMPLE_WORDS (DRAWS * DRAW_WORDS)
#define WORDS (SAMPLES * SAMPLE_WORDS)

// The first `skip` samples belong to an earlier call, and `end` counts them too. PACKED promises a
// unit stride, and that each batch is aligned.
typedef struct { reserve_start start; i64 skip, end, stride; } request;

#define FILL_PARAMETERS request wanted, distribution law, TABLE(u64, law_table), MEMORY(output_element, output)
#define BIND_FILL BIND(law_table); BIND(output)
#define FILL wanted, law, law_table, output

typedef struct ALIGNED(MIN(16, SAMPLES * sizeof(output_element))) { output_element at[SAMPLES]; } batch;

// A batch that is `whole` lies within the output.
FUNCTION void emit(request wanted, distribution law, GLOBAL const u64* table, GLOBAL output_element* output, i64 number,
                   const u32* words, bool whole) {
    i64 first = number * SAMPLES;
    batch values;
    if (EFFORT == RETRYING) {
        // The words move up to one copy of the sampler, which is long.
        u32 waiting[WORDS];
        UNROLL for (int w = 0; w < WORDS; w++) waiting[w] = words[w];
        NO_UNROLL for (i64 index = first; index < MIN(first + SAMPLES, wanted.end); index++) {
            sample(law, table, waiting, reserve_at(wanted.start, index * SAMPLE_WORDS), index, values.at);
            output[index * wanted.stride] = values.at[0];
            UNROLL for (int w = SAMPLE_WORDS; w < WORDS; w++) waiting[w - SAMPLE_WORDS] = waiting[w];
        }
        return;
    }
    UNROLL for (int s = 0; s < SAMPLES; s += 1 + PAIRED)
        sample(law, table, words + s * SAMPLE_WORDS, reserve_at(wanted.start, (first + s) * SAMPLE_WORDS), first + s, values.at + s);
    if (PACKED && (whole || ((!PAIRED || first >= wanted.skip) && first + SAMPLES <= wanted.end))) {
        ((GLOBAL batch*)(output - wanted.skip))[number] = values;
        return;
    }
    UNROLL for (int s = 0; s < SAMPLES; s++)
        if (first + s >= wanted.skip && first + s < wanted.end) output[(first + s - wanted.skip) * wanted.stride] = values.at[s];
}

// Whether `count` batches lie within the output, and are worth unrolled code.
FUNCTION bool is_plain_run(request wanted, i64 first, u32 count) {
    return (EFFORT == STRAIGHT) & PACKED && first * SAMPLES >= wanted.skip && (first + count) * SAMPLES <= wanted.end;
}
