//! The law's half of a launch. Each engine supplies the other.

use crate::draws::{Lattice, Reserve};
use crate::sampler::{Description, Effort};
use crate::stream::{Core, Run, Stream};
use arrayvec::ArrayVec;
use omnimath_backends::routine::{Argument, Call, Place, Resident};
use omnimath_backends::{Element, Result};
use omnimath_kernels::families::rng::Generate;
use omnimath_kernels::{Format, Operation, Types, tuning};

pub(crate) fn format_of<T: Element>() -> Format {
    match (T::KIND, size_of::<T>()) {
        ('f', 4) => Format::F32,
        ('f', _) => Format::F64,
        (_, 4) => Format::I32,
        _ => Format::I64,
    }
}

impl Description<'_> {
    /// The kernel's constants, but for those of its batches.
    pub(crate) fn kernel(&self, lattice: Lattice, run: &Run, engine: Exposed) -> Generate {
        Generate {
            lattice: lattice as usize,
            draw_words: run.draw_words,
            draws: self.usage.draws(),
            paired: self.paired,
            law: self.law,
            guarded: self.guarded,
            effort: self.effort as usize,
            samples: 0,
            whole_stores: false,
            phase: engine.phase,
            span: engine.span,
        }
    }

    /// Gives `work` the law's table on the device, or null if it has none.
    pub(crate) fn with_table(
        &self,
        call: Call,
        work: impl FnOnce(Argument) -> Result<()>,
    ) -> Result<()> {
        match self.table {
            Some(table) => table.on_device(call, work),
            None => work(Argument::NULL),
        }
    }
}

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
    pub fn of<T: Element>(output: Resident<'a>) -> Self {
        let format = format_of::<T>();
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

/// An engine's source and the constants that it describes, with its state and its table.
#[derive(Clone, Copy)]
pub struct Exposed<'a> {
    pub(crate) source: &'static Operation,
    pub(crate) phase: usize,
    pub(crate) span: usize,
    pub(crate) arguments: &'a [Argument<'a>],
}

/// An engine's kernel.
pub(crate) struct Launch {
    pub kernel: &'static Operation,
    pub batches: Batches,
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
        let (widest, draws) = (16 / self.target.format.bytes(), self.law.usage.draws());
        let wanted = match self.law.effort {
            Effort::Retrying => 1,
            effort => tuning::rng::batch_samples(widest, effort == Effort::Branching, draws),
        };
        let samples = wanted.max(least_words / self.run.sample_words);
        let (words, count) = (samples * self.run.sample_words, self.run.end.div_ceil(samples));
        Batches { samples, words, count }
    }

    /// # Safety
    ///
    /// The engine's arguments must be the parameters that follow `FILL_PARAMETERS` in the engine's kernel.
    pub(crate) unsafe fn launch(&self, engine: Exposed, launch: Launch) -> Result<()> {
        let (Self { law, run, target, .. }, real) = (self, self.law.precision.real());
        let kernel = Generate {
            samples: launch.batches.samples,
            whole_stores: law.effort != Effort::Retrying
                && target.stride == 1
                && target.start.is_aligned_at(-(run.skip as isize)),
            ..law.kernel(self.lattice, run, engine)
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
        arguments.extend(engine.arguments.iter().copied());
        // SAFETY: these are the `FILL_PARAMETERS` of batches.h, which keeps to the target's elements.
        unsafe {
            self.call.launch(
                &variant.with_operation(engine.source).with_operation(launch.kernel),
                launch.groups,
                &arguments,
            )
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
    law.with_table(call, |table| {
        stream.core.launch(&Job { call, law, table, run: &run, lattice, target })
    })?;
    stream.finish(&run);
    Ok(run.reserve)
}
