//! Failures of queued work. The first one is kept, and every later wait reports it.

use super::{Access, Block, Context, TimelineId};
use crate::driver::{Address, Memory, MemoryKind, Resource, Transfer};
use crate::{DeviceInfo, Error, Result, UsmKind};
use parking_lot::Mutex;
use std::ptr;
use std::sync::OnceLock;

#[derive(Default)]
pub(super) struct Faults {
    first: OnceLock<Error>,
    word: OnceLock<FaultWord>,
    creating_word: Mutex<()>,
}

/// Where `device_assert` leaves its line number, and the host's copy, which follows each such launch.
struct FaultWord {
    block: Box<Block>,
    echo: Memory,
}

impl FaultWord {
    fn address(&self) -> Address {
        Address { handle: self.block.memory.handle, offset: 0 }
    }

    fn echo(&self) -> *mut u32 {
        ptr::with_exposed_provenance_mut(self.echo.host_address)
    }
}

impl Faults {
    /// What a wait returns, given what the driver said.
    pub fn report(&self, info: &DeviceInfo, outcome: Result<()>) -> Result<()> {
        // SAFETY: the echo is live, aligned pinned memory, which only the device writes.
        let line = self.word.get().map_or(0, |word| unsafe { word.echo().read_volatile() });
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
    fn allocate_word(&self) -> Result<FaultWord> {
        let echo = self.allocate_memory(MemoryKind::Staging, size_of::<u32>())?;
        let memory = self.allocate_memory(MemoryKind::Usm(UsmKind::Device), size_of::<u32>());
        // SAFETY: the echo is new, so no work uses it.
        let memory =
            memory.inspect_err(|_| unsafe { self.driver.release(Resource::Memory(echo)) })?;
        Ok(FaultWord { block: Block::new(memory), echo })
    }

    fn release_word(&self, word: FaultWord) {
        // SAFETY: `allocate_word` made both. Every copy of the echo was stamped on the block, and so is over.
        unsafe {
            self.release_block(*word.block);
            self.driver.release(Resource::Memory(word.echo));
        }
    }

    /// The block behind the dialect's `FAULT_WORD`.
    pub fn fault_word(&self, timeline: TimelineId) -> Result<&Block> {
        let _creating = self.faults.creating_word.lock();
        if let Some(word) = self.faults.word.get() {
            return Ok(&word.block);
        }
        let word = self.allocate_word()?;
        // SAFETY: both ends are new words, which live until the copy is over.
        let zeroed = unsafe {
            word.echo().write(0);
            let zero = Transfer::Upload(word.echo().cast(), word.address());
            self.copy(timeline, &[(&word.block, Access::Write)], zero, size_of::<u32>())
        };
        if let Err(error) = zeroed {
            self.release_word(word);
            return Err(error);
        }
        Ok(&self.faults.word.get_or_init(|| word).block)
    }

    /// Queues a copy of the fault word to where waits look.
    pub fn echo_fault_word(&self, timeline: TimelineId) -> Result<()> {
        let Some(word) = self.faults.word.get() else { return Ok(()) };
        let echo = Transfer::Download(word.address(), word.echo().cast());
        // SAFETY: both ends are words that live until the context is dropped.
        unsafe { self.copy(timeline, &[(&word.block, Access::Write)], echo, size_of::<u32>()) }
            .map(drop)
    }

    pub(super) fn release_fault_word(&mut self) {
        if let Some(word) = self.faults.word.take() {
            self.release_word(word);
        }
    }
}
