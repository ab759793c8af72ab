//! A last wave of tiles that fills little of the device takes as long as a full one. As a product of
//! its own, it gets smaller tiles or a split of k.

use super::DeviceBlas;
use super::gemm::Product;
use super::tensor_plan::Plan;
use super::tiling::Tiling;
use omnimath_kernels::tuning::gemm as tuning;

impl DeviceBlas<'_> {
    /// The whole waves and the rest, if the model says that they beat `plan`, or else `tiling`.
    pub(super) fn cut_at_last_wave<'a>(
        &self,
        whole: &Product<'a>,
        tiling: &Tiling,
        plan: Option<&Plan>,
    ) -> Option<[Product<'a>; 2]> {
        let (([tile_m, tile_n], units), k_splits, cycles) = match plan {
            Some(plan) => (plan.tile(self.types.scalar.is_complex()), plan.k_splits, plan.cycles),
            None => {
                (([tiling.tile.size[0], tiling.tile.size[1]], 1), tiling.k_splits, tiling.cycles)
            }
        };
        let is_general = [whole.a, whole.b, whole.c].iter().all(|matrix| matrix.is_general());
        if cycles < tuning::LEAST_CUT_CYCLES || !is_general || whole.c.items() > 1 {
            return None;
        }
        let ([m, n, _], slots) = (whole.shape(), self.call.info().compute_units / units);
        let (down, across) = (m.div_ceil(tile_m), n.div_ceil(tile_n));
        let waves = down * across * k_splits / slots;
        // The side with more tiles is cut, so that the least of the last whole wave is left empty.
        let lines = waves * slots / k_splits / down.min(across);
        if lines == 0 || lines >= down.max(across) {
            return None;
        }
        let pieces = if down > across {
            [0..lines * tile_m, lines * tile_m..m].map(|rows| whole.block(rows, 0..n))
        } else {
            [0..lines * tile_n, lines * tile_n..n].map(|columns| whole.block(0..m, columns))
        };
        let cost = |piece: &Product| {
            let tiled = Tiling::of(&self.problem(piece))?.cycles + tuning::LAUNCH_CYCLES;
            Some(self.tensor_plan(piece).map_or(tiled, |plan| plan.cycles.min(tiled)))
        };
        (cost(&pieces[0])? + cost(&pieces[1])? < tuning::CUT_SHARE * cycles).then_some(pieces)
    }
}
