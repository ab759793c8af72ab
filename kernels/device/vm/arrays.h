// How an expression sees its operands. vm/src/device/source.rs generates what precedes this file.
//
// A work-item takes runs of RUN neighbours along axis 0. A run holds the words of each operand's
// elements, and of each result's. The last LINE_AXES axes are those that a reduction keeps.

enum { READ = 1, WRITTEN = 2, INDEX = 4, RANDOM = 8 };

// `words` counts an element's; the others are places in a run.
typedef struct { int role, access, words, input, result; } slot;
CONSTANT slot SLOTS[SLOT_COUNT] = SLOT_TABLE;

#define ALONG_AXES (AXES - LINE_AXES)

#ifdef __AMDGCN__
// AMD's compiler narrows a 64-bit division whose operands were widened from 32 bits, even an unsigned
// one of sign-extended numbers. This hides where the divisor came from.
FUNCTION u64 wide_divisor(u64 x) {
    __asm__("" : "+v"(x));
    return x;
}
#else
#define wide_divisor(x) (x)
#endif

// AMD's f32 function gives zero below -31, where the result is still a normal number.
#if defined(__AMDGCN__) && (!defined(__OPENCL_VERSION__) || defined(cl_khr_fp64))
#define gamma_of_f32(x) ((float)tgamma((double)(x)))
#else
#define gamma_of_f32 IN_F32(tgamma)
#endif

// Settings are the axes' lengths, each slot's strides, and the expression's numbers.
#if SETTINGS_IN_MEMORY
#define SETTINGS_PARAMETER MEMORY(const u64, settings)
#define BIND_SETTINGS(c) BIND(settings); c.settings = settings
#else
typedef struct { u64 at[SETTING_COUNT]; } setting_words;
#define SETTINGS_PARAMETER setting_words settings
#define BIND_SETTINGS(c) UNROLL for (int s = 0; s < SETTING_COUNT; s++) c.settings[s] = settings.at[s]
#endif

typedef struct {
#if SETTINGS_IN_MEMORY
    GLOBAL const u64* settings;
#else
    u64 settings[SETTING_COUNT];
#endif
    GLOBAL u32* arrays[SLOT_COUNT];
#if HAS_RANDOM
    random_stream stream;
#endif
} context;

#if !HAS_RANDOM
#define STREAM_PARAMETERS
#define BIND_STREAM(stream)
#endif
#define CONTEXT_PARAMETERS ARRAY_PARAMETERS STREAM_PARAMETERS SETTINGS_PARAMETER
#define BIND_CONTEXT(c) context c; BIND_SETTINGS(c); BIND_ARRAYS(c.arrays); BIND_STREAM(c.stream)

FUNCTION i64 length_of(const context* c, int axis) { return c->settings[axis]; }
FUNCTION u64 number(const context* c, int index) { return c->settings[AXES * (1 + SLOT_COUNT) + index]; }
FUNCTION i64 stride_of(const context* c, int s, int axis) {
    return axis > 0 || SLOTS[s].access == STRIDED
        ? (i64)c->settings[AXES * (1 + s) + axis] : SLOTS[s].access == VECTORISED;
}

FUNCTION i64 elements_in(const context* c, int first_axis, int axes) {
    i64 count = 1;
    UNROLL for (int axis = first_axis; axis < first_axis + axes; axis++) count *= length_of(c, axis);
    return count;
}

typedef struct { i64 of[SLOT_COUNT]; } offsets;

FUNCTION offsets no_offsets() {
    offsets zeros;
    UNROLL for (int s = 0; s < SLOT_COUNT; s++) zeros.of[s] = 0;
    return zeros;
}

// The offsets of element `index` of some axes, from `start`.
FUNCTION offsets offsets_at(const context* c, const offsets* start, int first_axis, int axes, u64 index) {
    offsets at = *start;
    UNROLL for (int axis = first_axis; axis < first_axis + axes; axis++) {
        u64 outer = axis + 1 < first_axis + axes ? quotient(index, length_of(c, axis)) : 0;
        i64 own = index - outer * length_of(c, axis);
        UNROLL for (int s = 0; s < SLOT_COUNT; s++) at.of[s] += own * stride_of(c, s, axis);
        index = outer;
    }
    return at;
}

typedef struct ALIGNED(8) { u32 at[2]; } two_words;
typedef struct ALIGNED(16) { u32 at[4]; } four_words;

// `count` is a power of two.
FUNCTION void load_words(GLOBAL const u32* from, int count, u32* words) {
    if (count == 1) words[0] = *from;
    if (count == 2) {
        two_words pair = *(GLOBAL const two_words*)from;
        UNROLL for (int w = 0; w < 2; w++) words[w] = pair.at[w];
    }
    UNROLL for (int start = 0; start + 4 <= count; start += 4) {
        four_words four = *(GLOBAL const four_words*)(from + start);
        UNROLL for (int w = 0; w < 4; w++) words[start + w] = four.at[w];
    }
}

FUNCTION void store_words(const u32* words, int count, GLOBAL u32* to) {
    if (count == 1) *to = words[0];
    if (count == 2) {
        two_words pair = {{words[0], words[1]}};
        *(GLOBAL two_words*)to = pair;
    }
    UNROLL for (int start = 0; start + 4 <= count; start += 4) {
        four_words four = {{words[start], words[start + 1], words[start + 2], words[start + 3]}};
        *(GLOBAL four_words*)(to + start) = four;
    }
}

typedef struct { u32 words[RUN_WORDS]; } run;

// The first `count` elements exist, and the last of them stands in for the rest.
FUNCTION void load_run(const context* c, const offsets* at, int count, run* r) {
    UNROLL for (int s = 0; s < SLOT_COUNT; s++) {
        int words = SLOTS[s].words;
        u32* own = r->words + SLOTS[s].input;
        if (SLOTS[s].role & READ && SLOTS[s].access == VECTORISED && count == RUN) {
            load_words(c->arrays[s] + at->of[s] * words, RUN * words, own);
            continue;
        }
#if HAS_RANDOM
        if (SLOTS[s].role == RANDOM && SLOTS[s].access == VECTORISED) {
            draw_samples(&c->stream, at->of[s] * RANDOM_PARTS, RUN * RANDOM_PARTS, own);
            continue;
        }
#endif
        UNROLL for (int i = 0; i < RUN; i++) {
            i64 offset = at->of[s] + MIN(i, count - 1) * stride_of(c, s, 0);
            if (SLOTS[s].role & READ) load_words(c->arrays[s] + offset * words, words, own + i * words);
            if (SLOTS[s].role == INDEX) own[2 * i] = (u32)offset, own[2 * i + 1] = (u32)(offset >> 32);
#if HAS_RANDOM
            if (SLOTS[s].role == RANDOM)
                NO_UNROLL for (int part = 0; part < RANDOM_PARTS; part++)
                    draw_sample(&c->stream, offset * RANDOM_PARTS + part, own + i * words + part * SAMPLE_SIZE);
#endif
        }
    }
}

// What EVALUATE is written in. It works out element `i` of run `r`.
#define GET_32(first, pitch) r->words[first + i * pitch]
#define GET_64(first, pitch) ((u64)GET_32(first + 1, pitch) << 32 | GET_32(first, pitch))
#define PUT_32(first, pitch, bits) GET_32(first, pitch) = (u32)(bits)
#define PUT_64(first, pitch, bits) PUT_32(first, pitch, bits), PUT_32(first + 1, pitch, (u64)(bits) >> 32)

FUNCTION void evaluate(const context* c, run* r) {
    UNROLL for (int i = 0; i < RUN; i++) {
        EVALUATE
    }
}
