//! One call's operands, and the expression that its closure makes of them.

use crate::expr::Expr;
use crate::graph::{Graph, Id, Recording, Type, Value};
use arrayvec::ArrayVec;
use omnimath_backends::routine::{Call, Erased, Layout, broadcast_shape};
use omnimath_backends::{Element, MAX_RANK, Result};
use omnimath_rng::internal::Samples;

/// The most arrays, ranges and streams in a call.
pub(crate) const MOST_OPERANDS: usize = 14;
/// Those, and an index along each axis.
pub(crate) const MOST_SLOTS: usize = MOST_OPERANDS + MAX_RANK;

pub(crate) type Shape = ArrayVec<usize, MAX_RANK>;

/// As arrays.h numbers them. The last two are a reduction's, and have only the axes that it keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Read = 1,
    Written = 2,
    Updated = 3,
    Index = 4,
    Random = 8,
    Selection = 16,
    Results = 32,
}

impl Role {
    /// Whether each element takes a result of the expression.
    pub fn is_written(self) -> bool {
        matches!(self, Self::Written | Self::Updated)
    }
}

/// What a kernel knows of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Slot {
    pub role: Role,
    /// Of each part.
    pub part: Type,
    pub parts: usize,
}

impl Slot {
    pub fn of<T: Element>(role: Role) -> Self {
        Self { role, part: Expr::<T>::TYPE, parts: Expr::<T>::PARTS }
    }

    #[inline]
    pub fn words(self) -> usize {
        self.parts * self.part.words()
    }

    #[inline]
    pub fn has_memory(self) -> bool {
        !matches!(self.role, Role::Index | Role::Random)
    }
}

#[allow(clippy::large_enum_variant, reason = "a few live for one call")]
pub(crate) enum Extent<'a> {
    Array(Erased<'a>),
    /// An offset in it is an index, or a sample's number.
    Virtual(Layout),
    /// The index along this axis of the whole.
    Axis(usize),
}

pub(crate) struct Operand<'a> {
    pub name: &'static str,
    pub slot: Slot,
    pub extent: Extent<'a>,
}

impl Operand<'_> {
    pub fn layout(&self) -> Option<&Layout> {
        match &self.extent {
            Extent::Array(array) => Some(array.layout()),
            Extent::Virtual(layout) => Some(layout),
            Extent::Axis(_) => None,
        }
    }
}

/// Collects a call's operands.
pub struct Binder<'a> {
    pub(crate) call: Call<'a>,
    pub(crate) operands: Vec<Operand<'a>>,
    pub(crate) samples: Option<Samples<'a>>,
    results: Vec<Value>,
}

impl<'a> Binder<'a> {
    /// Returns its slot's number.
    pub(crate) fn add(&mut self, name: &'static str, slot: Slot, extent: Extent<'a>) -> usize {
        self.operands.push(Operand { name, slot, extent });
        self.operands.len() - 1
    }

    /// Gives the next of the expression's results.
    pub fn give<T: Element>(&mut self, result: Expr<T>) {
        self.results.extend((0..Expr::<T>::PARTS).map(|part| result.part(part)));
    }

    /// The shape that the operands so far broadcast to.
    pub fn shape(&self) -> Result<Shape> {
        common_shape(self.call, &self.operands)
    }
}

/// NumPy's rule.
pub(crate) fn common_shape(call: Call, operands: &[Operand]) -> Result<Shape> {
    let mut shape = Shape::new();
    for (operand, own) in
        operands.iter().filter_map(|operand| Some((operand, operand.layout()?.shape())))
    {
        shape = broadcast_shape(&shape, own).ok_or_else(|| {
            let reason = format!("shapes {:?} and {own:?} do not broadcast together", &shape[..]);
            call.invalid(operand.name, reason)
        })?;
    }
    Ok(shape)
}

/// [`Value::input`] takes this plus an axis for the index along it, until the operands are known.
pub(crate) const AXIS_SLOTS: usize = 1 << 12;

pub(crate) struct Trace<'a> {
    pub call: Call<'a>,
    pub operands: Vec<Operand<'a>>,
    pub samples: Option<Samples<'a>>,
    pub graph: Graph,
    pub numbers: Vec<u64>,
    /// Each part of each output in turn, or each channel of a reduction.
    pub results: Vec<Id>,
}

impl<'a> Trace<'a> {
    pub fn of(call: Call<'a>, record: impl FnOnce(&mut Binder<'a>) -> Result<()>) -> Result<Self> {
        let mut binder =
            Binder { call, operands: Vec::with_capacity(4), samples: None, results: Vec::new() };
        let (outcome, recording) = Recording::of(|| record(&mut binder));
        outcome.and_then(|()| Self::finish(binder, recording))
    }

    fn finish(mut binder: Binder<'a>, mut recording: Recording) -> Result<Self> {
        let (call, count) = (binder.call, binder.operands.len());
        let results = binder.results.iter().map(|&value| recording.id_of(value)).collect();
        if let Some(fault) = recording.fault {
            return Err(call.invalid("expression", fault));
        }
        // A reduction adds two.
        if count > MOST_OPERANDS - 2 {
            return Err(call.invalid(
                "inputs",
                format!("there are {count} operands, and the limit is {}", MOST_OPERANDS - 2),
            ));
        }
        for node in &mut recording.graph.nodes {
            if node.result == Type::F64 {
                call.expect_f64()?;
            }
            let [slot, ..] = &mut node.arguments;
            if let (crate::graph::Op::Input, Some(axis)) =
                (node.op, usize::from(*slot).checked_sub(AXIS_SLOTS))
            {
                let is_own =
                    |operand: &Operand| matches!(operand.extent, Extent::Axis(own) if own == axis);
                let known = binder.operands.iter().position(is_own);
                *slot = known.unwrap_or_else(|| {
                    binder.add("index", Slot::of::<i64>(Role::Index), Extent::Axis(axis))
                }) as Id;
            }
        }
        let Binder { operands, samples, .. } = binder;
        Ok(Self {
            call,
            operands,
            samples,
            graph: recording.graph,
            numbers: recording.numbers,
            results,
        })
    }

    /// Refuses an operand that does not broadcast to `shape`.
    pub fn expect_shape(&self, shape: &[usize]) -> Result<()> {
        self.operands.iter().try_for_each(|operand| match (operand.layout(), &operand.extent) {
            (Some(layout), _) if operand.slot.role.is_written() => {
                self.call.expect_shape(operand.name, layout.shape(), shape)
            }
            (Some(layout), _) => layout
                .broadcast(shape)
                .map(drop)
                .map_err(|reason| self.call.invalid(operand.name, reason)),
            (_, &Extent::Axis(axis)) if axis < shape.len() => Ok(()),
            _ => Err(self.call.invalid("index", format!("its axis is not one of shape {shape:?}"))),
        })
    }
}
