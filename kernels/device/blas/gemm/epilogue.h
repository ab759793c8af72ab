// GEMM's accumulators, and the epilogue that makes one an element of C: alpha sum + beta C + bias.

#if INPUT_IS_INTEGER
// The host keeps a chunk of k short enough for 32 bits.
typedef i32 term;
typedef i64 total;
#define NO_TERM 0
#define term_plus(a, b) ((a) + (b))
#define term_mul_add(a, b, c) ((a) * (b) + (c))
#else
typedef scalar term;
typedef scalar total;
#define NO_TERM ZERO
#define term_plus plus
#define term_mul_add mul_add
#endif

// Adds a term to a running sum. If it `is_compensated`, terms are real, and `lost` starts as zero.
FUNCTION void add_term(total* sum, total* lost, total next, bool is_compensated) {
#if !COMPLEX
    if (is_compensated) {
        *lost += next;
        KAHAN_ADD(total, *sum, *lost);
        return;
    }
#endif
    *sum = term_plus(*sum, next);
}

typedef struct {
    scalar alpha, beta;
    matrix shape;
    GLOBAL output_element* c;
    GLOBAL const i32* bias;  // or null
    i64 bias_row_stride, bias_column_stride;
} epilogue;

#define BIND_EPILOGUE(name) \
    BIND(c); BIND(bias); BIND_COEFFICIENT(alpha); BIND_COEFFICIENT(beta); \
    epilogue name = {alpha, beta, c_shape, c, bias, bias_stride.row, bias_stride.column}

// BLAS then leaves even the imaginary parts of a Hermitian diagonal.
FUNCTION bool changes_nothing(epilogue o) { return equals(o.alpha, 0) && equals(o.beta, 1) && !o.bias; }

#if OUTPUT_IS_INTEGER
typedef struct { i64 whole; float fraction; } mixed_number;

// Adds factor value. A float holds 24 bits, so the value goes in pieces, with each rounding error.
FUNCTION mixed_number add_product(mixed_number sum, float factor, i64 value) {
    UNROLL for (int shift = 0; shift < 48; shift += 24) {
        i64 piece = shift ? value - value % (1 << 24) : value % (1 << 24);
        float product = factor * (float)piece, error = fma(factor, (float)piece, -product);
        bool huge = !(fabs(product) < 0x1p60f);
        sum.whole += huge
            ? (product > 0 ? (i64)1 << 60 : product < 0 ? -((i64)1 << 60) : 0) : (i64)product + (i64)error;
        sum.fraction += huge ? 0 : (product - trunc(product)) + (error - trunc(error));
    }
    return sum;
}

// Rounded to nearest, ties to even, and saturated.
FUNCTION i32 finished(epilogue o, i32 old, total product, i64 row, i64 column) {
    i64 limit = (i64)1 << 31;
    if (o.alpha == 1 && o.beta == 0 && !o.bias) return MAX(-limit, MIN(product, limit - 1));
    mixed_number sum = {o.bias ? o.bias[row * o.bias_row_stride + column * o.bias_column_stride] : 0, 0};
    sum = add_product(add_product(sum, o.alpha, product), o.beta, old);
    i64 odd = sum.whole & 1, rounded = sum.whole - odd + (i64)rint(sum.fraction + odd);
    return MAX(-limit, MIN(rounded, limit - 1));
}
#define NO_ELEMENT 0
#else
FUNCTION output_element finished(epilogue o, output_element old, total product, i64 row, i64 column) {
    bool is_real = COMPLEX && o.shape.diagonal == REAL_DIAGONAL && row == column;
    scalar result = combination(o.alpha, product, o.beta, widen_output(old));
    return narrow_output(is_real ? from_parts(real_part(result), 0) : result);
}
#define NO_ELEMENT narrow_output(ZERO)
#endif
