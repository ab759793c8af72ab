//! Cumulative sums on the host.

use super::{BAND, Part};
use crate::expr::Expr;
use crate::graph::with_type;
use ndarray::{ArrayD, ArrayView1, ArrayViewD, ArrayViewMut1, ArrayViewMutD, Axis, Zip};
use omnimath_backends::Element;
use omnimath_backends::routine::PARALLEL_ELEMENTS;

const BLOCK: usize = 64;

fn added<T: Element>(mut a: T, b: T) -> T {
    with_type!(const { Expr::<T>::TYPE }, V => {
        let parts = bytemuck::cast_slice_mut::<T, V>(std::slice::from_mut(&mut a)).iter_mut();
        parts.zip(bytemuck::cast_slice(&[b])).for_each(|(a, &b)| *a = a.plus(b));
    });
    a
}

/// Sums of one block, of 64 blocks and so on are kept apart, so the error grows with the logarithm.
#[derive(Clone)]
struct Running<T> {
    levels: [T; 10],
    blocks: usize,
}

impl<T: Element> Running<T> {
    fn new() -> Self {
        Self { levels: [T::zeroed(); 10], blocks: 0 }
    }

    /// Goes on over whole blocks, or to the end of the line.
    fn take(&mut self, x: ArrayView1<T>, mut output: ArrayViewMut1<T>) {
        for (x, output) in
            x.axis_chunks_iter(Axis(0), BLOCK).zip(output.axis_chunks_iter_mut(Axis(0), BLOCK))
        {
            let (mut running, levels) = (None, &mut self.levels);
            let before = (self.blocks > 0).then(|| levels.iter().copied().reduce(added)).flatten();
            Zip::from(x).and(output).for_each(|&x, sum| {
                let own = *running.insert(running.map_or(x, |running| added(running, x)));
                *sum = before.map_or(own, |before| added(before, own));
            });
            self.blocks += 1;
            let full = (self.blocks.trailing_zeros() / BLOCK.ilog2()) as usize;
            let terms = levels[..=full].iter().copied().chain(running);
            levels[full] = terms.reduce(added).expect("there is a level");
            levels[..full].fill(T::zeroed());
        }
    }
}

/// Along the last axis.
pub(crate) fn cumsum<T: Element>(x: ArrayViewD<T>, mut output: ArrayViewMutD<T>) {
    let (along, is_large) = (Axis(x.ndim() - 1), x.len() > PARALLEL_ELEMENTS);
    let distance = |axis: &Axis| x.stride_of(*axis).unsigned_abs();
    let others = || (0..along.0).map(Axis).filter(|&axis| x.len_of(axis) > 1);
    let interleaves = others().any(|axis| distance(&axis) < distance(&along));
    if !interleaves || x.len_of(along) <= BLOCK {
        let lines = Zip::from(x.lanes(along)).and(output.lanes_mut(along));
        let work = |x: ArrayView1<T>, output: ArrayViewMut1<T>| Running::new().take(x, output);
        return if is_large { lines.par_for_each(work) } else { lines.for_each(work) };
    }
    if x.len() / x.len_of(along) > BAND {
        let outer = others().max_by_key(distance).expect("there are several lines");
        let middle = x.len_of(outer) / 2;
        let (x, output) = (x.view().split_at(outer, middle), output.split_at(outer, middle));
        let (first, second) = (|| cumsum(x.0, output.0), || cumsum(x.1, output.1));
        if is_large {
            rayon::join(first, second);
        } else {
            first();
            second();
        }
        return;
    }
    // Lines that share the cache take their blocks in turn.
    let mut lines = ArrayD::from_elem(&x.shape()[..along.0], Running::new());
    for (x, mut output) in
        x.axis_chunks_iter(along, BLOCK).zip(output.axis_chunks_iter_mut(along, BLOCK))
    {
        Zip::from(&mut lines)
            .and(x.lanes(along))
            .and(output.lanes_mut(along))
            .for_each(Running::take);
    }
}
