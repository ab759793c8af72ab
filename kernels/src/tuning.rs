//! Launch shapes, as data. Measured on an H100; other devices take the entries that fit them.

use crate::Precision;

/// Temporary.
pub fn knob(name: &str, default: usize) -> usize {
    static K: std::sync::LazyLock<Vec<(String, usize)>> = std::sync::LazyLock::new(|| {
        std::env::var("KNOBS")
            .unwrap_or_default()
            .split(',')
            .filter_map(|p| p.split_once('='))
            .map(|(k, v)| (k.to_owned(), v.parse().unwrap()))
            .collect()
    });
    K.iter().find(|k| k.0 == name).map_or(default, |k| k.1)
}

/// Work-items per group in the memory-bound kernels.
pub const GROUP_SIZE: usize = 256;
/// Elements per work-item in a strided copy.
pub const COPY_ITEMS: usize = 4;
/// The side of a transposing copy's tile.
pub const TRANSPOSE_TILE: usize = 32;
/// 16-byte packs per work-item in a map.
pub const MAP_PACKS: usize = 1;
/// Four-word draws per work-item in a random fill.
pub const GENERATE_DRAWS: usize = 4;

/// Bytes of each operand that a work-item of a reduction has in flight.
pub const REDUCE_BATCH_BYTES: usize = 64;
/// Bytes that a group reads side by side where lines interleave: one cache line.
pub const REDUCE_ACROSS_BYTES: usize = 128;
/// Groups per compute unit that a large reduction aims for.
pub const REDUCE_GROUPS_PER_UNIT: usize = 16;
/// Batches per work-item below which another group costs more than it saves.
pub const REDUCE_MIN_BATCHES: usize = 4;
/// Batches that a work-item adds up in sequence at most, which bounds the rounding error.
pub const REDUCE_MAX_BATCHES: usize = 128;

/// One way to tile a matrix product.
#[derive(Clone, Copy, Debug)]
pub struct GemmTile {
    /// The m, n and k of a group's tile.
    pub tile: [usize; 3],
    /// The m and n of a work-item's part, or of a warp's on tensor cores.
    pub part: [usize; 2],
    /// Work-items per group.
    pub group_size: usize,
    /// Panels in local memory.
    pub stages: usize,
    /// Groups that must fit on a compute unit together.
    pub residency: usize,
    /// Speed on a full device, in per cent of the arithmetic peak.
    pub efficiency: usize,
}

const fn gemm_tile(
    tile: [usize; 3],
    part: [usize; 2],
    [group_size, stages, residency, efficiency]: [usize; 4],
) -> GemmTile {
    GemmTile { tile, part, group_size, stages, residency, efficiency }
}

/// Tiles for the portable product. The last fits any device.
pub fn gemm_tiles(precision: Precision) -> &'static [GemmTile] {
    const SINGLE: &[GemmTile] = &[
        gemm_tile([128, 128, 8], [8, 8], [256, 1, 2, 60]),
        gemm_tile([64, 64, 16], [4, 4], [256, 1, 2, 40]),
        gemm_tile([16, 16, 128], [4, 2], [256, 1, 2, 14]),
        gemm_tile([16, 16, 16], [2, 2], [64, 1, 1, 5]),
    ];
    const DOUBLE: &[GemmTile] = &[
        gemm_tile([64, 64, 16], [4, 4], [256, 1, 2, 25]),
        gemm_tile([16, 16, 64], [4, 2], [256, 1, 2, 9]),
        gemm_tile([16, 16, 16], [2, 2], [64, 1, 1, 3]),
    ];
    if let Some(f) = forced() {
        return f;
    }
    match precision {
        Precision::Single => SINGLE,
        Precision::Double => DOUBLE,
    }
}

/// Tiles for the `f64` product on tensor cores.
pub fn gemm_f64_mma_tiles() -> &'static [GemmTile] {
    forced().unwrap_or(GEMM_F64_MMA_TILES)
}
fn forced() -> Option<&'static [GemmTile]> {
    static F: std::sync::LazyLock<[GemmTile; 1]> = std::sync::LazyLock::new(|| {
        [gemm_tile(
            [knob("m", 0), knob("n", 0), knob("k", 16)],
            [knob("pm", 0), knob("pn", 0)],
            [knob("g", 256), knob("st", 1), knob("res", 1), 50],
        )]
    });
    (F[0].tile[0] > 0).then_some(&F[..])
}
const GEMM_F64_MMA_TILES: &[GemmTile] = &[
    gemm_tile([128, 128, 16], [64, 32], [256, 4, 1, 88]),
    gemm_tile([64, 64, 16], [32, 32], [128, 3, 3, 70]),
    gemm_tile([32, 32, 32], [16, 16], [128, 3, 3, 35]),
];

/// What a tile costs besides its multiplications, as extra depth.
pub const GEMM_TILE_OVERHEAD_DEPTH: usize = 48;
/// What the second launch of a split k costs, in multiply-adds on one compute unit at its peak.
pub const GEMM_SPLIT_OVERHEAD: usize = 800_000;
/// The shallowest chunk of a split k.
pub const GEMM_MIN_CHUNK: usize = 128;

/// How a group computes power-of-two Fourier transforms.
#[derive(Clone, Copy, Debug)]
pub struct FftShape {
    /// Points per work-item.
    pub items: usize,
    /// Work-items per group, unless one transform needs more.
    pub group_size: usize,
    /// Groups that must fit on a compute unit together.
    pub residency: usize,
}

/// The shape for transforms of `length` points.
pub fn fft_shape(precision: Precision, length: usize) -> FftShape {
    let (items, group_size, residency) = match (precision, length) {
        (_, ..=2) => (length, 128, 1),
        (_, ..=8) => (2, 128, 1),
        (_, ..=32) => (4, 128, 1),
        (_, ..=128) => (8, 128, 1),
        (Precision::Single, ..=2048) => (16, 128, 1),
        (Precision::Single, _) => (16, 128, 3),
        (Precision::Double, ..=512) => (8, 128, 1),
        (Precision::Double, _) => (16, 128, 2),
    };
    FftShape {
        items: knob("fft_items", items).min(length),
        group_size: knob("fft_group", group_size),
        residency: knob("fft_res", residency),
    }
}
