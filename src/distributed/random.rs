//! One random fill, of which each rank makes its own block.

use super::agreement::terms;
use super::collective::Collective;
use super::{Block, Group};
use crate::rng::internal::PartialFill;
use crate::rng::{Distribution, Engine};
use crate::{Element, Output, Rank, Result};
use ndarray::{Dimension, Order};
use omnimath_backends::routine::{Call, Layout, OperandMut};
use std::any::type_name;

/// The place in the whole fill of a block's element whose index starts with `index`, and goes on
/// with zeros.
fn place<const N: usize>(block: &Block<N>, index: &[usize]) -> usize {
    let along = |axis: usize| block.ranges[axis].start + index.get(axis).unwrap_or(&0);
    (0..N).fold(0, |place, axis| place * block.whole[axis] + along(axis))
}

/// Fills each run of elements that follow each other in the whole array too.
fn fill_runs<T: Element, const N: usize>(
    call: Call,
    fill: &mut PartialFill<T>,
    block: &Block<N>,
    mut output: OperandMut<T>,
) -> Result<()> {
    if output.is_empty() {
        return Ok(());
    }
    let shape = block.shape();
    let last_cut = (0..N).rfind(|&axis| shape[axis] != block.whole[axis]).unwrap_or(0);
    ndarray::indices(&shape[..last_cut]).into_iter().try_for_each(|index| {
        let mut indices = index.slice().iter().enumerate();
        let run = indices.try_fold(output.lent(), |run, (axis, &at)| run.sliced(axis, at..at + 1));
        fill.fill(call, place(block, index.slice()), &mut run.expect("the index lies within it"))
    })
}

/// Fills `output` with this rank's `block` of what [`rng::generate`](crate::rng::generate) would put
/// in the whole array, bit for bit, and leaves `engine` where that call would. No samples are sent.
///
/// Every rank passes the same distribution, and an engine in the same state; only
/// [`PoissonV`](crate::rng::PoissonV) has just the means of this rank's elements. The blocks may be
/// any, if they cut no vector of a multivariate distribution. A failure leaves the engine as it was.
///
/// ```
/// # use omnimath::distributed::{self, Group, mpi};
/// # use omnimath::prelude::*;
/// # let universe = mpi::initialize_with_threading(mpi::Threading::Funneled).unwrap().0;
/// # let group = Group::new(&universe.world())?;
/// let (normal, block) = (Gaussian::new(0.0f32, 1.0)?, group.slab([101], Axis(0))?);
/// let (mut own, mut whole) = (Array1::zeros(block.shape()), [0.0; 101]);
/// distributed::generate(&group, normal, &mut Philox4x32x10::new(7), &block, &mut own)?;
/// rng::generate(group.queue(), normal, &mut Philox4x32x10::new(7), &mut whole)?;
/// assert_eq!(own.to_vec(), whole[block.ranges[0].clone()]);
/// # Ok::<(), omnimath::Error>(())
/// ```
pub fn generate<T: Element, const N: usize>(
    group: &Group,
    distribution: impl Distribution<T>,
    engine: &mut (impl Engine + ?Sized),
    block: &Block<N>,
    mut output: impl Output<T, Rank<N>>,
) -> Result<()> {
    let collective = Collective::new(group, "distributed::generate");
    let (call, Block { whole: shape, ranges }) = (collective.call, block);
    let (mut fill, output) = collective.open(|| {
        let whole = Layout::dense(shape, Order::RowMajor);
        let whole = whole.map_err(|reason| call.invalid("block", reason))?;
        let mut axes = ranges.iter().enumerate();
        let own = axes.try_fold(whole, |own, (axis, range)| own.sliced(axis, range.clone(), 1));
        let own = own.map_err(|reason| call.invalid("block", reason))?;
        let output = call.output("output", &mut output)?;
        call.expect_shape("output", output.shape(), own.shape())?;
        let fill = PartialFill::new(call, &distribution, engine, &whole, &own)?;
        let [distribution, state] = fill.digests();
        let terms = terms![
            "T": type_name::<T>(),
            "block": format_args!("of {shape:?}"),
            "engine": format_args!("in state {state:016x}"),
            "distribution": format_args!("distribution {distribution:016x}"),
        ];
        Ok(((fill, output), terms))
    })?;
    collective.close(fill_runs(call, &mut fill, block, output))?;
    fill.finish(engine)
}
