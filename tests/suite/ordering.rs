//! The runtime's ordering, pool and faults, against a driver that defers and reorders work.

use crate::deferring::Deferring;
use crate::harness::*;
use omnimath::prelude::*;
use omnimath::{Backend, Capabilities, DeviceInfo, Error};
use rand::RngExt;

fn deferring<const QUEUES: usize>(seed: u64) -> (Deferring, [Queue; QUEUES]) {
    let mut info = DeviceInfo::minimal(Backend::Cuda, 0);
    info.capabilities = Capabilities::SHARED_USM;
    let driver = Deferring::new(seed, None);
    let device = driver.device(info);
    (driver, [(); QUEUES].map(|()| Queue::new(&device).unwrap()))
}

/// Random programs over several queues must give what they would give one step at a time.
#[test]
fn any_program_behaves_as_if_in_order() {
    const ARRAYS: usize = 4;
    const LENGTH: usize = 8;
    for seed in 0..100 {
        let ((driver, mut queues), rng) = (deferring::<3>(seed), &mut seeded(seed));
        let mut model = [[0.0f32; LENGTH]; ARRAYS];
        let mut arrays = model.map(|values| Usm::copy_of(&queues[0], values).unwrap());
        let (mut buffer, mut buffered) = (Buffer::from(vec![0.0; LENGTH]), [0.0; LENGTH]);
        for step in 0..300 {
            let (chosen, to) = (rng.random_range(0..queues.len()), rng.random_range(0..ARRAYS));
            let (q, from, fresh) = (
                &queues[chosen],
                (to + rng.random_range(1..ARRAYS)) % ARRAYS,
                [step as f32; LENGTH],
            );
            let [source, target] = arrays.get_disjoint_mut([from, to]).unwrap();
            match rng.random_range(0..40) {
                0..10 => copy(q, &*source, target).map(|()| model[to] = model[from]).unwrap(),
                10..20 => {
                    blas::axpy(q, &DeviceScalar::new(&queues[0], -1.0).unwrap(), &*source, target)
                        .unwrap();
                    model[to] = std::array::from_fn(|i| model[to][i] - model[from][i]);
                }
                20..24 => copy(q, fresh, target).map(|()| model[to] = fresh).unwrap(),
                24..28 => (*target, model[to]) = (Usm::copy_of(q, fresh).unwrap(), fresh),
                28..30 => {
                    let (low, high) = target.view_mut().split_at(Axis(0), LENGTH / 2).unwrap();
                    copy(q, source.view().slice(Axis(0), LENGTH / 2..), low).unwrap();
                    copy(&queues[0], &fresh[LENGTH / 2..], high).unwrap();
                    model[to] = std::array::from_fn(|i| {
                        if i < LENGTH / 2 { model[from][i + LENGTH / 2] } else { fresh[i] }
                    });
                }
                30..32 => copy(q, &*source, &mut buffer).map(|()| buffered = model[from]).unwrap(),
                32..34 => copy(q, &buffer, target).map(|()| model[to] = buffered).unwrap(),
                34 => assert_eq!(
                    buffer.as_array().unwrap().to_vec(),
                    buffered,
                    "seed {seed}, step {step}"
                ),
                35 => q.device().release_unused_memory(),
                36 => queues[chosen] = Queue::new(q.device()).unwrap(),
                37 => q.barrier([&queues[0].record().unwrap()]).unwrap(),
                _ => assert_eq!(source.to_vec(q).unwrap(), model[from], "seed {seed}, step {step}"),
            }
        }
        assert_eq!(
            arrays.each_ref().map(|array| array.to_vec(&queues[1]).unwrap()),
            model,
            "seed {seed}"
        );
        drop((arrays, buffer, queues));
        assert_eq!(driver.machine.lock().bytes_in_use(), 0, "memory outlived its device");
    }
}

#[test]
fn staging_keeps_data_until_the_device_has_taken_it() {
    let (driver, [q]) = deferring(0);
    // More uploads than there are slots, and one of many chunks.
    let small: Vec<_> = (0..100u32).map(|value| Usm::copy_of(&q, [value; 3]).unwrap()).collect();
    let values: Vec<u32> = (0..20_000_000).collect();
    let large = Usm::copy_of(&q, values.clone()).unwrap();
    assert!(driver.machine.lock().pending() > 0, "the uploads did not return early");
    assert!(large.to_vec(&q).unwrap() == values);
    assert!(small.iter().zip(0..).all(|(usm, value)| usm.to_vec(&q).unwrap() == [value; 3]));
}

#[test]
fn a_barrier_holds_a_queue_back() {
    let (_, [first, second]) = deferring(0);
    let _uploaded = Usm::copy_of(&first, [1u32]).unwrap();
    let event = first.record().unwrap();
    second.wait().unwrap();
    assert!(!event.is_complete().unwrap());
    second.barrier([&event]).unwrap();
    second.wait().unwrap();
    assert!(event.is_complete().unwrap());
}

#[test]
fn only_conflicts_between_queues_cost_events() {
    let (driver, queues) = deferring::<2>(0);
    let x = Usm::copy_of(&queues[0], [1.0f32; 4]).unwrap();
    let mut sums = queues.each_ref().map(|q| Usm::copy_of(q, [0.0f32; 4]).unwrap());
    for _ in 0..50 {
        queues.iter().zip(&mut sums).for_each(|(q, sum)| blas::axpy(q, 1.0, &x, sum).unwrap());
    }
    assert_eq!(
        driver.machine.lock().events_recorded(),
        1,
        "only the second queue's first read of x needs one"
    );
    assert_eq!(driver.machine.lock().loaded(), ["map"], "a kernel is loaded once");
}

#[test]
fn a_steady_loop_allocates_nothing_from_the_driver() {
    let (driver, [q]) = deferring(0);
    let counts = [(); 20].map(|()| {
        let (mut y, alpha) = (vec![0.0f32; 5000], DeviceScalar::new(&q, 2.0).unwrap());
        blas::axpy(&q, &alpha, Buffer::from(vec![1.0; 5000]), &mut y).unwrap();
        assert_eq!(y, [2.0; 5000]);
        driver.machine.lock().allocations
    });
    assert_eq!(counts[0], counts[19]);
}

#[test]
fn the_pool_gives_way_when_memory_runs_out() {
    let (driver, [q]) = deferring(0);
    drop(Usm::copy_of(&q, vec![1u8; 100_000]).unwrap());
    let in_use = driver.machine.lock().bytes_in_use();
    driver.machine.lock().capacity = in_use;
    let smaller = Usm::copy_of(&q, vec![2u8; 60_000]).unwrap();
    let refusal = Usm::copy_of(&q, vec![3u8; 60_000]).unwrap_err();
    assert!(
        matches!(&refusal, Error::DeviceBadAlloc { reason } if reason.contains("bytes on cuda:0")),
        "{refusal}"
    );
    assert_eq!(smaller.to_vec(&q).unwrap(), [2; 60_000]);
}

#[test]
fn a_fault_surfaces_at_every_later_wait() {
    let (driver, [first, second]) = deferring(0);
    let (x, scalar) =
        (Usm::copy_of(&first, [1u32]).unwrap(), DeviceScalar::new(&second, 1u32).unwrap());
    driver.machine.lock().fail_next_wait = true;
    let fault = first.wait().unwrap_err();
    assert!(
        matches!(&fault, Error::Computation { reason, .. } if reason.contains("illegal address")),
        "{fault}"
    );
    for later in [
        first.wait(),
        second.wait(),
        second.record().unwrap().wait(),
        x.to_vec(&first).map(drop),
        scalar.get().map(drop),
    ] {
        assert_eq!(later, Err(fault.clone()));
    }
}
