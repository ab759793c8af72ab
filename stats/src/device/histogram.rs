//! Histograms, counted in local memory where the bins fit there.

use omnimath_backends::routine::{Call, Operand, OperandMut};
use omnimath_backends::{Real, Result};
use omnimath_kernels::families::stats::Histogram;
use omnimath_kernels::signatures::stats::{HistogramParameters, HistogramShape};
use omnimath_kernels::tuning;
use omnimath_primitives::partition::chunks;

/// Histograms of up to so many bins share one variant of the kernel.
const LEAST_LOCAL_BINS: usize = 256;

/// Adds to `counts`, which has a dense row for each line along the last axis of `x`.
pub(crate) fn histogram<T: Real>(
    call: Call,
    x: Operand<T>,
    edges: Operand<T>,
    counts: &mut OperandMut<u32>,
) -> Result<()> {
    let last = x.shape().len() - 1;
    let length = x.shape()[last];
    let (info, lines, bins) = (call.info(), x.layout().len() / length, edges.shape()[0] - 1);
    let (splits, chunk) = chunks(info, lines, length);
    let padded_bins = bins.next_power_of_two().max(LEAST_LOCAL_BINS);
    let fits = padded_bins <= tuning::stats::LOCAL_BINS.min(info.local_memory_bytes / 8);
    let variant = Histogram { local_bins: if fits { padded_bins } else { 0 } }
        .variant(T::PRECISION, info.fitting_group_size(tuning::GROUP_SIZE));
    call.with_resident(
        [edges.read(), x.read().batched(last), counts.update()],
        |[edges, x, counts]| {
            let s = HistogramShape {
                lines: lines as i64,
                length: length as i64,
                chunk: chunk as i64,
                stride: x.layout().strides()[last] as i64,
                line_stride: x.batch_stride() as i64,
                bins: bins as i64,
            };
            let parameters =
                HistogramParameters { s, edges: edges.read(), x: x.read(), counts: counts.write() };
            // SAFETY: there is a dense row of counts for each line.
            unsafe { call.launch(&variant, lines * splits, &parameters) }
        },
    )
}
