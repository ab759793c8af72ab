//! A graph as steps over registers, and one thread's run of them.

use super::arithmetic::apply;
use super::memory::Memory;
use crate::graph::{Graph, Id, Node, Op, Type, with_type};
use crate::trace::Role;
use arrayvec::ArrayVec;
use bytemuck::{cast_slice, cast_slice_mut};
use omnimath_backends::routine::PARALLEL_ELEMENTS;
use omnimath_backends::{Element, vectorised};
use omnimath_rng::internal::{HostSamples, Reader};
use std::ops::Range;

/// The widest elements that a register holds. A dozen registers fit the first cache.
pub(super) const BLOCK: usize = 512;
/// Samples that are worth making and dropping, to save a skip.
const LONGEST_GAP: usize = 64;

struct Step {
    /// Its operands are registers.
    node: Node,
    /// Of each operand, where the last stands for any that it lacks.
    operands: [Type; 3],
    register: usize,
    /// The slot that its result is written to.
    output: Option<usize>,
}

pub(super) struct Program<'a> {
    pub memory: &'a Memory,
    source: Option<&'a HostSamples<'a>>,
    /// Each register that holds one, with its type and bits.
    constants: Vec<(usize, Type, u64)>,
    steps: Vec<Step>,
    registers: usize,
    /// Words in its widest value.
    widest: usize,
    results: Vec<usize>,
}

impl<'a> Program<'a> {
    pub fn new(
        graph: &Graph,
        numbers: &[u64],
        results: &[Id],
        memory: &'a Memory,
        source: Option<&'a HostSamples<'a>>,
    ) -> Self {
        let live = graph.live(results);
        let nodes = || graph.nodes.iter().enumerate().filter(|&(id, _)| live[id]);
        // Each node's register, and the last node that needs it.
        let mut uses = vec![(0, 0); graph.nodes.len()];
        nodes().for_each(|(id, node)| {
            node.operands().iter().for_each(|&operand| uses[usize::from(operand)].1 = id)
        });
        results.iter().for_each(|&id| uses[usize::from(id)].1 = usize::MAX);

        // The slot of each result in turn.
        let written = || {
            let slots = memory.slots().enumerate().filter(|(_, slot)| slot.role.is_written());
            slots.flat_map(|(at, slot)| std::iter::repeat_n(at, slot.parts))
        };
        let (mut constants, mut steps, mut free, mut registers) =
            (Vec::new(), Vec::new(), Vec::new(), 0);
        for (id, node) in nodes() {
            let bits = match node.op {
                Op::Number => Some(numbers[usize::from(node.arguments[0])]),
                Op::Literal => Some(graph.literals[usize::from(node.arguments[0])]),
                _ => None,
            };
            let register = free.pop_if(|_| bits.is_none()).unwrap_or(registers);
            (uses[id].0, registers) = (register, registers.max(register + 1));
            if let Some(bits) = bits {
                constants.push((register, node.result, bits));
                uses[id].1 = usize::MAX;
                continue;
            }
            let (mut placed, mut operands) = (*node, [node.result; 3]);
            for (at, own) in node.operands().iter().map(|&own| usize::from(own)).enumerate() {
                placed.arguments[at..].fill(uses[own].0 as Id);
                operands[at..].fill(graph.nodes[own].result);
                if uses[own].1 == id {
                    uses[own].1 = usize::MAX;
                    free.push(uses[own].0);
                }
            }
            let output = written()
                .zip(results)
                .find(|&(_, &result)| usize::from(result) == id)
                .map(|(slot, _)| slot);
            steps.push(Step { node: placed, operands, register, output });
        }
        let results = results.iter().map(|&id| uses[usize::from(id)].0).collect();
        let widest = nodes().map(|(_, node)| node.result.words()).max().unwrap_or(1);
        Self { memory, source, constants, steps, registers, widest, results }
    }

    /// Elements in a register of a map, which is as large in bytes whatever they are.
    pub fn block(&self) -> usize {
        2 * BLOCK / self.widest
    }

    /// Elements that are worth handing to another thread.
    pub fn share(&self) -> usize {
        let is_dear =
            |step: &Step| matches!(step.node.op, Op::Call(builtin) if !builtin.is_cheap());
        if self.source.is_some() || self.steps.iter().any(is_dear) {
            PARALLEL_ELEMENTS / 4
        } else {
            PARALLEL_ELEMENTS
        }
    }
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct CacheLine(#[allow(dead_code, reason = "it is read through `places`")] [u64; 8]);

pub(super) struct Machine<'a> {
    pub program: &'a Program<'a>,
    /// The registers, one after another.
    lines: Vec<CacheLine>,
    /// Elements in a register, and the lines from one to the next.
    width: usize,
    pitch: usize,
    /// Where each register's values are: in `lines`, or in an operand's own block.
    places: Vec<*mut u32>,
    reader: Reader,
    /// The words of each sample of each element of the block.
    samples: Vec<u32>,
}

// SAFETY: its places point into its own registers, or into blocks that only its user may touch.
unsafe impl Send for Machine<'_> {}

impl<'a> Machine<'a> {
    /// For blocks out of so many elements.
    pub fn new(program: &'a Program<'a>, elements: usize) -> Self {
        let width = elements.min(program.block());
        // An odd pitch keeps registers from sharing the sets of the cache.
        let pitch = (width * program.widest).div_ceil(16) | 1;
        let mut lines = vec![CacheLine([0; 8]); program.registers * pitch];
        for &(register, own, bits) in &program.constants {
            let repeated = if own.words() == 1 { bits << 32 | bits } else { bits };
            lines[register * pitch..][..pitch].fill(CacheLine([repeated; 8]));
        }
        let start = lines.as_mut_ptr();
        let places = (0..program.registers)
            .map(|register| start.wrapping_add(register * pitch).cast())
            .collect();
        let (reader, samples) = Default::default();
        Self { program, lines, width, pitch, places, reader, samples }
    }

    fn draw(&mut self, source: &HostSamples, line: usize, block: Range<usize>) {
        let memory = self.program.memory;
        let (at, slot) = memory
            .slots()
            .enumerate()
            .find(|(_, slot)| slot.role == Role::Random)
            .expect("it has a slot");
        let (stride, parts, words) =
            (memory.geometry.along[0].strides[at] as usize, slot.parts, slot.words());
        self.samples.clear();
        memory.for_each_run(at, line, block, |offset, places| {
            let together = if stride * parts <= LONGEST_GAP { places.len() } else { 1 };
            for first in
                (0..places.len()).step_by(together).map(|place| offset as usize + place * stride)
            {
                let made =
                    self.reader.read(source, first * parts, ((together - 1) * stride + 1) * parts);
                match stride {
                    1 => self.samples.extend_from_slice(made),
                    _ => self.samples.extend(
                        (0..together).flat_map(|place| &made[place * stride * words..][..words]),
                    ),
                }
            }
        });
    }

    /// Works out a block of a line, and writes it to any outputs.
    ///
    /// # Safety
    ///
    /// No other thread may touch that block of the outputs.
    pub unsafe fn run(&mut self, line: usize, block: Range<usize>) {
        let (Program { memory, steps, source, .. }, length) = (self.program, block.len());
        assert!(length <= self.width && memory.has(line, &block));
        if let Some(source) = source {
            self.draw(source, line, block.clone());
        }
        for &Step { node, operands, register, output } in steps {
            // An operand that is updated is copied, since its old values must outlast the new ones.
            let (at, part) = (usize::from(node.arguments[0]), usize::from(node.arguments[1]));
            let is_input = node.op == Op::Input;
            let slot = if is_input {
                Some(at).filter(|&at| memory.slot(at).role == Role::Read)
            } else {
                output
            };
            let in_place = slot.and_then(|slot| memory.contiguous(slot, line, block.clone()));
            self.places[register] = in_place
                .unwrap_or(self.lines.as_mut_ptr().wrapping_add(register * self.pitch).cast());
            if is_input && in_place.is_some() {
                continue;
            }
            // SAFETY: it is a register or an output's block. No value that is still needed is there.
            let result = unsafe {
                std::slice::from_raw_parts_mut(self.places[register], length * node.result.words())
            };
            if is_input {
                self.load([at, part], line, block.clone(), result);
            } else {
                let values =
                    |k: usize| self.register(node.arguments[k].into(), operands[k], length);
                apply(
                    node.op,
                    [node.result, operands[2]],
                    [values(0), values(1), values(2)],
                    result,
                );
            }
        }
        let mut results = &self.program.results[..];
        for (at, slot) in memory.slots().enumerate().filter(|(_, slot)| slot.role.is_written()) {
            let parts = results.split_off(..slot.parts).expect("each part has a result");
            if memory.contiguous(at, line, block.clone()) == Some(self.places[parts[0]]) {
                continue;
            }
            with_type!([Type::U32, Type::U64][slot.part.words() - 1], W => {
                let values = |part: usize| cast_slice::<_, W>(self.register(parts[part], slot.part, length));
                // SAFETY: the slot is written, and the caller vouches for the block.
                vectorised!(unsafe {
                    match slot.parts {
                        1 => memory.store(at, block.clone(), [values(0)]),
                        _ => memory.store(at, block.clone(), [values(0), values(1)]),
                    }
                })
            }; U32 u32, U64 u64);
        }
    }

    fn load(&self, [at, part]: [usize; 2], line: usize, block: Range<usize>, values: &mut [u32]) {
        let (memory, slot) = (self.program.memory, self.program.memory.slot(at));
        match (slot.role, slot.part.words()) {
            (Role::Index, _) => memory.for_each_run(at, line, block, |offset, places| {
                let (stride, indices) =
                    (memory.geometry.along[0].strides[at], cast_slice_mut::<_, i64>(values));
                (0..)
                    .zip(&mut indices[places])
                    .for_each(|(step, index)| *index = (offset + step * stride) as i64);
            }),
            (Role::Random, _) if slot.parts == 1 => values.copy_from_slice(&self.samples),
            (Role::Random, words) => {
                for (value, sample) in values
                    .chunks_exact_mut(words)
                    .zip(self.samples[part * words..].chunks(slot.words()))
                {
                    (value[0], value[words - 1]) = (sample[0], sample[words - 1]);
                }
            }
            (_, 1) => vectorised!(memory.load::<u32>([at, part], line, block, values)),
            _ => vectorised!(memory.load::<u64>([at, part], line, block, cast_slice_mut(values))),
        }
    }

    /// The words of a value that has been worked out for a block of this length.
    fn register(&self, register: usize, own: Type, length: usize) -> &[u32] {
        // SAFETY: its place is a register or that block of an operand, and holds values of this type.
        unsafe { std::slice::from_raw_parts(self.places[register], length * own.words()) }
    }

    /// Works out a block of a reduction's line, and gives each channel's values.
    pub fn channels<V: Element>(&mut self, line: usize, block: Range<usize>) -> ArrayVec<&[V], 3> {
        // SAFETY: a reduction has no outputs of this kind.
        unsafe { self.run(line, block.clone()) };
        self.program
            .results
            .iter()
            .map(|&register| cast_slice(self.register(register, Type::of::<V>(), block.len())))
            .collect()
    }
}
