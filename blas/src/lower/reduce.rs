//! Reductions of vectors.

use super::Lowering;
use super::shares::Lines;
use omnimath_backends::Result;
use omnimath_backends::routine::{Argument, Resident};
use omnimath_kernels::families::blas::Reduce;
use omnimath_kernels::{Operation, Precision, tuning};

/// A reduction of a vector.
#[derive(Clone, Copy)]
pub(crate) struct Reduction<'a> {
    /// The element source.
    pub source: &'static Operation,
    /// The vector.
    pub x: Resident<'a>,
    /// Whether its conjugate is meant.
    pub conjugated: bool,
    /// One like it, for a source that reads it.
    pub y: Option<Resident<'a>>,
    /// What the source finishes with.
    pub parameter: f64,
}

impl Lowering<'_> {
    pub(crate) fn reduce(
        &self,
        Reduction { source, x, conjugated, y, parameter }: Reduction,
        result: Resident,
    ) -> Result<()> {
        let (length, stride) = (x.layout().len(), x.layout().strides()[0]);
        let y_stride = y.map_or(0, |y| y.layout().strides()[0]);
        assert!(y.is_none_or(|y| y.layout().shape() == [length]));

        let groups_per_unit = tuning::REDUCE_GROUPS_PER_UNIT;
        let shares = self.share_out(&Lines { count: 1, length, fastest: false, groups_per_unit });
        let packed = x.start().is_packed(stride) && y.is_none_or(|y| y.start().is_packed(y_stride));
        let kernel = Reduce { batch: shares.batch, split: shares.splits > 1, packed };
        let variant = kernel.variant(self.types, self.group_size()).with_operation(source);
        let reduction = [length as i64, stride as i64, y_stride as i64, conjugated.into()];
        let parameter = match self.types.scalar.precision() {
            Precision::Single => Argument::value(parameter as f32),
            Precision::Double => Argument::value(parameter),
        };
        let y = y.map_or(Argument::NULL, |y| y.read());
        let arguments = [Argument::fields(&reduction), x.read(), y, parameter, result.write()];
        // SAFETY: these are the parameters of reduce.c, which keeps to `length` elements.
        unsafe { self.launch_shared(&variant, &shares, arguments) }
    }
}
