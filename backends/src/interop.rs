//! Native handles, both ways, for working beside other libraries.
//!
//! | Ours | CUDA | HIP | OpenCL | Out | In |
//! |---|---|---|---|---|---|
//! | [`Device`] | `CUdevice`, and its primary `CUcontext` | `hipDevice_t` | `cl_device_id` and `cl_context` | [`Device::native`] | by its index; [`Device::from_opencl`] |
//! | [`Queue`] | `CUstream` | `hipStream_t` | `cl_command_queue` | [`Queue::native_handle`] | [`Queue::from_native`] |
//! | [`Usm`] | `CUdeviceptr` | a pointer | `cl_mem` | [`enqueue`], [`Usm::native_handle`] | [`Usm::from_native`] |
//!
//! A call leaves its device as the thread's current one, on CUDA and HIP.

use crate::driver::{Memory, MemoryKind, StreamHandle};
use crate::kernel::{Arg, with_arguments};
use crate::routine::{Call, Layout, memory_of};
use crate::runtime::{Access, Allocation};
use crate::{Backend, Device, Element, Error, Queue, Result, Usm, UsmKind};
use ndarray::Order;

pub use crate::driver::NativeDevice;

/// As the driver's seam promises.
const ALIGNMENT: usize = 128;

/// Where an array's elements start on the device. They follow each other in row-major order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NativeArray {
    /// A device pointer or a `cl_mem`.
    pub handle: usize,
    /// Bytes from there to the first element.
    pub offset: usize,
}

impl NativeArray {
    /// The first element's address, on CUDA and HIP.
    pub fn pointer(self) -> usize {
        self.handle + self.offset
    }
}

fn no_handles(routine: &'static str, device: &Device) -> Error {
    let reason = "it has no native handles".to_owned();
    Error::UnsupportedDevice { routine, device: device.to_string(), reason }
}

/// Lets `work` put another library's commands on the queue's stream, in order with all other uses of
/// `arrays`. It gets that stream and where each array lies, which holds only for those commands. An
/// error that `work` returns comes back inside the `Ok`.
pub fn enqueue<'a, R, const N: usize>(
    queue: &Queue,
    mut arrays: [Arg<'a>; N],
    work: impl FnOnce(usize, [NativeArray; N]) -> R,
) -> Result<R> {
    let (call, _span) = Call::new(queue, "enqueue").traced();
    queue.context().native().ok_or_else(|| no_handles("enqueue", queue.device()))?;
    if let Some(at) = arrays.iter().position(|array| !array.is_array()) {
        return Err(call.invalid("arrays", format!("entry {at} is not an array")));
    }
    let (mut work, mut outcome) = (Some(work), None);
    with_arguments(call, &mut arrays, &mut |arguments| {
        let memories: Vec<_> = arguments.iter().filter_map(memory_of).collect();
        let uses = memories.iter().map(|(place, access)| (place.locate().0, *access));
        // SAFETY: the arrays are resident on this device.
        let note = || unsafe { queue.context().note_foreign_work(queue.timeline(), uses.clone()) };
        let native = |at: usize| {
            let address = memories[at].0.locate().1;
            NativeArray { handle: address.handle, offset: address.offset }
        };
        note()?;
        outcome = work.take().map(|work| work(queue.native_handle(), std::array::from_fn(native)));
        // Another thread's wait may have passed the first stamp before the commands were queued.
        note()
    })?;
    Ok(outcome.expect("the arguments were bound once"))
}

impl Device {
    /// Its handles, which live as long as it does. This starts its driver.
    pub fn native(&self) -> Result<NativeDevice> {
        self.context()?.native().ok_or_else(|| no_handles("Device::native", self))
    }

    /// An OpenCL device in another library's context, which is retained.
    ///
    /// # Safety
    ///
    /// The handles must be a live context and one of its devices.
    #[cfg(feature = "opencl")]
    pub unsafe fn from_opencl(native: NativeDevice) -> Result<Self> {
        // SAFETY: the caller's promises are the same.
        unsafe { crate::driver::opencl::adopt(native).map(Self::unopened) }
    }
}

impl Queue {
    /// A queue on another library's stream, which stays that library's to destroy.
    ///
    /// # Safety
    ///
    /// It must be an in-order stream or command queue in the device's [context](Device::native). It must
    /// outlive this queue, its clones, the scalars that it returns, and calls on other threads that wait for it.
    pub unsafe fn from_native(device: &Device, stream: usize) -> Result<Self> {
        device.native()?;
        Self::on_stream(device, Some(StreamHandle(stream)))
    }
}

impl<T: Element, const N: usize> Usm<T, N> {
    /// A dense array of device kind over another library's memory, which stays that library's to free.
    /// Its uses follow the work that is on `queue` now, and dropping it waits for them.
    ///
    /// # Safety
    ///
    /// The handle must be a pointer or `cl_mem` in the device's [context](Device::native), to at least so
    /// many elements. They must outlive the array, and meanwhile be used only through it or [`enqueue`].
    pub unsafe fn from_native(
        queue: &Queue,
        handle: usize,
        shape: [usize; N],
        order: Order,
    ) -> Result<Self> {
        let (call, context) = (Call::new(queue, "Usm::from_native"), queue.context());
        context.native().ok_or_else(|| no_handles("Usm::from_native", queue.device()))?;
        if handle == 0
            || call.info().backend != Backend::OpenCl && !handle.is_multiple_of(ALIGNMENT)
        {
            let reason = format!(
                "{handle:#x} is null, or not aligned to {ALIGNMENT} bytes; wrap the whole allocation, and slice that"
            );
            return Err(call.invalid("handle", reason));
        }
        let layout =
            Layout::dense(&shape, order).map_err(|reason| call.invalid("shape", reason))?;
        let (kind, bytes) = (UsmKind::Device, layout.len().saturating_mul(size_of::<T>()));
        let memory = Memory { handle, host_address: 0, bytes, kind: MemoryKind::Usm(kind) };
        // SAFETY: the caller vouches for the memory, whose block is then this device's.
        unsafe {
            let allocation = Allocation::foreign(context, memory);
            context.note_foreign_work(queue.timeline(), [(allocation.block(), Access::Write)])?;
            Ok(Self::over(allocation, layout, kind))
        }
    }
}
