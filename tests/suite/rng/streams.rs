//! One stream: the same bits on every device, however a request is cut.

use super::*;
use omnimath::Error;
use rayon::prelude::*;

device_tests!(
    every_law_gives_the_same_bits,
    every_engine_gives_the_same_bits,
    every_engine_goes_on_between_devices,
);
real_tests!(
    splitting_a_request_changes_nothing,
    uniforms_stay_below_the_upper_bound,
    any_layout_is_filled_in_logical_order,
);

fn uniform<T: Sample>() -> Uniform<T> {
    Uniform::new(T::narrow(-0.3), T::narrow(1.7)).unwrap()
}

fn gaussian<T: Sample>() -> Gaussian<T> {
    Gaussian::new(T::narrow(0.1), T::narrow(1.3)).unwrap()
}

/// Draws the ranges between `cuts` on `q`, and all of them at once on the CPU. Returns whether the
/// engine and the device can give the distribution.
fn agrees(
    q: &Queue,
    (name, engine): (&str, MakeEngine),
    dist: &AnyDistribution,
    cuts: &[usize],
) -> bool {
    let (mut own, mut reference) = (engine(), engine());
    let parts = cuts.windows(2).map(|cut| (dist.draw)(q, &mut *own, cut[0]..cut[1]));
    let found = match parts.collect::<Result<Vec<_>>>() {
        Err(Error::InvalidArgument { argument: "engine", .. }) if !is_pseudo_random(name) => {
            return false;
        }
        Err(Error::UnsupportedDevice { .. })
            if !q.device().info().has(omnimath::Capabilities::F64) =>
        {
            return false;
        }
        parts => {
            parts.unwrap_or_else(|error| panic!("{} from {name}: {error}", dist.name)).concat()
        }
    };
    let expected = (dist.draw)(&cpu(), &mut *reference, 0..cuts[cuts.len() - 1]).unwrap();
    let differing = found.iter().zip(&expected).position(|(found, expected)| found != expected);
    assert_eq!(differing, None, "the first byte that differs in {} from {name}", dist.name);
    let [next, expected] = [own, reference].map(|mut engine| draw(&cpu(), Bits, &mut *engine, 5));
    assert_eq!(next, expected, "after {} from {name}", dist.name);
    true
}

fn is_pseudo_random(name: &str) -> bool {
    ENGINES[..PSEUDO_RANDOM].iter().any(|(own, _)| *own == name)
}

/// A sample of the kernels, for devices with less than usual.
pub fn sample<T: Sample>(q: &Queue) {
    let distributions = real_distributions::<T>();
    for (engine, dist) in [(0, 1), (1, 0), (2, 0), (9, 2)] {
        assert!(agrees(q, ENGINES[engine], &distributions[dist], &[0, 600_003]));
    }
}

/// A GPU and the CPU get each distribution from each engine. Elsewhere compiling takes too long, and the
/// engines and the precisions take turns.
fn every_law_gives_the_same_bits(q: &Queue) {
    let reals = real_distributions::<f32>().len();
    distributions().par_iter().enumerate().for_each(|(index, dist)| {
        if is_full(q) || !runs_kernels(q) {
            let cuts: &[_] = if runs_kernels(q) {
                &[0, 1000, 100_003]
            } else {
                &[0, 1, 3, 3, 6, 13, 1000, 3001]
            };
            let served = ENGINES.map(|engine| agrees(q, engine, dist, cuts));
            assert_eq!(served[PSEUDO_RANDOM], served[PSEUDO_RANDOM + 1], "{}", dist.name);
        } else if !dist.name.ends_with(["f32", "f64"][index % reals % 2]) {
            agrees(q, ENGINES[index % PSEUDO_RANDOM], dist, &[0, 10_000, 30_003]);
        }
    });
}

/// Long enough for every engine to share its stream out among threads and groups.
fn every_engine_gives_the_same_bits(q: &Queue) {
    let (bits, count) = (dist::<u32>("bits", Ok(Bits)), 1 << if is_full(q) { 27 } else { 22 });
    for engine in ENGINES {
        assert!(agrees(q, engine, &bits, &[0, 4, count + 4, count + 3076, count + 9000]));
    }
}

/// Odd counts leave the engines within a block, an output or a pair.
fn every_engine_goes_on_between_devices(q: &Queue) {
    for (name, engine) in ENGINES {
        let (mut own, mut reference, cpu) = (engine(), engine(), &cpu());
        for (device, count) in [(q, 1), (q, 4), (cpu, 3), (q, 3072), (cpu, 70), (q, 1), (q, 2)] {
            let expected = draw(cpu, Bits, &mut *reference, count);
            assert_eq!(draw(device, Bits, &mut *own, count), expected, "{name}");
        }
        if is_full(q) || name == "mt" {
            for count in [1, 1, 3071, 2, 3, 3070] {
                let expected = draw(cpu, gaussian::<f32>(), &mut *reference, count);
                assert_eq!(draw(q, gaussian::<f32>(), &mut *own, count), expected, "{name}");
            }
            assert_eq!(draw(q, Bits, &mut *own, 9), draw(cpu, Bits, &mut *reference, 9), "{name}");
        }
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let gamma = Gamma::new(0.5f32, 0.0, 1.0).unwrap();
    let [alone, together] = [1, 16].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            let normals =
                ENGINES.map(|(_, engine)| draw(&cpu(), gaussian::<f32>(), &mut *engine(), 1 << 22));
            (normals, draw(&cpu(), gamma, &mut *ENGINES[0].1(), 1 << 19))
        })
    });
    assert!(alone == together);
}

/// A change to any of these sums changes a stream that users may have stored a state of.
#[test]
fn the_streams_are_frozen() {
    let sum_of = |dist: &AnyDistribution| {
        let streams = ENGINES
            .iter()
            .filter_map(|(_, engine)| (dist.draw)(&cpu(), &mut *engine(), 0..5000).ok());
        let fnv = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        format!("{:08x} {}\n", streams.flatten().fold(0x811C_9DC5, fnv), dist.name)
    };
    let sums: String = distributions().iter().map(sum_of).collect();
    assert!(sums == include_str!("stream_sums.txt"), "the sums are now\n{sums}");
}

fn splitting_a_request_changes_nothing<T: Sample>(q: &Queue) {
    fn check<T: Sample>(q: &Queue, dist: impl Distribution<T> + Copy) {
        let (mut whole, mut parts) = (Philox4x32x10::new(7), Philox4x32x10::new(7));
        let expected = draw(&cpu(), dist, &mut whole, 20_000);
        let mut output =
            Guarded::new(q, &Array1::from_elem(20_000, T::nan()), Placing::ROWS, T::narrow(-77.0));
        let mut start = 0;
        for count in [1, 2, 0, 3, 7, 987, 1, 18_999] {
            rng::generate(
                q,
                dist,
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

fn uniforms_stay_below_the_upper_bound<T: Sample>(q: &Queue) {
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
