// Packs both operands for wgmma.cu in the layout of splits.h, and for BF16x3 splits each f32 into three bf16. A
// group takes PACK_SIDE by PACK_SIDE reals, through shared memory. If the splits are SCALED, a launch that
// `is_amax_pass` first finds the largest magnitude (amax) of each row.

#define CHUNK (16 / SPLIT_BYTES)
#define CHUNKS (PACK_SIDE / CHUNK)
// With the gap after 32 columns, this keeps both passes off each other's banks.
#define PITCH 69
#define LOADS(rows) ((rows) * (PACK_SIDE / SCALAR_PARTS) / GROUP_SIZE)

FUNCTION int staged_index(int row, int k) { return row * PITCH + k + k / 32 * 4; }

FUNCTION void stage(u32* staged, spot at, input_element value, matrix m, bool doubled) {
#if COMPLEX
    float re = value.re, im = m.conjugated ? -value.im : value.im;
    u32* first = staged + staged_index(doubled ? 2 * at.row : at.row, 2 * at.column);
    first[0] = f32_bits(re);
    first[1] = f32_bits(doubled ? -im : im);
    if (doubled) first[PITCH] = f32_bits(im), first[PITCH + 1] = f32_bits(re);
#elif CENTRED
    staged[staged_index(at.row, at.column)] = f32_bits(decoded(m, value)) >> 16;
#else
    staged[staged_index(at.row, at.column)] = CONVERTED ? f32_bits(value) : (u32)value;
#endif
}

template <int ROWS, bool K_FASTEST>
FUNCTION void load_plain(u32* staged, matrix m, const input_element* at, i64 row, i64 k) {
    spot own = locate(local_id(), ROWS, PACK_SIDE / SCALAR_PARTS, K_FASTEST);
    int rows_left = MAX(0, MIN(m.rows - row, ROWS)) - own.row;
    int k_left = MAX(0, MIN(m.columns - k, PACK_SIDE)) - own.column;
    at += row * m.row_stride + k * m.column_stride + spot_offset(m, own);
    input_element values[LOADS(ROWS)] = {};
#if CENTRED
    UNROLL for (int i = 0; i < LOADS(ROWS); i++) values[i] = zero_element(m);
#endif
    const spot step = locate(GROUP_SIZE, ROWS, PACK_SIDE / SCALAR_PARTS, K_FASTEST);
    UNROLL for (int i = 0; i < LOADS(ROWS); i++, at += spot_offset(m, step))
        if (i * step.row < rows_left && i * step.column < k_left) values[i] = *at;
    UNROLL for (int i = 0; i < LOADS(ROWS); i++)
        stage(staged, {own.row + i * step.row, own.column + i * step.column}, values[i], m, ROWS < PACK_SIDE);
}

template <int ROWS> FUNCTION void load(u32* staged, matrix m, const input_element* at, i64 row, i64 k) {
#if STRUCTURED
    auto is_plain = [&](matrix side) {
        return is_stored(side, row + ROWS, k) && is_stored(side, row, k + PACK_SIDE / SCALAR_PARTS);
    };
    if (m.mirror && is_plain(mirror_image(m))) m = mirror_image(m);
    if (!is_plain(m)) {
        _Pragma("unroll 4") for (int index = local_id(); index < LOADS(ROWS) * GROUP_SIZE; index += GROUP_SIZE) {
            spot own = locate(index, ROWS, PACK_SIDE / SCALAR_PARTS, false);
            scalar value =
                entry(m, at, row + own.row, k + own.column, row + own.row < m.rows && k + own.column < m.columns);
            stage(staged, own, conjugated_if(m.conjugated, value), m, ROWS < PACK_SIDE);
        }
        return;
    }
#endif
    if (abs(m.column_stride) < abs(m.row_stride)) load_plain<ROWS, true>(staged, m, at, row, k);
    else load_plain<ROWS, false>(staged, m, at, row, k);
}

// Word `w` of a chunk's next split. The values keep what is left for the splits after it.
FUNCTION u32 take_word(u32* values, int w) {
    u32* own = values + w * (CHUNK / 4);
    u32 word = 0;
    if (!CONVERTED) {
        UNROLL for (int i = 0; i < CHUNK / 4; i++) word |= own[i] << 8 * SPLIT_BYTES * i;
    } else if (SPLIT_FORMAT == TF32_SPLITS) {
        asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(word) : "f"(f32_from_bits(own[0])));
    } else {
        float first = f32_from_bits(own[0]), second = f32_from_bits(own[1]);
        if (SPLIT_FORMAT == F16_SPLITS) asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(second), "f"(first));
        else asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(second), "f"(first));
        own[0] = f32_bits(first - (SPLIT_FORMAT == F16_SPLITS ? f16_to_f32(word) : bf16_to_f32(word)));
        own[1] = f32_bits(second - (SPLIT_FORMAT == F16_SPLITS ? f16_to_f32(word >> 16) : bf16_to_f32(word >> 16)));
    }
    return word;
}

KERNEL_WITH_RESIDENCY(5) gemm_pack(GEMM_PACK_PARAMETERS) {
    __shared__ u32 staged[PACK_SIDE * PITCH], warp_ranges[GROUP_SIZE / 32];
    bool is_a = group_id() < p.a_groups;
    u32 group = is_a ? group_id() : group_id() - p.a_groups, k_tiles = p.depth / PACK_SIDE;
    u32 row_tiles = (is_a ? p.a_rows : p.b_rows) / PACK_SIDE, tile_rows = is_a ? A_ROWS : B_ROWS;
    // Rows count on through the batch, and from A into B.
    i64 k = group % k_tiles * PACK_SIDE;
    i64 row = group / k_tiles % row_tiles * PACK_SIDE;
    i64 item = group / k_tiles / row_tiles;
    i64 earlier_rows = is_a ? 0 : (i64)(p.a_groups / k_tiles) * PACK_SIDE, top = (i64)(group / k_tiles) * PACK_SIDE;
    BIND(a);
    matrix m = is_a ? a_shape : b_shape;
    const input_element* at = (is_a ? a : b) + item * m.item_stride;
    if (COMPLEX && is_a) load<PACK_SIDE / SCALAR_PARTS>(staged, m, at, row / 2, k / 2);
    else load<PACK_SIDE>(staged, m, at, row, k / SCALAR_PARTS);
    group_barrier();

    u32 range = 0, first_in_tile = is_a ? (u32)row % A_ROWS : (u32)row % B_ROWS;
    packed += (earlier_rows + top - first_in_tile) * p.depth * (SPLIT_COUNT * SPLIT_BYTES);
    UNROLL for (int i = 0; i < PACK_SIDE * CHUNKS / GROUP_SIZE; i++) {
        u32 own_row = (local_id() + i * GROUP_SIZE) / CHUNKS, own_k = local_id() % CHUNKS * CHUNK;
        u32 values[CHUNK], amax = 0;
        UNROLL for (int v = 0; v < CHUNK; v++) {
            values[v] = staged[staged_index(own_row, own_k) + v];
            range = __vmaxu2(range, range_of(values[v]));
            amax = MAX(amax, values[v] & ~(1u << 31));
        }
        if (SCALED && is_amax_pass) {
            UNROLL for (int distance = 1; distance < CHUNKS; distance *= 2)
                amax = max(amax, __shfl_xor_sync(~0u, amax, distance));
            if (own_k == 0) atomicMax(row_amax + earlier_rows + top + own_row, amax);
            continue;
        }
        if (SCALED) {
            // In two halves, as the factor itself may be out of range.
            int exponent = scaling_exponent(row_amax[earlier_rows + top + own_row]);
            float half = f32_from_bits(127 + exponent / 2 << 23);
            float rest = f32_from_bits(127 + exponent - exponent / 2 << 23);
            UNROLL for (int v = 0; v < CHUNK; v++) values[v] = f32_bits(f32_from_bits(values[v]) * half * rest);
        }
        u32 offset = (first_in_tile + own_row) * ROW_BYTES + (u32)(k + own_k) % BLOCK_K * SPLIT_BYTES;
        u8* block = packed + (k + own_k) / BLOCK_K * (SPLIT_COUNT * tile_rows * ROW_BYTES)
            + (offset ^ (offset >> 3 & ROW_BYTES - 16));
        UNROLL for (int split = 0; split < SPLIT_COUNT; split++)
            *(uint4*)(block + split * tile_rows * ROW_BYTES) =
                {take_word(values, 0), take_word(values, 1), take_word(values, 2), take_word(values, 3)};
    }
    if (!CONVERTED) return;
    warp_ranges[local_id() / 32] = warp_range(range);
    group_barrier();
    range = warp_range(warp_ranges[local_id() % (GROUP_SIZE / 32)]);
    if (local_id() == 0) ranges[group_id()] = range;
}
