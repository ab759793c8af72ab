//! Random numbers in `f32` and `f64`.
//!
//! An engine, seed and distribution give the same bits on every device, however the request is cut
//! into calls. `docs/rng.md` defines the streams.

mod cpu;
mod distribution;
mod elementary;
mod philox;

pub use distribution::{Distribution, Gaussian, Uniform};
pub use elementary::Sample;
pub use philox::Philox4x32x10;

use distribution::Sampler;
use omnimath_backends::routine::{Argument, Call, OperandMut, Resident};
use omnimath_backends::{Output, Queue, Result};
use omnimath_kernels::families::Generate;
use omnimath_kernels::tuning;
use philox::Run;

/// Fills `output` in row-major order of its indices, whatever its strides, and advances `engine`.
///
/// ```
/// # use omnimath_backends::*;
/// # use omnimath_rng::{self as rng, *};
/// # let q = Queue::new(&Device::best()?)?;
/// let normal = Gaussian::new(0.0f32, 1.0)?;
/// let (mut whole, mut parts) = ([0.0; 5], [0.0; 5]);
/// rng::generate(&q, normal, &mut Philox4x32x10::new(42), &mut whole)?;
///
/// let mut engine = Philox4x32x10::new(42);
/// rng::generate(&q, normal, &mut engine, &mut parts[..3])?;
/// rng::generate(&Queue::new(&Device::cpu())?, normal, &mut engine, &mut parts[3..])?;
/// assert_eq!(whole, parts);
/// # Ok::<(), Error>(())
/// ```
pub fn generate<T: Sample>(
    queue: &Queue,
    distribution: impl Distribution<T>,
    engine: &mut Philox4x32x10,
    mut output: impl Output<T>,
) -> Result<()> {
    let call = Call::computing::<T>(queue, "generate")?;
    generate_operand(call, &distribution, engine, &mut call.output("output", &mut output)?)
}

fn generate_operand<T: Sample, S: Sampler<T>>(
    call: Call,
    sampler: &S,
    engine: &mut Philox4x32x10,
    output: &mut OperandMut<T>,
) -> Result<()> {
    if output.is_empty() {
        return Ok(());
    }
    let (run, advanced) = engine.run(size_of::<T>() / size_of::<u32>(), S::PAIRED, output.len());
    if call.is_cpu() {
        cpu::generate(sampler, &run, output.on_host()?.array());
    } else {
        let axes = output.shape().len();
        call.with_resident([output.overwrite().batched(axes)], |[output]| {
            launch(call, sampler, &run, output)
        })?;
    }
    *engine = advanced;
    Ok(())
}

fn launch<T: Sample, S: Sampler<T>>(
    call: Call,
    sampler: &S,
    run: &Run,
    output: Resident,
) -> Result<()> {
    let (length, stride) = (output.layout().len(), output.batch_stride());
    let kernel = Generate {
        draws: tuning::GENERATE_DRAWS,
        phase: run.phase,
        packed: stride == 1 && output.start().is_aligned_at(-(run.skip as isize)),
    };
    let group_size = call.info().fitting_group_size(tuning::GROUP_SIZE);
    let groups = (run.skip + length).div_ceil(group_size * kernel.draws * T::PRECISION.pack());
    let state = [run.key, run.counter as u64, (run.counter >> 64) as u64];
    let arguments = [
        Argument::fields(&state),
        Argument::fields(sampler.parameters()),
        Argument::size(run.skip),
        Argument::size(length),
        output.write(),
        Argument::stride(stride),
    ];
    // SAFETY: these are the parameters of generate.c, which writes `length` elements.
    unsafe {
        call.launch(
            &kernel.variant(T::PRECISION, group_size).with_operation(S::SOURCE),
            groups,
            &arguments,
        )
    }
}
