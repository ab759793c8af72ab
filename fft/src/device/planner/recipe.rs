//! How a problem's passes go through its batch: in chunks that stay in the cache, where they can.

use super::pass::Pass;
use super::routes::{Machine, Router};
use super::sequence::Sequence;
use super::tile::Tile;
use crate::problem::Problem;
use omnimath_kernels::tuning::fft as tuning;

/// Passes that each chunk of a batch takes before the next chunk starts.
#[derive(Debug)]
pub(crate) struct Recipe {
    pub passes: Vec<(Pass, Tile)>,
    /// The axis that is cut.
    pub outermost: usize,
    pub items: usize,
    pub chunk: usize,
    pub scratch_reals: usize,
    /// Whether a chunk's first pass may run beside the last one of the chunk before.
    pub overlaps: bool,
}

impl Recipe {
    /// Those that solve it in turn. `None` if the scratch's size overflows, or local memory holds
    /// next to nothing.
    pub fn all(problem: &Problem, machine: Machine) -> Option<Vec<Self>> {
        let whole = Self::new(problem, machine)?;
        // The planes of a transform may fit in the cache where all of it does not.
        let Some(parts) = problem.divided().filter(|_| !whole.overlaps && whole.passes.len() > 2)
        else {
            return Some(vec![whole]);
        };
        let [planes, across] = [Self::new(&parts[0], machine)?, Self::new(&parts[1], machine)?];
        let gains =
            planes.overlaps && planes.passes.len() + across.passes.len() <= whole.passes.len();
        Some(if gains { vec![planes, across] } else { vec![whole] })
    }

    fn new(problem: &Problem, machine: Machine) -> Option<Self> {
        let (outermost, real_bytes) = (problem.axes.len() - 1, problem.precision.bytes());
        let (items, inner) = (problem.axes[outermost].length, &problem.axes[..outermost]);
        let points =
            inner.iter().try_fold(1usize, |points, axis| points.checked_mul(axis.length))?;
        let output_reals = inner.iter().map(|axis| axis.extents[1]).product::<usize>()
            * problem.storage[1].reals_per_element();
        let even_chunk = |bytes: usize, item_reals: usize| {
            items.div_ceil(items.div_ceil((bytes / real_bytes / item_reals).max(1)))
        };
        let bounded =
            even_chunk(tuning::chunk_bytes(machine.workspace_bytes), points.checked_mul(2)?);
        let planned = Sequence::of(
            problem,
            Router::new(machine, problem.precision, points * bounded),
            bounded,
        )?;
        // Without scratch, passes suit a chunk of any size. With it, too little of the cache is left to gain.
        let cached_bytes = tuning::cached_bytes(machine.l2_bytes);
        let cached = (planned.scratch_reals == 0
            && machine.has_cheap_launches
            && output_reals <= cached_bytes / real_bytes)
            .then(|| even_chunk(cached_bytes, output_reals));
        let chunk = if planned.passes.len() == 1 { items } else { cached.unwrap_or(bounded) };
        let overlaps = cached.is_some() && chunk < items;
        let Sequence { passes, mut router, scratch_reals, .. } = planned;
        let with_tile = |pass: Pass| Tile::new(&pass, &mut router).map(|tile| (pass, tile));
        let passes = passes.into_iter().map(with_tile).collect::<Option<_>>()?;
        Some(Self { passes, outermost, items, chunk, scratch_reals, overlaps })
    }
}
