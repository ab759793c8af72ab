//! Means and variances.

use crate::harness::*;
use omnimath::ndarray::{Array, Dim, Dimension, IntoDimension, RemoveAxis, arr0};
use omnimath::prelude::*;
use omnimath::rng::Sample;
use rand::RngExt;
use twofloat::TwoFloat;

real_tests!(
    agrees_with_the_reference,
    a_large_offset_keeps_the_spread,
    long_means_do_not_stall,
    a_nan_anywhere_makes_its_variable_nan,
    estimates_that_fit_survive_sums_that_do_not,
    no_observations_give_nan,
    bad_requests_are_refused,
);

fn check<T: Sample, const N: usize, const M: usize>(
    q: &Queue,
    shape: [usize; N],
    axis: usize,
    placings: [Placing; 2],
) where
    [usize; N]: IntoDimension<Dim = Dim<[usize; N]>>,
    Dim<[usize; N]>: RemoveAxis<Smaller = Dim<[usize; M]>>,
    Dim<[usize; M]>: Dimension,
{
    let (case, axis, count) = ((shape, axis, placings), Axis(axis), shape[axis]);
    let x = random::<T, N>(&mut seeded(count as u64), shape).mapv(|x| x + T::narrow(100.0));
    let placed = Guarded::new(q, &x, placings[0], T::nan());
    let unset = x.index_axis(axis, 0).mapv(|_| T::nan());
    let (x, mut expected) = (x.mapv(T::widen), unset.mapv(T::widen));

    let mut output = Guarded::new(q, &unset, placings[1], T::narrow(-77.0));
    stats::mean(q, placed.view(), axis, output.view_mut()).unwrap();
    stats::mean(&cpu(), &x, axis, &mut expected).unwrap();
    assert_within(
        &output.contents(),
        &expected,
        &(&expected * bounds::reduction::<T>(count)),
        case,
    );

    stats::variance(q, placed.view(), axis, 1, output.view_mut()).unwrap();
    stats::variance(&cpu(), &x, axis, 1, &mut expected).unwrap();
    assert_within(
        &output.contents(),
        &expected,
        &(&expected * bounds::reduction::<T>(count)),
        case,
    );
    placed.assert_intact();
}

/// Long interleaved lines, and short separate ones.
pub fn sample<T: Sample>(q: &Queue) {
    check::<T, 2, 1>(q, [20_001, 5], 0, [Placing::ROWS, Placing::ROWS.scattered()]);
    check::<T, 2, 1>(q, [1000, 36], 1, [Placing::ROWS; 2]);
}

fn agrees_with_the_reference<T: Sample>(q: &Queue) {
    sample::<T>(q);
    let (rows, columns) = (Placing::ROWS, Placing::COLUMNS);
    check::<T, 1, 0>(q, [100_003], 0, [rows; 2]);
    check::<T, 1, 0>(q, [1], 0, [rows.at(Home::Host); 2]);
    check::<T, 2, 1>(q, [40_000, 3], 0, [columns.at(Home::Buffer), rows.at(Home::Host)]);
    check::<T, 3, 2>(q, [25, 36, 40], 1, [rows, columns]);
    let rng = &mut seeded(6);
    for _ in 0..if is_full(q) { 60 } else { 0 } {
        let observations = 1e6f64.powf(rng.random());
        let shape = [observations as usize, (2e6 / observations).powf(rng.random()) as usize];
        check::<T, 2, 1>(q, shape, 0, [(); 2].map(|()| Placing::random(rng)));
    }
}

fn estimates<T: Sample>(q: &Queue, x: &[T], ddof: usize) -> [T; 2] {
    let (mut mean, mut variance) = (arr0(T::zero()), DeviceScalar::new(q, T::zero()).unwrap());
    stats::mean(q, x, Axis(0), &mut mean).unwrap();
    stats::variance(q, x, Axis(0), ddof, &mut variance).unwrap();
    [mean[()], variance.get().unwrap()]
}

#[test]
fn the_reference_agrees_with_double_double() {
    let x = (random::<f64, 1>(&mut seeded(7), [100_003]) + 1e6).to_vec();
    let mean = x.iter().fold(TwoFloat::from(0.0), |sum, &x| sum + x) / 100_003.0;
    let squares = x.iter().fold(TwoFloat::from(0.0), |sum, &x| sum + (x - mean) * (x - mean));
    let found = estimates(&cpu(), &x, 1);
    assert_near(found[0], mean.hi());
    assert_near(found[1], (squares / 100_002.0).hi());
}

fn a_large_offset_keeps_the_spread<T: Sample>(q: &Queue) {
    let offset = if size_of::<T>() == 8 { 1e9 } else { 1e6 };
    let x = reals::<T, 3>([offset + 1.0, offset + 2.0, offset + 3.0]);
    assert_near(estimates(q, &x, 1)[1], 1.0);
    assert_near(estimates(q, &x.repeat(30_000), 0)[1], 2.0 / 3.0);
    assert_eq!(estimates(q, &[T::narrow(offset + 0.1); 1000], 1)[1], T::zero());
}

fn long_means_do_not_stall<T: Sample>(q: &Queue) {
    for order in [Order::RowMajor, Order::ColumnMajor] {
        let (mut ones, mut means) =
            (Usm::zeros_with(q, [20_000_000, 2], UsmKind::Device, order).unwrap(), [T::nan(); 2]);
        fill(q, T::one(), &mut ones).unwrap();
        stats::mean(q, &ones, Axis(0), &mut means).unwrap();
        means.into_iter().for_each(|mean| assert_near(mean, 1.0));
    }
}

fn a_nan_anywhere_makes_its_variable_nan<T: Sample>(q: &Queue) {
    for (length, position) in
        [(1, 0), (3, 1), (3, 2), (100_000, 0), (100_000, 54_321), (100_000, 99_999)]
    {
        let mut x = vec![T::zero(); length];
        x[position] = T::nan();
        assert!(estimates(q, &x, 0).iter().all(|estimate| estimate.is_nan()));
        x[position] = T::infinity();
        let [mean, variance] = estimates(q, &x, 0);
        assert!(mean == T::infinity() && variance.is_nan());
    }
}

fn estimates_that_fit_survive_sums_that_do_not<T: Sample>(q: &Queue) {
    let huge = T::max_value() / T::narrow(2.0);
    let [mean, variance] = estimates(q, &[huge; 8], 1);
    assert_near(mean, huge.widen());
    assert_eq!(variance, T::zero());
    let wide = T::max_value().sqrt() / T::narrow(2.0);
    assert_near(estimates(q, &[wide, -wide].repeat(50_000), 0)[1], (wide * wide).widen());
    assert_eq!(estimates(q, &[huge / T::narrow(1e6), T::zero()].repeat(50), 0)[1], T::infinity());
}

fn no_observations_give_nan<T: Sample>(q: &Queue) {
    assert!(estimates::<T>(q, &[], 0).iter().all(|estimate| estimate.is_nan()));
    let (x, mut medians, mut matrix) =
        (Array2::<T>::zeros((0, 2)), [T::one(); 2], Array2::zeros((2, 2)));
    stats::median(q, &x, Axis(0), &mut medians).unwrap();
    stats::covariance(q, &x, Axis(0), 1, &mut matrix).unwrap();
    assert!(medians.iter().chain(&matrix).all(|estimate| estimate.is_nan()));
}

fn bad_requests_are_refused<T: Sample>(q: &Queue) {
    let (ones, mut output) =
        (|shape: (usize, usize)| Array::from_elem(shape, T::one()), [T::one(); 3]);
    assert_refused(
        stats::mean(q, ones((4, 3)), Axis(2), &mut output),
        ("mean", "axis"),
        "no axis 2",
    );
    assert_refused(
        stats::variance(q, ones((4, 3)), Axis(1), 1, &mut output),
        ("variance", "output"),
        "must be [4]",
    );
    assert_eq!(output, [T::one(); 3]);
    assert!(estimates(q, &output, 3)[1].is_nan());
}
