//! Queues, events and ordering on real drivers.

use crate::harness::*;
use omnimath::prelude::*;
use std::time::{Duration, Instant};

device_tests!(
    host_data_is_free_as_soon_as_an_upload_returns,
    dropped_memory_outlives_its_queued_work,
    events_and_barriers_follow_the_work,
    threads_share_a_queue,
);

const LENGTH: usize = 1_000_000;

/// Queues enough work that what follows is still waiting when the host moves on.
fn keep_busy(q: &Queue) {
    let mut scratch = Usm::<f32, 1>::zeros(q, [8 * LENGTH]).unwrap();
    for _ in 0..if omnimath::DeviceKind::Gpu == q.device().info().kind { 300 } else { 3 } {
        fill(q, 1.0, &mut scratch).unwrap();
    }
}

fn host_data_is_free_as_soon_as_an_upload_returns(q: &Queue) {
    let (mut device, mut host) = (Usm::zeros(q, [LENGTH]).unwrap(), vec![1.0f32; LENGTH]);
    keep_busy(q);
    copy(q, &host, &mut device).unwrap();
    host.fill(9.0);
    drop(host);
    assert!(device.to_vec(q).unwrap().iter().all(|&value| value == 1.0));
}

fn dropped_memory_outlives_its_queued_work(q: &Queue) {
    let second = Queue::new(q.device()).unwrap();
    for _ in 0..3 {
        let ones = Usm::copy_of(q, vec![1.0f32; LENGTH]).unwrap();
        keep_busy(&second);
        let sum = blas::dot(&second, &ones, &ones).unwrap();
        drop(ones);
        fill(q, 9.0, &mut Usm::<f32, 1>::zeros(q, [LENGTH]).unwrap()).unwrap();
        assert_eq!(sum.get().unwrap(), 1e6);
    }
}

pub fn events_and_barriers_follow_the_work(q: &Queue) {
    let (second, clock) = (Queue::new(q.device()).unwrap(), Instant::now());
    let start = q.record().unwrap();
    keep_busy(q);
    let end = q.record().unwrap();
    second.barrier([&end, &cpu().record().unwrap()]).unwrap();
    second.record().unwrap().wait().unwrap();
    assert!(start.is_complete().unwrap() && end.is_complete().unwrap());
    let elapsed = end.elapsed_since(&start).unwrap();
    assert!(elapsed > Duration::ZERO && elapsed < 2 * clock.elapsed(), "{elapsed:?}");
    assert_eq!(start.elapsed_since(&end).unwrap(), Duration::ZERO);
    if runs_kernels(q) {
        assert_refused(
            end.elapsed_since(&cpu().record().unwrap()),
            ("Event::elapsed_since", "start"),
            "cpu:0",
        );
    }
}

fn threads_share_a_queue(q: &Queue) {
    let ones = &Usm::copy_of(q, vec![1.0f32; 100_000]).unwrap();
    std::thread::scope(|scope| {
        for thread in 1..=4 {
            scope.spawn(move || {
                let mut sum = Usm::zeros(q, [100_000]).unwrap();
                for step in 1..=30 {
                    blas::axpy(q, thread as f32, ones, &mut sum).unwrap();
                    assert_eq!(
                        blas::dot(q, ones, &sum).unwrap().get().unwrap(),
                        (100_000 * thread * step) as f32
                    );
                }
            });
        }
    });
}
