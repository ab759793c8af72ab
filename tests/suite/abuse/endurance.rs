//! The same things over and over, in flat memory.

use super::workload::{Common, Workload, assert_works};
use super::{MIB, alone, alone_on_each_device, assert_flat, counting, twin};
use crate::harness::*;
use omnimath::Backend;
use omnimath::prelude::*;

/// The device has little memory, so a leak there is an error. The host waits only eight times.
#[test]
fn a_million_mixed_calls_keep_memory_flat() {
    alone_on_each_device(|q| {
        let (q, rounds) = (&twin(q, MIB), 1_000_000 / Workload::CALLS);
        let common = Common::new(q).unwrap();
        let mut workload = Workload::new(q, &common, 3).unwrap();
        assert_flat(rounds, 4 * MIB, |round| {
            workload.round(q, (round + 1).is_multiple_of(rounds / 8)).unwrap()
        });
    });
}

/// An OpenCL driver takes any amount of work, and holds it in the host's memory.
#[test]
fn a_host_that_never_waits_leaves_a_bounded_backlog() {
    alone(|| {
        let (driver, device) = counting(Backend::OpenCl);
        let q = Queue::new(&device).unwrap();
        let [x, mut y] = [1, 2].map(|value| Usm::copy_of(&q, [value]).unwrap());
        for _ in 0..50_000 {
            copy(&q, &x, &mut y).unwrap();
            assert!(driver.machine.lock().pending() < 5000);
        }
        let before = driver.machine.lock().events_recorded();
        (0..50_000).for_each(|_| fill(&q, 3, &mut y).unwrap());
        let machine = driver.machine.lock();
        assert!((20..30).contains(&(machine.events_recorded() - before)), "launches count too");
        assert_eq!(machine.events_held(), 1);
    });
}

/// Each queue reads and writes memory that outlives it, and leaves an event and a scalar behind.
#[test]
fn queues_come_and_go() {
    alone_on_each_device(|q| {
        let (q, count) = (&twin(q, MIB), if is_full(q) { 20_000 } else { 4000 });
        let [ones, mut tally] = [1.0f32, 0.0].map(|value| Usm::copy_of(q, [value; 16]).unwrap());
        let mut left = (q.record().unwrap(), blas::dot(q, &ones, &ones).unwrap());
        assert_flat(count, 2 * MIB, |_| {
            let brief = Queue::new(q.device()).unwrap();
            brief.barrier([&left.0]).unwrap();
            blas::axpy(&brief, &left.1, &ones, &mut tally).unwrap();
            left = (brief.record().unwrap(), blas::dot(&brief, &ones, &ones).unwrap());
        });
        assert_eq!(tally.to_vec(q).unwrap(), [16.0 * count as f32; 16]);
    });
}

/// One buffer visits them all, and each is dropped with work pending.
#[test]
fn devices_come_and_go() {
    alone_on_each_device(|q| {
        let mut values = vec![0u32; MIB / 4];
        let mut buffer = Buffer::from(values.clone());
        assert_flat(200, 24 * MIB, |step| {
            let q = &twin(q, usize::MAX);
            assert!(Usm::copy_of(q, &buffer).unwrap().to_vec(q).unwrap() == values);
            if step % 25 == 0 {
                assert_works(q);
            }
            values.fill(step as u32);
            copy(q, &values, &mut buffer).unwrap();
        });
    });
}

#[test]
fn a_driver_gets_back_all_that_it_gave() {
    alone(|| {
        let (table, ones) = (rng::Poisson::<u32>::new(9.0).unwrap(), Buffer::from(vec![1.0f32; 4]));
        let drivers = [(); 10].map(|()| {
            let (driver, device) = counting(Backend::Cuda);
            let mut counts = Usm::zeros(&Queue::new(&device).unwrap(), [4]).unwrap();
            for _ in 0..50 {
                let [first, second] = [(); 2].map(|()| Queue::new(&device).unwrap());
                rng::generate(&first, table.clone(), &mut Philox4x32x10::new(0), &mut counts)
                    .unwrap();
                vm::update(&second, &ones, &mut counts, |count, one| count + one.cast::<u32>())
                    .unwrap();
                let common = Common::new(&first).unwrap();
                Workload::new(&first, &common, 0).unwrap().round(&second, false).unwrap();
            }
            assert_eq!(driver.machine.lock().streams_made(), 2);
            driver
        });
        // The table and the buffer let go of a device when they meet the next.
        for driver in &drivers[..9] {
            let machine = driver.machine.lock();
            assert_eq!(
                [machine.bytes_in_use(), machine.kernels_held(), machine.events_held()],
                [0; 3]
            );
        }
    });
}
