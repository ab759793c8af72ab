//! Many threads on one device.

use super::workload::{Common, Workload};
use crate::harness::*;
use omnimath::Result;
use omnimath::prelude::*;
use parking_lot::Mutex;
use std::sync::Barrier;

device_tests!(threads_mix_calls_on_shared_and_separate_queues);

/// They start on a device that has loaded nothing. A third share one queue, a third keep their own,
/// and a third make one for each round. All add to one tally, and one empties the pool and the caches.
fn threads_mix_calls_on_shared_and_separate_queues(q: &Queue) {
    let (threads, rounds) = if is_full(q) { (48, 300) } else { (12, 60) };
    let shared = &super::twin(q, usize::MAX);
    let (common, start) = (&Common::new(shared).unwrap(), &Barrier::new(threads));
    let tally = &Mutex::new(Usm::copy_of(shared, [0.0f32; 16]).unwrap());
    let work = |thread: usize| -> Result<()> {
        start.wait();
        let mut own = Queue::new(shared.device())?;
        let mut workload = Workload::new(&own, common, thread as u64)?;
        for round in 0..rounds {
            if thread % 3 == 2 {
                own = Queue::new(shared.device())?;
            }
            let q = if thread.is_multiple_of(3) { shared } else { &own };
            workload.round(q, round % 4 == 3)?;
            blas::axpy(q, 1.0, [1.0; 16], &mut *tally.lock())?;
            if thread == 0 && round % (rounds / 3) == 10 {
                q.device().release_unused_memory();
            }
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        (0..threads).for_each(|thread| _ = scope.spawn(move || work(thread).unwrap()));
    });
    assert_eq!(tally.lock().to_vec(shared).unwrap(), [(threads * rounds) as f32; 16]);
}
