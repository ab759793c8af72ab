//! Covariance and correlation matrices.

use crate::harness::*;
use omnimath::ndarray::array;
use omnimath::prelude::*;
use omnimath::stats::Dataset;
use omnimath::{Real, Restrictions};

real_tests!(
    matrices_follow_their_definitions,
    both_sides_of_each_padded_width,
    a_slight_weight_keeps_the_divisor,
    offsets_scales_and_nans,
    a_misleading_sample_costs_no_digits
);

fn matrices_follow_their_definitions<T: Real>(q: &Queue) {
    // A small workspace takes several chunks.
    let small = Restrictions { workspace_bytes: Some(16 << 10), ..Restrictions::default() };
    let q = &Queue::new(&q.device().restricted(small).unwrap()).unwrap();
    let (count, rng) = (3001, &mut seeded(8));
    let x = random::<f64, 2>(rng, [count, 5])
        .dot(&random::<f64, 2>(rng, [5, 5]))
        .mapv(|x| T::narrow(x + 1000.0));
    let weights = random::<T, 1>(rng, [count]).mapv(|w| w.abs());
    let definition = |weights: Array1<f64>| {
        let (x, total) = (x.mapv(|x| x.widen() - 1000.0), weights.sum());
        let centred = &x - weights.dot(&x) / total;
        (&centred.t() * &weights).dot(&centred) / (total - weights.dot(&weights) / total)
    };
    let scales =
        |c: &Array2<f64>| Array2::from_shape_fn((5, 5), |(i, j)| (c[[i, i]] * c[[j, j]]).sqrt());
    let (mut found, bound) = (Array2::zeros((5, 5)), 2.0 * bounds::reduction::<T>(count));

    let expected = definition(weights.mapv(T::widen));
    stats::covariance(q, Dataset::new(&x).weights(&weights), Axis(0), 1, &mut found).unwrap();
    assert_within(&found, &expected, &(scales(&expected) * bound), "weighted");
    assert_eq!(found, found.t());
    let expected = definition(Array1::ones(count));
    stats::correlation(q, x.t(), Axis(1), &mut found).unwrap();
    assert_within(
        &found,
        &(&expected / scales(&expected)),
        &(Array2::from_elem((5, 5), bound) - Array2::<f64>::eye(5) * bound),
        "correlation",
    );
}

fn both_sides_of_each_padded_width<T: Real>(q: &Queue) {
    let widths: Vec<usize> = match is_slow(q) {
        true if size_of::<T>() == 4 => {
            vec![1, 2, 3, 4, 5, 8, 9, 10, 16, 17, 32, 33, 64, 65, 100, 128, 129]
        }
        true => vec![9, 33],
        false if is_full(q) || !runs_kernels(q) => (1..=130).collect(),
        false => {
            vec![1, 2, 3, 4, 5, 8, 9, 10, 16, 17, 24, 25, 32, 33, 64, 65, 96, 97, 100, 128, 129]
        }
    };
    for (size, count) in widths.into_iter().flat_map(|size| [(size, 2), (size, 700)]) {
        let x =
            Array2::from_shape_fn((count, size), |(i, j)| ((7 * i + 3 * j + i * j) % 11) as f64);
        let centred = &x - x.mean_axis(Axis(0)).unwrap();
        let expected = centred.t().dot(&centred) / count as f64;
        let bound = Array2::from_elem((size, size), 25.0 * 2.0 * bounds::reduction::<T>(count));
        let (x, mut found) = (x.mapv(T::narrow), Array2::zeros((size, size)));
        let by_columns = x.t().as_standard_layout().into_owned();
        let layouts = [(&x, Axis(0)), (&by_columns, Axis(1))];
        let is_double = usize::from(size_of::<T>() == 8);
        for &(x, axis) in if is_slow(q) { &layouts[is_double..=is_double] } else { &layouts } {
            stats::covariance(q, x, axis, 0, &mut found).unwrap();
            assert_within(&found, &expected, &bound, (count, size, axis));
        }
    }
}

/// Two observations have the same unbiased variance whatever their weights.
fn a_slight_weight_keeps_the_divisor<T: Real>(q: &Queue) {
    let x = array![[1.0, 2.0], [3.0, -2.0]].mapv(T::narrow);
    let exact = array![[2.0, -4.0], [-4.0, 8.0]];
    let bound = exact.abs() * 2.0 * bounds::reduction::<T>(2);
    for slight in [0.5, 1e-3, 1e-6, 1e-8, 1e-17, 1e-25] {
        for weights in [[1.0, slight], [slight, 1.0]].map(reals::<T, 2>) {
            let (mut variances, mut matrix) = (Array1::zeros(2), Array2::zeros((2, 2)));
            let dataset = || Dataset::new(&x).weights(weights);
            stats::variance(q, dataset(), Axis(0), 1, &mut variances).unwrap();
            assert_within(&variances, &exact.diag(), &bound.diag(), weights);
            stats::covariance(q, dataset(), Axis(0), 1, &mut matrix).unwrap();
            assert_within(&matrix, &exact, &bound, weights);
        }
    }
}

/// A device may take its shifts and scales from a sample, which holds the first row and not the second.
fn a_misleading_sample_costs_no_digits<T: Real>(q: &Queue) {
    let small = Restrictions { workspace_bytes: Some(16 << 10), ..Restrictions::default() };
    let q = &Queue::new(&q.device().restricted(small).unwrap()).unwrap();
    let shapes: &[_] = match is_full(q) {
        true => &[[300_001, 5], [3_000_001, 8], [50_001, 33], [200_001, 128], [3001, 129]],
        false if size_of::<T>() == 4 => &[[20_001, 6]],
        false => &[[3001, 37]],
    };
    let (root, step) = (T::max_value().widen().sqrt(), |count: usize| (count / 1024) | 1);
    for (&[count, size], is_misleading) in
        shapes.iter().flat_map(|shape| [(shape, false), (shape, true)])
    {
        let mut x = random::<T, 2>(&mut seeded(9), [count, size]);
        // Equal terms round alike.
        x.column_mut(0).mapv_inplace(|x| T::narrow(f64::from(x.widen() > 0.4)));
        x.column_mut(1).fill(T::narrow(1e6));
        if is_misleading {
            x[[1, 2]] = T::narrow(4.0 * root);
            for (row, mut observation) in x.rows_mut().into_iter().enumerate() {
                let is_sampled = row % step(count) == 0;
                observation[3] += T::narrow(if is_sampled { 1e3 } else { 0.0 });
                observation[4] *= T::narrow(if is_sampled { 0.0 } else { 100.0 / root });
            }
        }
        let mut expected = Array2::zeros((size, size));
        stats::covariance(&cpu(), &x.mapv(T::widen), Axis(0), 1, &mut expected).unwrap();
        let deviations = expected.diag().mapv(f64::sqrt);
        let bound = Array2::from_shape_fn((size, size), |(i, j)| {
            deviations[i] * deviations[j] * 2.0 * bounds::reduction::<T>(count)
        });
        let (by_columns, mut found) =
            (x.t().as_standard_layout().into_owned(), Array2::zeros((size, size)));
        if is_full(q) || size_of::<T>() == 4 {
            stats::covariance(q, &x, Axis(0), 1, &mut found).unwrap();
            assert_within(&found, &expected, &bound, ("by rows", count, size, is_misleading));
        }
        if is_full(q) || size_of::<T>() == 8 {
            stats::covariance(q, &by_columns, Axis(1), 1, &mut found).unwrap();
            assert_within(&found, &expected, &bound, ("by columns", count, size, is_misleading));
        }
    }
}

fn offsets_scales_and_nans<T: Real>(q: &Queue) {
    let (offset, huge) = (if size_of::<T>() == 8 { 1e9 } else { 1e6 }, T::max_value().widen());
    let x = array![
        [offset + 1.0, offset + 3.0, -huge, 5.0, 0.0],
        [offset + 2.0, offset + 2.0, 0.0, 5.0, f64::NAN],
        [offset + 3.0, offset + 1.0, huge, 5.0, 0.0]
    ]
    .mapv(T::narrow);
    let [mut covariance, mut correlation] = [(); 2].map(|()| Array2::zeros((5, 5)));
    stats::covariance(q, &x, Axis(0), 1, &mut covariance).unwrap();
    stats::correlation(q, &x, Axis(0), &mut correlation).unwrap();
    assert_near(covariance[[0, 0]], 1.0);
    assert_near(covariance[[0, 1]], -1.0);
    assert_near(correlation[[1, 2]], -1.0);
    assert_eq!(
        [covariance[[2, 2]], covariance[[2, 3]], covariance[[3, 3]]],
        [T::infinity(), T::zero(), T::zero()]
    );
    assert!(
        covariance
            .row(4)
            .iter()
            .chain(correlation.column(3))
            .chain(correlation.row(4))
            .all(|x| x.is_nan())
    );
    assert_refused(
        stats::covariance(q, &x, Axis(1), 1, &mut covariance),
        ("covariance", "output"),
        "must be [3, 3]",
    );
}
