//! One call of a routine on all ranks. No rank sends data before all have settled that they can, so
//! a failure never leaves another waiting.

use super::Group;
use super::agreement::Term;
use super::ranks::Ranks;
use crate::{Floating, Result};
use omnimath_backends::routine::{Call, Span};

pub(super) struct Collective<'g> {
    pub call: Call<'g>,
    pub ranks: &'g Ranks,
    routine: &'static str,
    _span: Span,
}

impl<'g> Collective<'g> {
    pub fn new(group: &'g Group, routine: &'static str) -> Self {
        let (call, _span) = Call::new(group.queue(), routine).traced();
        Self { call, ranks: &group.ranks, routine, _span }
    }

    /// Refuses a device that cannot compute in `T`.
    pub fn expect_arithmetic<T: Floating>(&self) -> Result<()> {
        Call::computing::<T>(self.call.queue(), self.routine).map(drop)
    }

    /// Makes this rank's checks, which also give the terms that all must share.
    pub fn open<V>(&self, checks: impl FnOnce() -> Result<(V, Vec<Term>)>) -> Result<V> {
        self.ranks.agree(self.routine, checks())
    }

    /// Makes any rank's failure that of all.
    pub fn settle<V>(&self, outcome: Result<V>) -> Result<V> {
        self.ranks.settle(self.routine, outcome)
    }

    /// The same once the queue is done, so that a failure of queued work is shared too.
    pub fn close(&self, outcome: Result<()>) -> Result<()> {
        self.settle(outcome.and_then(|()| self.call.queue().wait()))
    }
}
