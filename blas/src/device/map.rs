//! Elementwise updates of vectors, and the construction of rotations.

use super::{DeviceBlas, DeviceCoefficient};
use omnimath_backends::Result;
use omnimath_backends::routine::{Argument, Resident};
use omnimath_kernels::Operation;
use omnimath_kernels::families::blas::{Map, Rotg, Rotmg};
use omnimath_kernels::signatures::blas::{
    MapParameters, MapShape, RotgParameters, RotmgParameters,
};

/// What an update uses beside y.
#[derive(Clone, Copy)]
pub(crate) enum Vectors<'a> {
    Alone,
    Reading { x: Resident<'a>, conjugated: bool },
    Writing { x: Resident<'a>, list: Option<Resident<'a>> },
}

#[inline]
fn stride_of(vector: Resident) -> isize {
    vector.layout().strides()[0]
}

impl DeviceBlas<'_> {
    /// The vectors must be of one length, and those that `operation` uses.
    pub(crate) fn map(
        &self,
        operation: &'static Operation,
        [alpha, beta]: [DeviceCoefficient; 2],
        others: Vectors,
        y: Resident,
    ) -> Result<()> {
        let (x, x_memory, conjugated, list) = match others {
            Vectors::Alone => (y, Argument::Null, false, None),
            Vectors::Reading { x, conjugated } => (x, x.read().into(), conjugated, None),
            Vectors::Writing { x, list } => (x, x.write().into(), false, list),
        };
        let length = y.layout().len();
        let vectors = MapShape {
            length: length as i64,
            x_stride: stride_of(x) as i64,
            y_stride: stride_of(y) as i64,
            list_stride: list.map_or(0, stride_of) as i64,
            conjugate_x: conjugated.into(),
        };
        let vectorised =
            x.start().is_vectorisable(stride_of(x)) && y.start().is_vectorisable(stride_of(y));
        let variant =
            Map { vectorised }.variant(self.types, self.group_size()).with_operation(operation);
        let list = list.map(|list| list.start()).into();
        let parameters = MapParameters { v: vectors, x: x_memory, y: y.write(), alpha, beta, list };
        let groups = (length * self.types.input.bytes()).div_ceil(16 * self.group_size());
        // SAFETY: the kernel keeps to `length` elements of each vector.
        unsafe { self.call.launch(&variant, groups, &parameters) }
    }

    /// Each of a, b, the cosine and the sine is one element.
    pub(crate) fn rotg(&self, numbers: [Resident; 4]) -> Result<()> {
        let variant = Rotg {}.variant(self.types, self.call.info().sub_group_size);
        let [a, b, cosine, sine] = numbers.map(|number| number.write());
        // SAFETY: the kernel touches one element of each.
        unsafe { self.call.launch(&variant, 1, &RotgParameters { a, b, cosine, sine }) }
    }

    /// Each of d1, d2 and x1 is one element, and the list is five.
    pub(crate) fn rotmg(
        &self,
        [d1, d2, x1, list]: [Resident; 4],
        y1: DeviceCoefficient,
    ) -> Result<()> {
        let variant = Rotmg {}.variant(self.types, self.call.info().sub_group_size);
        let stride = stride_of(list);
        let [d1, d2, x1, list] = [d1, d2, x1, list].map(|number| number.write());
        // SAFETY: the kernel touches just those elements.
        unsafe { self.call.launch(&variant, 1, &RotmgParameters { d1, d2, x1, y1, list, stride }) }
    }
}
