//! Shares a stream and memory with plain cudarc, in both directions. Needs an NVIDIA card.

use anyhow::{Result, ensure};
use cudarc::driver::{CudaContext, DevicePtrMut, result};
use omnimath::interop;
use omnimath::kernel::Arg;
use omnimath::prelude::*;

fn main() -> Result<()> {
    let device: Device = "cuda".parse()?;
    // Both libraries use the card's primary context.
    let stream = CudaContext::new(device.info().index)?.new_stream()?;
    // SAFETY: the stream is in that context, and is dropped after the queue.
    let q = unsafe { Queue::from_native(&device, stream.cu_stream() as usize) }?;

    let mut theirs = stream.clone_htod(&[1.0f32, 2.0, 3.0])?;
    {
        let (pointer, _borrow) = theirs.device_ptr_mut(&stream);
        // SAFETY: it holds three floats, and is borrowed for as long as the array lives.
        let mut wrapped =
            unsafe { Usm::<f32, 1>::from_native(&q, pointer as usize, [3], Order::RowMajor) }?;
        blas::scal(&q, 10.0f32, &mut wrapped)?;
    }
    ensure!(stream.clone_dtoh(&theirs)? == [10.0, 20.0, 30.0]);

    let mut ours = Usm::<f32, 1>::zeros(&q, [3])?;
    let (source, _borrow) = theirs.device_ptr_mut(&stream);
    interop::enqueue(&q, [Arg::update(&mut ours)], |stream, [ours]| {
        // SAFETY: both sides hold three floats.
        unsafe {
            result::memcpy_dtod_async(
                ours.pointer() as u64,
                source,
                3 * size_of::<f32>(),
                stream as _,
            )
        }
    })??;
    // The library knows of that copy, so another queue waits for it.
    ensure!(blas::asum(&Queue::new(&device)?, &ours)?.get()? == 60.0);
    println!("cudarc and omnimath shared a stream and two arrays on {device}");
    Ok(())
}
