//! The device API.

use super::*;
use omnimath::kernel::{Arg, Source};
use omnimath::rng::in_kernel::{self, KernelEngine};
use statrs::distribution::{self as exact, ContinuousCDF, DiscreteCDF};
use std::convert::identity;

real_tests!(kernels_draw_what_fills_do);

const WORK_ITEMS: usize = 64 * 30;
const EACH: usize = 22;
const COUNT: usize = WORK_ITEMS * EACH;

/// By Dvoretzky, Kiefer and Wolfowitz, a right distribution strays further from its function once in 10⁹ samples.
fn assert_fits(values: impl Iterator<Item = f64>, function: impl Fn(f64) -> f64, what: &str) {
    let mut sorted: Vec<_> = values.collect();
    sorted.sort_by(f64::total_cmp);
    let count = sorted.len() as f64;
    for &x in sorted.iter().step_by(50) {
        let share = sorted.partition_point(|&other| other <= x) as f64 / count;
        assert!(
            (share - function(x)).abs() < (10.8 / count).sqrt(),
            "{what}: {share} are up to {x}"
        );
    }
}

/// The numbers are the words of an integer's draw and of a real's.
fn check<T: Sample, E: KernelEngine + Clone + PartialEq>(
    q: &Queue,
    mut engine: E,
    [integer, real]: [usize; 2],
) {
    let source = Source::new("in_kernel.c", include_str!("in_kernel.c")).real::<T>().group_size(64);
    let kernel = source
        .define("EACH", EACH as i64)
        .include(in_kernel::header::<E>())
        .build(q, "draw")
        .unwrap();
    let (n, what) = (T::narrow, std::any::type_name::<E>());
    // This leaves a counter within its block.
    draw(&cpu(), Bits, &mut engine, 6);
    let launch = |dist: u32, words: usize| {
        let (mut reals, mut integers, mut own) =
            (vec![T::zero(); COUNT], vec![0i64; COUNT], engine.clone());
        let generator = in_kernel::generator(&mut own, (COUNT * words) as u64);
        let arguments = [
            generator,
            Arg::value(dist),
            Arg::value(words as i64),
            Arg::update(&mut reals),
            Arg::update(&mut integers),
        ];
        // SAFETY: these are the parameters, with `EACH` elements for each work-item.
        unsafe { kernel.launch(q, WORK_ITEMS, arguments) }.unwrap();
        (reals, integers, own)
    };
    macro_rules! same {
        ($dist:literal, $words:expr, $field:tt, $distribution:expr, $convert:expr) => {
            let (found, mut reference) = (launch($dist, $words), engine.clone());
            let expected =
                draw(&cpu(), $distribution, &mut reference, COUNT).into_iter().map($convert);
            assert!(
                expected.eq(found.$field) && found.2 == reference,
                "distribution {} from {what}",
                $dist
            );
        };
    }
    same!(0, real, 0, Uniform::new(n(-1.0), n(3.0)).unwrap(), identity);
    same!(1, real, 0, Gaussian::new(n(1.0), n(2.0)).unwrap(), identity);
    same!(2, real, 0, Lognormal::new(n(1.0), n(0.5), n(0.0), n(2.0)).unwrap(), identity);
    same!(3, real, 0, Exponential::new(n(1.0), n(2.0)).unwrap(), identity);
    same!(4, integer, 1, Uniform::new(-5i64, 10_000_019).unwrap(), identity);
    same!(5, 2 * integer, 1, UniformBits, u64::cast_signed);
    same!(6, integer, 1, Bernoulli::new(0.375).unwrap(), |flag: u32| i64::from(flag));
    let words: Vec<u32> = draw(&cpu(), Bits, &mut engine.clone(), COUNT * integer);
    assert!(
        words.into_iter().step_by(integer).map(i64::from).eq(launch(7, integer).1),
        "bits from {what}"
    );

    let (gammas, counts) = (launch(8, 2 * real).0, launch(10, integer).1);
    for (parity, (shape, mean)) in [(3.0, 5000.0), (0.5, 3.0)].into_iter().enumerate() {
        let (gamma, poisson) =
            (exact::Gamma::new(shape, 1.0).unwrap(), exact::Poisson::new(mean).unwrap());
        assert_fits(gammas[parity..].iter().step_by(2).map(|x| x.widen()), |x| gamma.cdf(x), what);
        assert_fits(
            counts[parity..].iter().step_by(2).map(|&k| k as f64),
            |k| poisson.cdf(k as u64),
            what,
        );
    }
    let beta = exact::Beta::new(2.0, 0.75).unwrap();
    assert_fits(launch(9, 4 * real).0.into_iter().map(T::widen), |x| beta.cdf(x), what);
    assert_fits(
        launch(11, real).1.into_iter().map(|k| k as f64),
        |k| 1.0 - 0.75f64.powf(k + 1.0),
        what,
    );
    let (undefined, refused, _) = launch(12, 4 * real);
    assert!(undefined.iter().all(|x| x.is_nan()) && refused.iter().all(|&sum| sum == -2), "{what}");
}

/// A processor compiles for too long, so there the precisions share the engines out.
fn kernels_draw_what_fills_do<T: Sample>(q: &Queue) {
    if !runs_kernels(q) {
        let built = Source::new("", "").include(in_kernel::header::<Mcg59>()).build(q, "draw");
        return assert!(matches!(built, Err(omnimath::Error::UnsupportedDevice { .. })));
    }
    let wide = size_of::<T>() / 4;
    if is_full(q) || wide == 1 {
        check::<T, _>(q, Pcg64Dxsm::new(1), [1, wide]);
    }
    if is_full(q) || wide == 2 {
        check::<T, _>(q, Philox4x32x10::new(3), [1, wide]);
    }
    if is_full(q) {
        check::<T, _>(q, Mrg32k3a::new(2), [1, 1]);
        check::<T, _>(q, Mcg31m1::new(4), [1, 1]);
        check::<T, _>(q, Mcg59::new(5), [2, 2]);
        check::<T, _>(q, Ars5::new(6), [1, wide]);
    }
}
