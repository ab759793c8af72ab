//! Inclusive prefix sums, by reduce-then-scan.

use crate::partition::Lines;
use omnimath_backends::Result;
use omnimath_backends::routine::{Call, Place, Resident, Write};
use omnimath_kernels::families::primitives::Scan;
use omnimath_kernels::signatures::primitives::{ScanParameters, ScanShape};
use omnimath_kernels::{Types, tuning};

/// Lines on the device.
#[derive(Clone, Copy)]
pub struct StridedLines<'a> {
    start: Place<'a>,
    /// Along a line, and between lines.
    strides: [isize; 2],
}

impl<'a> StridedLines<'a> {
    /// Those along the last axis.
    pub fn of(lines: Resident<'a>) -> Self {
        let along = *lines.layout().strides().last().expect("it has an axis");
        Self { start: lines.start(), strides: [along, lines.batch_stride()] }
    }
}

/// Sets each of `count` lines of `y` to the prefix sums of that line of `x`, which may be the same
/// memory. The input format stands for the size of a whole element, and the output format for its parts.
///
/// # Safety
///
/// Both must hold `count` lines of `length` such elements.
pub unsafe fn prefix_sums(
    call: Call,
    types: Types,
    [count, length]: [usize; 2],
    [x, y]: [StridedLines; 2],
) -> Result<()> {
    let bytes = types.input.bytes();
    let fastest = count > 1 && x.strides[1].unsigned_abs() < x.strides[0].unsigned_abs();
    let lines = Lines { count, length, fastest, groups_per_unit: tuning::REDUCE_GROUPS_PER_UNIT };
    let partition = lines.partition(call, bytes, tuning::vm::SCAN_BYTES / bytes);
    let launch = |writes_totals: bool, totals: Write| {
        let constants = Scan {
            across: partition.across,
            lines_fastest: fastest,
            batch: partition.batch,
            split: partition.splits > 1,
            totals: writes_totals,
            channels: bytes / types.output.bytes(),
        };
        let kernel = constants.variant(types, call.info().fitting_group_size(tuning::GROUP_SIZE));
        let parameters = ScanParameters {
            s: ScanShape {
                lines: count as i64,
                length: length as i64,
                chunk: partition.chunk as i64,
                x_strides: x.strides.map(|stride| stride as i64),
                y_strides: y.strides.map(|stride| stride as i64),
            },
            splits: partition.splits as u32,
            x: x.start.read(),
            y: y.start.write(),
            totals,
        };
        // SAFETY: the caller vouches for the lines, and there is a total for each chunk of each.
        unsafe { call.launch(&kernel, partition.tiles * partition.splits, &parameters) }
    };
    if partition.splits == 1 {
        return launch(false, Write::NULL);
    }
    let scratch = call.scratch(count * partition.splits, bytes)?;
    launch(true, scratch.start().write())?;
    let totals = StridedLines { start: scratch.start(), strides: [1, partition.splits as isize] };
    // SAFETY: the scratch holds these lines.
    unsafe { prefix_sums(call, types, [count, partition.splits], [totals; 2]) }?;
    launch(false, scratch.start().write())
}
