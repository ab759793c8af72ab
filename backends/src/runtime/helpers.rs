//! Threads that share a large copy with its caller.
//!
//! The caller must not wait in rayon: that runs other tasks, which could need a buffer that it has
//! locked. Nor does it wait for a helper that wakes after the work is done.

use parking_lot::RwLock;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::num::NonZero;
use std::sync::{Arc, LazyLock};

/// More than this outrun the bus.
const MOST_HELPERS: usize = 7;

type Work<'a> = &'a (dyn Fn() + Sync);

/// Work that helpers may join until this is dropped, which waits for those that have.
struct Offer(Arc<RwLock<Option<Work<'static>>>>);

impl Drop for Offer {
    fn drop(&mut self) {
        *self.0.write() = None;
    }
}

/// Runs `work` here, and on up to `wanted` other threads at the same time.
pub(super) fn share(wanted: usize, work: Work) {
    static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
        let others = NonZero::new(std::thread::available_parallelism().ok()?.get() - 1)?;
        let builder = ThreadPoolBuilder::new().num_threads(others.get().min(MOST_HELPERS));
        builder.thread_name(|_| "omnimath-copy".to_owned()).build().ok()
    });
    let Some(pool) = (wanted > 0).then(|| POOL.as_ref()).flatten() else { return work() };
    // SAFETY: helpers use the reference only under the lock, and the offer withdraws it before we return.
    let offer = Offer(Arc::new(RwLock::new(Some(unsafe {
        std::mem::transmute::<Work, Work<'static>>(work)
    }))));
    for _ in 0..wanted.min(pool.current_num_threads()) {
        let offered = offer.0.clone();
        pool.spawn(move || _ = offered.read().inspect(|work| work()));
    }
    work();
}
