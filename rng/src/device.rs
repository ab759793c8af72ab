//! The law's half of a launch. Each engine supplies the other.

use crate::draws::{Lattice, Reserve};
use crate::sampler::{Description, Effort};
use crate::stream::{Core, Run, Stream};
use arrayvec::ArrayVec;
use omnimath_backends::Result;
use omnimath_backends::routine::{Argument, Call, Place, Resident};
use omnimath_kernels::families::rng::Generate;
use omnimath_kernels::{Format, Operation, Types};
use std::any::TypeId;

/// A vector on the device.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    pub start: Place<'a>,
    pub stride: isize,
    pub length: usize,
    pub format: Format,
}

impl<'a> Target<'a> {
    /// Of elements that one stride steps through.
    pub fn of<T: 'static>(output: Resident<'a>) -> Self {
        let format = match TypeId::of::<T>() {
            id if id == TypeId::of::<f32>() => Format::F32,
            id if id == TypeId::of::<f64>() => Format::F64,
            _ if size_of::<T>() == 4 => Format::I32,
            _ => Format::I64,
        };
        let (start, stride) = (output.start(), output.batch_stride());
        Self { start, stride, length: output.layout().len(), format }
    }
}

/// A fill that an engine is to launch.
pub struct Job<'a> {
    pub(crate) call: Call<'a>,
    law: &'a Description<'a>,
    table: Argument<'a>,
    run: &'a Run,
    lattice: Lattice,
    target: Target<'a>,
}

/// How a job is cut up. A work-item makes a batch at a time.
#[derive(Clone, Copy)]
pub(crate) struct Batches {
    samples: usize,
    /// Of each.
    pub words: usize,
    pub count: usize,
}

/// An engine's kernel, with the constants that its source describes.
pub(crate) struct Launch {
    pub source: &'static Operation,
    pub batches: Batches,
    pub phase: usize,
    pub span: usize,
    pub group_size: usize,
    pub groups: usize,
}

impl Job<'_> {
    /// The words that the engine must pass over.
    pub(crate) fn spent(&self) -> u64 {
        self.run.spent
    }

    pub(crate) fn effort(&self) -> Effort {
        self.law.effort
    }

    /// Batches of at least so many words, a power of two.
    pub(crate) fn batches(&self, least_words: usize) -> Batches {
        let widest_store = 16 / self.target.format.bytes();
        let wanted = if self.law.effort == Effort::Retrying { 1 } else { widest_store };
        let samples = wanted.max(least_words / self.run.sample_words);
        let (words, count) = (samples * self.run.sample_words, self.run.end.div_ceil(samples));
        Batches { samples, words, count }
    }

    /// # Safety
    ///
    /// `own` must be the parameters that follow `FILL_PARAMETERS` in the engine's kernel.
    pub(crate) unsafe fn launch(&self, launch: Launch, own: &[Argument]) -> Result<()> {
        let (Self { law, run, target, .. }, real) = (self, self.law.precision.real());
        let kernel = Generate {
            lattice: self.lattice as usize,
            draw_words: run.draw_words,
            draws: law.usage.draws(),
            paired: law.paired,
            law: law.law,
            guarded: law.guarded,
            effort: law.effort as usize,
            samples: launch.batches.samples,
            packed: law.effort != Effort::Retrying
                && target.stride == 1
                && target.start.is_aligned_at(-(run.skip as isize)),
            phase: launch.phase,
            span: launch.span,
        };
        let types = Types { input: real, scalar: real, output: target.format };
        let variant = kernel.variant(types, launch.group_size).with_operation(law.source);
        let Reserve { keys: [key, next_key], position } = run.reserve;
        let request =
            [key, next_key, position, run.skip as u64, run.end as u64, target.stride as u64];
        let mut arguments = ArrayVec::<_, 12>::from_iter([
            Argument::fields(&request),
            Argument::fields(law.parameters),
            self.table,
            target.start.write(),
        ]);
        arguments.extend(own.iter().copied());
        // SAFETY: these are the `FILL_PARAMETERS` of batches.h, which keeps to the target's elements.
        unsafe {
            self.call.launch(&variant.with_operation(launch.source), launch.groups, &arguments)
        }
    }
}

/// Returns the reserve of the first sample. There must be one.
pub(crate) fn fill(
    call: Call,
    stream: &mut Stream<dyn Core>,
    law: &Description,
    target: Target,
) -> Result<Reserve> {
    let run = stream.begin(law, target.length)?;
    let lattice = stream.core.lattice();
    let mut launch =
        |table: Argument| stream.core.launch(&Job { call, law, table, run: &run, lattice, target });
    match law.table {
        Some(table) => table.on_device(call, launch),
        None => launch(Argument::NULL),
    }?;
    stream.finish(&run);
    Ok(run.reserve)
}
