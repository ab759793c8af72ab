// Persistent, warp-specialised GEMM on Hopper's tensor cores, for 16-bit and 8-bit operands and for f32 as
// BF16x3.
//
// A group takes tile after tile. One producer work-item feeds an mbarrier pipeline of STAGES by TMA, and two
// consumer warp-groups multiply, each 64 columns of C. Two groups may form a cluster, and share each copy of A
// by multicast.
//
// Tensor cores truncate as they add. So if PROMOTED, each stage's products start from zero, the smallest first,
// and their sum is added to the rest with rounding. If COMPENSATED too, they start from what that rounding has
// lost, which is Kahan's summation.
//
// Where CONVERTED splits cannot stand for the operands, C is left alone and `fallback_mask` says so, for each
// MASK_SIDE by MASK_SIDE of it. portable.c then computes those parts.

#define WIDTH (TILE_M * SCALAR_PARTS)
#define CLUSTER (TILE_N / B_ROWS)
#define A_BYTES (SPLIT_COUNT * WIDTH * ROW_BYTES)
#define B_BYTES (SPLIT_COUNT * B_ROWS * ROW_BYTES)
#define PIPELINE_BYTES (STAGES * (A_BYTES + B_BYTES))
static_assert(PIPELINE_BYTES + CONTROL_BYTES + EPILOGUE_BYTES <= DYNAMIC_LOCAL_BYTES && STAGES <= MAX_STAGES,
    "the pipeline fits");

struct Pipeline {
    u32 start, stage, parity;
    __device__ u32 a() const { return start + stage * (A_BYTES + B_BYTES); }
    __device__ u32 b() const { return a() + A_BYTES; }
    __device__ u32 full() const { return start + PIPELINE_BYTES + 16 * stage; }
    __device__ u32 empty() const { return full() + 8; }
    __device__ void advance() {
        if (++stage == STAGES) stage = 0, parity ^= 1;
    }
};

struct Task {
    tile_job job;
    int first_block, block_end;
};

FUNCTION Task find_task(u32 index, u32 tasks, matrix a, matrix b, matrix c, i64 k_chunk) {
    tile_job job = find_job(longest_first(index, tasks, a, b), c, a.columns, k_chunk);
    skip_zeros(&job, a, b);
    job.column += group_id() % CLUSTER * B_ROWS;
    int blocks = (job.depth > 0) * ((job.k_start + job.depth) * SCALAR_PARTS + BLOCK_K - 1) / BLOCK_K;
    return {job, (int)(job.k_start * SCALAR_PARTS / BLOCK_K), blocks};
}

// Starts this group's share of the copies of ROWS rows, which `sharers` groups need.
template <int ACCESS, int ROWS>
FUNCTION void fetch(u32 to, u32 barrier, const u8* tile, const tensor_map* map, int item, int row, int block,
                    int sharers) {
    u32 rank = group_id() % sharers, share = SPLIT_COUNT * ROWS * ROW_BYTES / sharers;
    if (ACCESS == PACKED)
        return copy_bytes(to + rank * share, tile + ((i64)block * sharers + rank) * share, share, barrier, sharers > 1);
    UNROLL for (int i = 0; i * sharers < ROWS / TMA_BOX_ROWS; i++) {
        int box = i * sharers + rank, k = block * BLOCK_K, first = row + TMA_BOX_ROWS * box;
        if (box >= ROWS / TMA_BOX_ROWS) break;
        tma_load(to + box * TMA_BOX_ROWS * ROW_BYTES, map, ACCESS == TMA ? k : first, ACCESS == TMA ? first : k, item,
            barrier, sharers > 1);
    }
}

#define F32_MAX_EXPONENT 127
// From 2^-103 up, the splits of an element or of a product are held exactly. A smaller element is off by up
// to 2^-134, and a smaller product by 2^-149, which a sum 2^34 times as large does not feel.
#define LEAST_EXACT_EXPONENT (-103)
#define ELEMENT_ERROR_EXPONENT (-134)
#define PRODUCT_ERROR_EXPONENT (-149)
#define MARGIN_BITS 34

// The least magnitude of a sum that can be trusted, or a NaN if none can. All consumers call it.
FUNCTION float least_trusted(packing p, const u32* ranges, u32* shared) {
    UNROLL for (int side = 0; side < 2; side++) {
        u32 range = 0, end = p.a_groups + side * p.b_groups;
        _Pragma("unroll 8") for (u32 i = side * p.a_groups + local_id() % CONSUMERS; i < end; i += CONSUMERS)
            range = __vmaxu2(range, ranges[i]);
        shared[side * 8 + local_id() / 32 % 8] = warp_range(range);
    }
    any_of(3, CONSUMERS, false);
    u32 a = warp_range(shared[local_id() % 8]), b = warp_range(shared[8 + local_id() % 8]);
    int top = MAX(top_exponent(a), top_exponent(b));
    int depth_bits = 64 - __clzll(p.depth);
    // An element may round to an infinity as it is split, or a partial sum may overflow.
    if (top > F32_MAX_EXPONENT || top_exponent(a) + top_exponent(b) + depth_bits > F32_MAX_EXPONENT)
        return f32_from_bits(~0u);
    if (SPLIT_COUNT < 3) return 0;
    if (MIN(least_exponent(a), least_exponent(b)) < LEAST_EXACT_EXPONENT)
        return ldexpf(1, MAX(top, 0) + depth_bits + ELEMENT_ERROR_EXPONENT + MARGIN_BITS);
    if (least_exponent(a) + least_exponent(b) < LEAST_EXACT_EXPONENT)
        return ldexpf(1, depth_bits + PRODUCT_ERROR_EXPONENT + MARGIN_BITS);
    return 0;
}

FUNCTION void multiply(accumulator* sums, const Pipeline& pipeline, u32 half) {
    const int a_step = A_ACCESS == TMA_TRANSPOSED ? 16 * 128 : 32, b_step = B_ACCESS == TMA_TRANSPOSED ? 16 * 128 : 32;
    u32 a = low_descriptor(pipeline.a()), b = low_descriptor(pipeline.b() + half * 64 * ROW_BYTES);
    begin_products();
    UNROLL for (int order = SPLIT_COUNT - 1; order >= 0; order--)
        UNROLL for (int split = 0; split <= order; split++)
            UNROLL for (int step = 0; step < ROW_BYTES / 32; step++)
                wgmma<WIDTH, B_ACCESS == TMA_TRANSPOSED, A_ACCESS == TMA_TRANSPOSED>(
                    sums, descriptor(b, (order - split) * B_ROWS * ROW_BYTES + step * b_step),
                    descriptor(a, split * WIDTH * ROW_BYTES + step * a_step),
                    !PROMOTED || COMPENSATED || order < SPLIT_COUNT - 1 || split || step);
    end_products();
}

FUNCTION void release(const Pipeline& pipeline) {
    if (local_id() % 32 < CLUSTER) arrive_at(pipeline.empty(), local_id() % 32);
}

// A block of CENTRED splits adds up exactly to under 2^22, so one addition makes it the low bits of a float.
// Their sums then hold the bits of integers.
FUNCTION accumulator promoted(accumulator sum, accumulator latest) {
    if (!CENTRED) return sum + latest;
    return f32_from_bits(f32_bits(sum) + f32_bits(latest + 0x1.8p23f) - f32_bits(0x1.8p23f));
}

FUNCTION void accumulate(accumulator (&sums)[WIDTH / 2], Pipeline& pipeline, int blocks, u32 half) {
    Pipeline previous = pipeline;
    accumulator latest[PROMOTED ? WIDTH / 2 : 1];
    if (COMPENSATED) UNROLL for (int i = 0; i < WIDTH / 2; i++) latest[i] = 0;
    pin(sums);
    NO_UNROLL for (int block = 0; block < blocks; block++, pipeline.advance()) {
        wait_for_mbarrier(pipeline.full(), pipeline.parity);
        if (COMPENSATED) pin(latest);
        multiply(PROMOTED ? latest : sums, pipeline, half);
        await_products<!PROMOTED>();
        if (PROMOTED) {
            pin(latest);
            release(pipeline);
            UNROLL for (int i = 0; i < WIDTH / 2; i++) {
                if (COMPENSATED) KAHAN_ADD(accumulator, sums[i], latest[i]);
                else sums[i] = promoted(sums[i], latest[i]);
            }
        } else if (block > 0) release(previous);
        previous = pipeline;
    }
    if (PROMOTED) return;
    await_products<0>();
    pin(sums);
    if (blocks > 0) release(previous);
}

// Each warp stores its 16 columns, a strip of rows at a time.
FUNCTION void store_sums(epilogue o, tile_job job, accumulator (&sums)[WIDTH / 2], accumulator* strip,
                         const u32* a_amax, const u32* b_amax) {
    u32 lane = local_id() % 32, g = lane / 4, t = lane % 4;
    job.columns = MAX(0, MIN(o.shape.columns - job.column, WARP_COLUMNS));
    NO_UNROLL for (int top = 0; top < WIDTH && job.row < o.shape.rows; top += STRIP, job.row += STRIP / SCALAR_PARTS) {
        UNROLL for (int i = 0; i < WIDTH / 2; i++)
            if (i / (STRIP / 2) == top / STRIP)
                strip[(g + i / 2 % 2 * 8) * STRIP_PITCH + i / 4 % (STRIP / 8) * 8 + 2 * t + i % 2] = sums[i];
        __syncwarp();
        if (SCALED) {
            int exponents[2] = {scaling_exponent(a_amax[top + lane]), scaling_exponent(a_amax[top + 32 + lane])};
            int own = scaling_exponent(b_amax[lane % 16]);
            _Pragma("unroll 8") for (int i = 0; i < 32; i++) {
                accumulator* at = strip + i / 2 * STRIP_PITCH + i % 2 * 32 + lane;
                *at = ldexpf(*at, -exponents[i % 2] - __shfl_sync(~0u, own, i / 2));
            }
            __syncwarp();
        }
        job.rows = MIN(o.shape.rows - job.row, STRIP / SCALAR_PARTS);
        store_tile(o, job, STRIP / SCALAR_PARTS, WARP_COLUMNS, (const term*)strip, STRIP_PITCH / SCALAR_PARTS, lane, 32,
            true);
        __syncwarp();
    }
}

extern "C" __global__ __launch_bounds__(GROUP_SIZE, 1) __cluster_dims__(CLUSTER, 1, 1)
void gemm_wgmma(GEMM_WGMMA_PARAMETERS) {
    extern __shared__ ALIGNED(1024) u8 memory[];
    Pipeline pipeline = {(u32)__cvta_generic_to_shared(memory), 0, 0};
    u32* shared_ranges = (u32*)(memory + PIPELINE_BYTES + BARRIER_BYTES);
    u32 warp = __shfl_sync(~0u, local_id() / 32, 0);
    u32 first_task = group_id() / CLUSTER;
    u32 task_step = group_count() / CLUSTER;
    if (local_id() < STAGES) {
        Pipeline own = {pipeline.start, local_id(), 0};
        init_mbarrier(own.full(), 1);
        init_mbarrier(own.empty(), CLUSTER * CONSUMERS / 32);
        asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    }
    if (A_ACCESS != PACKED && local_id() == CONSUMERS) prefetch_map(&a_map);
    if (B_ACCESS != PACKED && local_id() == CONSUMERS) prefetch_map(&b_map);
    cluster_barrier();
    BIND(packed);
    // As pack.cu counts them.
    auto a_row = [&](tile_job job) { return job.item * p.a_rows + job.row * SCALAR_PARTS; };
    auto b_row = [&](tile_job job) { return c_shape.items * p.a_rows + job.item * p.b_rows + job.column; };

    if (warp >= CONSUMERS / 32) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 56;");
        if (local_id() == CONSUMERS) NO_UNROLL for (u32 index = first_task; index < tasks; index += task_step) {
            auto [job, block, end] = find_task(index, tasks, a_shape, b_shape, c_shape, k_chunk);
            i64 row_bytes = p.depth * (SPLIT_COUNT * SPLIT_BYTES);
            const u8 *a_tile = packed + a_row(job) * row_bytes, *b_tile = packed + b_row(job) * row_bytes;
            NO_UNROLL for (; job.rows > 0 && block < end; block++, pipeline.advance()) {
                wait_for_mbarrier(pipeline.empty(), pipeline.parity ^ 1);
                arrive_expecting(pipeline.full(), A_BYTES + B_BYTES);
                fetch<A_ACCESS, WIDTH>(pipeline.a(), pipeline.full(), a_tile, &a_map, job.item, job.row, block,
                    CLUSTER);
                fetch<B_ACCESS, B_ROWS>(pipeline.b(), pipeline.full(), b_tile, &b_map, job.item, job.column, block, 1);
            }
        }
    } else {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 224;");
        BIND_EPILOGUE(o);
        float least = CONVERTED ? least_trusted(p, ranges, shared_ranges) : 0;
        NO_UNROLL for (u32 index = first_task; index < tasks; index += task_step) {
            auto [job, first_block, end] = find_task(index, tasks, a_shape, b_shape, c_shape, k_chunk);
            if (job.rows == 0) continue;
            job.column += WARP_COLUMNS * warp;
            prefetch_tile(o, job, TILE_M, WARP_COLUMNS, local_id() % 32, 32);
            accumulator sums[WIDTH / 2] = {};
            accumulate(sums, pipeline, end - first_block, warp / 4);

            bool needs_fallback = false;
            if (least != 0) {
                UNROLL for (int i = 0; i < WIDTH / 2; i++) needs_fallback |= !(fabsf(sums[i]) >= least);
                needs_fallback = any_of(1 + warp / 4, 128, needs_fallback);
            }
            u32 lane = local_id() % 128;
            if (CONVERTED && lane * MASK_SIDE < job.rows && job.column < c_shape.columns)
                fallback_mask[mask_index(c_shape, job.c_item, job.row + lane * MASK_SIDE, job.column)] = needs_fallback;
            accumulator* strip =
                (accumulator*)(memory + PIPELINE_BYTES + CONTROL_BYTES) + warp * WARP_COLUMNS * STRIP_PITCH;
            if (!needs_fallback && !changes_nothing(o))
                store_sums(o, job, sums, strip, row_amax + a_row(job), row_amax + b_row(job));
        }
    }
    // The other group may still be signalling this one.
    if (CLUSTER > 1) cluster_barrier();
}
