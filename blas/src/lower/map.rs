//! Elementwise updates of vectors, and the construction of rotations.

use super::{Lowering, Weight};
use omnimath_backends::Result;
use omnimath_backends::routine::{Argument, Resident};
use omnimath_kernels::Operation;
use omnimath_kernels::families::blas::{Map, Rotg, Rotmg};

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

impl Lowering<'_> {
    /// The vectors must be of one length, and those that `operation` uses.
    pub(crate) fn map(
        &self,
        operation: &'static Operation,
        [alpha, beta]: [Weight; 2],
        others: Vectors,
        y: Resident,
    ) -> Result<()> {
        let (x, x_memory, conjugated, list) = match others {
            Vectors::Alone => (y, Argument::NULL, false, None),
            Vectors::Reading { x, conjugated } => (x, x.read(), conjugated, None),
            Vectors::Writing { x, list } => (x, x.write(), false, list),
        };
        let length = y.layout().len();
        let vectors = [
            length as isize,
            stride_of(x),
            stride_of(y),
            list.map_or(0, stride_of),
            conjugated.into(),
        ]
        .map(|field| field as i64);
        let packed = x.start().is_packed(stride_of(x)) && y.start().is_packed(stride_of(y));
        let variant =
            Map { packed }.variant(self.types, self.group_size()).with_operation(operation);
        let list = list.map_or(Argument::NULL, |list| list.read());
        let arguments = [
            Argument::fields(&vectors),
            x_memory,
            y.write(),
            alpha[0],
            alpha[1],
            beta[0],
            beta[1],
            list,
        ];
        let groups = (length * self.types.input.bytes()).div_ceil(16 * self.group_size());
        // SAFETY: these are the parameters of map.c, which keeps to `length` elements of each vector.
        unsafe { self.call.launch(&variant, groups, &arguments) }
    }

    /// Each of a, b, the cosine and the sine is one element.
    pub(crate) fn rotg(&self, numbers: [Resident; 4]) -> Result<()> {
        let variant = Rotg {}.variant(self.types, self.call.info().sub_group_size);
        // SAFETY: these are the parameters of rotg.c.
        unsafe { self.call.launch(&variant, 1, &numbers.map(|number| number.write())) }
    }

    /// Each of d1, d2 and x1 is one element, and the list is five.
    pub(crate) fn rotmg(&self, [d1, d2, x1, list]: [Resident; 4], y1: Weight) -> Result<()> {
        let variant = Rotmg {}.variant(self.types, self.call.info().sub_group_size);
        let arguments = [
            d1.write(),
            d2.write(),
            x1.write(),
            y1[0],
            y1[1],
            list.write(),
            Argument::stride(stride_of(list)),
        ];
        // SAFETY: these are the parameters of rotmg.c.
        unsafe { self.call.launch(&variant, 1, &arguments) }
    }
}
