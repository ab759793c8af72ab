//! How a kernel reports a failure that depends on its data. kernels/device/status.h is the device's side.

use super::{Argument, Call, Layout, Resident, transfer};
use crate::runtime::{Access, Direction, FailureKind, FailureRecord};
use crate::view::HostPointer;
use crate::{Queue, Result, Usm};
use bytemuck::Zeroable;

const RECORD_BYTES: usize = size_of::<FailureRecord>();

/// The outcome of one call, which stays on the device until it is checked.
#[must_use = "a failure shows only if it is checked"]
pub struct Status {
    record: Usm<u8, 1>,
    kind: FailureKind,
    queue: Queue,
}

impl Status {
    /// The `STATUS_PARAMETERS` of the call's kernels.
    pub fn arguments(&self) -> [Argument<'_>; 2] {
        [self.record.start().write(), Argument::value(0u32)]
    }

    /// Waits for the call, and gives its failure, however often it is asked.
    pub fn check(&self) -> Result<()> {
        let (mut record, layout) = (FailureRecord::zeroed(), Layout::vector(RECORD_BYTES));
        let on_host = HostPointer(bytemuck::bytes_of_mut(&mut record).as_mut_ptr());
        let on_device = Resident::new(&self.record.allocation, &layout, 1);
        // SAFETY: both sides are ours, and hold a record.
        unsafe { transfer(&self.queue, Direction::ToHost, on_host, &layout, on_device) }?;
        record.outcome(&[self.kind])
    }
}

impl Call<'_> {
    /// A status that says nothing has failed.
    pub fn status(&self, kind: FailureKind) -> Result<Status> {
        let record = Usm::zeros(self.queue(), [RECORD_BYTES])?;
        Ok(Status { record, kind, queue: self.queue().clone() })
    }

    /// For a routine that returns no status: gives `launch` the `STATUS_PARAMETERS` whose failure the
    /// queue's next wait reports.
    pub fn with_queue_status(
        &self,
        kind: FailureKind,
        launch: impl FnOnce([Argument; 2]) -> Result<()>,
    ) -> Result<()> {
        let queue = self.queue();
        queue.context().with_failure_record(queue.timeline(), kind, |record, number| {
            launch([Argument::memory(record, 0, Access::Write), Argument::value(number)])
        })
    }
}
