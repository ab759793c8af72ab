//! Reductions of expressions, with any reducer.

use crate::trace::{Binder, Extent, Operand, Role, Shape, Slot, Trace, common_shape};
use crate::{cpu, device};
use ndarray::Axis;
use omnimath_backends::routine::{self, Call, OperandMut};
use omnimath_backends::{Element, Result, fill};
use omnimath_kernels::Variant;

/// What a reduction runs over. An [`Axis`] converts to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Over {
    /// Every element, for one result.
    All,
    /// One axis, for a result that has the others.
    Axis(Axis),
}

impl From<Axis> for Over {
    fn from(axis: Axis) -> Self {
        Self::Axis(axis)
    }
}

impl Over {
    pub(crate) fn keeps(self, axis: usize) -> bool {
        matches!(self, Self::Axis(reduced) if reduced.0 != axis)
    }

    /// The shape of the results, and the number of elements behind each.
    #[doc(hidden)]
    pub fn split(self, call: Call, shape: &[usize]) -> Result<(Shape, usize)> {
        if let Self::Axis(Axis(axis)) = self
            && axis >= shape.len()
        {
            return Err(call.invalid("axis", format!("there is no axis {axis} in shape {shape:?}")));
        }
        let lengths = |kept| {
            (0..shape.len()).filter(move |&axis| self.keeps(axis) == kept).map(|axis| shape[axis])
        };
        Ok((lengths(true).collect(), lengths(false).fold(1, usize::saturating_mul)))
    }
}

/// The host's side of a reducer of reduce.c.
pub trait Reducer: Sync {
    /// The type of each channel, and of each result.
    type Value: Element;
    /// What some elements come to.
    type Partial: Copy + Send + Sync;

    /// Of one element or more, with a slice for each channel.
    fn summarise(&self, channels: &[&[Self::Value]]) -> Self::Partial;

    /// Of the elements of both, in turn.
    fn merge(&self, first: Self::Partial, second: Self::Partial) -> Self::Partial;

    /// One of a line's results, by its place among the codes.
    fn finish(&self, total: &Self::Partial, length: usize, result: usize) -> Self::Value;

    /// The same result of a line with no elements, if it has one.
    fn of_no_elements(&self, result: usize) -> Option<Self::Value>;

    /// The device's side, and the most values in its partial.
    fn on_device(&self) -> (Variant, usize);
}

/// A checked reduction, whose channels are the results of a closure.
pub struct Reduction<'a> {
    pub(crate) trace: Trace<'a>,
    pub(crate) shape: Shape,
    pub(crate) over: Over,
    selection: Option<routine::Operand<'a, u32>>,
    /// The shape of its results.
    pub lines: Shape,
    /// Elements in each line.
    pub length: usize,
}

/// Which results a line has.
#[derive(Clone, Copy)]
pub(crate) struct Results<'c> {
    pub codes: &'c [u64],
    /// Whether they lie along a first axis of the output, rather than in the parts of one element.
    pub are_stacked: bool,
}

impl<'a> Reduction<'a> {
    /// Records and checks the expression.
    pub fn of(
        call: Call<'a>,
        over: Over,
        record: impl FnOnce(&mut Binder<'a>) -> Result<()>,
    ) -> Result<Self> {
        let trace = Trace::of(call, record)?;
        let shape = common_shape(call, &trace.operands)?;
        trace.expect_shape(&shape)?;
        let (lines, length) = over.split(call, &shape)?;
        Ok(Self { trace, shape, over, selection: None, lines, length })
    }

    /// Leaves out the lines for which `selection`, which must have their shape, is zero.
    pub fn select(&mut self, selection: routine::Operand<'a, u32>) {
        self.selection = Some(selection);
        let (slot, extent) = (Slot::of::<u32>(Role::Selection), Extent::Array(selection.erased()));
        self.trace.operands.push(Operand { name: "selection", slot, extent });
    }

    /// Writes a result for each code. If they `are_stacked`, the output has a first axis for them;
    /// otherwise they are the parts of an element.
    pub fn run<T: Element, R: Reducer>(
        mut self,
        reducer: &R,
        codes: &[u64],
        are_stacked: bool,
        output: OperandMut<'a, T>,
    ) -> Result<()> {
        let (call, stacked) = (self.trace.call, are_stacked.then_some(codes.len()));
        let wanted: arrayvec::ArrayVec<usize, 9> =
            stacked.into_iter().chain(self.lines.iter().copied()).collect();
        call.expect_shape("output", output.shape(), &wanted)?;
        if output.is_empty() {
            return Ok(());
        }
        if self.length == 0 {
            let results = (0..codes.len()).map(|result| reducer.of_no_elements(result));
            let results: Vec<_> = results.collect::<Option<_>>().ok_or_else(|| {
                let shape = &self.shape[..];
                call.invalid("x", format!("it has no observations: its shape is {shape:?}"))
            })?;
            return self.write_alike(bytemuck::cast_slice(&results), output);
        }
        let is_selected = self.selection.is_some();
        let (slot, extent) =
            (Slot::of::<T>(Role::Results), Extent::Array(output.erased(is_selected)));
        self.trace.operands.push(Operand { name: "output", slot, extent });
        let results = Results { codes, are_stacked };
        if call.is_cpu() {
            cpu::reduce(self, reducer, results)
        } else {
            device::reduce(self, reducer.on_device(), results)
        }
    }
}

impl Reduction<'_> {
    /// Gives every selected line the same results: one, or else one for each index of the output's first axis.
    fn write_alike<T: Element>(&self, results: &[T], mut output: OperandMut<T>) -> Result<()> {
        let queue = self.trace.call.queue();
        (0..).zip(results).try_for_each(|(at, &result)| {
            let own = match results.len() {
                1 => output.lent(),
                _ => output.lent().sliced(0, at..at + 1).expect("there is a place for each"),
            };
            match self.selection {
                None => fill(queue, result, own),
                Some(flags) => {
                    crate::update(queue, flags, own, |old, flag| flag.eq(0u32).select(old, result))
                }
            }
        })
    }
}

impl Results<'_> {
    /// The stride between a line's results, in values, given the output's layout.
    pub fn stride(self, output: &routine::Layout) -> isize {
        if self.are_stacked { output.strides()[0] } else { 1 }
    }
}
