//! Transforms of slabs.

use crate::harness::{World, distances, epsilon, noise, part_of};
use ndarray::{Array3, ArrayRef3, Axis, Order, ShapeBuilder, s};
use num_complex::Complex;
use omnimath::distributed::{Block, Fft, Group, RealFft};
use omnimath::fft::{self, Norm};
use omnimath::{Buffer, Capabilities, Real, Restrictions, Result, Scalar, Usm, UsmKind};

const AXES: [usize; 3] = [0, 1, 2];
/// It splits unevenly over 2, 3 and 4 ranks along both axes.
const UNEVEN: [usize; 3] = [7, 5, 6];

/// Both results may be off by the documented eps·√(log₂ n), in relative L2 error.
#[track_caller]
fn assert_close<T: Scalar>(world: &World, own: &ArrayRef3<T>, whole: &Array3<T>, block: &Block<3>) {
    let squares = world.gathered(distances(own, &part_of(whole, block)).pow2().sum());
    let error = squares.iter().sum::<f64>().sqrt();
    let size = whole.iter().map(|x| x.to_c64().norm_sqr()).sum::<f64>().sqrt();
    let bound = 2.0 * epsilon::<T>() * (2.0 * whole.len() as f64).log2().sqrt() * size;
    assert!(error <= bound, "{block:?}: the error is {error:e}, above {bound:e}");
}

/// Each direction gets noise, so that the real one's ignored imaginary parts are there to ignore.
macro_rules! comparisons {
    ($($name:ident: $plan:ident, $signal:ty, $forward:ident, $backward:ident;)*) => {$(
        fn $name<T: Real>(world: &World, group: &Group, shape: [usize; 3], axis: Axis) -> Result<()> {
            let (q, mut plan) = (group.queue(), $plan::<T>::new(group, shape, axis)?);
            let (points, bins) = (plan.signal_block(), plan.spectrum_block());
            assert_eq!((&points, &bins), (&group.slab(shape, Axis(0))?, &group.slab(bins.whole, axis)?));
            for (seed, norm) in (0..).zip([Norm::Backward, Norm::Ortho, Norm::Forward]) {
                let (signal, mut spectrum) = (noise::<$signal, _>(seed, shape), Array3::zeros(bins.whole));
                let (input, mut output) = (part_of(&signal, &points), Array3::zeros(bins.shape()));
                fft::$forward(q, &signal, AXES, norm, &mut spectrum)?;
                plan.forward(&input, norm, &mut output)?;
                assert_close(world, &output, &spectrum, &bins);

                let (spectrum, mut signal) = (noise(seed, bins.whole), Array3::zeros(shape));
                let (input, mut output) = (part_of(&spectrum, &bins), Array3::zeros(points.shape()));
                fft::$backward(q, &spectrum, AXES, norm, &mut signal)?;
                plan.backward(&input, norm, &mut output)?;
                assert_close(world, &output, &signal, &points);
            }
            Ok(())
        }
    )*};
}

comparisons! {
    compare_complex: Fft, Complex<T>, fft, ifft;
    compare_real: RealFft, T, rfft, irfft;
}

pub fn transforms_match_one_device(world: &World) -> Result<()> {
    let group = &world.group;
    for axis in [Axis(1), Axis(0)] {
        compare_complex::<f32>(world, group, UNEVEN, axis)?;
        compare_real::<f64>(world, group, UNEVEN, axis)?;
    }
    // Ranks with no planes, no lines, or neither.
    compare_complex::<f64>(world, group, [2, 3, 4], Axis(1))?;
    compare_real::<f32>(world, group, [3, 1, 5], Axis(0))?;
    // Messages that MPI cannot send ahead of their receipt.
    compare_complex::<f32>(world, group, [64, 64, 64], Axis(1))
}

pub fn any_memory_and_layout_serves(world: &World) -> Result<()> {
    let (q, norm) = (world.group.queue(), Norm::Backward);
    let mut plan = Fft::<f32>::new(&world.group, UNEVEN, Axis(1))?;
    let (points, bins) = (plan.signal_block(), plan.spectrum_block());
    let (signal, mut spectrum) = (noise(1, UNEVEN), Array3::zeros(UNEVEN));
    fft::fft(q, &signal, AXES, norm, &mut spectrum)?;
    let own = part_of(&signal, &points);

    let input = Usm::copy_of(q, &own)?;
    let mut output = Usm::zeros_with(q, bins.shape(), UsmKind::Device, Order::ColumnMajor)?;
    plan.forward(&input, norm, &mut output)?;
    assert_close(world, &output.to_array(q)?, &spectrum, &bins);
    assert_eq!(input.to_array(q)?, own);

    let mut back = Buffer::zeros(points.shape())?;
    plan.backward(&output, norm, &mut back)?;
    assert_close(world, &back.as_array()?, &signal, &points);
    assert_close(world, &output.to_array(q)?, &spectrum, &bins);

    let ([a, b, c], untouched) = (bins.shape(), Complex::new(9.0, 9.0));
    let mut spaced = Array3::from_elem((a, b, 2 * c).f(), untouched);
    plan.forward(Buffer::from(own), norm, spaced.slice_mut(s![..;-1, .., ..;2]))?;
    assert_close(world, &spaced.slice(s![..;-1, .., ..;2]), &spectrum, &bins);
    assert!(spaced.slice(s![.., .., 1..;2]).iter().all(|&gap| gap == untouched));
    Ok(())
}

/// The pieces that keep a message within MPI's counts are as large as the least workspace.
pub fn messages_go_in_pieces_and_without_pinned_memory(world: &World) -> Result<()> {
    let (without, workspace_bytes) = (Capabilities::HOST_USM, Some(100));
    let limits = Restrictions { without, workspace_bytes, ..Restrictions::default() };
    compare_complex::<f32>(world, &world.with_last_restricted(limits)?, UNEVEN, Axis(0))
}
