//! Fourier transforms.

use crate::harness::*;
use omnimath::Error;
use omnimath::fft::{Descriptor, MAX_LENGTH};
use omnimath::ndarray::{Array, Dim, Dimension, IntoDimension, Zip};
use omnimath::prelude::*;
use omnimath::rng::Sample;
use rand::RngExt;
use twofloat::{TwoFloat, consts::TAU};

real_tests!(
    agrees_with_the_reference,
    f2_an_impulse_gives_the_roots_of_unity,
    f5_threads_share_a_plan,
    b7_batches_pass_65535,
    bad_requests_are_refused,
);

fn lengths() -> impl Iterator<Item = usize> {
    (0..=MAX_LENGTH.ilog2()).map(|power| 1 << power)
}

fn random_points<T: Sample, const N: usize>(shape: [usize; N]) -> Array<Complex<T>, Dim<[usize; N]>>
where
    [usize; N]: IntoDimension<Dim = Dim<[usize; N]>>,
    Dim<[usize; N]>: Dimension,
{
    let rng = &mut seeded(shape[N - 1] as u64);
    Zip::from(&random(rng, shape))
        .and(&random(rng, shape))
        .map_collect(|&re, &im| Complex::new(re, im))
}

/// Out of place and in place, in both directions.
fn check<T: Sample, const N: usize>(q: &Queue, shape: [usize; N], placings: [Placing; 2])
where
    [usize; N]: IntoDimension<Dim = Dim<[usize; N]>>,
    Dim<[usize; N]>: Dimension,
{
    let (x, length, nan) =
        (random_points::<T, N>(shape), shape[N - 1], Complex::new(T::nan(), T::nan()));
    let plan = Descriptor::new([length])
        .forward_scale(T::narrow(2.0))
        .backward_scale(T::narrow(0.125))
        .commit(q)
        .unwrap();
    let reference = Descriptor::new([length]).commit(&cpu()).unwrap();
    let input = Guarded::new(q, &x, placings[0], nan);
    for forward in [true, false] {
        let mut output =
            Guarded::new(q, &x.mapv(|_| nan), placings[1], Complex::from(T::narrow(-77.0)));
        let (mut in_place, mut expected) =
            (Guarded::new(q, &x, placings[1], nan), x.mapv(bounds::widen));
        if forward {
            plan.forward(q, input.view(), output.view_mut()).unwrap();
            plan.forward_in_place(q, in_place.view_mut()).unwrap();
            reference.forward_in_place(&cpu(), &mut expected).unwrap();
        } else {
            plan.backward(q, input.view(), output.view_mut()).unwrap();
            plan.backward_in_place(q, in_place.view_mut()).unwrap();
            reference.backward_in_place(&cpu(), &mut expected).unwrap();
        }
        let error = bounds::relative_error(
            &output.contents(),
            &expected.mapv(|z| z * if forward { 2.0 } else { 0.125 }),
        );
        assert!(error <= bounds::transform::<T>(length), "{shape:?} {placings:?}: error {error:e}");
        assert!(
            in_place.contents() == output.contents(),
            "{shape:?} {placings:?}: in place differs"
        );
    }
    input.assert_intact();
}

pub fn sample<T: Sample>(q: &Queue) {
    check::<T, 2>(q, [3, 1024], [Placing::ROWS; 2]);
    check::<T, 2>(q, [37, 32], [Placing::ROWS.scattered(), Placing::COLUMNS.misaligned()]);
}

fn agrees_with_the_reference<T: Sample>(q: &Queue) {
    sample::<T>(q);
    lengths().for_each(|length| {
        check::<T, 2>(q, [3 + 4096 / length, length], [Placing::ROWS.misaligned(), Placing::ROWS])
    });
    check::<T, 1>(q, [256], [Placing::ROWS.at(Home::Host), Placing::ROWS.at(Home::Buffer)]);
    check::<T, 3>(q, [3, 5, 32], [Placing::ROWS.misaligned(), Placing::COLUMNS.at(Home::Host)]);
    let rng = &mut seeded(8);
    for length in lengths().filter(|_| is_full(q)) {
        check::<T, 2>(q, [70, length], [Placing::COLUMNS; 2]);
        check::<T, 3>(
            q,
            [rng.random_range(4..9), rng.random_range(4..30), length],
            [(); 2].map(|()| Placing::random(rng)),
        );
    }
}

#[test]
fn the_reference_agrees_with_double_double() {
    const LENGTH: usize = 512;
    let (x, mut found) = (random_points::<f64, 1>([LENGTH]), Array1::zeros(LENGTH));
    Descriptor::new([LENGTH]).commit(&cpu()).unwrap().forward(&cpu(), &x, &mut found).unwrap();
    let roots: Vec<_> =
        (0..LENGTH).map(|k| (TAU * (-(k as f64) / LENGTH as f64)).sin_cos()).collect();
    let exact = Array1::from_shape_fn(LENGTH, |k| {
        let (re, im) = x.iter().enumerate().fold(
            (TwoFloat::from(0.0), TwoFloat::from(0.0)),
            |(re, im), (j, z)| {
                let (sine, cosine) = roots[j * k % LENGTH];
                (re + cosine * z.re - sine * z.im, im + sine * z.re + cosine * z.im)
            },
        );
        Complex::new(re.hi(), im.hi())
    });
    assert!(bounds::relative_error(&found, &exact) <= bounds::transform::<f64>(LENGTH) / 2.0);
}

fn f2_an_impulse_gives_the_roots_of_unity<T: Sample>(q: &Queue) {
    for length in lengths().skip(1) {
        let mut x = vec![Complex::from(T::zero()); length];
        x[1].re = T::one();
        Descriptor::new([length]).commit(q).unwrap().forward_in_place(q, &mut x).unwrap();
        for (k, found) in x.into_iter().enumerate() {
            let error = (bounds::widen(found)
                - Complex::cis(-std::f64::consts::TAU * k as f64 / length as f64))
            .norm();
            assert!(
                error <= 10.0 * T::epsilon().widen() * length.ilog2() as f64,
                "bin {k} of {length}"
            );
        }
    }
}

fn f5_threads_share_a_plan<T: Sample>(q: &Queue) {
    let plan = &Descriptor::<T>::new([1024]).commit(q).unwrap();
    std::thread::scope(|scope| {
        for value in reals::<T, 2>([1.0, 2.0]) {
            scope.spawn(move || {
                let q = Queue::new(q.device()).unwrap();
                let input = Usm::copy_of(&q, [Complex::from(value); 1024]).unwrap();
                for _ in 0..1000 {
                    let mut output = [Complex::from(T::nan()); 1024];
                    plan.forward(&q, &input, &mut output).unwrap();
                    assert_eq!(output[0], Complex::from(value * T::narrow(1024.0)));
                    assert!(output[1..].iter().all(|&z| z == Complex::from(T::zero())));
                }
            });
        }
    });
}

fn b7_batches_pass_65535<T: Sample>(q: &Queue) {
    // Only the full suite's length makes as many work-groups as transforms.
    let (batch, length) = (70_000, if is_full(q) { 2048 } else { 2 });
    let values = Usm::copy_of(
        q,
        Array2::from_shape_fn((batch, 1), |(item, _)| Complex::from(T::narrow(item as f64))),
    )
    .unwrap();
    let mut data = Usm::zeros(q, [batch, length]).unwrap();
    copy(q, values.view().broadcast([batch, length]), &mut data).unwrap();
    Descriptor::new([length]).commit(q).unwrap().forward_in_place(q, &mut data).unwrap();
    let sums = Usm::copy_of(q, data.col(0)).unwrap().to_vec(q).unwrap();
    assert!(
        sums.iter()
            .enumerate()
            .all(|(item, &sum)| sum == Complex::from(T::narrow((item * length) as f64)))
    );
}

fn bad_requests_are_refused<T: Sample>(q: &Queue) {
    assert_refused(Descriptor::<T>::new([0]).commit(q), ("fft::commit", "lengths"), "no points");
    for lengths in [&[12][..], &[2 * MAX_LENGTH], &[4, 4]] {
        assert!(matches!(
            Descriptor::<T>::new(lengths).commit(q),
            Err(Error::Unimplemented { .. })
        ));
    }
    let (plan, one) = (Descriptor::<T>::new([4]).commit(q).unwrap(), Complex::from(T::one()));
    let mut output = [one; 8];
    assert_refused(
        plan.forward(q, [one; 8], &mut output),
        ("fft::forward", "input"),
        "the plan's length, 4",
    );
    assert_refused(
        plan.backward(q, [one; 4], &mut output),
        ("fft::backward", "output"),
        "must be [4]",
    );
    if runs_kernels(q) {
        assert_refused(
            plan.forward_in_place(&cpu(), &mut output[..4]),
            ("fft::forward_in_place", "queue"),
            "committed to",
        );
    }
    plan.forward_in_place(q, &mut Array2::from_elem((0, 4), one)).unwrap();
    assert_eq!(output, [one; 8]);
}
