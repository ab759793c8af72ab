// Whole power-of-two transforms in one trip through global memory, by Stockham's algorithm.
//
// LANES work-items share a transform; lane j holds points j + i LANES in registers. A pass joins
// RADIX sub-transforms of `span` points; local memory then sorts the results for the next pass.
// The last pass, of LAST_RADIX, leaves each point where its lane stores it.
//
// twiddles[q span + k] is exp(-2 pi i q k / (span radix)) for the pass of that span. The backward
// transform is the forward one between two conjugations, which `im_sign` folds into load and store.

#define LANES (LENGTH / ITEMS)
#define TRANSFORMS (GROUP_SIZE / LANES)

// Where local memory is short, the real and imaginary parts take turns in it.
#if SPLIT_EXCHANGE
typedef real slot;
#else
typedef cplx slot;
#endif

// One spare slot after every PAD_EVERY spreads the first pass's strided writes over the banks.
#define PADDED(index) ((index) + (PAD_EVERY ? (index) / MAX(PAD_EVERY, 1) : 0))

FUNCTION u32 slot_index(u32 transform, u32 point) {
    return PADDED(BATCH_FASTEST ? point * TRANSFORMS + transform : transform * LENGTH + point);
}

FUNCTION void run_pass(cplx* v, int radix, int span, u32 lane, GLOBAL const cplx* NOALIAS twiddles) {
    int butterflies = ITEMS / radix;
    UNROLL for (int b = 0; b < butterflies; b++) {
        u32 k = (lane + b * LANES) % span;
        if (span > 1) UNROLL for (int q = 1; q < radix; q++)
            v[b + q * butterflies] = cplx_mul(v[b + q * butterflies], twiddles[q * span + k]);
        butterfly(v + b, butterflies, radix);
    }
}

// The point that item i of a lane has become after the pass of this span.
FUNCTION u32 sorted_point(int span, u32 lane, int i) {
    u32 j = lane + i % (ITEMS / RADIX) * LANES, k = j % span;
    return (j - k) * RADIX + k + i / (ITEMS / RADIX) * span;
}

FUNCTION void exchange(LOCAL slot* slots, slot* values, int span, u32 transform, u32 lane, bool in_use) {
    if (in_use) group_barrier();
    UNROLL for (int i = 0; i < ITEMS; i++) slots[slot_index(transform, sorted_point(span, lane, i))] = values[i];
    group_barrier();
    UNROLL for (int i = 0; i < ITEMS; i++) values[i] = slots[slot_index(transform, lane + i * LANES)];
}

FUNCTION void sort_points(LOCAL slot* slots, cplx* v, int span, u32 transform, u32 lane) {
#if SPLIT_EXCHANGE
    real re[ITEMS], im[ITEMS];
    UNROLL for (int i = 0; i < ITEMS; i++) {
        re[i] = v[i].re;
        im[i] = v[i].im;
    }
    exchange(slots, re, span, transform, lane, span > 1);
    exchange(slots, im, span, transform, lane, true);
    UNROLL for (int i = 0; i < ITEMS; i++) v[i] = make_cplx(re[i], im[i]);
#else
    exchange(slots, v, span, transform, lane, span > 1);
#endif
}

KERNEL_WITH_RESIDENCY(RESIDENCY) stockham(i64 batch, MEMORY(const cplx, input), i64 input_stride,
                                          i64 input_distance, MEMORY(cplx, output), i64 output_stride,
                                          i64 output_distance, TABLE(cplx, twiddles),
                                          real im_sign, real scale) {
    LARGE_LOCAL_ARRAY(slot, slots, SORTED_PASSES ? PADDED(TRANSFORMS * LENGTH) : 1);
    BIND(input);
    BIND(output);
    BIND(twiddles);
    u32 lane = BATCH_FASTEST ? local_id() / TRANSFORMS : local_id() % LANES;
    u32 transform = BATCH_FASTEST ? local_id() % TRANSFORMS : local_id() / LANES;
    i64 item = (i64)group_id() * TRANSFORMS + transform;
    if (UNIT_STRIDES) input_stride = output_stride = 1;
    input += item * input_distance + lane * input_stride;
    output += item * output_distance + lane * output_stride;

    cplx v[ITEMS];
    UNROLL for (int i = 0; i < ITEMS; i++) v[i] = make_cplx(0, 0);
    if (item < batch) UNROLL for (int i = 0; i < ITEMS; i++) v[i] = input[i * LANES * input_stride];
    UNROLL for (int i = 0; i < ITEMS; i++) v[i].im *= im_sign;

    int span = 1;
    UNROLL for (int pass = 0; pass < SORTED_PASSES; pass++) {
        run_pass(v, RADIX, span, lane, twiddles);
        sort_points(slots, v, span, transform, lane);
        span *= RADIX;
    }
    run_pass(v, LAST_RADIX, LENGTH / LAST_RADIX, lane, twiddles);

    if (item < batch) UNROLL for (int i = 0; i < ITEMS; i++)
        output[i * LANES * output_stride] = make_cplx(v[i].re * scale, v[i].im * (im_sign * scale));
}
