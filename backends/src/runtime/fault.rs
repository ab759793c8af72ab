//! Faults of the hardware and of users' kernels. The first one is kept, and every later wait reports it.

use super::echoed::Echoed;
use super::{Block, Context, TimelineId};
use crate::{DeviceInfo, Error, Result};
use parking_lot::Mutex;
use std::sync::OnceLock;

#[derive(Default)]
pub(super) struct Faults {
    first: OnceLock<Error>,
    /// Where `device_assert` leaves its line number. It is echoed after each launch that may.
    word: OnceLock<Echoed<u32>>,
    creating_word: Mutex<()>,
}

impl Faults {
    /// What a wait returns, given what the driver said.
    pub fn report(&self, info: &DeviceInfo, outcome: Result<()>) -> Result<()> {
        let line = self.word.get().map_or(0, Echoed::read);
        let reason = match outcome {
            Err(error) => Some(error.to_string()),
            Ok(()) => (line != 0).then(|| format!("a kernel's assertion on line {line} failed")),
        };
        if let Some(reason) = reason {
            self.first.get_or_init(|| Error::Computation { device: info.to_string(), reason });
        }
        self.first.get().map_or(Ok(()), |fault| Err(fault.clone()))
    }
}

impl Context {
    /// The block behind the dialect's `FAULT_WORD`.
    pub fn fault_word(&self, timeline: TimelineId) -> Result<&Block> {
        let _creating = self.faults.creating_word.lock();
        if let Some(word) = self.faults.word.get() {
            return Ok(&word.block);
        }
        let word = Echoed::new(self, timeline)?;
        Ok(&self.faults.word.get_or_init(|| word).block)
    }

    /// Queues a copy of the fault word to where waits look.
    pub fn echo_fault_word(&self, timeline: TimelineId) -> Result<()> {
        self.faults.word.get().map_or(Ok(()), |word| word.echo(self, timeline).map(drop))
    }

    pub(super) fn release_fault_word(&mut self) {
        if let Some(word) = self.faults.word.take() {
            word.release(self);
        }
    }
}
