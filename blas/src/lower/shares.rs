//! Shares the lines of a reduction out among work-groups. It depends only on the shape and the
//! device, so results repeat.

use super::Lowering;
use arrayvec::ArrayVec;
use omnimath_backends::driver::MAX_PARAMETERS;
use omnimath_backends::routine::{Argument, Call, Code, TICKETS};
use omnimath_backends::{Capabilities, Result};
use omnimath_kernels::families::blas::MAX_PARTIAL_REALS;
use omnimath_kernels::{Variant, tuning};

/// What is to be reduced.
pub struct Lines {
    /// Their number.
    pub count: usize,
    /// Of the longest.
    pub length: usize,
    /// Whether neighbouring lines lie closer than neighbouring elements.
    pub fastest: bool,
    /// Groups per compute unit to aim for.
    pub groups_per_unit: usize,
}

/// How they are shared out, as shares.h describes.
pub struct Shares {
    /// Elements that a work-item loads at a time.
    pub batch: usize,
    /// Lines per group.
    pub across: usize,
    /// Groups per line.
    pub splits: usize,
    /// Sets of lines.
    pub tiles: usize,
    /// Elements of a line per group.
    pub chunk: usize,
}

impl Lines {
    /// Shares them out among work-items that take `batch` elements at a time, a power of two.
    #[inline]
    pub fn share(&self, call: Call, element_bytes: usize, batch: usize) -> Shares {
        let (units, group_size, bytes) = (
            call.info().compute_units,
            call.info().fitting_group_size(tuning::GROUP_SIZE),
            element_bytes.ilog2(),
        );
        let batches = (self.length + batch - 1) >> batch.ilog2();
        let coalescing = if self.fastest {
            (tuning::REDUCE_ACROSS_BYTES >> bytes).min(self.count.next_power_of_two())
        } else {
            1
        };
        // Short lines get few work-items each, as long as the groups still fill the device.
        let enough_along = (batches / tuning::REDUCE_MIN_BATCHES).next_power_of_two();
        let filling =
            if self.count > units { (self.count / units / 2).next_power_of_two() } else { 1 };
        let across = (group_size >> enough_along.min(group_size).ilog2())
            .min(filling)
            .clamp(coalescing.min(group_size), group_size);
        let along = group_size >> across.ilog2();

        let (tiles, steps) = (self.count.div_ceil(across), batches.div_ceil(along));
        if steps < 2 * tuning::REDUCE_MIN_BATCHES || tiles > TICKETS {
            return Shares { batch, across, tiles, splits: 1, chunk: self.length };
        }
        let splits = (units * self.groups_per_unit / tiles)
            .min(steps / tuning::REDUCE_MIN_BATCHES)
            .max(steps.div_ceil(tuning::REDUCE_MAX_BATCHES));
        let chunk = steps.div_ceil(splits) * along * batch;
        Shares { batch, across, tiles, splits: self.length.div_ceil(chunk), chunk }
    }
}

impl Lowering<'_> {
    #[inline]
    pub(super) fn share_out(&self, lines: &Lines) -> Shares {
        let bytes = self.types.input.bytes();
        lines.share(self.call, bytes, tuning::REDUCE_BATCH_BYTES >> bytes.ilog2())
    }

    /// [`Shares::launch`] for BLAS's own kernels.
    ///
    /// # Safety
    ///
    /// As there.
    #[inline]
    pub(super) unsafe fn launch_shared<const N: usize>(
        &self,
        variant: &Variant,
        shares: &Shares,
        arguments: [Argument; N],
    ) -> Result<()> {
        let partial_bytes = MAX_PARTIAL_REALS * self.types.scalar.precision().bytes();
        // SAFETY: the caller vouches for the rest.
        unsafe { shares.launch(self.call, variant.into(), partial_bytes, &arguments) }
    }
}

impl Shares {
    /// Launches a kernel whose parameters are `arguments`, and then `SPLIT_PARAMETERS`.
    ///
    /// # Safety
    ///
    /// The arguments must suit the kernel, whose lines must be those that were shared out, and whose
    /// `partial` must fit `partial_bytes`.
    #[inline]
    pub unsafe fn launch(
        &self,
        call: Call,
        code: Code,
        partial_bytes: usize,
        arguments: &[Argument],
    ) -> Result<()> {
        let (groups, partials) = (self.tiles * self.splits, &mut None);
        let mut all = ArrayVec::<Argument, MAX_PARAMETERS>::new();
        all.extend(arguments.iter().copied());
        all.extend([Argument::size(self.chunk), Argument::value(self.splits as u32)]);
        all.extend(if self.splits > 1 {
            [
                partials.insert(call.scratch(groups * self.across, partial_bytes)?).start().write(),
                call.tickets()?,
            ]
        } else {
            [Argument::NULL; 2]
        });
        // SAFETY: there is a partial for each line of each group, and a ticket for each tile.
        unsafe { call.launch(code, groups, &all) }?;
        if self.splits == 1 || call.info().has(Capabilities::DEVICE_FENCE) {
            return Ok(());
        }
        all[arguments.len()] = Argument::size(0);
        // SAFETY: with no chunk, a group only merges the partials of its tile.
        unsafe { call.launch(code, self.tiles, &all) }
    }
}
