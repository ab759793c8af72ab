//! Compiles several kernels at once.

use crate::Result;

/// Runs `make` on each item on a thread of its own, since compiling is slow. It does not use rayon: a
/// caller that waited there would run other tasks, which could need a buffer that it has locked.
pub fn in_parallel<A: Send, B: Send>(
    items: impl IntoIterator<Item = A>,
    make: impl Fn(A) -> Result<B> + Sync,
) -> Result<Vec<B>> {
    std::thread::scope(|scope| {
        let (mut items, make) = (items.into_iter(), &make);
        let first = items.next();
        let threads: Vec<_> = items.map(|item| scope.spawn(move || make(item))).collect();
        let others =
            threads.into_iter().map(|thread| thread.join().expect("compiling does not panic"));
        first.map(make).into_iter().chain(others).collect()
    })
}
