//! Random numbers inside one's own kernels: oneMKL's device API. `docs/rng.md` lists the functions.
//!
//! ```
//! # use omnimath_backends::{kernel::*, *};
//! # use omnimath_rng::{in_kernel, *};
//! # let q = Queue::new(&Device::best()?)?;
//! # if q.device().info().backend == Backend::Cpu { return Ok(()) }
//! let text = "KERNEL walk(GENERATOR(g), MEMORY(real, ends)) {
//!     BIND_GENERATOR(g); BIND(ends);
//!     skip_words(&g, global_id() * 100 * WORDS_PER_REAL);
//!     for (int step = 0; step < 100; step++) ends[global_id()] += random_gaussian(&g, 0, 1);
//! }";
//! let source = Source::new("walk.c", text).group_size(64).include(in_kernel::header::<Philox4x32x10>());
//! let (walk, mut engine, mut ends) = (source.build(&q, "walk")?, Philox4x32x10::new(1), [0.0f32; 64]);
//! // SAFETY: these are the kernel's parameters, with an end for each work-item of one group.
//! unsafe { walk.launch(&q, 64, [in_kernel::generator(&mut engine, 6400), Arg::update(&mut ends)]) }?;
//! # Ok::<(), Error>(())
//! ```

use crate::{Ars5, Mcg31m1, Mcg59, Mrg32k3a, Pcg64Dxsm, Philox4x32x10, Seekable};
use omnimath_backends::kernel::{Arg, Header};
use omnimath_backends::routine::Argument;
use omnimath_kernels::families::rng::*;
use omnimath_kernels::parameter::Parameter;
use omnimath_kernels::signatures::draws::GeneratorStart;
use omnimath_kernels::{Operation, Precision, Variant, tuning};
use std::sync::Arc;

/// An engine that a work-item can run by itself.
pub trait KernelEngine: Seekable + Default {
    #[doc(hidden)]
    const SOURCES: [&'static Operation; 2];
}

macro_rules! kernel_engines {
    ($($engine:ty: $source:ident, $reader:ident;)*) => {$(
        impl KernelEngine for $engine {
            const SOURCES: [&'static Operation; 2] = [&$source, &$reader];
        }
    )*};
}

kernel_engines! {
    Philox4x32x10: PHILOX, COUNTED_READER;
    Ars5: ARS, COUNTED_READER;
    Mrg32k3a: MRG, CONGRUENTIAL_READER;
    Mcg31m1: MCG31, CONGRUENTIAL_READER;
    Mcg59: MCG59, CONGRUENTIAL_READER;
    Pcg64Dxsm: PCG, CONGRUENTIAL_READER;
}

/// What a source includes to draw from this kind of engine, in the precision of its `real`.
pub fn header<E: KernelEngine>() -> Header {
    let lattice = E::default().stream().core.lattice();
    let sources = E::SOURCES;
    Header(Arc::new(move |precision| {
        let draw_words = lattice.draw_words(precision == Precision::Double);
        let constants =
            InKernel { lattice: lattice as usize, draw_words, span: tuning::rng::RUN_WORDS };
        sources
            .into_iter()
            .fold(constants.variant(precision, 0), Variant::with_operation)
            .own_source("")
    }))
}

/// The argument of a `GENERATOR` parameter, for a kernel with this kind of engine's [`header`]. Each
/// work-item starts at the engine's position, and skips to a part of its own within the next `words`.
/// The launch passes over those.
pub fn generator<E: KernelEngine>(engine: &mut E, words: u64) -> Arg<'_> {
    Arg::supplied(move |call, work| {
        let stream = engine.stream();
        stream.align(true);
        let start = stream.substream().into();
        stream.core.expose(call, &mut |exposed| {
            let start = GeneratorStart { start, phase: exposed.source.phase as u64 };
            let mut arguments = vec![Argument::Bytes(bytemuck::bytes_of(&start))];
            exposed.parameters.pass(&mut |argument| arguments.push(argument));
            work(&arguments)
        })?;
        stream.pass(words);
        Ok(())
    })
}
