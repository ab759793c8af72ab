// Makes samples of a tile of words in local memory.

// The output that an engine makes of a word.
FUNCTION u32 tempered(u32 word);

typedef struct ALIGNED(MIN(16, 4 * WORDS)) { u32 at[WORDS]; } batch_words;

// Padding follows each SPAN words.
FUNCTION u32 place_of(u32 number, u32 padding) { return number * WORDS + number / (SPAN / WORDS) * padding; }

FUNCTION batch_words batch_at(LOCAL const u32* start) {
    batch_words words = *(LOCAL const batch_words*)start;
    UNROLL for (int w = 0; w < WORDS; w++) words.at[w] = tempered(words.at[w]);
    return words;
}

// Makes `count` batches from `first` on.
FUNCTION void emit_tile(request wanted, distribution dist, GLOBAL const u64* dist_table, GLOBAL output_element* output,
                        i64 first,
                        LOCAL const u32* tile, u32 count, u32 padding) {
    if ((count % GROUP_SIZE | (padding ? GROUP_SIZE * WORDS % SPAN : 0)) == 0 && is_plain_run(wanted, first, count)) {
        UNROLL_BATCHES for (u32 step = 0; step < count; step += GROUP_SIZE) {
            batch_words words = batch_at(tile + place_of(local_id(), padding) + place_of(step, padding));
            emit(FILL, first + local_id() + step, words.at, true);
        }
        return;
    }
    u32 end = (u32)MIN(count, (wanted.end + SAMPLES - 1) / SAMPLES - first);
    NO_UNROLL for (u32 number = local_id(); number < end; number += GROUP_SIZE) {
        batch_words words = batch_at(tile + place_of(number, padding));
        emit(FILL, first + number, words.at, false);
    }
}
