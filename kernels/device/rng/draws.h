// What a sampler gets: draws of DRAW_WORDS words from the engine, and the element's own rejection substream of
// further bits. docs/rng.md defines both, and rng/src/draws.rs is the host's side.

enum { COUNTED, HALVED, PLAIN, SIGNED, MRG, MCG31, MCG59 };

// A draw's digit is uniform below RADIX. CELL is one step of it in a 64-bit fraction.
#define RADIX (LATTICE == MRG ? (u64)4294967087u : LATTICE == MCG31 ? (u64)2147483646u : (u64)1 << 32)
#define WHOLE_WORDS (RADIX >> 32)
#define CELL (WHOLE_WORDS ? RADIX : ~(u64)0 / RADIX)

FUNCTION u64 joined(u32 high, u32 low) { return (u64)high << 32 | low; }

FUNCTION u32 digit_of(const u32* draw) {
    return LATTICE == MCG59 ? draw[1] << 5 | draw[0] >> 27 : draw[0] - (LATTICE == MCG31);
}

// Of a draw of two words.
FUNCTION u64 wide_fraction(const u32* draw) {
    return LATTICE == COUNTED ? joined(draw[0], draw[1]) : joined(draw[1], draw[0]) << (LATTICE == MCG59 ? 5 : 0);
}

// A draw as a fraction of 2^WIDTH, where one of a single word stands for `spread`.
FUNCTION real_bits fraction_or(const u32* draw, u64 spread) {
    return (real_bits)((DRAW_WORDS == 1 ? spread : wide_fraction(draw)) >> (64 - WIDTH));
}

// A digit stands for the middle of its cell, so that the tails of a distribution are as deep as its bits.
FUNCTION real_bits fraction_of(const u32* draw) { return fraction_or(draw, digit_of(draw) * CELL + CELL / 2); }

// The fraction that oneMKL's uniform numbers have.
FUNCTION real_bits uniform_fraction_of(const u32* draw) {
    real_bits fraction = fraction_or(draw, draw[0] * (LATTICE == MCG31 ? ~(u64)0 / (RADIX + 1) : CELL));
    return fraction ^ (real_bits)((LATTICE == COUNTED) | (LATTICE == SIGNED)) << (WIDTH - 1);
}

// `next_key` serves once the position's 64 bits have wrapped. Most samples never use their rejection substream, so
// `offset` is added only then.
typedef struct { substream_start start; u64 offset; } substream;

FUNCTION substream substream_at(substream_start start, u64 offset) {
    substream own = {start, offset};
    return own;
}

enum { FOR_DIGITS, FOR_GAMMA, FOR_SECOND_GAMMA, FOR_BOOST, FOR_COUNT };

typedef struct { u64 first, second; } fractions;

FUNCTION fractions from_substream(substream own, u32 purpose, u32 attempt) {
    u64 position = own.start.position + own.offset;
    block counter = {{(u32)position, (u32)(position >> 32), attempt, purpose}};
    block words = philox(position < own.offset ? own.start.next_key : own.start.key, counter);
    fractions pair = {joined(words.at[0], words.at[1]), joined(words.at[2], words.at[3])};
    return pair;
}

FUNCTION real_bits leading_part(u64 fraction) { return (real_bits)(fraction >> (64 - WIDTH)); }

// The 64-bit fraction that starts with a digit and goes on with `more`.
FUNCTION u64 refined(u32 digit, u64 more) { return digit * CELL + wide_high_product(more, CELL); }
