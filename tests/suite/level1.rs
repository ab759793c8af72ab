//! axpy, dot and nrm2.

use crate::harness::*;
use omnimath::Capabilities;
use omnimath::ndarray::{arr0, arr1, s};
use omnimath::prelude::*;
use omnimath::rng::Sample;
use rand::RngExt;
use twofloat::TwoFloat;

real_tests!(
    agrees_with_the_reference,
    b1_nrm2_neither_overflows_nor_underflows,
    b2_a_zero_alpha_leaves_x_unread,
    n1_reversed_and_broadcast_views_mean_their_elements,
    s2_long_sums_do_not_stall,
    results_feed_later_calls,
    mismatched_lengths_are_refused,
);
device_tests!(b8_offsets_pass_32_bits);

fn check<T: Sample>(q: &Queue, length: usize, placings: [Placing; 2]) {
    let (rng, case) = (&mut seeded(length as u64), (length, placings));
    let (x, y, alpha) =
        (random::<T, 1>(rng, [length]), random::<T, 1>(rng, [length]), T::narrow(-1.3));
    let (placed_x, mut placed_y) =
        (Guarded::new(q, &x, placings[0], T::nan()), Guarded::new(q, &y, placings[1], T::nan()));
    let (x, mut y, cpu) = (x.mapv(T::widen), y.mapv(T::widen), cpu());

    let dot = || blas::dot(q, placed_x.view(), placed_y.view()).unwrap().get().unwrap();
    let [expected, size] = [blas::dot(&cpu, &x, &y), blas::dot(&cpu, x.abs(), y.abs())]
        .map(|sum| sum.unwrap().get().unwrap());
    assert_within(
        &arr0(dot()),
        &arr0(expected),
        &arr0(size * bounds::reduction::<T>(length)),
        case,
    );
    assert_eq!(dot(), dot());

    let (norm, expected) = (
        blas::nrm2(q, placed_x.view()).unwrap().get().unwrap(),
        blas::nrm2(&cpu, &x).unwrap().get().unwrap(),
    );
    assert_within(
        &arr0(norm),
        &arr0(expected),
        &arr0(expected * bounds::reduction::<T>(length)),
        case,
    );

    blas::axpy(q, alpha, placed_x.view(), placed_y.view_mut()).unwrap();
    let bound = (x.abs() * alpha.widen().abs() + y.abs()) * bounds::product::<T>(1);
    blas::axpy(&cpu, alpha.widen(), &x, &mut y).unwrap();
    assert_within(&placed_y.contents(), &y, &bound, case);
    placed_x.assert_intact();
}

pub fn sample<T: Sample>(q: &Queue) {
    check::<T>(q, 100_003, [Placing::ROWS; 2]);
    check::<T>(q, 777, [Placing::ROWS.scattered(), Placing::ROWS.misaligned()]);
}

fn agrees_with_the_reference<T: Sample>(q: &Queue) {
    sample::<T>(q);
    let rng = &mut seeded(4);
    for length in [0, 1, 2, 255, 1024, 4096, 4097, 70_001] {
        check::<T>(q, length, [Placing::ROWS; 2]);
        check::<T>(q, length, [(); 2].map(|()| Placing::random(rng)));
    }
    for _ in 0..if is_full(q) { 40 } else { 0 } {
        check::<T>(q, 3e6f64.powf(rng.random()) as usize, [(); 2].map(|()| Placing::random(rng)));
    }
}

#[test]
fn the_reference_agrees_with_double_double() {
    let rng = &mut seeded(5);
    let (x, mut y) =
        (random::<f64, 1>(rng, [100_003]).abs(), random::<f64, 1>(rng, [100_003]).abs());
    let exact = |y: &Array1<f64>| {
        x.iter().zip(y).fold(TwoFloat::from(0.0), |sum, (&x, &y)| sum + TwoFloat::new_mul(x, y))
    };
    assert_near(blas::dot(&cpu(), &x, &y).unwrap().get().unwrap(), exact(&y).hi());
    assert_near(blas::nrm2(&cpu(), &x).unwrap().get().unwrap(), exact(&x).sqrt().hi());
    let expected = (TwoFloat::new_mul(0.3, x[77_777]) + y[77_777]).hi();
    blas::axpy(&cpu(), 0.3, &x, &mut y).unwrap();
    assert_near(y[77_777], expected);
}

fn b1_nrm2_neither_overflows_nor_underflows<T: Sample>(q: &Queue) {
    let norm = |x: &[T]| blas::nrm2(q, x).unwrap().get().unwrap();
    // Every fifth binade, so that each of the sums and the borders between them are met.
    let (lowest, highest) =
        (T::min_positive_value().widen().log2() as i32, T::max_value().widen().log2() as i32 - 3);
    for scale in (lowest..highest).step_by(5).map(|power| 2f64.powi(power)).chain([1e20, 1e-28]) {
        assert_near(norm(&reals([3.0 * scale, 4.0 * scale])), 5.0 * scale);
    }
    if size_of::<T>() == 8 {
        assert_near(norm(&reals([3e200, 4e200])), 5e200);
        assert!((norm(&reals([3e-310, 4e-310])).widen() / 5e-310 - 1.0).abs() < 1e-13);
    }
    if q.device().info().has(Capabilities::SUBNORMALS) {
        let least = T::min_positive_value() * T::epsilon();
        assert_eq!(norm(&[least * T::narrow(3.0), least * T::narrow(4.0)]), least * T::narrow(5.0));
    }
    assert_near(norm(&[T::max_value(), T::min_positive_value()]), T::max_value().widen());
    assert_eq!(norm(&reals([1.0, -f64::INFINITY, f64::INFINITY])), T::infinity());
    assert_eq!(norm(&reals([0.0, -0.0])), T::zero());
    assert!(norm(&reals([f64::INFINITY, f64::NAN, 1.0])).is_nan());
}

fn b2_a_zero_alpha_leaves_x_unread<T: Sample>(q: &Queue) {
    let mut y = [T::one(); 3];
    blas::axpy(q, T::zero(), [T::nan(); 3], &mut y).unwrap();
    blas::axpy(q, &DeviceScalar::new(q, T::zero()).unwrap(), [T::nan(); 3], &mut y).unwrap();
    assert_eq!(y, [T::one(); 3]);
}

fn n1_reversed_and_broadcast_views_mean_their_elements<T: Sample>(q: &Queue) {
    let (host, weights) =
        (arr1(&reals::<T, 5>([1., 2., 3., 4., 5.])), reals::<T, 3>([1., 10., 100.]));
    let usm = Usm::copy_of(q, &host).unwrap();
    let (reversed_host, reversed_usm) =
        (host.slice(s![..3;-1]), usm.view().as_vector(3, -1).unwrap());
    let twos = arr0(T::narrow(2.0));
    for (result, expected) in [
        (blas::dot(q, reversed_host, weights), 123.0),
        (blas::dot(q, reversed_usm, weights), 123.0),
        (blas::nrm2(q, reversed_host), 14f64.sqrt()),
        (blas::nrm2(q, reversed_usm), 14f64.sqrt()),
        (blas::dot(q, twos.broadcast(3).unwrap(), host.slice(s![..3])), 12.0),
        (blas::dot(q, usm.view().as_strided(1, [3], [0]), host.slice(s![..3])), 12.0),
    ] {
        assert_near(result.unwrap().get().unwrap(), expected);
    }
}

fn s2_long_sums_do_not_stall<T: Sample>(q: &Queue) {
    let one = Usm::copy_of(q, [T::one()]).unwrap();
    let ones = one.view().broadcast([20_000_000]).unwrap();
    assert_near(blas::dot(q, ones, ones).unwrap().get().unwrap(), 2e7);
    assert_near(blas::nrm2(q, ones).unwrap().get().unwrap(), 2e7f64.sqrt());
}

fn results_feed_later_calls<T: Sample>(q: &Queue) {
    let (x, mut y) =
        (Buffer::from(reals::<T, 2>([3.0, 4.0]).to_vec()), Usm::zeros(q, [2]).unwrap());
    let norm = blas::nrm2(q, &x).unwrap();
    blas::axpy(&Queue::new(q.device()).unwrap(), &norm, &x, &mut y).unwrap();
    assert_near(blas::dot(q, &x, &y).unwrap().get().unwrap(), 125.0);
}

fn mismatched_lengths_are_refused<T: Sample>(q: &Queue) {
    let mut y = [T::one(); 3];
    assert_refused(
        blas::axpy(q, T::one(), [T::one(); 2], &mut y),
        ("axpy", "y"),
        "[3], but must be [2]",
    );
    assert_refused(blas::dot(q, [T::one(); 2], y), ("dot", "y"), "[3], but must be [2]");
    assert_refused(
        blas::nrm2(q, Usm::<T, 2>::zeros(q, [0, 2]).unwrap().col(2)),
        ("nrm2", "x"),
        "col: 2 is past the end",
    );
    assert_eq!(y, [T::one(); 3]);
}

/// Past 2^32 elements where the full suite has the memory; elsewhere, a refusal to allocate.
fn b8_offsets_pass_32_bits(q: &Queue) {
    let largest = q.device().info().max_allocation_bytes;
    assert!(matches!(
        Usm::<f32, 1>::zeros(q, [largest / 4 + 1]),
        Err(omnimath::Error::DeviceBadAlloc { .. })
    ));
    const LENGTH: usize = (1 << 32) + 5;
    if !is_full(q) || largest < 4 * LENGTH {
        return;
    }
    let mut x = Usm::<f32, 1>::zeros(q, [LENGTH]).unwrap();
    let last = |x: &Usm<f32, 1>| {
        Usm::copy_of(q, x.view().slice(Axis(0), LENGTH - 2..)).unwrap().to_vec(q).unwrap()
    };
    copy(q, [3.0], x.view_mut().slice(Axis(0), LENGTH - 1..)).unwrap();
    assert_eq!(blas::nrm2(q, &x).unwrap().get().unwrap(), 3.0);

    let (one, mut product) = (Usm::copy_of(q, [1.0f32]).unwrap(), Array2::zeros((1, 1)));
    blas::axpy(q, 2.0, one.view().broadcast([LENGTH]), &mut x).unwrap();
    assert_eq!(last(&x), [2.0, 5.0]);
    let ends = x.view().as_strided(0, [1, 2], [0, LENGTH as isize - 1]).unwrap();
    blas::gemm(q, 1.0, ends, ends.t(), 0.0, &mut product).unwrap();
    assert_eq!(product[[0, 0]], 29.0);

    let (uniform, mut engine, mut expected) =
        (Uniform::new(0.0, 1.0).unwrap(), Philox4x32x10::new(1), [0.0; 2]);
    rng::generate(q, uniform, &mut engine.clone(), &mut x).unwrap();
    engine.skip_ahead(LENGTH as u128 - 2);
    rng::generate(&cpu(), uniform, &mut engine, &mut expected).unwrap();
    assert_eq!(last(&x), expected);
    drop(x);
    q.device().release_unused_memory();
}
