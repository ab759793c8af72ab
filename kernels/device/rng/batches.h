// Joins an engine's kernel to the law before this file, which defines `distribution` and `sample`.
// A work-item makes a batch of SAMPLES samples from WORDS words at a time.

#define SAMPLE_WORDS (DRAWS * DRAW_WORDS)
#define WORDS (SAMPLES * SAMPLE_WORDS)

// The first `skip` samples belong to an earlier call, and `end` counts them too. PACKED promises a
// unit stride, and that each batch is aligned.
typedef struct { reserve start; i64 skip, end, stride; } request;

#define FILL_PARAMETERS request wanted, distribution law, TABLE(u64, law_table), MEMORY(output_element, output)
#define BIND_FILL BIND(law_table); BIND(output)
#define FILL wanted, law, law_table, output

typedef struct ALIGNED(MIN(16, SAMPLES * sizeof(output_element))) { output_element at[SAMPLES]; } batch;

// A batch that is `whole` lies within the output.
FUNCTION void emit(request wanted, distribution law, GLOBAL const u64* table, GLOBAL output_element* output, i64 number,
                   const u32* words, bool whole) {
    i64 first = number * SAMPLES;
    batch values;
    UNROLL for (int s = 0; s < SAMPLES; s += 1 + PAIRED)
        sample(law, table, words + s * SAMPLE_WORDS, reserve_after(wanted.start, (first + s) * SAMPLE_WORDS),
               MIN(first + s, wanted.end - 1), values.at + s);
    if (PACKED && (whole || ((!PAIRED || first >= wanted.skip) && first + SAMPLES <= wanted.end))) {
        ((GLOBAL batch*)(output - wanted.skip))[number] = values;
        return;
    }
    UNROLL for (int s = 0; s < SAMPLES; s++)
        if (first + s >= wanted.skip && first + s < wanted.end) output[(first + s - wanted.skip) * wanted.stride] = values.at[s];
}

// A batch's words, as they are read from local memory.
typedef struct ALIGNED(MIN(16, 4 * WORDS)) { u32 at[WORDS]; } batch_words;
