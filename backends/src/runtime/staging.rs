//! Moves ordinary host memory through pinned slots, so that the driver never sees the caller's.
//!
//! A transfer is cut into chunks. While the device moves one, the host packs or unpacks the next;
//! large transfers do so on several threads, since one core copies slower than the bus.

use super::ordering::Stamp;
use super::{Access, Block, Context, Marker, TimelineId, helpers};
use crate::Result;
use crate::driver::{Address, Memory, MemoryKind, Resource, Transfer};
use std::collections::VecDeque;
use std::ops::Range;
use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

const SLOT_BYTES: usize = 2 << 20;
/// Slots to allocate before waiting for a busy one instead.
const SLOT_LIMIT: usize = 24;
/// A smaller chunk spends more on driver calls than its overlap saves.
const SMALLEST_CHUNK: usize = 256 << 10;
/// Chunks to aim for, so that the first and last, which overlap nothing, are a small share.
const CHUNKS: usize = 16;
/// Chunks of an upload that are not worth an event each.
const UNMARKED_CHUNKS: usize = 8;
/// Copying this much takes a few times as long as waking a thread.
const BYTES_PER_THREAD: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    ToDevice,
    ToHost,
}

/// The last copy that used a slot. Only transfers of several chunks pay for an event.
enum Fence {
    Stamp(Stamp),
    Marker(Marker),
}

struct Slot {
    memory: Memory,
    fence: Option<Fence>,
}

#[derive(Default)]
pub(super) struct Slots {
    /// The least recently used first.
    idle: VecDeque<Slot>,
    count: usize,
}

/// A slot that one thread has to itself until this is dropped.
struct Lease<'a> {
    context: &'a Context,
    slot: Slot,
}

impl Lease<'_> {
    fn pointer(&self) -> *mut u8 {
        ptr::with_exposed_provenance_mut(self.slot.memory.host_address)
    }

    fn wait(&self) -> Result<()> {
        match &self.slot.fence {
            Some(Fence::Stamp(stamp)) => self.context.wait_for_stamp(*stamp),
            Some(Fence::Marker(marker)) => self.context.wait_for_marker(marker),
            None => Ok(()),
        }
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let slot = Slot { memory: self.slot.memory, fence: self.slot.fence.take() };
        self.context.slots.lock().idle.push_back(slot);
    }
}

struct StagedCopy<'a> {
    context: &'a Context,
    timeline: TimelineId,
    direction: Direction,
    block: &'a Block,
    range: Range<usize>,
    chunk_bytes: usize,
    next_chunk: AtomicUsize,
    exchange: &'a (dyn Fn(Range<usize>, *mut u8) + Sync),
}

impl StagedCopy<'_> {
    fn claim_chunk(&self) -> Option<Range<usize>> {
        let start = self.next_chunk.fetch_add(1, Ordering::Relaxed) * self.chunk_bytes;
        (start < self.range.len()).then(|| start..self.range.len().min(start + self.chunk_bytes))
    }

    fn queue_copy(&self, lease: &mut Lease, chunk: &Range<usize>) -> Result<()> {
        let address =
            Address { handle: self.block.memory.handle, offset: self.range.start + chunk.start };
        let (transfer, access) = match self.direction {
            Direction::ToDevice => (Transfer::Upload(lease.pointer(), address), Access::Write),
            Direction::ToHost => (Transfer::Download(address, lease.pointer()), Access::Read),
        };
        // SAFETY: the chunk lies in the block and fits the slot, whose fence keeps it until the end.
        let stamp = unsafe {
            self.context.copy(self.timeline, &[(self.block, access)], transfer, chunk.len())
        }?;
        lease.slot.fence = Some(Fence::Stamp(stamp));
        // A short upload can leave its slots to the next wait.
        let unmarked = if self.direction == Direction::ToDevice { UNMARKED_CHUNKS } else { 1 };
        if self.range.len() > unmarked * self.chunk_bytes {
            lease.slot.fence = Some(Fence::Marker(self.context.mark(self.timeline, false)?));
        }
        Ok(())
    }

    fn upload(&self) -> Result<()> {
        while let Some(chunk) = self.claim_chunk() {
            let mut lease = self.context.lease_slot()?;
            (self.exchange)(chunk.clone(), lease.pointer());
            self.queue_copy(&mut lease, &chunk)?;
        }
        Ok(())
    }

    fn download(&self) -> Result<()> {
        let request = || {
            let Some(chunk) = self.claim_chunk() else { return Ok(None) };
            let mut lease = self.context.lease_slot()?;
            self.queue_copy(&mut lease, &chunk).map(|()| Some((lease, chunk)))
        };
        let mut arriving = request()?;
        while let Some((mut lease, chunk)) = arriving {
            arriving = request()?;
            lease.wait()?;
            lease.slot.fence = None;
            (self.exchange)(chunk, lease.pointer());
        }
        Ok(())
    }

    fn work(&self) -> Result<()> {
        match self.direction {
            Direction::ToDevice => self.upload(),
            Direction::ToHost => self.download(),
        }
    }
}

impl Context {
    /// Moves the bytes `range` of `block`. `exchange(part, slot)` packs or unpacks that part of the
    /// range, counted from its start, at `slot`; parts are disjoint and start at multiples of 16.
    /// The host's side is no longer needed when this returns.
    ///
    /// # Safety
    ///
    /// The block must be this device's.
    pub unsafe fn stage(
        &self,
        timeline: TimelineId,
        direction: Direction,
        block: &Block,
        range: Range<usize>,
        exchange: &(dyn Fn(Range<usize>, *mut u8) + Sync),
    ) -> Result<()> {
        assert!(range.end <= block.memory.bytes);
        let chunk_bytes =
            (range.len() / CHUNKS).next_power_of_two().clamp(SMALLEST_CHUNK, SLOT_BYTES);
        let helpers = (range.len() / BYTES_PER_THREAD).saturating_sub(1);
        let copy = StagedCopy {
            context: self,
            timeline,
            direction,
            block,
            range,
            chunk_bytes,
            next_chunk: AtomicUsize::new(0),
            exchange,
        };
        let failure = OnceLock::new();
        helpers::share(helpers, &|| _ = copy.work().map_err(|error| failure.set(error)));
        failure.into_inner().map_or(Ok(()), Err)
    }

    /// A slot that no queued copy uses: the one most likely to be in the host's cache, else a new
    /// one, else the oldest after a wait.
    fn lease_slot(&self) -> Result<Lease<'_>> {
        let mut slots = self.slots.lock();
        if let Some(Fence::Marker(oldest)) = slots.idle.front().and_then(|slot| slot.fence.as_ref())
        {
            self.has_reached(oldest)?;
        }
        let free = {
            let timelines = &self.schedule.lock().timelines;
            slots.idle.iter().rposition(|slot| match &slot.fence {
                Some(Fence::Stamp(stamp) | Fence::Marker(Marker { stamp, .. })) => {
                    timelines.is_complete(*stamp)
                }
                None => true,
            })
        };
        let chosen = free
            .or((slots.count >= SLOT_LIMIT).then_some(0))
            .and_then(|index| slots.idle.remove(index));
        drop(slots);
        let slot = match chosen {
            Some(slot) => slot,
            None => match self.allocate_memory(MemoryKind::Staging, SLOT_BYTES) {
                Ok(memory) => {
                    self.slots.lock().count += 1;
                    Slot { memory, fence: None }
                }
                Err(error) => self.slots.lock().idle.pop_front().ok_or(error)?,
            },
        };
        let lease = Lease { context: self, slot };
        if free.is_none() {
            lease.wait()?;
        }
        Ok(lease)
    }

    pub(super) fn release_slots(&mut self) {
        for slot in self.slots.get_mut().idle.drain(..) {
            // SAFETY: every queue has been waited for before its context is dropped.
            unsafe { self.driver.release(Resource::Memory(slot.memory)) };
        }
    }
}
