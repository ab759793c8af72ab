//! The CPU device: an interpreter that takes a block of elements through each operation in turn.

mod arithmetic;
mod gather;
mod machine;
mod memory;
mod scan;

pub(crate) use arithmetic::Part;
pub(crate) use gather::{gather, position};
pub(crate) use scan::cumsum;

use crate::geometry::{Geometry, count, offset_at};
use crate::reduce::{Reducer, Reduction, Results};
use crate::trace::{Extent, Role, Trace};
use machine::{BLOCK, Machine, Program};
use memory::Memory;
use omnimath_backends::Result;
use rayon::prelude::*;
use std::ops::Range;

/// Lines whose blocks are taken in turn where they interleave, so that they share the cache.
const BAND: usize = 64;
/// Elements up to which a line costs less than starting the interpreter on it, so that a block takes several.
const SHORT_LINE: usize = 32;

fn with_program(
    trace: Trace,
    shape: &[usize],
    is_kept: impl Fn(usize) -> bool,
    joins_lines: bool,
    work: impl Fn(&Program),
) -> Result<()> {
    let Trace { operands, samples, mut graph, numbers, results, .. } = trace;
    graph.join_products();
    let arrays = || {
        operands.iter().map(|operand| {
            if let Extent::Array(array) = &operand.extent { Some(array) } else { None }
        })
    };
    let reached = arrays()
        .map(|array| array.map(|array| array.on_host()).transpose())
        .collect::<Result<Vec<_>>>()?;
    let mut geometry =
        Geometry::new(&operands, arrays().flatten().map(|array| array.layout()), shape, is_kept);
    if joins_lines {
        // The last slot is that of the results.
        geometry.join_lines(operands.len() - 1);
    }
    let starts = reached
        .iter()
        .map(|array| array.as_ref().map_or(std::ptr::null_mut(), |(start, _)| *start));
    // SAFETY: the geometry is that of these arrays, which the operands borrow and `reached` pins.
    let memory =
        unsafe { Memory::new(starts.zip(operands.iter().map(|operand| operand.slot)), geometry) };
    match samples {
        Some(mut samples) => samples.on_host(&mut |source| {
            work(&Program::new(&graph, &numbers, &results, &memory, Some(source)))
        }),
        None => {
            work(&Program::new(&graph, &numbers, &results, &memory, None));
            Ok(())
        }
    }
}

fn pieces(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    range.clone().step_by(size).map(move |start| start..range.end.min(start + size))
}

/// Calls `work` on pieces of a range, on all cores if there are several.
fn in_shares(length: usize, share: usize, work: impl Fn(Range<usize>) + Sync) {
    if length <= share {
        return work(0..length);
    }
    (0..length.div_ceil(share))
        .into_par_iter()
        .for_each(|at| work(at * share..length.min((at + 1) * share)));
}

pub(crate) fn map(trace: Trace, shape: &[usize]) -> Result<()> {
    with_program(
        trace,
        shape,
        |_| false,
        false,
        |program| {
            in_shares(count(&program.memory.geometry.along), program.share(), |share| {
                let mut machine = Machine::new(program, share.len());
                for block in pieces(share, program.block()) {
                    // SAFETY: no other share has these elements.
                    unsafe { machine.run(0, block) };
                }
            });
        },
    )
}

/// The partials of some lines over a range, halved as a tree whose shape no thread changes.
fn partials<R: Reducer>(
    machine: &mut Machine,
    reducer: &R,
    lines: &[usize],
    range: Range<usize>,
    totals: &mut Vec<R::Partial>,
) {
    if range.len() <= BLOCK {
        for &line in lines {
            totals.push(reducer.summarise(&machine.channels(line, range.clone())));
        }
        return;
    }
    let (program, middle, first) =
        (machine.program, range.start + range.len().div_ceil(2 * BLOCK) * BLOCK, totals.len());
    if range.len() * lines.len() > 2 * program.share() {
        let mut later = Vec::new();
        rayon::join(
            || partials(machine, reducer, lines, range.start..middle, totals),
            || {
                partials(
                    &mut Machine::new(program, BLOCK),
                    reducer,
                    lines,
                    middle..range.end,
                    &mut later,
                )
            },
        );
        totals.append(&mut later);
    } else {
        partials(machine, reducer, lines, range.start..middle, totals);
        partials(machine, reducer, lines, middle..range.end, totals);
    }
    for at in first..first + lines.len() {
        totals[at] = reducer.merge(totals[at], totals[at + lines.len()]);
    }
    totals.truncate(first + lines.len());
}

/// Gives `write` the total of each line of `length`, where the first line runs on through all the others.
fn of_short_lines<R: Reducer>(
    program: &Program,
    reducer: &R,
    length: usize,
    write: impl Fn(usize, &R::Partial) + Sync,
) {
    let band = BLOCK / length;
    in_bands(program, length, band, |share| {
        let mut machine = Machine::new(program, length * share.len().min(band));
        for band in pieces(share, band) {
            let all = machine.channels(0, band.start * length..band.end * length);
            let mut own = all.clone();
            for (number, line) in band.enumerate() {
                for (own, all) in own.iter_mut().zip(&all) {
                    *own = &all[number * length..][..length];
                }
                write(line, &reducer.summarise(&own));
            }
        }
    });
}

/// The same for lines that are apart, less any that the slot of a `selection` leaves out.
fn of_lines<R: Reducer>(
    program: &Program,
    reducer: &R,
    length: usize,
    selection: Option<usize>,
    write: impl Fn(usize, &R::Partial) + Sync,
) {
    let memory = program.memory;
    let band = if memory.geometry.are_lines_fastest() { BAND } else { 1 };
    let is_selected = |&line: &usize| selection.is_none_or(|slot| memory.is_selected(slot, line));
    in_bands(program, length, band, |share| {
        let (mut machine, mut lines, mut totals) =
            (Machine::new(program, length), Vec::new(), Vec::new());
        for band in pieces(share, band) {
            lines.clear();
            totals.clear();
            lines.extend(band.filter(is_selected));
            partials(&mut machine, reducer, &lines, 0..length, &mut totals);
            lines.iter().zip(&totals).for_each(|(&line, total)| write(line, total));
        }
    });
}

/// Shares out lines of `length`, in multiples of `band`.
fn in_bands(program: &Program, length: usize, band: usize, work: impl Fn(Range<usize>) + Sync) {
    let share = (program.share() / length).max(1).next_multiple_of(band);
    in_shares(count(&program.memory.geometry.lines), share, work);
}

pub(crate) fn reduce<R: Reducer>(
    Reduction { trace, shape, over, length, .. }: Reduction,
    reducer: &R,
    results: Results,
) -> Result<()> {
    let output = trace.operands.len() - 1;
    let selection = trace.operands.iter().position(|operand| operand.slot.role == Role::Selection);
    let stride = results.stride(trace.operands[output].layout().expect("the output is an array"));
    let is_short = length <= SHORT_LINE && selection.is_none();
    let work = |program: &Program| {
        let memory = program.memory;
        let write = |line: usize, total: &R::Partial| {
            let offset = offset_at(&memory.geometry.lines, output, line);
            for at in 0..results.codes.len() {
                let result = reducer.finish(total, length, at);
                // SAFETY: no other share has this line, and the output has a place for each code.
                unsafe { memory.put(output, offset, at as isize * stride, result) };
            }
        };
        match is_short {
            true => of_short_lines(program, reducer, length, write),
            false => of_lines(program, reducer, length, selection, write),
        }
    };
    with_program(trace, &shape, |axis| over.keeps(axis), is_short, work)
}
