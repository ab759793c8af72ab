//! Special cases of the vector routines.

use crate::harness::*;
use omnimath::Capabilities;
use omnimath::ndarray::{arr0, arr1, s};
use omnimath::prelude::*;
use omnimath::rng::Sample;
use twofloat::TwoFloat;

real_tests!(
    b1_nrm2_neither_overflows_nor_underflows,
    a_zero_alpha_leaves_x_unread,
    the_first_extreme_wins,
    rotg_neither_overflows_nor_divides_by_zero,
    scal_really_multiplies,
    modified_rotations_zero_the_second_element,
    reversed_and_broadcast_views_mean_their_elements,
    long_sums_do_not_stall,
    results_feed_later_calls,
    mismatched_lengths_are_refused,
);
device_tests!(
    sdsdot_keeps_what_f32_would_lose,
    narrow_and_real_device_scalars_serve_as_coefficients
);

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

fn a_zero_alpha_leaves_x_unread<T: Sample>(q: &Queue) {
    let mut y = [T::one(); 3];
    blas::axpy(q, T::zero(), [T::nan(); 3], &mut y).unwrap();
    blas::axpy(q, &DeviceScalar::new(q, T::zero()).unwrap(), [T::nan(); 3], &mut y).unwrap();
    assert_eq!(y, [T::one(); 3]);
}

fn reversed_and_broadcast_views_mean_their_elements<T: Sample>(q: &Queue) {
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

fn long_sums_do_not_stall<T: Sample>(q: &Queue) {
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

fn the_first_extreme_wins<T: Sample>(q: &Queue) {
    let largest = |x: &[T]| blas::iamax(q, x).unwrap().get().unwrap();
    let smallest = |x: &[T]| blas::iamin(q, x).unwrap().get().unwrap();
    assert_eq!(
        [largest(&reals([2., -7., 7., 1., 7.])), smallest(&reals([4., -1., 3., 1.]))],
        [1, 1]
    );
    let mut long = vec![T::zero(); 100_000];
    assert_eq!([largest(&long), smallest(&long)], [0, 0]);
    (long[5], long[70_001], long[90_000]) = (T::infinity(), T::nan(), T::nan());
    assert_eq!([largest(&long), smallest(&long)], [70_001; 2]);

    let spaced = Usm::copy_of(q, reals::<T, 7>([1., 99., 2., 99., 5., 99., 3.])).unwrap();
    assert_eq!(blas::iamax(q, spaced.view().as_vector(4, 2)).unwrap().get().unwrap(), 2);
    let complex =
        [[5., 0.], [3., 3.]].map(|parts| reals::<T, 2>(parts)).map(|[re, im]| Complex::new(re, im));
    assert_eq!(blas::iamax(q, complex).unwrap().get().unwrap(), 1);
}

fn rotg_neither_overflows_nor_divides_by_zero<T: Sample>(q: &Queue) {
    fn rotg<S: omnimath::Scalar>(q: &Queue, [mut a, mut b]: [S; 2]) -> ([S; 3], S::Real) {
        let (mut c, mut s) = (DeviceScalar::new(q, a.parts().re).unwrap(), a);
        blas::rotg(q, &mut a, &mut b, &mut c, &mut s).unwrap();
        ([a, b, s], c.get().unwrap())
    }
    let (huge, tiny) = if size_of::<T>() == 8 { (1e200, 1e-200) } else { (1e30, 1e-30) };
    for (a, b, expected) in [
        (3.0 * huge, 4.0 * huge, [5.0 * huge, 1.0 / 0.6, 0.8, 0.6]),
        (-4.0 * tiny, 3.0 * tiny, [-5.0 * tiny, -0.6, -0.6, 0.8]),
        (0.0, -2.0, [-2.0, 1.0, 1.0, 0.0]),
        (0.0, 0.0, [0.0, 0.0, 0.0, 1.0]),
    ] {
        let ([r, z, s], c) = rotg::<T>(q, reals([a, b]));
        [r, z, s, c]
            .into_iter()
            .zip(expected)
            .for_each(|(found, expected)| assert_near(found, expected));
    }
    let complex = |re, im| Complex::new(T::narrow(re), T::narrow(im));
    let (zero, two, two_i) = (complex(0., 0.), complex(2., 0.), complex(0., 2.));
    assert_eq!(rotg(q, [two, zero]), ([two, zero, zero], T::one()));
    assert_eq!(rotg(q, [zero, two_i]), ([two, two_i, complex(0., -1.)], T::zero()));
    let ([r, _, s], c) = rotg(q, [complex(0., 3.0 * huge), complex(-4.0 * huge, 0.)]);
    [(r.re, 0.), (r.im, 5.0 * huge), (c, 0.6), (s.re, 0.), (s.im, -0.8)]
        .into_iter()
        .for_each(|(found, expected)| assert_near(found, expected));
}

fn scal_really_multiplies<T: Sample>(q: &Queue) {
    let (mut x, mut y) = (reals::<T, 3>([1.0, f64::NAN, f64::INFINITY]), [T::narrow(2.0)]);
    blas::scal(q, T::zero(), &mut x).unwrap();
    blas::scal(q, T::nan(), &mut y).unwrap();
    assert!(x[0].is_zero() && x[1].is_nan() && x[2].is_nan() && y[0].is_nan());
}

fn modified_rotations_zero_the_second_element<T: Sample>(q: &Queue) {
    for (numbers, flag) in [
        ([2., 1., 3., 1.], 0.),
        ([1., 2., 1., 3.], 1.),
        ([1e-9, 2e9, 5., 1e-9], -1.),
        ([1., 1., 2., 0.], -2.),
    ] {
        let [mut d1, mut d2, mut x1, y1] = reals::<T, 4>(numbers);
        let (mut param, mut x, mut y) = (Usm::copy_of(q, [T::nan(); 5]).unwrap(), [x1], [y1]);
        let energy = (d1 * x1 * x1 + d2 * y1 * y1).widen();
        blas::rotmg(q, &mut d1, &mut d2, &mut x1, y1, &mut param).unwrap();
        blas::rotm(q, &mut x, &mut y, &param).unwrap();
        assert_eq!(param.to_vec(q).unwrap()[0].widen(), flag);
        assert_near(x[0], x1.widen());
        assert_near(d1 * x1 * x1, energy);
        assert!((d2 * y[0] * y[0]).widen() <= energy * (4.0 * T::epsilon().widen()).powi(2));
    }
}

pub fn sdsdot_keeps_what_f32_would_lose(q: &Queue) {
    let (x, y) = ([4097.0, 1e8, 1.0, -1e8], [4097.0, 3.0, 0.25, 3.0]);
    assert_eq!(blas::sdsdot(q, -16_785_408.0, x, y).unwrap().get().unwrap(), 1.25);
    assert_eq!(blas::sdsdot(q, 7.0, &x[..0], &y[..0]).unwrap().get().unwrap(), 7.0);
    if q.device().info().has(Capabilities::F64) {
        assert_eq!(blas::dsdot(q, x, y).unwrap().get().unwrap(), 16_785_409.25);
    }
}

fn narrow_and_real_device_scalars_serve_as_coefficients(q: &Queue) {
    use omnimath::half::{bf16, f16};
    let (mut x, half, brain) = ([1.0f32], f16::from_f32(0.5), bf16::from_f32(-6.0));
    blas::scal(q, &DeviceScalar::new(q, half).unwrap(), &mut x).unwrap();
    blas::scal(q, &DeviceScalar::new(q, brain).unwrap(), &mut x).unwrap();
    assert_eq!(x, [-3.0]);
    let mut z = [Complex::new(3.0f32, f32::INFINITY)];
    blas::scal(q, &blas::asum(q, x).unwrap(), &mut z).unwrap();
    assert_eq!(z, [Complex::new(9.0, f32::INFINITY)]);
}
