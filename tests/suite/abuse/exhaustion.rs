//! Memory that runs out, on a device and on the host.

use super::workload::assert_works;
use super::{MIB, alone, assert_out_of_memory, counting, process_bytes, twin};
use crate::harness::*;
use omnimath::blas::{Rearrangement, Transpose};
use omnimath::fft::Norm;
use omnimath::prelude::*;
use omnimath::{Backend, Error, Result};
use rustix::process::{Resource, Rlimit, setrlimit};

device_tests!(a_small_device_recovers_from_running_out, a_whole_card_recovers_from_running_out);

/// An array that is written at its end, since a driver may put off allocating until then.
fn array(q: &Queue, bytes: usize) -> Result<Usm<f32, 1>> {
    let mut array = Usm::zeros(q, [bytes / 4])?;
    copy(q, [7.0], array.view_mut().slice(Axis(0), bytes / 4 - 1..))?;
    q.wait().map(|()| array)
}

/// As many as fit, which is fewer than eight.
fn arrays_until_refused(q: &Queue, bytes: usize) -> Vec<Usm<f32, 1>> {
    let mut arrays = Vec::new();
    loop {
        match array(q, bytes) {
            Ok(array) => arrays.push(array),
            Err(Error::DeviceBadAlloc { .. }) if !arrays.is_empty() => return arrays,
            Err(other) => panic!("{other}"),
        }
        assert!(arrays.len() < 8, "the device has no end");
    }
}

/// `bytes` is from a fifth to a quarter of the device's memory.
fn run_out_and_recover(q: &Queue, bytes: usize) {
    let mut arrays = arrays_until_refused(q, bytes);
    let mut last = [0.0];
    for array in &arrays {
        copy(q, array.view().slice(Axis(0), bytes / 4 - 1..), &mut last).unwrap();
        assert_eq!(last, [7.0]);
    }

    // The memory that a call needs for itself is refused alike, and its output stays as it was.
    if runs_kernels(q) {
        let mut unplaced = Buffer::<f32, 1>::zeros([bytes / 4]).unwrap();
        assert_out_of_memory(blas::axpy(q, 1.0, &arrays[0], &mut unplaced));
        assert_eq!(unplaced.as_array().unwrap().last(), Some(&0.0));
    }
    assert_works(q);

    // One idle block is too little for the pool to give up unasked, and fits none of these.
    arrays.pop();
    arrays.extend([(); 2].map(|()| array(q, bytes / 2).unwrap()));
    let count = arrays.len() - 1;
    drop(arrays);
    assert_eq!(arrays_until_refused(q, bytes).len(), count);
}

fn a_small_device_recovers_from_running_out(q: &Queue) {
    run_out_and_recover(&twin(q, 16 * MIB), 7 * MIB / 2);
}

/// Another device holds some of the card, so that it is the driver that refuses. A tenth stays
/// free for other tests.
fn a_whole_card_recovers_from_running_out(q: &Queue) {
    if !is_full(q) {
        return announce(format!("NOT TESTED: the driver's own refusal on {}", q.device()));
    }
    let _turn = WHOLE_CARD.lock();
    devices().iter().for_each(Device::release_unused_memory);
    let info = q.device().info();
    let bytes = (info.memory_bytes / 100 * 22) & !(64 * MIB - 1);
    let _elsewhere = array(&twin(q, usize::MAX), bytes).unwrap();
    run_out_and_recover(&twin(q, usize::MAX), bytes);
}

#[test]
fn idle_memory_gives_way_to_any_need_of_the_driver() {
    alone(|| {
        let (driver, device) = counting(Backend::Cuda);
        let q = &Queue::new(&device).unwrap();
        let [x, mut y] = [1.0f32, 2.0].map(|value| Usm::copy_of(q, [value]).unwrap());
        let mut crowded = |need: &dyn Fn(&mut Usm<f32, 1>) -> Result<()>| {
            drop(Usm::copy_of(q, vec![0u8; MIB]).unwrap());
            let in_use = driver.machine.lock().bytes_in_use();
            let set = |capacity, overhead| {
                let mut machine = driver.machine.lock();
                (machine.capacity, machine.overhead) = (capacity, overhead);
            };
            set(in_use, 1);
            need(&mut y).unwrap();
            assert!(driver.machine.lock().bytes_in_use() <= in_use - MIB);
            set(usize::MAX, 0);
        };
        crowded(&|_| Queue::new(&device).map(drop));
        crowded(&|y| copy(q, &x, y));
        // The first loads the kernel, and the second only launches it.
        (0..2).for_each(|_| crowded(&|y| blas::scal(q, 2.0, y)));
        assert_eq!(driver.machine.lock().launches.len(), 2);
    });
}

#[test]
fn cached_plans_give_way_when_the_pool_is_not_enough() {
    alone(|| {
        let (driver, device) = counting(Backend::Cuda);
        let q = &Queue::new(&device).unwrap();
        // The tables of a prime length are larger than a line.
        fft::Descriptor::<f32>::new([50_021]).commit(q).unwrap();
        let refusal = |bytes| Usm::copy_of(q, vec![0u8; bytes]).err();
        let in_use = driver.machine.lock().bytes_in_use();
        driver.machine.lock().capacity = in_use;
        assert!(refusal(in_use).is_some() && refusal(MIB).is_none());
        assert_eq!(driver.machine.lock().kernels_held(), 0);
    });
}

/// The arrays fit the process's limit, but no copy of one does.
#[test]
fn the_cpu_reports_temporaries_that_the_host_refuses() {
    alone(|| {
        const SIDE: usize = 1 << 13;
        const LENGTH: usize = SIDE * SIDE;
        let q = &cpu();
        assert_works(q);
        // A thread reserves address space at its first allocation.
        rayon::broadcast(|_| Box::new(0));
        let (x, mut y) = (vec![0.0f32; LENGTH], vec![0.0f32; LENGTH]);
        let limit = Some((process_bytes("VmSize") + 2 * LENGTH) as u64);
        setrlimit(Resource::As, Rlimit { current: limit, maximum: limit }).unwrap();

        let (x, mut y) = (View::from(&x[..]), ViewMut::from(&mut y[..]));
        let (order, trans) = (Order::RowMajor, Transpose::Trans);
        let how = Rearrangement { order, trans, shape: [SIDE; 2], ld_in: SIDE, ld_out: SIDE };
        let (row, uniform) = (x.broadcast([1, LENGTH]), Uniform::default());
        assert_out_of_memory(Usm::copy_of(q, x));
        assert_out_of_memory(Buffer::<f32, 1>::zeros([LENGTH]));
        assert_out_of_memory(blas::gemv(q, 1.0, row, x, 0.0, &mut [0.0]));
        assert_out_of_memory(blas::imatcopy(q, 1.0, y.view_mut(), how));
        assert_out_of_memory(fft::fft_in_place(q, y.view_mut().as_complex(), [0], Norm::Ortho));
        assert_out_of_memory(fft::dct(q, fft::Type::Two, x, [0], Norm::Ortho, &mut y));
        assert_out_of_memory(fft::convolve(q, x, [1.0], fft::Mode::Same, &mut y));
        assert_out_of_memory(stats::median(q, x, Axis(0), &mut 0.0));
        let backwards = y.step_by(Axis(0), -1);
        assert_out_of_memory(rng::generate(q, uniform, &mut Philox4x32x10::new(0), backwards));
        assert_works(q);
    });
}
