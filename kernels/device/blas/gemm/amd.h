// AMD's matrix instructions (MFMA on CDNA, WMMA on RDNA), which add a 16 by 16 block, or their emulation in
// local memory.
//
// A step takes 16 along k. Lane l of a wave holds a fragment of row l % 16 of each operand, and BLOCK_SUMS
// sums of column l % 16.

enum { CDNA2, CDNA3, RDNA3 };
#define IS_WMMA (CORES == 2)
#define WAVE (IS_WMMA ? 32 : 64)
#define BLOCK_SUMS (256 / WAVE)
#define FRAGMENT (IS_WMMA ? 16 : 4)
#define IS_NARROW (INPUT_BYTES == 2)
// These instructions take subnormal inputs for zeros.
#define FLUSHES (IS_NARROW && CORES == CDNA2)

typedef struct ALIGNED(MIN(16, FRAGMENT * INPUT_BYTES)) { input_element at[FRAGMENT]; } fragment;
typedef struct { real at[BLOCK_SUMS]; } block_sums;

FUNCTION u32 wave_lane() { return local_id() % WAVE; }
FUNCTION u32 fragment_start() { return IS_WMMA ? 0 : wave_lane() / 16 * 4; }
FUNCTION u32 row_of_sum(int sum) {
    return IS_WMMA || REAL_BYTES == 8 ? sum * (WAVE / 16) + wave_lane() / 16 : wave_lane() / 16 * 4 + sum;
}

FUNCTION bool is_subnormal(input_element x) {
    u32 size = (u32)x & 0x7FFF;
    return IS_NARROW && size - 1 < (IS_BF16 ? 0x7Fu : 0x3FFu);
}

#if EMULATED
#define INSTRUCTION_SCRATCH(scratch) LOCAL_ARRAY(real, scratch, 2 * FRAGMENT * GROUP_SIZE)

// Where each element lies, as AMD's matrix instruction calculator lists it. A lane gives `count` along k.
FUNCTION void emulate(LOCAL real* scratch, const real* a, const real* b, int count, block_sums* c) {
    UNROLL for (int k = 0; k < count; k++)
        scratch[2 * (local_id() * count + k)] = a[k], scratch[2 * (local_id() * count + k) + 1] = b[k];
    group_barrier();
    LOCAL const real* wave = scratch + 2 * (local_id() - wave_lane()) * count;
    for (u32 i = 0, j = wave_lane() % 16; i < 16; i++) {
        u32 lane = j + 16 * (IS_WMMA ? i % 2 : REAL_BYTES == 8 ? i % 4 : i / 4);
        u32 sum = IS_WMMA ? i / 2 : REAL_BYTES == 8 ? i / 4 : i % 4;
        for (u32 k = 0; lane == wave_lane() && k < (IS_WMMA ? 16 : 4 * count); k++) {
            u32 at = 16 * (k / count) * count + k % count;
            c->at[sum] = fma(wave[2 * (at + i * count)], wave[2 * (at + j * count) + 1], c->at[sum]);
        }
    }
    group_barrier();
}

FUNCTION void add_wide(LOCAL real* scratch, real a, real b, block_sums* c) { emulate(scratch, &a, &b, 1, c); }

FUNCTION void add_narrow(LOCAL real* scratch, fragment a, fragment b, block_sums* c) {
    real x[FRAGMENT], y[FRAGMENT];
    UNROLL for (int k = 0; k < FRAGMENT; k++) {
        x[k] = FLUSHES && is_subnormal(a.at[k]) ? 0 : widen_input(a.at[k]);
        y[k] = FLUSHES && is_subnormal(b.at[k]) ? 0 : widen_input(b.at[k]);
    }
    emulate(scratch, x, y, FRAGMENT, c);
}

// Emulated instructions have barriers, so all waves must go the same way.
FUNCTION bool any_in_wave(LOCAL real* scratch, bool vote) { return group_sum(scratch, vote, GROUP_SIZE) > 0; }
#else
#define INSTRUCTION_SCRATCH(scratch) real* scratch = 0

typedef real sum_registers __attribute__((ext_vector_type(BLOCK_SUMS)));
#if IS_BF16
typedef short narrow_registers __attribute__((ext_vector_type(FRAGMENT)));
#define NARROW_MFMA __builtin_amdgcn_mfma_f32_16x16x16bf16_1k
#define NARROW_WMMA __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32
#else
typedef _Float16 narrow_registers __attribute__((ext_vector_type(FRAGMENT)));
#define NARROW_MFMA __builtin_amdgcn_mfma_f32_16x16x16f16
#define NARROW_WMMA __builtin_amdgcn_wmma_f32_16x16x16_f16_w32
#endif

FUNCTION void add_wide(real* scratch, real a, real b, block_sums* c) {
    sum_registers sums = __builtin_bit_cast(sum_registers, *c);
#if REAL_BYTES == 8
    sums = __builtin_amdgcn_mfma_f64_16x16x4f64(a, b, sums, 0, 0, 0);
#elif !IS_WMMA
    sums = __builtin_amdgcn_mfma_f32_16x16x4f32(a, b, sums, 0, 0, 0);
#endif
    *c = __builtin_bit_cast(block_sums, sums);
}

FUNCTION void add_narrow(real* scratch, fragment a, fragment b, block_sums* c) {
#if IS_NARROW
    narrow_registers x = __builtin_bit_cast(narrow_registers, a), y = __builtin_bit_cast(narrow_registers, b);
    sum_registers sums = __builtin_bit_cast(sum_registers, *c);
#if IS_WMMA
    *c = __builtin_bit_cast(block_sums, NARROW_WMMA(x, y, sums));
#else
    *c = __builtin_bit_cast(block_sums, NARROW_MFMA(x, y, sums, 0, 0, 0));
#endif
#endif
}

FUNCTION bool any_in_wave(real* scratch, bool vote) { return native_ballot(vote) != 0; }
#endif
