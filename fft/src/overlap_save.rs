//! A long signal meets a short kernel in overlapping windows, whose transforms stay in fast memory.

use crate::mode::Mode;
use ndarray::Order;
use omnimath_backends::routine::{Call, Layout, Operand, OperandMut};
use omnimath_backends::{Element, MAX_RANK, Result, copy, fill};
use omnimath_kernels::tuning::fft::{
    OVERLAP_SAVE_POINTS, chunk_bytes, kept_overlap_save_points, overlap_save_length,
};

/// Windows start at multiples of so many points, so that they can be read in wide loads.
const ALIGNMENT: usize = 16;
const FITS: &str = "it lies within the array";

#[derive(Clone, Copy)]
pub(crate) struct OverlapSave {
    pub length: usize,
    /// The results that are kept of each, which are the first of [`Mode::Valid`].
    step: usize,
    /// The zeros that come before the signal.
    lead: usize,
}

impl OverlapSave {
    /// For a kernel of this shape, if they save time. It `is_kept` if it will meet more signals.
    pub fn suiting<S>(
        call: Call,
        is_kept: bool,
        mode: Mode,
        signal: &[usize],
        kernel: &[usize],
    ) -> Option<Self> {
        let (&[n], &[.., k]) = (signal, kernel) else { return None };
        let has_spare_axes = kernel.len() + 2 <= MAX_RANK;
        let shortest = match is_kept && !call.is_cpu() {
            true => kept_overlap_save_points(call.info().profile.l2_bytes),
            false => OVERLAP_SAVE_POINTS,
        };
        let length = overlap_save_length(k, size_of::<S>())
            .filter(|_| n >= shortest.max(k) && mode != Mode::Circular && has_spare_axes)?;
        Some(Self {
            length,
            step: (length - k + 1) / ALIGNMENT * ALIGNMENT,
            lead: k - 1 - mode.kept([n, k]).1,
        })
    }

    /// Gives `convolve` the kernels' spectra, and the windows and results of each signal, all with a new
    /// axis before the last. A large batch goes in parts. It must not be empty.
    pub fn run<S: Element, B: Copy>(
        self,
        call: Call,
        spectra: Operand<B>,
        input: Operand<S>,
        mut output: OperandMut<S>,
        convolve: &impl Fn(Operand<B>, Operand<S>, OperandMut<S>) -> Result<()>,
    ) -> Result<()> {
        let ([last, kept_axes], shape) =
            ([input.shape(), spectra.shape()].map(|own| own.len() - 1), input.shape());
        let room = chunk_bytes(call.info().workspace_bytes) / size_of::<S>();
        let Some(axis) = (0..last).find(|&axis| shape[axis] > 1 && input.layout().len() > room / 2)
        else {
            let spectra = spectra.with_new_axis(kept_axes);
            return self.at_once(call, kept_axes, input, output, |x, y| convolve(spectra, x, y));
        };
        let own_axis = (axis + kept_axes).checked_sub(last).filter(|&own| spectra.shape()[own] > 1);
        [0..shape[axis] / 2, shape[axis] / 2..shape[axis]].into_iter().try_for_each(|half| {
            let spectra = own_axis.map_or(Ok(spectra), |own| spectra.sliced(own, half.clone()));
            let (input, output) =
                (input.sliced(axis, half.clone()), output.lent().sliced(axis, half));
            self.run(call, spectra.expect(FITS), input.expect(FITS), output.expect(FITS), convolve)
        })
    }

    /// The batch keeps its last `kept_axes`, and the others become one.
    fn at_once<S: Element>(
        self,
        call: Call,
        kept_axes: usize,
        input: Operand<S>,
        output: OperandMut<S>,
        convolve: impl FnOnce(Operand<S>, OperandMut<S>) -> Result<()>,
    ) -> Result<()> {
        let (Self { length, step, lead }, q) = (self, call.queue());
        let (&n, batch) = input.shape().split_last().expect("a signal has an axis");
        let (merged, kept) = batch.split_at(batch.len() - kept_axes);
        let (last, wanted) = (batch.len(), output.shape()[batch.len()]);
        let count = wanted.div_ceil(step);
        let pitches = [(count - 1) * step + length, count * step];
        let lines = |batch: &[usize], pitch: usize| {
            Layout::dense(&[batch, &[pitch]].concat(), Order::RowMajor).expect(FITS)
        };
        let [signals, sums] = pitches.map(|pitch| lines(batch, pitch));
        let mut padded = call.unwritten::<S, 1>([signals.len()], Order::RowMajor)?;
        let mut results = call.unwritten::<S, 1>([sums.len()], Order::RowMajor)?;

        let mut whole = padded.view_mut().into_operand().laid_out(&signals).expect(FITS);
        for zeros in [0..lead, lead + n..pitches[0]] {
            fill(q, S::zeroed(), whole.lent().sliced(last, zeros).expect(FITS))?;
        }
        copy(q, input, whole.sliced(last, lead..lead + n).expect(FITS))?;

        let short_batch = [&[merged.iter().product()], kept].concat();
        let [windows, parts] = [(pitches[0], length), (pitches[1], step)].map(|(pitch, points)| {
            let lines = lines(&short_batch, pitch);
            let strides = [&lines.strides()[..short_batch.len()], &[step as isize, 1]].concat();
            let shape = [&short_batch[..], &[count, points]].concat();
            Layout::within(lines.len(), 0, &shape, &strides, false).expect(FITS)
        });
        convolve(
            padded.view().into_operand().laid_out(&windows).expect(FITS),
            results.view_mut().into_operand().laid_out(&parts).expect(FITS),
        )?;
        let sums = results.view().into_operand().laid_out(&sums).expect(FITS);
        copy(q, sums.sliced(last, 0..wanted).expect(FITS), output)
    }
}
