//! Counts in bins.

use crate::lines::as_lines;
use ndarray::{ArrayView1, ArrayViewMut1, Axis, IxDyn, Order, Zip};
use omnimath_backends::routine::{Call, Layout, PARALLEL_ELEMENTS};
use omnimath_backends::{Buffer, Error, Input, Output, Queue, Real, Result, Usm, Vector};
use omnimath_kernels::families::stats::Histogram;
use omnimath_kernels::signatures::stats::{HistogramParameters, HistogramShape};
use omnimath_kernels::tuning;
use omnimath_primitives::partition::chunks;
use omnimath_rng::Integer;
use omnimath_vm as vm;
use rayon::prelude::*;

const MOST_BINS: usize = 1 << 24;

/// The edges of a histogram's bins. Each bin holds its lower edge, and the last its upper one too.
pub struct Bins<T>(Buffer<T, 1>);

impl<T: Real> Bins<T> {
    /// So many bins of one width, up to 2²⁴. As in NumPy, equal ends are each moved out by a half.
    pub fn even(count: usize, lowest: T, highest: T) -> Result<Self> {
        if !(1..=MOST_BINS).contains(&count) {
            return Err(Error::invalid(
                "Bins::even",
                "count",
                format!("{count} is not within 1 to {MOST_BINS}"),
            ));
        }
        if !(lowest.is_finite() && highest.is_finite() && lowest <= highest) {
            return Err(Error::invalid(
                "Bins::even",
                "highest",
                format!("{lowest} to {highest} is not a finite range"),
            ));
        }
        let margin = T::narrow(if lowest == highest { 0.5 } else { 0.0 });
        let (lowest, highest) = (lowest - margin, highest + margin);
        // Halves keep the width finite.
        let (start, step) =
            (lowest.widen() / 2.0, (highest.widen() / 2.0 - lowest.widen() / 2.0) / count as f64);
        let inner = (1..count).map(|edge| T::narrow(2.0 * (edge as f64 * step + start)));
        Self::with_edges([lowest].into_iter().chain(inner).chain([highest]))
    }

    /// From edges that never fall, and may be infinite.
    pub fn with_edges(
        edges: impl IntoIterator<Item = impl std::borrow::Borrow<T>>,
    ) -> Result<Self> {
        let edges: Vec<T> =
            edges.into_iter().take(MOST_BINS + 2).map(|edge| *edge.borrow()).collect();
        let reason = match edges
            .windows(2)
            .find(|pair| pair[0].partial_cmp(&pair[1]).is_none_or(|order| order.is_gt()))
        {
            Some(pair) => format!("they must not fall, but {} comes before {}", pair[0], pair[1]),
            None if (2..=MOST_BINS + 1).contains(&edges.len()) => {
                return Ok(Self(Buffer::from(edges)));
            }
            None => format!("they do not make 1 to {MOST_BINS} bins"),
        };
        Err(Error::invalid("Bins", "edges", reason))
    }

    /// The number of bins.
    pub fn count(&self) -> usize {
        self.0.shape()[0] - 1
    }

    /// Their edges.
    pub fn edges(&self) -> ArrayView1<'_, T> {
        self.0.as_array().expect("no device writes them")
    }
}

impl<T: Real> std::fmt::Debug for Bins<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Bins({})", self.edges())
    }
}

/// Counts each variable's observations in each bin, as NumPy does. NaNs, and those outside the edges, are
/// in none. The output has the variables' axes, and then one of bins.
///
/// ```
/// # use omnimath_backends::*;
/// # use omnimath_stats::{self as stats, Bins};
/// # let q = Queue::new(&Device::best()?)?;
/// let mut counts = [0u32; 2];
/// stats::histogram(&q, [0.0f32, 0.5, 1.0, 7.0], ndarray::Axis(0), &Bins::even(2, 0.0, 1.0)?, &mut counts)?;
/// assert_eq!(counts, [1, 2]);
/// # Ok::<(), Error>(())
/// ```
pub fn histogram<T: Real, C: Integer>(
    queue: &Queue,
    x: impl Input<T>,
    axis: Axis,
    bins: &Bins<T>,
    mut output: impl Output<C>,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "histogram")?.traced();
    let (x, output) =
        (as_lines(call, call.input("x", &x)?, axis)?, call.output("output", &mut output)?);
    let (&length, variables) = x.shape().split_last().expect("it has the axis");
    call.expect_shape("output", output.shape(), &[variables, &[bins.count()]].concat())?;
    if (C::KIND, size_of::<C>()) == ('i', 4) && i32::try_from(length).is_err() {
        return Err(call.invalid("output", format!("an i32 cannot count {length} observations")));
    }
    let layout = Layout::dense(output.shape(), Order::RowMajor).expect("the shape is an array's");
    let (mut counts, last) = (Usm::<u32, 1>::zeros(queue, [output.len()])?, variables.len());
    let mut shaped =
        counts.view_mut().into_operand().laid_out(&layout).expect("the layout is dense");
    if call.is_cpu() {
        let (x, mut shaped, edges) = (x.on_host()?, shaped.on_host()?, bins.edges());
        let edges = edges.as_slice().expect("they came from a vector");
        Zip::from(x.array::<IxDyn>().lanes(Axis(last)))
            .and(shaped.array::<IxDyn>().lanes_mut(Axis(last)))
            .par_for_each(|x, counts| on_host(x, edges, counts));
    } else if !x.layout().is_empty() {
        let (edges, info, lines) =
            (call.input::<T, Vector>("bins", &bins.0)?, call.info(), x.layout().len() / length);
        call.with_resident(
            [edges.read(), x.read().batched(last), shaped.update()],
            |[edges, x, counts]| {
                let ((splits, chunk), held) =
                    (chunks(info, lines, length), bins.count().next_power_of_two().max(256));
                let local_bins =
                    if held <= tuning::stats::LOCAL_BINS.min(info.local_memory_bytes / 8) {
                        held
                    } else {
                        0
                    };
                let variant = Histogram { local_bins }
                    .variant(T::PRECISION, info.fitting_group_size(tuning::GROUP_SIZE));
                let s = HistogramShape {
                    lines: lines as i64,
                    length: length as i64,
                    chunk: chunk as i64,
                    stride: x.layout().strides()[last] as i64,
                    line_stride: x.batch_stride() as i64,
                    bins: bins.count() as i64,
                };
                let parameters = HistogramParameters {
                    s,
                    edges: edges.read(),
                    x: x.read(),
                    counts: counts.write(),
                };
                // SAFETY: there is a dense row of counts for each line.
                unsafe { call.launch(&variant, lines * splits, &parameters) }
            },
        )?;
    }
    vm::map(queue, shaped.shared(), output, |count| count.cast())
}

fn on_host<T: Real>(x: ArrayView1<T>, edges: &[T], mut counts: ArrayViewMut1<u32>) {
    let (bins, range) = (edges.len() - 1, edges[0]..=edges[edges.len() - 1]);
    let scale = bins as f64 / (range.end().widen() - range.start().widen());
    let count = |part: ArrayView1<T>| {
        let mut counts = vec![0; bins];
        for &x in part.iter().filter(|x| range.contains(x)) {
            let guess = (((x.widen() - range.start().widen()) * scale) as usize).min(bins - 1);
            let is_right = (edges[guess]..edges[guess + 1]).contains(&x);
            counts[if is_right {
                guess
            } else {
                edges[1..bins].partition_point(|&edge| edge <= x)
            }] += 1;
        }
        counts
    };
    let share = x.len().div_ceil(rayon::current_num_threads()).max(PARALLEL_ELEMENTS);
    for part in x.axis_chunks_iter(Axis(0), share).into_par_iter().map(count).collect::<Vec<_>>() {
        counts += &ArrayView1::from(&part);
    }
}
