//! Chooses a product's kernel, tile and split of k, from a model of their cost. Nothing is timed.

use super::last_choices::LastChoices;
use omnimath_backends::{DeviceInfo, F64Mma, Rates};
use omnimath_kernels::Types;
use omnimath_kernels::tuning::gemm::{self as tuning, Tile};
use std::cell::{Cell, RefCell};

/// Kernels count a chunk of k in 32 bits.
const DEEPEST_CHUNK: usize = 1 << 30;
/// So many products of two differences of bytes add up within 32 bits.
pub(super) const DEEPEST_INTEGER_CHUNK: usize = 1 << 15;

thread_local! {
    static RECENT: RefCell<LastChoices<Problem, Tiling>> = const { RefCell::new(LastChoices::new()) };
    static FORCED: Cell<Option<Tile>> = const { Cell::new(None) };
}

/// For tests: this thread's products take `tile` during `work`, and are unsupported if they cannot.
pub fn with_tile<R>(tile: Tile, work: impl FnOnce() -> R) -> R {
    let force = |tile| {
        FORCED.set(tile);
        RECENT.set(LastChoices::new());
    };
    force(Some(tile));
    let outcome = work();
    force(None);
    outcome
}

/// All that the choice depends on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Problem {
    shape: [usize; 3],
    items: usize,
    types: Types,
    pub k_fastest: [bool; 2],
    has_structured_operand: bool,
    has_triangular_result: bool,
    is_compensated: bool,
    pub f64_mma: Option<F64Mma>,
    rates: Rates,
    units: usize,
    max_group_size: usize,
    local_memory_bytes: usize,
}

impl Problem {
    #[inline]
    pub fn new(
        info: &DeviceInfo,
        types: Types,
        shape: [usize; 3],
        items: usize,
        k_fastest: [bool; 2],
    ) -> Self {
        Self {
            shape,
            items,
            types,
            k_fastest,
            has_structured_operand: false,
            has_triangular_result: false,
            is_compensated: false,
            f64_mma: info.profile.f64_mma,
            rates: info.profile.rates,
            units: info.compute_units,
            max_group_size: info.max_group_size,
            local_memory_bytes: info.local_memory_bytes,
        }
    }

    #[inline]
    pub fn structured(self, has_structured_operand: bool, has_triangular_result: bool) -> Self {
        Self { has_structured_operand, has_triangular_result, ..self }
    }

    #[inline]
    pub fn compensated(self, is_compensated: bool) -> Self {
        Self { is_compensated, ..self }
    }

    fn fewest_k_splits(&self) -> usize {
        self.shape[2]
            .div_ceil(if self.types.input.is_integer() {
                DEEPEST_INTEGER_CHUNK
            } else {
                DEEPEST_CHUNK
            })
            .max(1)
    }

    /// The tiles that can do it, the most general first.
    fn tiles(&self) -> impl Iterator<Item = Tile> {
        let on_tensor_cores = self.f64_mma.is_some() && !self.has_structured_operand;
        let tensor = if on_tensor_cores { tuning::tensor_tiles(self.types.scalar) } else { &[] };
        let can_stack = self.items > 1 && self.fewest_k_splits() == 1;
        let upright = tuning::portable_tiles(self.types.scalar).iter().rev().chain(tensor);
        let upright = upright.filter_map(|tile| match self.is_compensated {
            true => tile.with_sums_doubled(self.types.scalar),
            false => Some(*tile),
        });
        let tiles = upright.flat_map(|tile| std::iter::once(tile).chain(tile.mirrored()));
        let fitting = tiles.filter(move |tile| {
            (can_stack || tile.stack == 1)
                && FORCED.get().is_none_or(|forced| forced == *tile)
                && tile.group_size <= self.max_group_size
                && local_bytes(tile, self) <= self.local_memory_bytes
        });
        fitting.map(|tile| tile.on_device(&self.rates, self.types.scalar))
    }
}

/// The sums of a portable tile go to C through local memory: in two halves if it cannot hold them all, and
/// each work-item has a run of columns in either.
#[inline]
pub(super) fn store_passes(tile: &Tile, problem: &Problem) -> usize {
    let can_halve = tile.stages == 0 && tile.part[1] * problem.types.scalar.bytes() >= 32;
    1 + usize::from(can_halve && local_bytes_in(1, tile, problem) > problem.local_memory_bytes)
}

/// What portable.c or f64_mma.cu takes of local memory.
#[inline]
pub(super) fn local_bytes(tile: &Tile, problem: &Problem) -> usize {
    local_bytes_in(store_passes(tile, problem), tile, problem)
}

#[inline]
fn local_bytes_in(store_passes: usize, tile: &Tile, problem: &Problem) -> usize {
    let ([m, n, k], scalar) = (tile.size, problem.types.scalar);
    let scalars = if tile.stages == 0 {
        let (run, sums) = (16 / scalar.bytes(), tile.group_size * tile.part[0] * tile.part[1]);
        let staged = if sums > tile.stack * m * n { sums } else { tile.stack * (m + run) * n };
        (staged / store_passes).max(tile.stack * (m + n + 2 * run) * k)
    } else {
        let padding = if scalar.is_complex() { 2 } else { 4 };
        let panel = |rows, k_fastest| if k_fastest { rows * (k + 4) } else { (rows + padding) * k };
        (tile.stages * (panel(m, problem.k_fastest[0]) + panel(n, problem.k_fastest[1])))
            .max((m + padding / 2) * n)
    };
    scalars * scalar.bytes()
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Tiling {
    pub tile: Tile,
    pub groups: usize,
    pub k_splits: usize,
    /// The depth of each split but the last.
    pub k_chunk: usize,
    /// What the model says that it takes.
    pub cycles: f32,
}

impl Tiling {
    /// The cheapest, or `None` if the device is too small for any.
    #[inline]
    pub fn of(problem: &Problem) -> Option<Self> {
        RECENT.with_borrow_mut(|recent| {
            recent.get_or_make(problem, || Self::cheapest(problem, problem.tiles()))
        })
    }

    pub fn cheapest(problem: &Problem, tiles: impl Iterator<Item = Tile>) -> Option<Self> {
        let (fewest, k) = (problem.fewest_k_splits(), problem.shape[2]);
        let candidates = tiles.flat_map(|tile| {
            let whole = Self::new(problem, tile, fewest);
            let most =
                if tile.stack == 1 { k / tuning::MIN_CHUNK.max(2 * tile.size[2]) } else { 1 };
            let (slots, tasks) = (problem.units * tile.occupancy, whole.busy_groups(problem));
            let k_splits = k_splits_to_try(problem.shape, slots, tasks, most);
            k_splits.map(move |k_splits| Self::new(problem, tile, fewest * k_splits))
        });
        candidates.min_by(|a, b| a.cycles.total_cmp(&b.cycles))
    }

    fn new(problem: &Problem, tile: Tile, k_splits: usize) -> Self {
        Self::in_chunks(
            problem,
            tile,
            problem.shape[2].div_ceil(k_splits).max(1).next_multiple_of(tile.size[2]),
        )
    }

    pub fn in_chunks(problem: &Problem, tile: Tile, k_chunk: usize) -> Self {
        let ([m, n, k], [tile_m, tile_n, _]) = (problem.shape, tile.size);
        let k_splits = k.div_ceil(k_chunk).max(1);
        let groups = (m.div_ceil(tile_m) * n.div_ceil(tile_n) * problem.items)
            .div_ceil(tile.stack)
            .saturating_mul(k_splits);
        let tiling = Self { tile, groups, k_splits, k_chunk, cycles: 0.0 };
        Self { cycles: tiling.cost(problem).max(tuning::LAUNCH_CYCLES), ..tiling }
    }

    fn busy_groups(&self, problem: &Problem) -> usize {
        let across = problem.shape[0].div_ceil(self.tile.size[0].max(self.tile.size[1]));
        if problem.has_triangular_result {
            (self.groups + self.groups / across).div_ceil(2)
        } else {
            self.groups
        }
    }

    /// Whichever of arithmetic, traffic and latency is the largest counts the most.
    fn cost(&self, problem: &Problem) -> f32 {
        let (tile, types, [m, n, k]) = (&self.tile, problem.types, problem.shape);
        let [tile_m, tile_n, tile_k] = tile.size;
        let (rows, columns) = (m.min(tile_m), n.min(tile_n));
        let products = if types.scalar.is_complex() { 4 } else { 1 };
        let per_unit = self.busy_groups(problem).div_ceil(problem.units);
        let is_thin = tile.stages == 0 && per_unit * tile.group_size < tuning::BUSY_WORK_ITEMS;
        let rate = tile.rate * if is_thin { tuning::THIN_SHARE } else { 1.0 };
        let arithmetic = (tile_m * tile_n * products) as f32 * self.k_chunk as f32 / rate;
        let panel_bytes = |lines: usize, k_fastest: bool| {
            let (run, is_cut_short) = (tile_k * types.input.bytes(), k_fastest && k > 4 * tile_k);
            lines
                * self.k_chunk.min(k)
                * types.input.bytes()
                * if is_cut_short { (tuning::SHORTEST_RUN_BYTES / run).isqrt().max(1) } else { 1 }
        };
        let bytes = panel_bytes(rows, problem.k_fastest[0])
            + panel_bytes(columns, problem.k_fastest[1])
            + rows * columns * types.output.bytes();
        let busy = (per_unit * tile.stack) as f32
            * softly_larger(arithmetic, bytes as f32 / tuning::BYTES_PER_CYCLE);
        let panel_latency = tuning::PANEL_LATENCY / tile.stages.saturating_sub(1).max(1) as f32;
        let latency = per_unit.div_ceil(tile.occupancy) as f32
            * (tuning::GROUP_LATENCY + (self.k_chunk / tile_k) as f32 * panel_latency);
        let partial_bytes =
            (m * n * problem.items) as f32 * (self.k_splits * types.scalar.bytes()) as f32;
        // They are written and read again.
        let combining = tuning::SPLIT_LATENCY
            + 2.0 * partial_bytes / problem.units as f32 / problem.rates.memory_bytes;
        // A group's start and end hide only behind the others on its unit.
        let ends = 2.0 * tuning::GROUP_LATENCY
            + (rows * columns * types.output.bytes()) as f32 / tuning::BYTES_PER_CYCLE;
        let exposed = if tile.stages > 0 && tile.occupancy <= 2 {
            (per_unit - 1) as f32 * ends / tile.occupancy.pow(2) as f32
        } else {
            0.0
        };
        softly_larger(busy, latency) + exposed + if self.k_splits > 1 { combining } else { 0.0 }
    }
}

/// One; splits that fill the `slots` in part or once; and those that fill a few waves of them, while
/// the partial sums stay smaller than the operands. None is above `most`.
pub(super) fn k_splits_to_try(
    [m, n, k]: [usize; 3],
    slots: usize,
    tasks: usize,
    most: usize,
) -> impl Iterator<Item = usize> {
    let filling = move |waves: usize| (waves * slots / tasks).min(most);
    let is_small =
        move |k_splits: &usize| k_splits.saturating_mul(m * n) <= (m + n).saturating_mul(k);
    let later = (2..=tuning::SPLIT_K_WAVES).map(filling).filter(is_small);
    let fewer = [filling(1) / 2, filling(1) * 2 / 3];
    std::iter::once(1)
        .chain(fewer.into_iter().chain([filling(1)]).chain(later).filter(|&k_splits| k_splits > 1))
}

/// Two costs that overlap, but not perfectly.
fn softly_larger(a: f32, b: f32) -> f32 {
    a.max(b) + a.min(b).powi(2) / a.max(b) / 4.0
}

#[cfg(test)]
mod tests {
    use super::*;
    use omnimath_backends::Backend;
    use omnimath_kernels::Format;

    fn hopper() -> DeviceInfo {
        let mut info = DeviceInfo::minimal(Backend::Cuda, 0);
        info.set_compute_capability(90);
        info.compute_units = 132;
        (info.max_group_size, info.local_memory_bytes) = (1024, 227 << 10);
        info
    }

    fn tiling(info: &DeviceInfo, types: Types, shape: [usize; 3]) -> Tiling {
        Tiling::of(&Problem::new(info, types, shape, 1, [false, true])).unwrap()
    }

    #[test]
    fn chunks_cover_k_and_their_sums_fit_32_bits_on_any_device() {
        let bytes = Types { input: Format::Byte, scalar: Format::F32, output: Format::I32 };
        for info in [hopper(), DeviceInfo::minimal(Backend::OpenCl, 0)] {
            for types in [Format::F32, Format::F64, Format::C64]
                .map(Types::uniform)
                .into_iter()
                .chain([bytes])
            {
                for k in [0, 1, 255, 256, 4097, 1 << 23, (1 << 33) + 5] {
                    let Tiling { tile, k_splits, k_chunk, .. } = tiling(&info, types, [5, 300, k]);
                    assert!(k_splits * k_chunk >= k && (k_splits - 1) * k_chunk < k.max(1));
                    assert!(
                        k_chunk
                            <= if types == bytes { DEEPEST_INTEGER_CHUNK } else { DEEPEST_CHUNK }
                    );
                    assert!(tile.group_size <= info.max_group_size);
                }
            }
        }
    }

    #[test]
    fn only_a_small_output_splits_k() {
        let k_splits = |shape| tiling(&hopper(), Types::uniform(Format::F64), shape).k_splits;
        assert_eq!(k_splits([3000, 3000, 50_000]), 1);
        assert!(k_splits([30, 30, 50_000]) >= hopper().compute_units / 2);
    }
}
