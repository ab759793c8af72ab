//! Lowers a reduction to the reduce kernel. Statistics share it; it is not part of the stable API.

use omnimath_backends::routine::{Argument, Call, Resident, TICKETS};
use omnimath_backends::{DeviceInfo, Real, Result};
use omnimath_kernels::families::{MAX_PARTIAL_REALS, Reduce};
use omnimath_kernels::{SourceFile, tuning};

/// How the work is shared out. It depends only on the shape and the device, so results repeat.
struct Shares {
    across: usize,
    tiles: usize,
    splits: usize,
    chunk: usize,
}

impl Shares {
    /// `kernel` gives the batch and the direction; `densest_run` is how many lines fill a cache line.
    #[inline]
    fn new(
        info: &DeviceInfo,
        group_size: usize,
        kernel: &Reduce,
        lines: usize,
        length: usize,
        densest_run: usize,
    ) -> Self {
        let batches = length.div_ceil(kernel.batch);
        let coalescing =
            if kernel.lines_fastest { densest_run.min(lines.next_power_of_two()) } else { 1 };
        // Short lines get few work-items each, as long as the groups still fill the device.
        let enough_along = (batches / tuning::REDUCE_MIN_BATCHES).next_power_of_two();
        let filling = if lines > info.compute_units {
            (lines / info.compute_units / 2).next_power_of_two()
        } else {
            1
        };
        let across = (group_size >> enough_along.ilog2().min(group_size.ilog2()))
            .min(filling)
            .clamp(coalescing.min(group_size), group_size);
        let along = group_size >> across.ilog2();

        let (tiles, steps) = (lines.div_ceil(across), batches.div_ceil(along));
        if steps < 2 * tuning::REDUCE_MIN_BATCHES || tiles > TICKETS {
            return Self { across, tiles, splits: 1, chunk: length };
        }
        let filling =
            info.compute_units * tuning::knob("red_groups", tuning::REDUCE_GROUPS_PER_UNIT) / tiles;
        let splits = filling
            .min(steps / tuning::REDUCE_MIN_BATCHES)
            .max(steps.div_ceil(tuning::knob("red_max", tuning::REDUCE_MAX_BATCHES)));
        let chunk = steps.div_ceil(splits) * along * kernel.batch;
        Self { across, tiles, splits: length.div_ceil(chunk), chunk }
    }
}

/// Reduces the last axis of `x` with `source`. The other axes of `x`, and all of `results`, must be
/// batched and of one size, which is not zero. `y`, for a source that reads it, is a vector like `x`.
pub fn reduce<T: Real>(
    call: Call,
    source: &'static SourceFile,
    x: Resident,
    y: Option<Resident>,
    parameter: T,
    results: Resident,
) -> Result<()> {
    let last = x.layout().shape().len() - 1;
    let (lines, length) = (results.layout().len(), x.layout().shape()[last]);
    let (stride, line_stride) = (x.layout().strides()[last], x.batch_stride());
    let y_stride = y.map_or(0, |y| y.layout().strides()[0]);
    assert!(lines * length == x.layout().len() && y.is_none_or(|y| y.layout().shape() == [length]));

    let group_size = call.info().fitting_group_size(tuning::knob("red_group", tuning::GROUP_SIZE));
    let mut kernel = Reduce {
        across: 1,
        lines_fastest: lines > 1
            && (length == 1 || line_stride.unsigned_abs() < stride.unsigned_abs()),
        batch: tuning::knob("red_batch", tuning::REDUCE_BATCH_BYTES) / size_of::<T>(),
        packed: x.is_packed(stride)
            && x.is_aligned_at(line_stride)
            && y.is_none_or(|y| y.is_packed(y_stride)),
        split: false,
    };
    let shares = Shares::new(
        call.info(),
        group_size,
        &kernel,
        lines,
        length,
        tuning::knob("red_across", tuning::REDUCE_ACROSS_BYTES) / size_of::<T>(),
    );
    (kernel.across, kernel.split) = (shares.across, shares.splits > 1);
    let variant = kernel.variant(T::PRECISION, group_size).with_operation(source);
    let arguments = [
        Argument::size(lines),
        Argument::size(length),
        x.read(),
        Argument::stride(stride),
        Argument::stride(line_stride),
        y.map_or(Argument::NULL, |y| y.read()),
        Argument::stride(y_stride),
        Argument::value(parameter),
        results.write(),
        Argument::stride(results.batch_stride()),
    ];
    if !kernel.split {
        // SAFETY: these are the parameters of reduce.c, which keeps to `lines` by `length` elements.
        return unsafe { call.launch(&variant, shares.tiles, &arguments) };
    }
    let groups = shares.tiles * shares.splits;
    let partials = call.scratch::<T>(groups * shares.across * MAX_PARTIAL_REALS)?;
    let splitting = [
        Argument::size(shares.chunk),
        Argument::value(shares.splits as u32),
        partials.write(),
        call.tickets()?,
    ];
    // SAFETY: as above, with a partial for each line of each group and a ticket for each tile.
    unsafe { call.launch(&variant, groups, &[&arguments[..], &splitting].concat()) }
}
