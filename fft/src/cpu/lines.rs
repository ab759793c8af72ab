//! Hands the lines of an array to a function in dense blocks, on all cores.

use bytemuck::Pod;
use ndarray::{ArrayView2, ArrayViewD, ArrayViewMut2, ArrayViewMutD, Axis, Ix2, Zip};
use omnimath_backends::routine::PARALLEL_ELEMENTS;
use rayon::prelude::*;
use transpose::transpose;

/// Lines that lie side by side are taken at least this many at a time, to use whole cache lines.
const BLOCK_LINES: usize = 16;
/// A block of short lines is about this large, to stay in the nearest cache.
const BLOCK_BYTES: usize = 16 << 10;

/// An input, unless the work is in place, and an output, with their lines along the last axis.
type Piece<'i, 'o, A, B> = (Option<ArrayViewD<'i, A>>, ArrayViewMutD<'o, B>);

/// A thread's scratch, its two blocks, and room to turn each.
type State<S, A, B> = (S, Vec<A>, Vec<B>, (Vec<A>, Vec<B>));

fn halves<'i, 'o, A, B>(
    (input, output): Piece<'i, 'o, A, B>,
) -> (Piece<'i, 'o, A, B>, Option<Piece<'i, 'o, A, B>>) {
    let batch = &output.shape()[..output.ndim() - 1];
    match batch.iter().position(|&length| length > 1).filter(|_| output.len() > PARALLEL_ELEMENTS) {
        Some(axis) => {
            let (axis, middle) = (Axis(axis), batch[axis] / 2);
            let (inputs, outputs) =
                (input.map(|input| input.split_at(axis, middle)), output.split_at(axis, middle));
            let (first, second) = inputs.unzip();
            ((first, outputs.0), Some((second, outputs.1)))
        }
        None => ((input, output), None),
    }
}

fn for_each_matrix<A, B>(
    (input, mut output): Piece<A, B>,
    visit: &mut impl FnMut(Option<ArrayView2<A>>, ArrayViewMut2<B>),
) {
    if output.ndim() == 2 {
        let input =
            input.map(|input| input.into_dimensionality::<Ix2>().expect("the ranks are equal"));
        return visit(input, output.into_dimensionality().expect("it has two axes"));
    }
    for (index, output) in output.outer_iter_mut().enumerate() {
        for_each_matrix(
            (input.as_ref().map(|input| input.index_axis(Axis(0), index)), output),
            visit,
        );
    }
}

fn copy_rows<E: Copy>(mut target: ArrayViewMut2<E>, source: ArrayView2<E>) {
    if let (Some(target), Some(source)) = (target.as_slice_mut(), source.as_slice()) {
        return target.copy_from_slice(source);
    }
    Zip::from(target.rows_mut()).and(source.rows()).for_each(|mut target, source| {
        match (target.as_slice_mut(), source.as_slice()) {
            (Some(target), Some(source)) => target.copy_from_slice(source),
            _ => Zip::from(target).and(source).for_each(|target, source| *target = *source),
        }
    });
}

/// Copies between a block and an array. Where the array's lines lie side by side, its runs are copied whole
/// and turned in `spare`, so that the processor has many of them in flight.
fn assign<E: Pod>(mut target: ArrayViewMut2<E>, source: ArrayView2<E>, spare: &mut Vec<E>) {
    let (lines, length) = source.dim();
    let is_across =
        |strides: &[isize]| lines > 1 && strides[0].unsigned_abs() < strides[1].unsigned_abs();
    if is_across(source.strides())
        && let Some(target) = target.as_slice_mut()
    {
        copy_rows(block(spare, (length, lines)), source.t());
        transpose(&spare[..target.len()], target, lines, length);
    } else if is_across(target.strides())
        && let Some(source) = source.as_slice()
    {
        let mut runs = block(spare, (length, lines));
        transpose(source, runs.as_slice_mut().expect("a block is dense"), length, lines);
        copy_rows(target.reversed_axes(), runs.view());
    } else {
        copy_rows(target, source);
    }
}

fn block<E: Pod>(memory: &mut Vec<E>, shape: (usize, usize)) -> ArrayViewMut2<'_, E> {
    memory.resize(memory.len().max(shape.0 * shape.1), E::zeroed());
    ArrayViewMut2::from_shape(shape, memory).expect("the memory is large enough")
}

/// Calls `work(scratch, inputs, outputs)` on runs of whole lines along `axis`. It may spoil the
/// inputs, which are a copy. With no `input` they are the output's, and the two types are one.
pub(super) fn map_lines<A: Pod + Send + Sync, B: Pod + Send + Sync, S>(
    axis: usize,
    input: Option<ArrayViewD<A>>,
    output: ArrayViewMutD<B>,
    new_scratch: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, &mut [A], &mut [B]) + Sync,
) {
    let mut order: Vec<_> = (0..output.ndim()).collect();
    order.sort_by_key(|&other| {
        let stride = output.strides()[other].unsigned_abs();
        (other == axis, output.shape()[other] > 1, std::cmp::Reverse(stride))
    });
    let input = input.map(|input| input.permuted_axes(&order[..]).insert_axis(Axis(0)));
    let output = output.permuted_axes(order).insert_axis(Axis(0));
    let is_large = output.len() > PARALLEL_ELEMENTS;

    let new_state = || (new_scratch(), Vec::<A>::new(), Vec::<B>::new(), (Vec::new(), Vec::new()));
    let run =
        |(scratch, inputs, outputs, spare): &mut State<S, A, B>, piece| {
            for_each_matrix(
                piece,
                &mut |input: Option<ArrayView2<A>>, mut output: ArrayViewMut2<B>| {
                    let is_dense = output.strides()[1] == 1
                        && input.is_none_or(|input| input.strides()[1] == 1);
                    let lines = (BLOCK_BYTES / (output.ncols() * size_of::<B>()))
                        .max(if is_dense { 1 } else { BLOCK_LINES });
                    let mut input_blocks =
                        input.as_ref().map(|input| input.axis_chunks_iter(Axis(0), lines));
                    for mut output in output.axis_chunks_iter_mut(Axis(0), lines) {
                        let count = match input_blocks.as_mut().and_then(Iterator::next) {
                            Some(input) => {
                                assign(block(inputs, input.dim()), input, &mut spare.0);
                                input.len()
                            }
                            None => {
                                inputs.resize(inputs.len().max(output.len()), A::zeroed());
                                let copy = ArrayViewMut2::from_shape(
                                    output.dim(),
                                    bytemuck::cast_slice_mut(inputs),
                                );
                                assign(
                                    copy.expect("the memory is large enough"),
                                    output.view(),
                                    &mut spare.1,
                                );
                                output.len()
                            }
                        };
                        if let Some(output) = output.as_slice_mut() {
                            work(scratch, &mut inputs[..count], output);
                        } else {
                            let mut results = block(outputs, output.dim());
                            work(
                                scratch,
                                &mut inputs[..count],
                                results.as_slice_mut().expect("a block is dense"),
                            );
                            assign(output, results.view(), &mut spare.1);
                        }
                    }
                },
            );
        };
    if is_large {
        rayon::iter::split((input, output), halves).for_each_init(new_state, run);
    } else {
        run(&mut new_state(), (input, output));
    }
}
