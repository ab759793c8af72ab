//! Shares the lines of a reduction out among work-groups. It depends only on the shape and the
//! device, so results repeat.

use super::Lowering;
use omnimath_backends::Result;
use omnimath_backends::routine::{Argument, TICKETS};
use omnimath_kernels::families::blas::MAX_PARTIAL_REALS;
use omnimath_kernels::{Variant, tuning};

pub(super) struct Lines {
    pub count: usize,
    /// Of the longest.
    pub length: usize,
    /// Whether neighbouring lines lie closer than neighbouring elements.
    pub fastest: bool,
    /// Whether they differ much in length.
    pub ragged: bool,
}

pub(super) struct Shares {
    /// Elements that a work-item loads at a time.
    pub batch: usize,
    /// Lines per group.
    pub across: usize,
    pub splits: usize,
    tiles: usize,
    chunk: usize,
}

impl Lowering<'_> {
    #[inline]
    pub(super) fn share_out(&self, lines: &Lines) -> Shares {
        let (units, group_size, bytes) =
            (self.call.info().compute_units, self.group_size(), self.types.input.bytes().ilog2());
        let batch = tuning::REDUCE_BATCH_BYTES >> bytes;
        let batches = (lines.length + batch - 1) >> batch.ilog2();
        let coalescing = if lines.fastest {
            (tuning::REDUCE_ACROSS_BYTES >> bytes).min(lines.count.next_power_of_two())
        } else {
            1
        };
        // Short lines get few work-items each, as long as the groups still fill the device.
        let enough_along = (batches / tuning::REDUCE_MIN_BATCHES).next_power_of_two();
        let filling =
            if lines.count > units { (lines.count / units / 2).next_power_of_two() } else { 1 };
        let across = (group_size >> enough_along.min(group_size).ilog2())
            .min(filling)
            .clamp(coalescing.min(group_size), group_size);
        let along = group_size >> across.ilog2();

        let (tiles, steps) = (lines.count.div_ceil(across), batches.div_ceil(along));
        if steps < 2 * tuning::REDUCE_MIN_BATCHES || tiles > TICKETS {
            return Shares { batch, across, tiles, splits: 1, chunk: lines.length };
        }
        let per_unit = if lines.ragged {
            tuning::RAGGED_GROUPS_PER_UNIT
        } else {
            tuning::REDUCE_GROUPS_PER_UNIT
        };
        let splits = (units * per_unit / tiles)
            .min(steps / tuning::REDUCE_MIN_BATCHES)
            .max(steps.div_ceil(tuning::REDUCE_MAX_BATCHES));
        let chunk = steps.div_ceil(splits) * along * batch;
        Shares { batch, across, tiles, splits: lines.length.div_ceil(chunk), chunk }
    }

    /// Fills in the `SPLIT_PARAMETERS` at the end of `arguments`, and launches.
    ///
    /// # Safety
    ///
    /// The other arguments must suit the kernel, whose lines must be those that were shared out.
    #[inline]
    pub(super) unsafe fn launch_shared<const N: usize>(
        &self,
        variant: &Variant,
        shares: &Shares,
        arguments: [Argument; N],
    ) -> Result<()> {
        let (groups, partials, mut arguments) =
            (shares.tiles * shares.splits, &mut None, arguments);
        arguments[N - 4..N - 2].copy_from_slice(&[
            Argument::size(shares.chunk),
            Argument::value(shares.splits as u32),
        ]);
        if shares.splits > 1 {
            let reals = self.call.scratch(
                groups * shares.across * MAX_PARTIAL_REALS,
                self.types.scalar.precision().bytes(),
            )?;
            arguments[N - 2..]
                .copy_from_slice(&[partials.insert(reals).start().write(), self.call.tickets()?]);
        }
        // SAFETY: there is a partial for each line of each group, and a ticket for each tile.
        unsafe { self.call.launch(variant, groups, &arguments) }
    }
}
