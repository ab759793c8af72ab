//! Failures that depend on data, of routines that return no status. Each queue has one record, in which
//! kernels leave the first such failure, and which the queue's next wait reports and clears.

use super::echoed::Echoed;
use super::ordering::Stamp;
use super::{Block, Context, TimelineId};
use crate::{Error, Result};
use omnimath_kernels::signatures::memory::FailureRecord;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::ptr;
use std::sync::Arc;

/// One way in which a routine's data can make it fail.
#[derive(Clone, Copy)]
pub struct FailureKind {
    /// The routine.
    pub routine: &'static str,
    /// The index at fault and the reason, from the bits of the index and the limit that a kernel gave.
    pub describe: fn(i64, i64) -> (i128, String),
}

/// `kinds` are those that the record's kernels were given numbers of.
pub(crate) fn failure_in(record: FailureRecord, kinds: &[FailureKind]) -> Result<()> {
    let Some(kind) = kinds.get(record.kind as usize).filter(|_| record.is_claimed != 0) else {
        return Ok(());
    };
    let (index, reason) = (kind.describe)(record.index, record.limit);
    Err(Error::InvalidData { routine: kind.routine, item: record.item as usize, index, reason })
}

struct QueueRecord {
    record: Echoed<FailureRecord>,
    kinds: Vec<FailureKind>,
    /// The last echo, unless a kernel may have written since.
    echo: Option<Stamp>,
}

impl QueueRecord {
    fn echo(&mut self, context: &Context, timeline: TimelineId) -> Result<Stamp> {
        let stamp = self.echo.map_or_else(|| self.record.echo(context, timeline), Ok)?;
        Ok(*self.echo.insert(stamp))
    }

    fn report(&mut self, context: &Context, timeline: TimelineId) -> Result<()> {
        context.wait_for_stamp(self.echo(context, timeline)?)?;
        let outcome = failure_in(self.record.read(), &self.kinds);
        if outcome.is_err() {
            // SAFETY: the last echo is over.
            unsafe { self.record.clear(context, timeline) }?;
        }
        outcome
    }
}

/// The record of each timeline that has needed one.
#[derive(Default)]
pub(super) struct DataFailures(Mutex<FxHashMap<TimelineId, Arc<Mutex<QueueRecord>>>>);

impl Context {
    fn record_of(&self, timeline: TimelineId) -> Option<Arc<Mutex<QueueRecord>>> {
        self.data_failures.0.lock().get(&timeline).cloned()
    }

    /// Gives `launch` the queue's record, and the number of `kind` in it.
    pub fn with_failure_record(
        &self,
        timeline: TimelineId,
        kind: FailureKind,
        launch: impl FnOnce(&Block, u32) -> Result<()>,
    ) -> Result<()> {
        let own = match self.data_failures.0.lock().entry(timeline) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                let record = Echoed::new(self, timeline)?;
                let own = QueueRecord { record, kinds: Vec::new(), echo: None };
                new.insert(Arc::new(Mutex::new(own))).clone()
            }
        };
        let own = &mut *own.lock();
        let is_same = |known: &FailureKind| {
            known.routine == kind.routine && ptr::fn_addr_eq(known.describe, kind.describe)
        };
        let number = own.kinds.iter().position(is_same).unwrap_or_else(|| {
            own.kinds.push(kind);
            own.kinds.len() - 1
        });
        own.echo = None;
        launch(&own.record.block, number as u32)
    }

    /// Takes the queue's unreported failure, after waiting for any work that could have one.
    pub fn report_data_failure(&self, timeline: TimelineId) -> Result<()> {
        self.record_of(timeline).map_or(Ok(()), |own| own.lock().report(self, timeline))
    }

    /// Lets a wait for the queue's work so far see its failure, without waiting for later work.
    pub fn echo_data_failure(&self, timeline: TimelineId) -> Result<()> {
        self.record_of(timeline).map_or(Ok(()), |own| own.lock().echo(self, timeline).map(drop))
    }

    /// Takes a failure that has been echoed already, and otherwise does not wait.
    pub fn report_echoed_data_failure(&self, timeline: TimelineId) -> Result<()> {
        let own = self.record_of(timeline).filter(|own| own.lock().record.read().is_claimed != 0);
        own.map_or(Ok(()), |own| own.lock().report(self, timeline))
    }

    pub(super) fn release_failure_records(&mut self) {
        let records = std::mem::take(self.data_failures.0.get_mut());
        for own in records.into_values().filter_map(Arc::into_inner) {
            own.into_inner().record.release(self);
        }
    }
}
