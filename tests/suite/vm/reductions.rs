//! Sums, extremes and cumulative sums.

use crate::harness::*;
use omnimath::ndarray::{Array, Array3, s};
use omnimath::num_complex::Complex32;
use omnimath::prelude::*;
use omnimath::vm::Over;
use rand::RngExt;

device_tests!(
    totals_along_any_axis,
    long_sums_do_not_stall,
    a_nan_anywhere_is_the_extreme,
    cumulative_sums_along_any_axis,
    long_cumulative_sums,
    empty_and_bad_reductions,
);

/// Whole numbers, so that every order of summation is exact.
fn whole(shape: [usize; 3]) -> Array3<i32> {
    let rng = &mut seeded(shape[0] as u64);
    Array::from_shape_simple_fn(shape, || rng.random_range(-1000..1000))
}

fn shapes(q: &Queue) -> Vec<([usize; 3], usize)> {
    let rng = &mut seeded(3);
    let sweep = (0..if is_full(q) || !runs_kernels(q) { 30 } else { 0 })
        .map(|at| ([(); 3].map(|()| 120f64.powf(rng.random()) as usize), at % 3));
    let on_cpu = [([200, 9, 50], 0), ([9000, 2, 7], 2), ([5, 40, 99], 0), ([80, 1, 9], 1)];
    let on_cpu = on_cpu.into_iter().filter(|_| !runs_kernels(q));
    [([3, 50_001, 2], 1), ([70, 3, 36], 2)].into_iter().chain(on_cpu).chain(sweep).collect()
}

fn totals_along_any_axis(q: &Queue) {
    for (shape, axis) in shapes(q) {
        let (x, axis) = (whole(shape), Axis(axis));
        let (row, mut found) = (x.slice(s![0, 0, ..]), x.sum_axis(axis).mapv(i64::from));
        vm::sum(q, vm::lazy((&x, row), |(x, y)| (x * y).cast()), axis, &mut found).unwrap();
        assert_eq!(found, (&x * &row).mapv(i64::from).sum_axis(axis), "{shape:?}");
        let mut found = x.sum_axis(axis);
        vm::minimum(q, &x, axis, &mut found).unwrap();
        assert_eq!(found, x.fold_axis(axis, i32::MAX, |&a, &b| a.min(b)), "{shape:?}");
    }
    let (x, mut total) = (Usm::copy_of(q, whole([40, 30, 12])).unwrap(), Complex32::ZERO);
    let gappy = x.view().slice(Axis(2), ..8).unwrap().step_by(Axis(0), -2);
    vm::sum(q, vm::lazy(gappy, |x| x.cast::<f32>().cast() + Complex32::i()), Over::All, &mut total)
        .unwrap();
    assert_eq!(
        total,
        Complex32::new(whole([40, 30, 12]).slice(s![..;-2, .., ..8]).sum() as f32, 4800.0)
    );
}

fn long_sums_do_not_stall(q: &Queue) {
    for term in [1.0f32, 0.1, f32::INFINITY] {
        let mut sum = 0.0;
        vm::sum(q, View::from(&[term][..]).broadcast([40_000_001]), Over::All, &mut sum).unwrap();
        assert_near(sum, 4e7 * f64::from(term));
    }
}

fn a_nan_anywhere_is_the_extreme(q: &Queue) {
    for position in [0, 54_321, 99_999] {
        let (mut x, mut greatest) = (vec![-3.0f32; 100_000], 0.0);
        for (value, expected) in [(-2.0, -2.0), (f32::NEG_INFINITY, -3.0), (f32::NAN, f32::NAN)] {
            x[position] = value;
            vm::maximum(q, &x, Over::All, &mut greatest).unwrap();
            assert!(
                greatest == expected || greatest.is_nan() && expected.is_nan(),
                "{value} at {position}"
            );
        }
    }
}

fn cumulative_sums_along_any_axis(q: &Queue) {
    for (shape, axis) in shapes(q) {
        let x = whole(shape).mapv(|x| Complex32::new(x as f32, 1.0));
        let mut found = Guarded::new(q, &x, Placing::COLUMNS.scattered(), Complex32::from(-77.0));
        vm::cumsum(q, &x, Axis(axis), found.view_mut()).unwrap();
        let mut expected = x;
        expected.accumulate_axis_inplace(Axis(axis), |&before, sum| *sum += before);
        assert!(found.contents() == expected, "{shape:?}");
    }
}

pub fn long_cumulative_sums(q: &Queue) {
    let (x, mut sums) = (vec![0.1f32; 3_000_001], vec![0.0f32; 3_000_001]);
    vm::cumsum(q, &x, Axis(0), &mut sums).unwrap();
    let error = |(count, &sum): (u32, &f32)| {
        (f64::from(sum) / (f64::from(0.1f32) * f64::from(count)) - 1.0).abs()
    };
    assert!((1..).zip(&sums).map(error).fold(0.0, f64::max) < bounds::reduction::<f32>(x.len()));
}

fn empty_and_bad_reductions(q: &Queue) {
    let (empty, mut results) = (Array2::<f32>::zeros((0, 3)), [7.0f32; 3]);
    assert_refused(
        vm::minimum(q, &empty, Axis(0), &mut results),
        ("minimum", "x"),
        "no observations",
    );
    assert_refused(vm::sum(q, &empty, Axis(2), &mut results), ("sum", "axis"), "no axis 2");
    assert_refused(vm::sum(q, &empty, Over::All, &mut results), ("sum", "output"), "must be []");
    let mismatched = vm::lazy(([1.0f32; 2], [1.0f32; 3]), |(x, y)| x + y);
    assert_refused(
        vm::sum(q, mismatched, Over::All, &mut 0.0),
        ("sum", "inputs"),
        "do not broadcast",
    );
    assert_eq!(results, [7.0; 3]);
    vm::sum(q, &empty, Axis(0), &mut results).unwrap();
    assert_eq!(results, [0.0; 3]);
}
