//! Every estimate, with weights, given means and selections.

use crate::harness::*;
use omnimath::Real;
use omnimath::ndarray::{ArrayView1, arr0, s};
use omnimath::prelude::*;
use omnimath::stats::Estimate::{self, *};
use omnimath::stats::{Accumulator, Dataset, Observations};
use twofloat::TwoFloat;

real_tests!(
    estimates_agree_with_double_double,
    intels_examples,
    nists_constructions_keep_their_digits,
    extreme_scales_lose_nothing,
    undefined_estimates_are_nan,
    chunks_merge,
);
device_tests!(bad_datasets_are_refused);

#[rustfmt::skip]
const ALL: [Estimate; 21] = [
    Mean, RawSum(1), RawSum(2), RawSum(3), RawSum(4), RawMoment(2), RawMoment(3), RawMoment(4), CentralSum(2), CentralSum(3),
    CentralSum(4), CentralMoment(2), CentralMoment(3), CentralMoment(4), Variance { ddof: 1 }, StandardDeviation { ddof: 1 },
    Variation, Skewness, Kurtosis, Min, Max,
];

/// An estimate by its definition, and the size that its error is measured against.
fn exact(
    estimate: Estimate,
    x: ArrayView1<f64>,
    weights: &[f64],
    given: Option<f64>,
) -> (f64, f64) {
    let zero = TwoFloat::from(0.0);
    let sum = |term: &dyn Fn(f64, f64) -> TwoFloat| {
        x.iter().zip(weights).fold(zero, |sum, (&x, &w)| sum + term(x, w) * w)
    };
    let total = sum(&|_, _| 1.0.into()).hi();
    let about = |centre: TwoFloat, order: usize| {
        let power = |x: f64| (1..order).fold(x - centre, |power, _| power * (x - centre));
        (sum(&|x, _| power(x)).hi() / total, sum(&|x, _| power(x).abs()).hi() / total)
    };
    let rough = about(zero, 1).0;
    let centre = given.map_or(TwoFloat::from(rough) + about(rough.into(), 1).0, TwoFloat::from);
    let times = |(value, size): (f64, f64), factor: f64| (value * factor, size * factor.abs());
    let (second, freedom) = (about(centre, 2).0, 1.0 - sum(&|_, w| w.into()).hi() / total / total);
    let same = |value: f64| (value, value.abs());
    match estimate {
        Mean => about(zero, 1),
        RawMoment(order) => about(zero, order),
        RawSum(order) => times(about(zero, order), total),
        CentralMoment(order) => about(centre, order),
        CentralSum(order) => times(about(centre, order), total),
        Variance { .. } => same(second / freedom),
        StandardDeviation { .. } => same((second / freedom).sqrt()),
        Variation => (
            second.sqrt() / centre.hi(),
            second.sqrt() * about(zero, 1).1.max(centre.hi().abs()) / centre.hi().powi(2),
        ),
        Skewness => times(about(centre, 3), second.powf(-1.5)),
        Kurtosis => {
            (about(centre, 4).0 / second / second - 3.0, about(centre, 4).0 / second / second)
        }
        Min => (x.fold(f64::INFINITY, |a, &b| a.min(b)), 0.0),
        Max => (x.fold(f64::NEG_INFINITY, |a, &b| a.max(b)), 0.0),
    }
}

fn assert_exact<T: Real>(
    found: ArrayView1<T>,
    x: ArrayView1<T>,
    weights: &[f64],
    given: Option<f64>,
) {
    for (estimate, found) in ALL.into_iter().zip(found) {
        let (expected, size) = exact(estimate, x.mapv(T::widen).view(), weights, given);
        let bound = size * bounds::reduction::<T>(x.len());
        assert!(
            (found.widen() - expected).abs() <= bound,
            "{estimate:?} of {}: {found:e}, not {expected:e}",
            x.len()
        );
    }
}

/// Skewed variables: about zero, far from it, and with an outlier first.
fn observations<T: Real>(count: usize) -> Array2<T> {
    let mut x = random::<T, 2>(&mut seeded(4), [count, 3]).mapv(|x| (x + x).exp() - T::one());
    x.column_mut(1).mapv_inplace(|x| x + T::narrow(1e4));
    x[[0, 2]] = T::narrow(1e6);
    x
}

fn estimates_agree_with_double_double<T: Real>(q: &Queue) {
    let counts: &[usize] =
        if is_full(q) || !runs_kernels(q) { &[3, 100, 513, 30_011] } else { &[30_011] };
    for &count in counts {
        let (x, mut found) = (observations::<T>(count), Array2::zeros((ALL.len(), 3)));
        stats::summary(q, x.t().as_standard_layout(), Axis(1), &ALL, &mut found).unwrap();
        (0..3).for_each(|k| assert_exact(found.column(k), x.column(k), &vec![1.0; count], None));

        let weights: Vec<f64> = (0..count).map(|at| [0.5, 3.0, 1.25, 0.0, 0.125][at % 5]).collect();
        let (given, mut found) = (
            reals::<T, 3>([0.5, 1e4, -7.0]),
            Guarded::new(q, &found.mapv(|_| T::one()), Placing::COLUMNS, T::nan()),
        );
        let narrow: Vec<T> = weights.iter().map(|&w| T::narrow(w)).collect();
        let dataset =
            Dataset::new(&x).weights(&narrow).given_mean(given).select([false, true, true]);
        stats::summary(q, dataset, Axis(0), &ALL, found.view_mut()).unwrap();
        let found = found.contents();
        assert!(found.column(0).iter().all(|&kept| kept == T::one()));
        (1..3).for_each(|k| {
            assert_exact(found.column(k), x.column(k), &weights, Some(given[k].widen()))
        });
    }
}

/// One kernel serves these, for each kind of dataset.
fn all_of<K, T: Real>(q: &Queue, x: impl Observations<K, T>) -> impl Fn(Estimate) -> T {
    let mut found = [T::zero(); ALL.len()];
    stats::summary(q, x, Axis(0), &ALL, &mut found).unwrap();
    move |estimate| found[ALL.iter().position(|&own| own == estimate).unwrap()]
}

/// oneMKL's values for 1, 2, 4, 9, after the conversion of docs/stats.md.
fn intels_examples<T: Real>(q: &Queue) {
    let (x, weights) = (reals::<T, 4>([1.0, 2.0, 4.0, 9.0]), reals::<T, 4>([1.0, 2.0, 3.0, 4.0]));
    let check = |of: &dyn Fn(Estimate) -> T, expected: [f64; 7]| {
        let [s2, s3, s4, variance, c2, variation, skewness, kurtosis] = [
            CentralSum(2),
            CentralSum(3),
            CentralSum(4),
            Variance { ddof: 1 },
            CentralMoment(2),
            Variation,
            Skewness,
            Kurtosis,
        ]
        .map(|own| of(own).widen());
        let ratio = c2 / variance;
        let found = [
            s2,
            s3,
            s4,
            variance,
            variation / ratio.sqrt(),
            skewness * ratio.powf(1.5),
            (kurtosis + 3.0) * ratio * ratio - 3.0,
        ];
        assert!(
            found
                .iter()
                .zip(expected)
                .all(|(found, expected)| (found / expected - 1.0).abs() < 1e-5),
            "{found:?}"
        );
    };
    check(&all_of(q, x), [38.0, 90.0, 722.0, 12.66666667, 0.88975652, 0.49910165, -1.875]);
    check(
        &all_of(q, Dataset::new(x).weights(weights)),
        [100.1, 44.64, 1337.297, 14.3, 0.713497, 0.08255058, -2.34603306],
    );
    if !runs_kernels(q) || is_full(q) {
        let about_three = Dataset::new(x).given_mean(arr0(T::narrow(3.0)));
        check(
            &all_of(q, about_three),
            [42.0, 208.0, 1314.0, 14.0, 1.24721913, 0.99268461, -1.32397959],
        );
        macro_rules! single {
            ($($name:ident($($order:literal)?) $expected:literal),*) => {$(
                let mut found = T::nan();
                stats::$name(q, x, Axis(0), $($order,)? &mut found).unwrap();
                assert!((found.widen() / $expected - 1.0).abs() < 1e-6, "{}: {found}", stringify!($name));
            )*};
        }
        single!(raw_sum(2) 102.0, raw_moment(3) 200.5, central_sum(3) 90.0, central_moment(2) 9.5, standard_deviation(1) 3.559026);
        single!(variation() 0.7705518, skewness() 0.7684172, kurtosis() -1.0, min() 1.0, max() 9.0);
        let mut extremes = [T::nan(); 2];
        stats::min_max(q, x, Axis(0), &mut extremes).unwrap();
        assert_eq!(extremes, reals([1.0, 9.0]));
    }
}

/// NumAcc2 to 4: a centre, and 500 values on each side of it, here down to one ulp away.
fn nists_constructions_keep_their_digits<T: Real>(q: &Queue) {
    let centres: &[f64] =
        if size_of::<T>() == 8 { &[1.2, 1000000.2, 10000000.2] } else { &[1.2, 1000.2] };
    let ulp = (T::narrow(1.5), T::epsilon());
    for (centre, step) in
        centres.iter().map(|&centre| (T::narrow(centre), T::narrow(0.1))).chain([ulp])
    {
        let x = [vec![centre], [centre - step, centre + step].repeat(500)].concat();
        let (of, x) = (all_of(q, &x), Array1::from(x.clone()).mapv(T::widen));
        for estimate in [Mean, StandardDeviation { ddof: 1 }] {
            assert_near(of(estimate), exact(estimate, x.view(), &[1.0; 1001], None).0);
        }
    }
}

fn extreme_scales_lose_nothing<T: Real>(q: &Queue) {
    let x = reals::<T, 4>([-7.0, 2.0, 4.0, 9.0]).repeat(300);
    let usual = all_of(q, &x);
    let two = T::narrow(2.0);
    for scale in
        [two.powi(T::max_value().log2().widen() as i32 - 4), T::min_positive_value() * two * two]
    {
        let scaled: Vec<T> = x.iter().map(|&x| x * scale).collect();
        let of = all_of(q, &scaled);
        for (estimate, factor) in [
            (Mean, scale),
            (StandardDeviation { ddof: 1 }, scale),
            (Skewness, T::one()),
            (Kurtosis, T::one()),
        ] {
            assert_near(of(estimate), (usual(estimate) * factor).widen());
        }
    }
    // A zero weight hides a sentinel, but not from the extremes.
    let of = all_of(
        q,
        Dataset::new([T::max_value(), T::one(), two, T::infinity()])
            .weights(reals::<T, 4>([0.0, 1e-30, 1e-30, 0.0])),
    );
    assert_eq!([of(Mean), of(CentralMoment(2)), of(Max)], reals([1.5, 0.25, f64::INFINITY]));
}

fn undefined_estimates_are_nan<T: Real>(q: &Queue) {
    let nans = |of: &dyn Fn(Estimate) -> T| {
        ALL.into_iter().filter(|&own| of(own).is_nan()).collect::<Vec<_>>()
    };
    assert_eq!(nans(&all_of(q, vec![T::narrow(0.1); 777])), [Skewness, Kurtosis]);
    assert_eq!(nans(&all_of(q, reals::<T, 2>([1.0, -1.0]))), [Variation]);
    for position in [0, 400, 776] {
        let mut x = vec![T::one(); 777];
        x[position] = T::nan();
        assert_eq!(nans(&all_of(q, &x)), ALL);
        x[position] = T::neg_infinity();
        let of = all_of(q, &x);
        assert_eq!(
            [Mean, RawSum(2), Min, Max].map(&of),
            [T::neg_infinity(), T::infinity(), T::neg_infinity(), T::one()]
        );
        assert_eq!(nans(&of), ALL[8..19]);
    }
    let x = reals::<T, 4>([1.0, 2.0, 4.0, 9.0]);
    let weightless = all_of(q, Dataset::new(x).weights([T::zero(); 4]));
    assert!(
        weightless(Mean).is_nan()
            && weightless(RawSum(2)) == T::zero()
            && weightless(Min) == T::one()
    );
    assert!(
        all_of(q, Dataset::new(x).weights(reals::<T, 4>([0.0, 3.0, 0.0, 0.0])))(Variance {
            ddof: 1
        })
        .is_nan()
    );
    if runs_kernels(q) {
        let negative = Usm::copy_of(q, reals::<T, 4>([1.0, -0.5, 1.0, 1.0])).unwrap();
        assert_eq!(nans(&all_of(q, Dataset::new(x).weights(negative))), ALL);
    }
}

fn chunks_merge<T: Real>(q: &Queue) {
    let (x, [mut first, mut second]) =
        (observations::<T>(5000), [(); 2].map(|()| Accumulator::new()));
    first.add(q, x.slice(s![..3000, ..]), Axis(0)).unwrap();
    first.add(q, x.slice(s![..0, ..]), Axis(0)).unwrap();
    second.add(&cpu(), x.slice(s![3000..3001, ..]), Axis(0)).unwrap();
    second
        .add(&cpu(), Dataset::new(x.slice(s![3001.., ..])).weights(vec![T::one(); 1999]), Axis(0))
        .unwrap();
    first.merge(&second).unwrap();
    assert_eq!(first.count(), 5000);
    for k in 0..3 {
        let found = ALL.map(|estimate| first.estimate(estimate).unwrap()[k]);
        assert_exact(ArrayView1::from(&found), x.column(k), &[1.0; 5000], None);
    }
    assert_refused(first.add(q, &x, Axis(1)), ("Accumulator::add", "x"), "earlier ones had [3]");
    assert_refused(
        Accumulator::<T>::new().estimate(Mean),
        ("Accumulator::estimate", "self"),
        "no observations",
    );
}

fn bad_datasets_are_refused(q: &Queue) {
    let (x, mut means) = (Array2::<f32>::ones((3, 2)), [7.0f32; 2]);
    for (dataset, argument, why) in [
        (Dataset::new(&x).weights([1.0, -1.0, 1.0]), "weights", "-1 is negative"),
        (Dataset::new(&x).weights([1.0; 2]), "weights", "must be [3]"),
        (Dataset::new(&x).given_mean([1.0; 3]), "mean", "must be [2]"),
        (Dataset::new(&x).select([true]), "selection", "must be [2]"),
    ] {
        assert_refused(stats::mean(q, dataset, Axis(0), &mut means), ("mean", argument), why);
    }
    assert_refused(
        stats::central_sum(q, &x, Axis(0), 1, &mut means),
        ("central_sum", "order"),
        "within 2 to 4",
    );
    assert_refused(
        stats::summary(q, &x, Axis(0), &[], &mut means),
        ("summary", "estimates"),
        "there are 0",
    );
    assert_eq!(means, [7.0; 2]);
}
