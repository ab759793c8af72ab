//! One call's checks, and its way to the host or a device.

use crate::cpu;
use crate::device::{FillLaunch, Target};
use crate::draws::Substream;
use crate::sampler::{Description, Effort, Sampler};
use crate::stream::{Core, Stream};
use ndarray::{ArrayViewD, IxDyn};
use omnimath_backends::routine::{Call, Layout, OperandMut, Resident, host_zeros};
use omnimath_backends::{Element, Result};
use omnimath_kernels::Precision;

/// Refuses `count` samples that the device, the engine or the distribution cannot give.
pub(crate) fn check(
    call: Call,
    stream: &Stream<dyn Core>,
    dist: &Description,
    count: usize,
) -> Result<()> {
    if dist.precision == Precision::Double {
        call.expect_f64()?;
    }
    match stream.core.words_left() {
        Some(_) if dist.effort == Effort::Retrying || dist.usage.draws() > 1 => Err(call.invalid(
            "engine",
            "it is quasi-random, but this distribution is not made by inverting one coordinate",
        )),
        Some(left) if left < count as u64 => Err(call.invalid(
            "output",
            format!("it has {count} elements, but the sequence ends after {left} more"),
        )),
        _ => dist.length.filter(|&means| means != count).map_or(Ok(()), |means| {
            Err(call
                .invalid("output", format!("it has {count} elements, but there are {means} means")))
        }),
    }
}

/// Runs one of two ways to write all of `output`, which see it as a vector in row-major order.
pub(crate) fn overwrite<T: Element, S: ?Sized>(
    call: Call,
    state: &mut S,
    output: &mut OperandMut<T>,
    on_host: impl FnOnce(&mut S, &mut [T]) -> Result<()>,
    on_device: impl FnOnce(&mut S, Resident) -> Result<()>,
) -> Result<()> {
    if output.is_empty() {
        return Ok(());
    }
    if !call.is_cpu() {
        let axes = output.shape().len();
        return call.with_resident([output.overwrite().batched(axes)], |[output]| {
            on_device(state, output)
        });
    }
    let mut output = output.on_host()?;
    let mut output = output.array::<IxDyn>();
    if let Some(output) = output.as_slice_mut() {
        return on_host(state, output);
    }
    let mut row_major = host_zeros(output.len())?;
    on_host(state, &mut row_major)?;
    let samples = ArrayViewD::from_shape(output.raw_dim(), &row_major).expect("the lengths agree");
    output.assign(&samples);
    Ok(())
}

omnimath_backends::precompiled! {
    /// Fills `output` with samples that do not depend on each other.
    pub(crate) fn fill<T: Element in [f32, f64, i32, i64, u32, u64]>(
        call: Call,
        stream: &mut Stream<dyn Core>,
        sampler: &dyn Sampler<T>,
        output: &mut OperandMut<T>,
    ) -> Result<()> = check_and_fill;
}

fn check_and_fill<T: Element>(
    call: Call,
    stream: &mut Stream<dyn Core>,
    sampler: &dyn Sampler<T>,
    output: &mut OperandMut<T>,
) -> Result<()> {
    let dist = sampler.describe();
    check(call, stream, &dist, output.len())?;
    overwrite(
        call,
        stream,
        output,
        |stream, output| cpu::fill(stream, sampler, output).map(drop),
        |stream, output| fill_on_device(call, stream, &dist, Target::of::<T>(output)).map(drop),
    )
}

/// The vectors of `size` in an output, which has them along its last axis or is flat.
pub(crate) fn count_vectors(call: Call, output: &Layout, size: usize) -> Result<usize> {
    match *output.shape() {
        [.., _, last] if last == size => Ok(output.len() / size),
        [] | [_] if output.len().is_multiple_of(size) => Ok(output.len() / size),
        ref shape => Err(call.invalid(
            "output",
            format!("its shape is {shape:?}, but a sample is a vector of {size}"),
        )),
    }
}

/// Returns the rejection substream of the first sample. There must be one.
pub(crate) fn fill_on_device(
    call: Call,
    stream: &mut Stream<dyn Core>,
    dist: &Description,
    target: Target,
) -> Result<Substream> {
    let run = stream.begin(dist, target.length)?;
    let lattice = stream.core.lattice();
    dist.on_device(call, |dist_parameters| {
        stream.core.launch(&FillLaunch { call, dist, dist_parameters, run: &run, lattice, target })
    })?;
    stream.finish(&run);
    Ok(run.substream)
}
