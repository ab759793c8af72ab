//! A graph as steps over registers, and one thread's run of them.

use super::arithmetic::apply;
use super::memory::Memory;
use crate::graph::{Graph, Id, Node, Op, Type, with_type};
use crate::trace::Role;
use arrayvec::ArrayVec;
use bytemuck::{cast_slice, cast_slice_mut};
use omnimath_backends::routine::PARALLEL_ELEMENTS;
use omnimath_backends::{Element, vectorised};
use omnimath_rng::inline::{Reader, Source};
use std::ops::Range;

/// Elements in a register. A dozen registers fit the first cache.
pub(super) const BLOCK: usize = 512;
/// Samples that are worth making and dropping, to save a skip.
const LONGEST_GAP: usize = 64;

struct Step {
    /// Its operands are registers.
    node: Node,
    /// Of its last operand.
    operand: Type,
    register: usize,
}

pub(super) struct Program<'a> {
    pub memory: &'a Memory,
    source: Option<&'a Source<'a>>,
    /// Each register that holds one, with its type and bits.
    constants: Vec<(usize, Type, u64)>,
    steps: Vec<Step>,
    registers: usize,
    results: Vec<usize>,
}

impl<'a> Program<'a> {
    pub fn new(
        graph: &Graph,
        numbers: &[u64],
        results: &[Id],
        memory: &'a Memory,
        source: Option<&'a Source<'a>>,
    ) -> Self {
        let live = graph.live(results);
        let nodes = || graph.nodes.iter().enumerate().filter(|&(id, _)| live[id]);
        // Each node's register, and the last node that needs it.
        let mut uses = vec![(0, 0); graph.nodes.len()];
        nodes().for_each(|(id, node)| {
            node.operands().iter().for_each(|&operand| uses[usize::from(operand)].1 = id)
        });
        results.iter().for_each(|&id| uses[usize::from(id)].1 = usize::MAX);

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
            let (mut placed, mut operand) = (*node, node.result);
            for (argument, own) in
                placed.arguments.iter_mut().zip(node.operands().iter().map(|&own| usize::from(own)))
            {
                (*argument, operand) = (uses[own].0 as Id, graph.nodes[own].result);
                if uses[own].1 == id {
                    uses[own].1 = usize::MAX;
                    free.push(uses[own].0);
                }
            }
            steps.push(Step { node: placed, operand, register });
        }
        let results = results.iter().map(|&id| uses[usize::from(id)].0).collect();
        Self { memory, source, constants, steps, registers, results }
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

pub(super) struct Machine<'a> {
    pub program: &'a Program<'a>,
    /// The registers, one after another.
    words: Vec<u64>,
    width: usize,
    reader: Reader,
    /// The words of each sample of each element of the block.
    samples: Vec<u32>,
}

impl<'a> Machine<'a> {
    /// For blocks out of so many elements.
    pub fn new(program: &'a Program<'a>, elements: usize) -> Self {
        let width = elements.min(BLOCK);
        let mut words = vec![0; program.registers * width];
        for &(register, own, bits) in &program.constants {
            words[register * width..][..width].fill(if own.words() == 1 {
                bits << 32 | bits
            } else {
                bits
            });
        }
        Self { program, words, width, reader: Reader::default(), samples: Vec::new() }
    }

    fn draw(&mut self, source: &Source, line: usize, block: Range<usize>) {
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

    /// Works out a block of a line.
    pub fn run(&mut self, line: usize, block: Range<usize>) {
        let (Program { memory, steps, source, .. }, width, length) =
            (self.program, self.width, block.len());
        if let Some(source) = source {
            self.draw(source, line, block.clone());
        }
        for &Step { node, operand, register } in steps {
            let (below, rest) = self.words.split_at_mut(register * width);
            let (own, above) = rest.split_at_mut(width);
            if node.op != Op::Input {
                let other =
                    |at: usize| match usize::from(node.arguments[at.min(node.op.arity() - 1)]) {
                        lower if lower < register => &below[lower * width..][..width],
                        higher => &above[(higher - register - 1) * width..][..width],
                    };
                apply(node.op, [node.result, operand], [other(0), other(1), other(2)], own, length);
                continue;
            }
            let [at, part, _] = node.arguments.map(usize::from);
            let slot = memory.slots().nth(at).expect("the node names a slot");
            match (slot.role, slot.part.words()) {
                (Role::Index, _) => {
                    memory.for_each_run(at, line, block.clone(), |offset, places| {
                        let stride = memory.geometry.along[0].strides[at];
                        (0..)
                            .zip(&mut own[places])
                            .for_each(|(step, index)| *index = (offset + step * stride) as u64);
                    })
                }
                (Role::Random, 1) if slot.parts == 1 => {
                    cast_slice_mut(own)[..length].copy_from_slice(&self.samples)
                }
                (Role::Random, words) => {
                    let samples = self.samples[part * words..].chunks(slot.words());
                    for (value, sample) in
                        cast_slice_mut::<_, u32>(own).chunks_exact_mut(words).zip(samples)
                    {
                        (value[0], value[words - 1]) = (sample[0], sample[words - 1]);
                    }
                }
                (_, 1) => vectorised!(memory.load::<u32>(
                    [at, part],
                    line,
                    block.clone(),
                    cast_slice_mut(own)
                )),
                _ => vectorised!(memory.load::<u64>([at, part], line, block.clone(), own)),
            }
        }
    }

    fn register<V: Element>(&self, register: usize, length: usize) -> &[V] {
        &cast_slice(&self.words[register * self.width..][..self.width])[..length]
    }

    /// The results of the last block, as a reducer takes them.
    pub fn channels<V: Element>(&self, length: usize) -> ArrayVec<&[V], 3> {
        self.program.results.iter().map(|&register| self.register(register, length)).collect()
    }

    /// Writes the results of the last block.
    ///
    /// # Safety
    ///
    /// No other thread may touch that block's elements.
    pub unsafe fn store(&self, block: Range<usize>) {
        let (memory, mut results) = (self.program.memory, self.program.results.iter());
        for (at, slot) in memory
            .slots()
            .enumerate()
            .filter(|(_, slot)| matches!(slot.role, Role::Written | Role::Updated))
        {
            for (part, &register) in results.by_ref().take(slot.parts).enumerate() {
                let word = if slot.part.words() == 1 { Type::U32 } else { Type::U64 };
                with_type!(word, W => {
                    // SAFETY: the slot is written, and the caller vouches for the block.
                    vectorised!(unsafe { memory.store::<W>([at, part], block.clone(), self.register(register, block.len())) })
                }; U32 u32, U64 u64);
            }
        }
    }
}
