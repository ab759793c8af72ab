//! Chooses a product's kernel, tile and split of k, from a model of their cost. Nothing is timed.

use omnimath_backends::{Backend, DeviceInfo};
use omnimath_kernels::Precision;
use omnimath_kernels::tuning::{self, GemmTile};

/// Kernels count a chunk of k in 32 bits.
const DEEPEST_CHUNK: usize = 1 << 30;

#[derive(Clone, Copy, Debug)]
pub(super) struct Tiling {
    pub tile: &'static GemmTile,
    pub on_tensor_cores: bool,
    pub tiles: usize,
    pub splits: usize,
    /// The depth of each split but the last.
    pub k_chunk: usize,
}

/// Shared memory of gemm_f64_mma.cu, if each operand is or is not densest along k.
#[inline]
pub(super) fn ring_bytes(tile: &GemmTile, k_fastest: [bool; 2]) -> usize {
    let [m, n, k] = tile.tile;
    let panel = |rows, k_fastest| if k_fastest { rows * (k + 4) } else { (rows + 4) * k };
    tile.stages * (panel(m, k_fastest[0]) + panel(n, k_fastest[1])) * size_of::<f64>()
}

/// Local memory of gemm.c.
#[inline]
fn panel_bytes(tile: &GemmTile, precision: Precision) -> usize {
    let [m, n, k] = tile.tile;
    let sums = tile.group_size * tile.part[0] * tile.part[1];
    ((m + n + 2 * precision.pack()) * k).max(if sums > m * n { sums } else { 0 })
        * precision.bytes()
}

/// `count.div_ceil(size)` for a power of two, without a division.
#[inline]
fn pieces(count: usize, size: usize) -> usize {
    (count + size - 1) >> size.trailing_zeros()
}

impl Tiling {
    /// The cheapest, or `None` if the device is too small for any.
    #[inline]
    pub fn choose(
        info: &DeviceInfo,
        precision: Precision,
        shape: [usize; 3],
        k_fastest: [bool; 2],
    ) -> Option<Self> {
        let on_tensor_cores = precision == Precision::Double
            && info.backend == Backend::Cuda
            && info.compute_capability >= Some(80);
        let table = if on_tensor_cores {
            tuning::gemm_f64_mma_tiles()
        } else {
            tuning::gemm_tiles(precision)
        };
        let mut best = (f32::INFINITY, None);
        for tile in table {
            let local_bytes = if on_tensor_cores {
                ring_bytes(tile, k_fastest)
            } else {
                panel_bytes(tile, precision)
            };
            if tile.group_size <= info.max_group_size && local_bytes <= info.local_memory_bytes {
                let (cost, tiling) =
                    Self::with_tile(info.compute_units, tile, on_tensor_cores, shape);
                if cost < best.0 {
                    best = (cost, Some(tiling));
                }
            }
        }
        best.1
    }

    /// The better of leaving k whole and splitting it to fill the device, and its cost.
    #[inline]
    fn with_tile(
        units: usize,
        tile: &'static GemmTile,
        on_tensor_cores: bool,
        [m, n, k]: [usize; 3],
    ) -> (f32, Self) {
        let [tile_m, tile_n, tile_k] = tile.tile;
        let (tiles, panels) = (pieces(m, tile_m) * pieces(n, tile_n), pieces(k, tile_k).max(1));
        let priced = |splits: usize| {
            let k_chunk = if splits == 1 { panels } else { panels.div_ceil(splits) } * tile_k;
            let splits = if splits == 1 { 1 } else { k.div_ceil(k_chunk) };
            let rounds = if tiles * splits <= units { 1 } else { (tiles * splits).div_ceil(units) };
            let work = rounds as f32
                * (tile_m * tile_n) as f32
                * (k_chunk + tuning::GEMM_TILE_OVERHEAD_DEPTH) as f32;
            let cost = work * 100.0 / tile.efficiency as f32
                + if splits > 1 { tuning::GEMM_SPLIT_OVERHEAD as f32 } else { 0.0 };
            (cost, Self { tile, on_tensor_cores, tiles, splits, k_chunk })
        };
        let fewest = pieces(k, DEEPEST_CHUNK).max(1);
        let whole = priced(fewest);
        if k < 2 * tuning::GEMM_MIN_CHUNK || tiles >= units * tile.residency {
            return whole;
        }
        let split =
            priced((units * tile.residency / tiles).min(k / tuning::GEMM_MIN_CHUNK).max(fewest));
        if split.0 < whole.0 { split } else { whole }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hopper() -> DeviceInfo {
        let mut info = DeviceInfo::minimal(Backend::Cuda, 0);
        (info.compute_capability, info.compute_units) = (Some(90), 132);
        (info.max_group_size, info.local_memory_bytes) = (1024, 227 << 10);
        info
    }

    #[test]
    fn chunks_cover_k_and_fit_32_bits_on_any_device() {
        for info in [hopper(), DeviceInfo::minimal(Backend::OpenCl, 0)] {
            for precision in [Precision::Single, Precision::Double] {
                for k in [0, 1, 255, 256, 4097, 1 << 23, (1 << 33) + 5] {
                    let tiling =
                        Tiling::choose(&info, precision, [5, 300, k], [false, true]).unwrap();
                    assert!(
                        tiling.splits * tiling.k_chunk >= k
                            && (tiling.splits - 1) * tiling.k_chunk < k.max(1)
                    );
                    assert!(
                        tiling.k_chunk <= DEEPEST_CHUNK
                            && tiling.tile.group_size <= info.max_group_size
                    );
                }
            }
        }
    }

    #[test]
    fn only_a_small_output_splits_k() {
        let splits = |shape| {
            Tiling::choose(&hopper(), Precision::Double, shape, [false, true]).unwrap().splits
        };
        assert_eq!(splits([3000, 3000, 50_000]), 1);
        assert!(splits([30, 30, 50_000]) >= hopper().compute_units);
    }
}
