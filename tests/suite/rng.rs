//! Random numbers.

use crate::harness::*;
use omnimath::prelude::*;
use omnimath::rng::{Distribution, Sample};

real_tests!(
    r5_every_device_gives_the_same_bits,
    r3_splitting_a_request_changes_nothing,
    r1_uniforms_stay_below_the_upper_bound,
    any_layout_is_filled_in_logical_order,
);

fn uniform<T: Sample>() -> Uniform<T> {
    Uniform::new(T::narrow(-0.3), T::narrow(1.7)).unwrap()
}

fn gaussian<T: Sample>() -> Gaussian<T> {
    Gaussian::new(T::narrow(0.1), T::narrow(1.3)).unwrap()
}

fn draw<T: Sample>(
    q: &Queue,
    law: impl Distribution<T>,
    engine: &mut Philox4x32x10,
    count: usize,
) -> Vec<T> {
    let mut values = vec![T::nan(); count];
    rng::generate(q, law, engine, &mut values).unwrap();
    values
}

fn assert_same_as_the_cpu<T: Sample>(
    q: &Queue,
    law: impl Distribution<T> + Copy,
    engine: &Philox4x32x10,
    count: usize,
) {
    let [found, expected] = [q, &cpu()].map(|q| draw(q, law, &mut engine.clone(), count));
    let differing = found.iter().zip(&expected).position(|(found, expected)| found != expected);
    assert_eq!(differing.map(|at| (at, found[at], expected[at])), None, "{engine:?}");
}

pub fn sample<T: Sample>(q: &Queue) {
    // The counter's low half carries into its high half along the way.
    let engine = Philox4x32x10::with_counter(0x1234_5678_9abc_def0, u128::from(u64::MAX) - 1000);
    assert_same_as_the_cpu(q, uniform::<T>(), &engine, 100_003);
    assert_same_as_the_cpu(q, gaussian::<T>(), &engine, 100_003);
}

fn r5_every_device_gives_the_same_bits<T: Sample>(q: &Queue) {
    sample::<T>(q);
    let (mut engine, count) = (Philox4x32x10::new(9), 1 << if is_full(q) { 26 } else { 22 });
    assert_same_as_the_cpu(q, uniform::<T>(), &engine, count);
    assert_same_as_the_cpu(q, gaussian::<T>(), &engine, count);
    for _phase in 1..4 {
        engine.skip_ahead(1);
        assert_same_as_the_cpu(q, uniform::<T>(), &engine, 10_001);
    }
    assert_same_as_the_cpu(q, gaussian::<T>(), &engine, 10_001);
}

#[test]
fn r5_the_number_of_threads_changes_nothing() {
    let [alone, together] = [1, 16].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| draw(&cpu(), gaussian::<f32>(), &mut Philox4x32x10::new(9), 1 << 22))
    });
    assert!(alone == together);
}

fn r3_splitting_a_request_changes_nothing<T: Sample>(q: &Queue) {
    fn check<T: Sample>(q: &Queue, law: impl Distribution<T> + Copy) {
        let (mut whole, mut parts) = (Philox4x32x10::new(7), Philox4x32x10::new(7));
        let expected = draw(&cpu(), law, &mut whole, 20_000);
        let mut output =
            Guarded::new(q, &Array1::from_elem(20_000, T::nan()), Placing::ROWS, T::narrow(-77.0));
        let mut start = 0;
        for count in [1, 2, 0, 3, 7, 987, 1, 18_999] {
            rng::generate(
                q,
                law,
                &mut parts,
                output.view_mut().unwrap().slice(Axis(0), start..start + count),
            )
            .unwrap();
            start += count;
            assert!(
                output.contents().iter().skip(start).all(|value| value.is_nan()),
                "wrote past {start}"
            );
        }
        assert!(output.contents().to_vec() == expected);
        assert_eq!(parts, whole);
    }
    check(q, uniform::<T>());
    check(q, gaussian::<T>());

    let mut skipped = Philox4x32x10::new(7);
    skipped.skip_ahead(13 * size_of::<T>() as u128 / 4);
    assert!(
        draw(q, uniform::<T>(), &mut skipped, 987)
            == draw(q, uniform::<T>(), &mut Philox4x32x10::new(7), 1000)[13..]
    );
}

#[test]
fn another_distribution_never_reuses_the_words_of_an_open_pair() {
    let (q, mut odd, mut even) = (&cpu(), Philox4x32x10::new(3), Philox4x32x10::new(3));
    draw(q, gaussian::<f32>(), &mut odd, 3);
    draw(q, gaussian::<f32>(), &mut even, 4);
    assert_eq!(
        draw(q, uniform::<f32>(), &mut odd.clone(), 5),
        draw(q, uniform::<f32>(), &mut even.clone(), 5)
    );
    assert_eq!(draw(q, gaussian::<f64>(), &mut odd, 5), draw(q, gaussian::<f64>(), &mut even, 5));
}

/// From the first words of the default stream, by the formulas of docs/rng.md.
#[test]
fn the_stream_is_as_documented() {
    let words = [0x6627_e8d5u32, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8];
    let doubles = [0, 2].map(|at| u64::from(words[at]) << 32 | u64::from(words[at + 1]));
    let (q, engine) = (&cpu(), Philox4x32x10::default);
    assert_eq!(
        draw(q, Uniform::new(0.0, 1.0).unwrap(), &mut engine(), 4),
        words.map(|w| ((w ^ 1 << 31) >> 8) as f32 / 2f32.powi(24))
    );
    assert_eq!(
        draw(q, Uniform::new(0.0, 1.0).unwrap(), &mut engine(), 2),
        doubles.map(|w| ((w ^ 1 << 63) >> 11) as f64 / 2f64.powi(53))
    );

    fn check_pair<T: Sample>(first: f64, second: u64, range: f64) {
        let radius = (-2.0 * ((first + 0.5) / range).ln()).sqrt();
        let angle = twofloat::consts::TAU * twofloat::TwoFloat::from(second) / range;
        let pair = draw(
            &cpu(),
            Gaussian::new(T::zero(), T::one()).unwrap(),
            &mut Philox4x32x10::default(),
            2,
        );
        assert_near(pair[0], radius * angle.sin().hi());
        assert_near(pair[1], radius * angle.cos().hi());
    }
    check_pair::<f32>(words[0].into(), words[1].into(), 2f64.powi(32));
    check_pair::<f64>(doubles[0] as f64, doubles[1], 2f64.powi(64));
}

/// A Kolmogorov-Smirnov test at the 0.1% level, and the first four moments within five standard errors.
#[test]
fn samples_follow_their_laws() {
    fn check<T: Sample>() {
        const COUNT: usize = 1 << 21;
        let engine = &mut Philox4x32x10::new(11);
        let mut flat: Vec<f64> = draw(&cpu(), uniform::<T>(), engine, COUNT)
            .into_iter()
            .map(|x| (x.widen() + 0.3) / 2.0)
            .collect();
        let normal: Vec<f64> = draw(&cpu(), gaussian::<T>(), engine, COUNT)
            .into_iter()
            .map(|x| (x.widen() - 0.1) / 1.3)
            .collect();
        // Two independent normals, here of different pairs, have a uniform exp(-r²/2).
        let mut radial: Vec<f64> = normal[1..]
            .chunks_exact(2)
            .map(|z| (-(z[0] * z[0] + z[1] * z[1]) / 2.0).exp())
            .collect();
        for values in [&mut flat, &mut radial] {
            values.sort_by(f64::total_cmp);
            let count = values.len() as f64;
            let distance = values
                .iter()
                .enumerate()
                .map(|(rank, value)| (value - (rank as f64 + 0.5) / count).abs())
                .fold(0.0, f64::max);
            assert!(distance * count.sqrt() < 1.95, "distance {distance}");
        }
        for (power, moment, variance) in
            [(1, 0.0, 1.0), (2, 1.0, 2.0), (3, 0.0, 15.0), (4, 3.0, 96.0)]
        {
            let found = normal.iter().map(|z| z.powi(power)).sum::<f64>() / COUNT as f64;
            assert!(
                (found - moment).abs() < 5.0 * (variance / COUNT as f64).sqrt(),
                "moment {power} is {found}"
            );
        }
    }
    check::<f32>();
    check::<f64>();
}

fn r1_uniforms_stay_below_the_upper_bound<T: Sample>(q: &Queue) {
    let (engine, (zero, one)) = (&mut Philox4x32x10::new(1), (T::zero(), T::one()));
    let start = T::narrow(2.0) / T::epsilon();
    assert!(
        draw(q, Uniform::new(start, start + T::narrow(2.0)).unwrap(), engine, 10_000)
            .iter()
            .all(|&x| x == start)
    );
    let count = if is_full(q) { 100_000_000 } else { 1_000_000 };
    assert!(
        draw(q, Uniform::new(zero, one).unwrap(), engine, count)
            .iter()
            .all(|x| (zero..one).contains(x))
    );
    assert_same_as_the_cpu(
        q,
        Uniform::new(T::min_value(), T::max_value()).unwrap(),
        engine,
        10_000,
    );
}

fn any_layout_is_filled_in_logical_order<T: Sample>(q: &Queue) {
    let expected = draw(&cpu(), gaussian::<T>(), &mut Philox4x32x10::new(5), 33 * 21);
    for placing in [
        Placing::ROWS.scattered(),
        Placing::COLUMNS,
        Placing::COLUMNS.at(Home::Host),
        Placing::ROWS.at(Home::Buffer),
    ] {
        let mut output =
            Guarded::new(q, &Array2::from_elem((33, 21), T::nan()), placing, T::narrow(-77.0));
        rng::generate(q, gaussian::<T>(), &mut Philox4x32x10::new(5), output.view_mut()).unwrap();
        assert!(output.contents().iter().eq(&expected), "{placing:?}");
    }
}

#[test]
fn bad_parameters_are_refused() {
    assert_refused(Uniform::new(1.0, 1.0), ("Uniform::new", "b"), "not above");
    assert_refused(Uniform::new(f32::NAN, 1.0), ("Uniform::new", "a"), "not finite");
    assert_refused(Uniform::new(0.0, f64::INFINITY), ("Uniform::new", "b"), "not finite");
    assert_refused(Gaussian::new(f32::INFINITY, 1.0), ("Gaussian::new", "mean"), "not finite");
    assert_refused(Gaussian::new(0.0, 0.0), ("Gaussian::new", "stddev"), "not positive");
    assert_refused(Gaussian::new(0.0, f64::NAN), ("Gaussian::new", "stddev"), "not finite");
}
