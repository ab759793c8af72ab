//! Equal terms round the same way each time, so their errors add up and do not cancel. Sums and
//! statistics keep their bounds on such data too.

use crate::harness::*;
use omnimath::Real;
use omnimath::prelude::*;
use omnimath::stats::Dataset;

real_tests!(sums_keep_their_bound, covariances_keep_their_bound);

fn sums_keep_their_bound<T: Real>(q: &Queue) {
    let count = if is_full(q) { 50_000_000 } else { 1_000_000 };
    for term in reals::<T, 3>([0.1, 1.7, 0.433]) {
        let (x, ones) = (Array1::from_elem(count, term), Array1::from_elem(count, T::one()));
        let (x, term) = (Usm::copy_of(q, x).unwrap(), term.widen());
        let [mut sum, mut mean] = [T::zero(); 2];
        vm::sum(q, &x, vm::Over::All, &mut sum).unwrap();
        stats::mean(q, &x, Axis(0), &mut mean).unwrap();
        let total = term * count as f64;
        for (name, found, exact) in [
            ("sum", sum, total),
            ("mean", mean, term),
            ("asum", blas::asum(q, &x).unwrap().get().unwrap(), total),
            ("dot", blas::dot(q, &x, &ones).unwrap().get().unwrap(), total),
            ("nrm2", blas::nrm2(q, &x).unwrap().get().unwrap(), term * (count as f64).sqrt()),
        ] {
            let error = (found.widen() / exact - 1.0).abs();
            assert!(error <= bounds::reduction::<T>(count), "{name} of {term}: {error:e}");
        }
    }
}

/// Column j is ±(0.1 + 0.013 j), with the same signs in every column.
fn covariances_keep_their_bound<T: Real>(q: &Queue) {
    let shapes: &[_] = match is_full(q) {
        true => &[[20_000, 128], [2_000_000, 3], [1_000_000, 40], [20_000, 129], [60_000, 700]],
        false if size_of::<T>() == 4 => &[[20_000, 128], [8000, 129]],
        false => &[[20_000, 8]],
    };
    for &[count, size] in shapes {
        let sizes = Array1::from_shape_fn(size, |j| T::narrow(0.1 + 0.013 * j as f64));
        let x = Array2::from_shape_fn((count, size), |(i, j)| [sizes[j], -sizes[j]][i % 2]);
        let exact =
            Array2::from_shape_fn((size, size), |(i, j)| sizes[i].widen() * sizes[j].widen());
        let (bound, mut found) = (bounds::reduction::<T>(count), Array2::zeros((size, size)));
        stats::covariance(q, &x, Axis(0), 0, &mut found).unwrap();
        assert_within(&found, &exact, &(&exact * 2.0 * bound), ("covariance", count, size));

        let weights = Array1::from_elem(count, T::narrow(0.3));
        stats::covariance(q, Dataset::new(&x).weights(&weights), Axis(0), 0, &mut found).unwrap();
        assert_within(&found, &exact, &(&exact * 2.0 * bound), ("weighted", count, size));

        let (exact, mut found) = (exact.diag().to_owned(), Array1::zeros(size));
        stats::variance(q, &x, Axis(0), 0, &mut found).unwrap();
        assert_within(&found, &exact, &(&exact * bound), ("variance", count, size));
    }
}
