//! Quantiles and histograms.

use crate::harness::*;
use omnimath::Real;
use omnimath::prelude::*;
use omnimath::stats::Bins;

real_tests!(quantiles_are_exact, quantiles_of_special_values, histograms_count_as_numpy_does);

/// Distinct values, many ties, all equal, and every magnitude, and a narrow band.
fn variables<T: Real>(count: usize) -> Array2<T> {
    let mut x = random::<T, 2>(&mut seeded(count as u64), [count, 5]);
    x.column_mut(1).mapv_inplace(|x| (x * T::narrow(3.0)).round());
    x.column_mut(2).fill(T::narrow(-0.3));
    x.column_mut(3).mapv_inplace(|x| (x * T::narrow(80.0)).sinh());
    x.column_mut(4).mapv_inplace(|x| x * T::narrow(0.01) + T::narrow(2.5));
    x
}

fn check<T: Real>(q: &Queue, count: usize) {
    const P: [f64; 5] = [0.0, 0.1, 0.5, 0.999, 1.0];
    let (x, mut found) = (variables::<T>(count), Array2::zeros((P.len(), 5)));
    let (apart, mut again) = (x.t().as_standard_layout().into_owned(), found.clone());
    stats::quantiles(q, Usm::copy_of(q, &x).unwrap().view(), Axis(0), &P, &mut found).unwrap();
    stats::quantiles(q, &apart, Axis(1), &P, &mut again).unwrap();
    assert_eq!(found, again, "{count}");
    for (x, found) in x.columns().into_iter().zip(found.columns()) {
        let mut sorted = x.mapv(T::widen).to_vec();
        sorted.sort_by(f64::total_cmp);
        for (p, found) in P.into_iter().zip(found) {
            let rank = p * (count - 1) as f64;
            let (a, b) = (sorted[rank as usize], sorted[rank.ceil() as usize]);
            let bound =
                if a == b { 0.0 } else { 2.0 * T::epsilon().widen() * a.abs().max(b.abs()) };
            assert!(
                (found.widen() - (a + (b - a) * rank.fract())).abs() <= bound,
                "{p} of {count}: {found} is not between {a} and {b}"
            );
        }
    }
}

/// Lines that several groups share.
pub fn sample<T: Real>(q: &Queue) {
    check::<T>(q, 100_000);
}

fn quantiles_are_exact<T: Real>(q: &Queue) {
    sample::<T>(q);
    let more: &[usize] = if is_full(q) { &[2000, 20_001, 3_000_000] } else { &[] };
    [1, 2, 11, 101, 256, 257, 1000].iter().chain(more).for_each(|&count| check::<T>(q, count));
}

fn quantiles_of_special_values<T: Real>(q: &Queue) {
    let median = |x: &[T]| {
        let mut middle = T::zero();
        stats::median(q, x, Axis(0), &mut middle).map(|()| middle)
    };
    let (huge, infinity, one) = (T::max_value(), T::infinity(), T::one());
    assert_eq!(median(&[-huge, huge]), Ok(T::zero()));
    assert_eq!(median(&[infinity, one, -infinity]), Ok(one));
    assert_eq!(median(&[infinity, one]), Ok(infinity));
    for (length, position) in [(3, 0), (300, 5), (100_000, 99_999), (100_000, 7)] {
        let mut x = vec![one; length];
        x[position] = -T::nan();
        assert!(median(&x).unwrap().is_nan());
    }
    assert!(median(&[]).unwrap().is_nan());
    assert_refused(
        stats::quantile(q, [one], Axis(0), 1.5, &mut { one }),
        ("quantile", "p"),
        "not within",
    );
}

fn histograms_count_as_numpy_does<T: Real>(q: &Queue) {
    let mut x = variables::<T>(100_000);
    x[[5, 0]] = T::nan();
    let uneven = reals::<T, 5>([f64::NEG_INFINITY, -1.0, -0.3, 1e-3, 2.0]);
    for bins in [
        Bins::even(6, T::narrow(-3.0), T::narrow(3.0)),
        Bins::with_edges(uneven),
        Bins::even(10_000, -T::one(), T::one()),
    ] {
        let bins = bins.unwrap();
        let (edges, mut found) = (bins.edges().to_vec(), Array2::<i64>::ones((5, bins.count())));
        stats::histogram(q, &x, Axis(0), &bins, &mut found).unwrap();
        let mut expected = Array2::<i64>::zeros(found.dim());
        for ((_, variable), &x) in
            x.indexed_iter().filter(|(_, x)| (edges[0]..=edges[bins.count()]).contains(x))
        {
            expected[[
                variable,
                (edges.partition_point(|&edge| edge <= x) - 1).min(bins.count() - 1),
            ]] += 1;
        }
        assert!(found == expected, "{} bins", bins.count());
    }
    let (x, mut counts) = (reals::<T, 4>([0.0, 1.0, 1.0, 1.2]), [9u32; 2]);
    let equal_edges = Bins::with_edges(reals::<T, 3>([0.0, 1.0, 1.0])).unwrap();
    stats::histogram(q, x, Axis(0), &equal_edges, &mut counts).unwrap();
    assert_eq!(counts, [1, 2]);
    stats::histogram(q, x, Axis(0), &Bins::even(2, T::one(), T::one()).unwrap(), &mut counts)
        .unwrap();
    assert_eq!(counts, [0, 3]);
    assert_refused(Bins::with_edges([T::one(), T::zero()]), ("Bins", "edges"), "fall");
    assert_refused(Bins::even(0, T::zero(), T::one()), ("Bins::even", "count"), "not within");
}
