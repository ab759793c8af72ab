//! Calls give the same bits while other threads share the device, its pool and its staging slots.

use super::trial::*;
use crate::harness::*;
use omnimath::prelude::*;

#[test]
fn products_repeat_among_busy_threads() {
    const SHAPES: [[usize; 3]; 4] = [[49, 657, 124], [130, 135, 37], [300, 20, 90], [9, 17, 700]];
    on_each_f64_device(|q| {
        let (threads, rounds) = if is_full(q) { (8, 300) } else { (2, 3) };
        std::thread::scope(|scope| {
            for thread in 0..threads {
                let q = Queue::new(q.device()).unwrap();
                let shape = SHAPES[thread / 2 % SHAPES.len()];
                scope.spawn(move || repeat_product(&q, 5 + thread as u64, shape, rounds));
            }
        });
    });
}

fn repeat_product(q: &Queue, seed: u64, [m, n, k]: [usize; 3], rounds: usize) {
    let t = &mut Trial::new(q, seed);
    let exact = [[m, k], [k, n], [m, n]].map(|shape| t.values::<f64, 2>(shape));
    let (alpha, beta) = (t.alpha::<f64>(), t.beta::<f64>());
    let placings = [(); 3].map(|()| Placing::random(&mut t.rng));
    let values = exact.each_ref().map(|values| values.mapv(|value| value.re));
    let product = || {
        let [a, b, mut c] = [0, 1, 2].map(|i| Guarded::new(q, &values[i], placings[i], -77.0));
        blas::gemm(q, &alpha, a.view(), b.view(), &beta, c.view_mut()).unwrap();
        c.contents()
    };
    let first = product();
    let expected =
        Expected::scaled(beta.exact, &exact[2]).plus_product(alpha.exact, &exact[0], &exact[1]);
    expected.assert_is(&first, "gemm");
    for round in 1..rounds {
        let again = product();
        let changed: Vec<_> = again.indexed_iter().filter(|&(at, &x)| x != first[at]).collect();
        assert!(
            changed.is_empty(),
            "round {round} of {:?} in {placings:?}: {changed:?}",
            [m, n, k]
        );
    }
}
