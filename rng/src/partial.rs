//! A fill of which one process makes only some parts. Not part of the stable API.

use crate::fill::{check, count_vectors, fill};
use crate::outline::Outline;
use crate::sampler::Description;
use crate::{Distribution, Engine};
use omnimath_backends::routine::{Call, Layout, OperandMut};
use omnimath_backends::{Element, Result};

/// No distribution takes more words for an element.
const MOST_WORDS: u64 = 2 * crate::sampler::MOST_DRAWS as u64;

/// Draws from a copy of the engine, so that a failure leaves the engine as it was.
pub struct PartialFill<'a, T> {
    dist: &'a dyn Distribution<T>,
    outline: Outline,
    cursor: Box<dyn Engine>,
    engine_digest: u64,
    /// Elements of the whole fill: all of them, those before the cursor, and those made here.
    total: usize,
    passed: usize,
    made: usize,
}

impl<'a, T: Element> PartialFill<'a, T> {
    /// Refuses what `generate` would refuse of the `whole`. The parts will make up `own`, a slice of it.
    pub fn new(
        call: Call,
        dist: &'a dyn Distribution<T>,
        engine: &(impl Engine + ?Sized),
        whole: &Layout,
        own: &Layout,
    ) -> Result<Self> {
        let reason = "it does not repeat, so there is no one stream to share; use rng::generate";
        let (mut cursor, engine_digest) =
            engine.snapshot().ok_or_else(|| call.invalid("engine", reason))?;
        let (outline, total) = (dist.outline(cursor.stream()), whole.len());
        if total as u64 >= u64::MAX / MOST_WORDS {
            return Err(call.invalid("block", format!("{total} elements are too many to count")));
        }
        check(call, cursor.stream(), &Description { length: None, ..outline.dist }, total)?;
        check(call, cursor.stream(), &outline.dist, own.len())?;
        if let Some(size) = outline.vector_size {
            count_vectors(call, whole, size)?;
            if !own.is_empty() {
                count_vectors(call, own, size)?;
                let first = own.offset() as usize;
                if !first.is_multiple_of(size) {
                    let reason = format!("it starts at {first}, inside a vector of {size}");
                    return Err(call.invalid("block", reason));
                }
            }
        }
        Ok(Self { dist, outline, cursor, engine_digest, total, passed: 0, made: 0 })
    }

    /// Of the distribution, and of the engine's state.
    pub fn digests(&self) -> [u64; 2] {
        [self.outline.digest, self.engine_digest]
    }

    /// Makes the elements from `first` on, which lies behind the earlier parts.
    pub fn fill(&mut self, call: Call, first: usize, part: &mut OperandMut<T>) -> Result<()> {
        let (stream, own) = (self.cursor.stream(), self.made..self.made + part.len());
        self.outline.pass(stream, first - self.passed)?;
        (self.passed, self.made) = (first + part.len(), own.end);
        match self.dist.sampler(stream).and_then(|sampler| sampler.narrowed(own)) {
            Some(sampler) => fill(call, stream, &*sampler, part),
            None => self.dist.fill(call, stream, part),
        }
    }

    /// Moves the engine to where the whole fill would leave it.
    pub fn finish(self, engine: &mut (impl Engine + ?Sized)) -> Result<()> {
        self.outline.pass(engine.stream(), self.total)
    }
}
