//! Reductions of vectors.

use super::Lowering;
use super::shares::Lines;
use omnimath_backends::Result;
use omnimath_backends::routine::{Argument, Resident};
use omnimath_kernels::families::blas::Reduce;
use omnimath_kernels::{Operation, Precision};

/// A reduction of the last axis of `x`. Its other axes must be batched.
#[derive(Clone, Copy)]
pub(crate) struct Reduction<'a> {
    /// The element source.
    pub source: &'static Operation,
    /// The lines.
    pub x: Resident<'a>,
    /// Whether their conjugates are meant.
    pub conjugated: bool,
    /// One vector like them, for a source that reads it.
    pub y: Option<Resident<'a>>,
    /// What the source finishes with.
    pub parameter: f64,
}

impl Lowering<'_> {
    /// `results` must be batched, with an element for each line, of which there must be some.
    pub(crate) fn reduce(
        &self,
        Reduction { source, x, conjugated, y, parameter }: Reduction,
        results: Resident,
    ) -> Result<()> {
        let last = x.layout().shape().len() - 1;
        let (count, length) = (results.layout().len(), x.layout().shape()[last]);
        let (stride, line_stride) = (x.layout().strides()[last], x.batch_stride());
        let y_stride = y.map_or(0, |y| y.layout().strides()[0]);
        assert!(
            count * length == x.layout().len() && y.is_none_or(|y| y.layout().shape() == [length])
        );

        let fastest =
            count > 1 && (length == 1 || line_stride.unsigned_abs() < stride.unsigned_abs());
        let shares = self.share_out(&Lines { count, length, fastest, ragged: false });
        let packed = x.start().is_packed(stride)
            && x.start().is_aligned_at(line_stride)
            && y.is_none_or(|y| y.start().is_packed(y_stride));
        let kernel = Reduce {
            across: shares.across,
            lines_fastest: fastest,
            batch: shares.batch,
            split: shares.splits > 1,
            packed,
        };
        let variant = kernel.variant(self.types, self.group_size()).with_operation(source);
        let reduction = [
            count as isize,
            length as isize,
            stride,
            line_stride,
            y_stride,
            results.batch_stride(),
            conjugated.into(),
        ]
        .map(|field| field as i64);
        let parameter = match self.types.scalar.precision() {
            Precision::Single => Argument::value(parameter as f32),
            Precision::Double => Argument::value(parameter),
        };
        let y = y.map_or(Argument::NULL, |y| y.read());
        let arguments = [Argument::fields(&reduction), x.read(), y, parameter, results.write()];
        // SAFETY: these are the parameters of reduce.c, which keeps to `count` by `length` elements.
        unsafe { self.launch_shared(&variant, &shares, arguments) }
    }
}
