// The working precision and its complex and packed forms.
// No compiler fuses a multiply and an add here, so kernels write each fma that they want.

#if REAL_BYTES == 8
typedef double real;
typedef u64 real_bits;
#define REAL(literal) literal
#define bits_of f64_bits
#define real_from_bits f64_from_bits
#else
typedef float real;
typedef u32 real_bits;
#define REAL(literal) literal##f
#define bits_of f32_bits
#define real_from_bits f32_from_bits
#endif
#define REAL_WORDS (REAL_BYTES / 4)

// NVRTC ignores "nounroll".
#define NO_UNROLL _Pragma("unroll 1")

// Whether a group may return before its kernel's last barrier. PoCL miscompiles that, so there it goes on with
// nothing to do.
#define EARLY_EXITS (!ON_CPU)

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

// What rounding took from a finite sum = a + b (Knuth).
#define SUM_ERROR(a, b, sum) (((a) - ((sum) - ((sum) - (a)))) + ((b) - ((sum) - (a))))

// A step of Kahan's summation: adds `carry` to `sum`, and leaves in it what the rounding has lost.
#define KAHAN_ADD(type, sum, carry) \
    do { type rounded_sum = (sum) + (carry); (carry) -= rounded_sum - (sum); (sum) = rounded_sum; } while (0)

// A 32-bit division is several times cheaper.
FUNCTION u64 quotient(u64 a, u64 b) { return (a | b) >> 32 ? a / b : (u32)a / (u32)b; }

// As many reals as one widest load moves. Its address must be a multiple of 16.
#define PACK (16 / REAL_BYTES)
typedef struct ALIGNED(16) { real at[PACK]; } pack;

typedef struct ALIGNED(2 * REAL_BYTES) { real re, im; } cplx;

FUNCTION cplx make_cplx(real re, real im) {
    cplx z;
    z.re = re;
    z.im = im;
    return z;
}
FUNCTION cplx cplx_add(cplx a, cplx b) { return make_cplx(a.re + b.re, a.im + b.im); }
FUNCTION cplx cplx_sub(cplx a, cplx b) { return make_cplx(a.re - b.re, a.im - b.im); }
FUNCTION cplx cplx_conj(cplx a) { return make_cplx(a.re, -a.im); }
FUNCTION cplx cplx_scale(cplx a, real s) { return make_cplx(a.re * s, a.im * s); }
FUNCTION cplx cplx_mul(cplx a, cplx b) {
    return make_cplx(fma(a.re, b.re, -(a.im * b.im)), fma(a.re, b.im, a.im * b.re));
}

// Evaluates to the condition. A false one fails every later wait on the device, with this line's number.
#define FAULT_WORD MEMORY(u32, fault_word)
#define device_assert(condition) ((condition) || (publish_word(fault_word, __LINE__), false))
