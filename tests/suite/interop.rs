//! Native handles, and sub-devices.

use crate::harness::*;
use omnimath::kernel::Arg;
use omnimath::prelude::*;
use omnimath::{Error, interop};

device_tests!(wrapped_handles_stay_their_owners, sub_devices_work_alone);

fn wrapped_handles_stay_their_owners(q: &Queue) {
    let owned = Usm::<f32, 1>::copy_of(q, [1.0, 2.0, 3.0, 4.0]).unwrap();
    if !runs_kernels(q) {
        let refusals = [q.device().native().map(drop), interop::enqueue(q, [], |_, []| ())];
        return assert!(
            refusals.iter().all(|refusal| matches!(refusal, Err(Error::UnsupportedDevice { .. })))
        );
    }
    for _ in 0..3 {
        // SAFETY: `q` and `owned` outlive both, and are not used meanwhile.
        let (wrapping, mut matrix) = unsafe {
            let wrapping = Queue::from_native(q.device(), q.native_handle()).unwrap();
            let matrix = Usm::<f32, 2>::from_native(
                &wrapping,
                owned.native_handle(),
                [2, 2],
                Order::ColumnMajor,
            );
            (wrapping, matrix.unwrap())
        };
        assert_eq!(wrapping.native_handle(), q.native_handle());
        blas::scal(&Queue::new(q.device()).unwrap(), 2f32, matrix.row_mut(0)).unwrap();
    }
    assert_ne!(Usm::<f32, 1>::zeros(q, [4]).unwrap().native_handle(), owned.native_handle());
    assert_eq!(owned.to_vec(q).unwrap(), [8.0, 2.0, 24.0, 4.0]);

    // SAFETY: it is refused.
    let null = unsafe { Usm::<f32, 1>::from_native(q, 0, [1], Order::RowMajor) };
    assert_refused(null, ("Usm::from_native", "handle"), "null");
    assert_refused(
        interop::enqueue(q, [Arg::value(1)], |_, _| ()),
        ("enqueue", "arrays"),
        "not an array",
    );
}

#[cfg(feature = "opencl")]
#[test]
fn a_foreign_opencl_context_shares_its_queue_and_buffers() {
    use opencl3::command_queue::{self, CommandQueue};
    use opencl3::memory::{Buffer, CL_MEM_READ_WRITE, ClMem};
    use std::ptr;
    for ours in devices().iter().filter(|device| device.info().backend == omnimath::Backend::OpenCl)
    {
        let id = ours.native().unwrap().device;
        let context =
            opencl3::context::Context::from_device(&opencl3::device::Device::new(id as _)).unwrap();
        let stream = CommandQueue::create_default(&context, 0).unwrap();
        // SAFETY: the context, its queue and the buffer of four floats outlive all that wraps them.
        unsafe {
            let mut theirs =
                Buffer::<f32>::create(&context, CL_MEM_READ_WRITE, 4, ptr::null_mut()).unwrap();
            stream.enqueue_write_buffer(&mut theirs, 1, 0, &[1.0, 2.0, 3.0, 4.0], &[]).unwrap();
            let device = Device::from_opencl(interop::NativeDevice {
                device: id,
                context: context.get() as usize,
            })
            .unwrap();
            let q = Queue::from_native(&device, stream.get() as usize).unwrap();
            let wrapped =
                Usm::<f32, 1>::from_native(&q, theirs.get() as usize, [4], Order::RowMajor)
                    .unwrap();
            let mut matrix = Usm::<f32, 2>::zeros(&q, [2, 2]).unwrap();
            // The column is not contiguous, so their copy goes through one of ours.
            let arrays =
                [Arg::read(wrapped.view().slice(Axis(0), 2..)), Arg::update(matrix.col_mut(1))];
            let copied = interop::enqueue(&q, arrays, |stream, [from, to]| {
                command_queue::enqueue_copy_buffer(
                    stream as _,
                    from.handle as _,
                    to.handle as _,
                    from.offset,
                    to.offset,
                    8,
                    0,
                    ptr::null(),
                )
            });
            drop(opencl3::event::Event::new(copied.unwrap().unwrap()));
            assert_eq!(matrix.to_vec(&Queue::new(&device).unwrap()).unwrap(), [0.0, 3.0, 0.0, 4.0]);
        }
    }
}

fn sub_devices_work_alone(q: &Queue) {
    let (device, units) = (q.device(), q.device().info().compute_units);
    if device.info().max_sub_devices < 2 {
        return assert!(
            device.info().max_sub_devices == 1
                || matches!(device.partition(1), Err(Error::UnsupportedDevice { .. }))
        );
    }
    assert_refused(
        device.partition(units + 1),
        ("Device::partition", "compute_units"),
        "not within",
    );
    let parts = device.partition(units / 2).unwrap();
    assert_eq!(parts.len(), units / (units / 2));
    let mut shared = Buffer::from(vec![1f32; 1000]);
    for part in &parts {
        assert_eq!(part.info().compute_units, units / 2);
        blas::scal(&Queue::new(part).unwrap(), 2f32, &mut shared).unwrap();
    }
    assert_eq!(blas::asum(q, &shared).unwrap().get(), Ok(1000.0 * 2f32.powi(parts.len() as i32)));
}
