//! Turns a trace into a kernel, once, and launches it.

mod gather;
mod source;

pub(crate) use gather::gather;

use crate::geometry::{Geometry, count};
use crate::graph::{Graph, Id, Op};
use crate::reduce::{Reduction, Results};
use crate::trace::{Extent, MOST_OPERANDS, MOST_SLOTS, Operand, Role, Slot, Trace};
use arrayvec::ArrayVec;
use omnimath_backends::driver::MAX_PARAMETERS;
use omnimath_backends::routine::{Argument, Built, Call, Generated, LruCache, Place, Resident};
use omnimath_backends::{Result, Usm};
use omnimath_kernels::families::vm::{MapExpression, ReduceExpression};
use omnimath_kernels::parameter::Parameter;
use omnimath_kernels::signatures::vm::{
    Access, MapExpressionParameters, ReduceExpressionParameters,
};
use omnimath_kernels::tuning::{self, vm::*};
use omnimath_kernels::{Format, Kernel, Types, Variant};
use omnimath_primitives::partition::Lines;
use omnimath_rng::internal::Drawing;
use std::sync::Arc;

/// More settings go through memory, since OpenCL promises only 1024 bytes of parameters.
const MOST_SETTINGS: usize = 64;

/// Maps and reductions have a cache each.
type Kernels<S> = LruCache<Key, Arc<Built<S>>, 1024>;

/// All that a kernel's source depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    graph: Graph,
    results: Vec<Id>,
    slots: ArrayVec<(Slot, Access), MOST_SLOTS>,
    /// Along and between lines.
    axes: [usize; 2],
    run: usize,
    settings: usize,
    kernel: Variant,
    random: Option<Variant>,
    reducer: Option<Variant>,
}

/// A call whose operands are on the device.
struct Placed<'a> {
    call: Call<'a>,
    operands: &'a [Operand<'a>],
    /// Of each slot that has memory.
    arrays: &'a [Resident<'a>],
    drawing: Option<Drawing<'a>>,
    geometry: Geometry,
    graph: Graph,
    results: Vec<Id>,
    numbers: &'a [u64],
}

fn place(
    trace: Trace,
    shape: &[usize],
    is_kept: impl Fn(usize) -> bool,
    mut work: impl FnMut(Placed) -> Result<()>,
) -> Result<()> {
    let Trace { call, operands, samples, mut graph, numbers, mut results } = trace;
    let request = |operand| {
        if let &Operand { extent: Extent::Array(ref array), .. } = operand {
            Some(array.request())
        } else {
            None
        }
    };
    let requests: ArrayVec<_, MOST_OPERANDS> = operands.iter().filter_map(request).collect();
    call.with_all_resident(&requests, |arrays| {
        let mut work = |drawing: Option<Drawing>| {
            let geometry =
                Geometry::new(&operands, arrays.iter().map(Resident::layout), shape, &is_kept);
            let (graph, results) = (std::mem::take(&mut graph), std::mem::take(&mut results));
            work(Placed {
                call,
                operands: &operands,
                arrays,
                drawing,
                geometry,
                graph,
                results,
                numbers: &numbers,
            })
        };
        match samples {
            Some(mut samples) => samples.on_device(call, &mut |drawing| work(Some(drawing))),
            None => work(None),
        }
    })
}

/// How work-items take a call's elements.
struct Runs {
    length: usize,
    slots: ArrayVec<(Slot, Access), MOST_SLOTS>,
    /// Words in the widest element of an array.
    widest: usize,
    /// The most runs that are worth unrolling.
    most: usize,
}

impl Placed<'_> {
    fn accesses(&self, run: usize) -> ArrayVec<(Slot, Access), MOST_SLOTS> {
        let (Geometry { along, lines, .. }, mut arrays) = (&self.geometry, self.arrays.iter());
        let access = |(at, &Operand { slot, .. }): (usize, &Operand)| {
            // The elements that a run must start at a multiple of, if this slot's can be packed at all.
            let multiple = match (slot.role, &self.drawing) {
                (Role::Random, Some(drawing)) => drawing
                    .granule
                    .filter(|granule| (run * slot.parts).is_multiple_of(*granule))
                    .map(|_| run),
                (Role::Index, _) => Some(1),
                _ => {
                    let multiple = run.min(4 / slot.words());
                    arrays
                        .next()
                        .is_some_and(|array| array.layout().offset() % multiple as isize == 0)
                        .then_some(multiple)
                }
            };
            let is_aligned = |multiple| {
                along[1..].iter().chain(lines).all(|axis| axis.strides[at] % multiple as isize == 0)
            };
            (
                slot,
                match along[0].strides[at] {
                    0 => Access::Repeated,
                    1 if multiple.is_some_and(is_aligned) => Access::Vectorised,
                    _ => Access::Strided,
                },
            )
        };
        self.operands.iter().enumerate().map(access).collect()
    }

    fn runs(&self, may_vectorise: bool) -> Runs {
        let slots = || self.operands.iter().map(|operand| operand.slot);
        let is_streamed =
            |slot: &Slot| matches!(slot.role, Role::Read | Role::Written | Role::Updated);
        let stepping = slots()
            .zip(self.geometry.along[0].strides)
            .filter(|(slot, stride)| is_streamed(slot) && *stride != 0);
        let widest = stepping.map(|(slot, _)| slot.words()).max();
        let samples = slots().find(|slot| slot.role == Role::Random).map_or(0, |slot| slot.parts);
        let granule = self.drawing.as_ref().and_then(|drawing| drawing.granule).unwrap_or(1);
        let wanted =
            widest.map_or(1, |words| 4 / words).max(granule >> samples.trailing_zeros().min(2));

        let along = &self.geometry.along;
        let packed = (may_vectorise
            && wanted > 1
            && (along.len() == 1 || along[0].length.is_multiple_of(wanted)))
        .then(|| self.accesses(wanted));
        let (length, accesses) = match packed {
            Some(accesses) if accesses[self.geometry.leader].1 == Access::Vectorised => {
                (wanted, accesses)
            }
            _ => (1, self.accesses(1)),
        };
        let calls = self
            .graph
            .nodes
            .iter()
            .filter(|node| matches!(node.op, Op::Call(builtin) if !builtin.is_cheap()));
        let draw_cost = if accesses
            .iter()
            .any(|(slot, access)| slot.role == Role::Random && *access == Access::Vectorised)
        {
            2
        } else {
            12
        };
        let cost = self.graph.nodes.len()
            + FUNCTION_COST * (calls.count() + draw_cost * samples)
            + 8 * along.len();
        let words = slots().filter(is_streamed).map(Slot::words).sum::<usize>().max(1);
        let most = (UNROLLED_COST / cost).min(BATCH_WORDS / words) / length;
        Runs {
            length,
            slots: accesses,
            widest: widest.unwrap_or(1),
            most: 1 << most.max(1).ilog2(),
        }
    }

    /// The kernel's `real` and `output_element` are the random stream's, if there is one.
    fn types(&self, real: Format) -> Types {
        self.drawing.as_ref().map_or(Types::uniform(real), |drawing| drawing.variant.types())
    }

    fn launch<S: 'static>(
        self,
        runs: Runs,
        (kernel, reducer): (Kernel<S>, Option<Variant>),
        first_numbers: &[u64],
        launch: impl FnOnce(&Built<S>, Generated<Place>) -> Result<()>,
    ) -> Result<()> {
        let Self { call, operands, arrays, drawing, geometry, graph, results, numbers } = self;
        let axes = || geometry.along.iter().chain(&geometry.lines);
        let mut settings = Vec::with_capacity(MOST_SETTINGS);
        settings.extend(axes().map(|axis| axis.length as u64));
        (0..operands.len())
            .for_each(|slot| settings.extend(axes().map(|axis| axis.strides[slot] as u64)));
        settings.extend(first_numbers.iter().chain(numbers));

        let key = Key {
            graph,
            results,
            slots: runs.slots,
            axes: [geometry.along.len(), geometry.lines.len()],
            run: runs.length,
            settings: settings.len(),
            kernel: kernel.variant,
            random: drawing.as_ref().map(|drawing| drawing.variant),
            reducer,
        };
        let build = || {
            call.build(&kernel, &key.source(first_numbers.len()))
                .map(|kernel| (Arc::new(kernel), 0))
        };
        let kernel = call.cache::<Kernels<S>>().get_or_make(&key, build)?;

        let stored = (settings.len() > MOST_SETTINGS)
            .then(|| Usm::copy_of(call.queue(), &settings))
            .transpose()?;
        let mut arguments = ArrayVec::<Argument, MAX_PARAMETERS>::new();
        for (array, operand) in
            arrays.iter().zip(operands.iter().filter(|operand| operand.slot.has_memory()))
        {
            let is_read = matches!(operand.slot.role, Role::Read | Role::Selection);
            arguments.push(if is_read { array.read().into() } else { array.write().into() });
        }
        if let Some(drawing) = &drawing {
            drawing.parameters.pass(&mut |argument| arguments.push(argument));
        }
        arguments.push(match &stored {
            Some(stored) => stored.start().read().into(),
            None => Argument::Bytes(bytemuck::cast_slice(&settings)),
        });
        launch(&kernel, Generated(&arguments))
    }
}

pub(crate) fn map(trace: Trace, shape: &[usize]) -> Result<()> {
    place(
        trace,
        shape,
        |_| false,
        |placed| {
            let (call, runs) = (placed.call, placed.runs(true));
            let items = (MAP_BYTES / (4 * runs.widest * runs.length)).clamp(1, runs.most);
            let group_size = call.info().fitting_group_size(tuning::GROUP_SIZE);
            let groups = count(&placed.geometry.along).div_ceil(group_size * items * runs.length);
            let kernel = MapExpression { items }.variant(placed.types(Format::F32), group_size);
            // SAFETY: these are the `CONTEXT_PARAMETERS` that the source was made for, with each array's own strides.
            placed.launch(runs, (kernel, None), &[], |kernel, context| unsafe {
                call.launch(kernel, groups, &MapExpressionParameters { context })
            })
        },
    )
}

pub(crate) fn reduce(
    Reduction { trace, shape, over, .. }: Reduction,
    (reducer, values): (Variant, usize),
    results: Results,
) -> Result<()> {
    place(
        trace,
        &shape,
        |axis| over.keeps(axis),
        |placed| {
            let (call, geometry) = (placed.call, &placed.geometry);
            let lines = Lines {
                count: count(&geometry.lines),
                length: count(&geometry.along),
                fastest: geometry.are_lines_fastest(),
                groups_per_unit: GROUPS_PER_UNIT,
            };
            let (runs, value) =
                (placed.runs(!lines.fastest), placed.operands[placed.operands.len() - 1].slot.part);
            let items =
                (BATCH_ELEMENTS * 2 / (runs.widest.max(2) * runs.length)).clamp(1, runs.most);
            let partition = lines.partition(call, 4 * runs.widest, items * runs.length);
            let kernel = ReduceExpression {
                across: partition.across,
                lines_fastest: lines.fastest,
                batch: partition.batch,
                split: partition.splits > 1,
                selected: placed
                    .operands
                    .iter()
                    .any(|operand| operand.slot.role == Role::Selection),
                result_count: results.codes.len(),
            };
            let real = if value == crate::graph::Type::F64 { Format::F64 } else { Format::F32 };
            let kernel = kernel
                .variant(placed.types(real), call.info().fitting_group_size(tuning::GROUP_SIZE));
            let stride = results.stride(placed.arrays[placed.arrays.len() - 1].layout());
            let (first_numbers, partial_bytes) = (
                [&[stride as u64], results.codes].concat(),
                (4 * value.words() * values).next_multiple_of(8),
            );
            placed.launch(runs, (kernel, Some(reducer)), &first_numbers, |kernel, context| {
                // SAFETY: as for a map, and the lines are the geometry's.
                partition.each_launch(call, partial_bytes, |groups, partition| unsafe {
                    call.launch(kernel, groups, &ReduceExpressionParameters { context, partition })
                })
            })
        },
    )
}
