//! Hands the lines of an array to a function in dense blocks, on all cores.

use bytemuck::Pod;
use ndarray::{ArrayView2, ArrayViewD, ArrayViewMut2, ArrayViewMutD, Axis, Ix2, Zip};
use omnimath_backends::routine::PARALLEL_ELEMENTS;
use rayon::prelude::*;

/// Lines that lie side by side are taken at least this many at a time, to use whole cache lines.
const BLOCK_LINES: usize = 16;
/// A block of short lines is about this large, to stay in the nearest cache.
const BLOCK_BYTES: usize = 16 << 10;

/// An input, unless the work is in place, and an output, with their lines along the last axis.
type Piece<'i, 'o, A, B> = (Option<ArrayViewD<'i, A>>, ArrayViewMutD<'o, B>);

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

/// Copies along whichever axis is densest in the array that is not a block.
fn assign<E: Copy>(mut target: ArrayViewMut2<E>, source: ArrayView2<E>) {
    let is_across = |strides: &[isize]| strides[0].unsigned_abs() < strides[1].unsigned_abs();
    if source.nrows() > 1 && (is_across(target.strides()) || is_across(source.strides())) {
        Zip::from(target.columns_mut()).and(source.columns()).for_each(|target, source| {
            Zip::from(target).and(source).for_each(|target, source| *target = *source);
        });
    } else if let (Some(target), Some(source)) = (target.as_slice_mut(), source.as_slice()) {
        target.copy_from_slice(source);
    } else {
        target.assign(&source);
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

    let new_state = || (new_scratch(), Vec::<A>::new(), Vec::<B>::new());
    let run =
        |(scratch, inputs, outputs): &mut (S, Vec<A>, Vec<B>), piece| {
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
                                assign(block(inputs, input.dim()), input);
                                input.len()
                            }
                            None => {
                                inputs.resize(inputs.len().max(output.len()), A::zeroed());
                                let copy = ArrayViewMut2::from_shape(
                                    output.dim(),
                                    bytemuck::cast_slice_mut(inputs),
                                );
                                assign(copy.expect("the memory is large enough"), output.view());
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
                            assign(output, results.view());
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
