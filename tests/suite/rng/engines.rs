//! The engines' raw streams, jumps and traits.

use super::*;
use rand::{Rng, RngExt, SeedableRng};

device_tests!(entropy_is_fair_and_never_repeats);

fn numbers<N: std::str::FromStr<Err: std::fmt::Debug>>(field: &str) -> Vec<N> {
    field.split_whitespace().map(|number| number.parse().unwrap()).collect()
}

#[test]
fn raw_streams_match_the_known_answers() {
    for line in include_str!("known_answers.txt").lines().filter(|line| !line.starts_with('#')) {
        let [name, seeds, leapfrog, skip, words] =
            line.split('|').map(str::trim).collect::<Vec<_>>()[..]
        else {
            panic!("{line}")
        };
        let seeds: Vec<u32> = match seeds.split_once("..") {
            Some((start, end)) => (start.parse().unwrap()..end.parse().unwrap()).collect(),
            None => numbers(seeds),
        };
        let joined =
            |halves: &[u32]| halves.iter().rev().fold(0, |high, &low| high << 32 | u64::from(low));
        let wide: Vec<u64> = seeds.chunks(2).map(joined).collect();
        let expected: Vec<u32> =
            words.split(' ').map(|word| u32::from_str_radix(word, 16).unwrap()).collect();
        macro_rules! words_of {
            ($engine:expr $(, $leapfrog:ident)?) => {{
                let mut engine = $engine;
                $(if let [index, stride] = numbers(leapfrog)[..] {
                    engine.$leapfrog(index, stride).unwrap();
                })?
                engine.skip_ahead_limbs(&numbers(skip));
                draw(&cpu(), Bits, &mut engine, expected.len())
            }};
        }
        let found = match name {
            "philox4x32x10" => words_of!(Philox4x32x10::with_seeds(&wide)),
            "ars5" => words_of!(Ars5::with_seeds(&wide)),
            "mrg32k3a" => words_of!(Mrg32k3a::with_seeds(&seeds)),
            "mcg31m1" => words_of!(Mcg31m1::with_seeds(&seeds), leapfrog),
            "mcg59" => words_of!(Mcg59::with_seeds(&wide), leapfrog),
            "mt19937" => words_of!(Mt19937::with_seeds(&seeds)),
            "sfmt19937" => words_of!(Sfmt19937::with_seeds(&seeds)),
            "r250" => words_of!(R250::with_seeds(&seeds)),
            "sobol" => words_of!(Sobol::new(seeds[0] as usize).unwrap()),
            "niederreiter" => words_of!(Niederreiter::new(seeds[0] as usize).unwrap()),
            _ => panic!("{line}"),
        };
        assert!(found == expected, "{line}, but we give {found:08x?}");
    }
}

/// The second `f64` of oneMKL 2026.2 from seed 777.
#[test]
fn engines_of_one_output_give_onemkls_uniforms() {
    let engines: [(&mut dyn Engine, f64); 6] = [
        (&mut Mrg32k3a::new(777), 0.5558807161122258),
        (&mut Mcg31m1::new(777), 0.7561090857517482),
        (&mut Mcg59::new(777), 0.4082393413286724),
        (&mut Mt19937::new(777), 0.44584412313997746),
        (&mut Sfmt19937::new(777), 0.9153007580898702),
        (&mut R250::new(777), 0.11545784119516611),
    ];
    for (engine, expected) in engines {
        let found = draw(&cpu(), Uniform::<f64>::default(), engine, 2)[1];
        assert!((found - expected).abs() < 3e-15, "{found} is not {expected}");
    }
}

#[test]
fn pcg_is_rand_pcgs_and_numpys() {
    let (state, stream) = (0x0123_4567_89ab_cdef_fedc_ba98_7654_3210_u128, 77 << 70 | 5_u128);
    let limbs = [state, state >> 64, stream, stream >> 64].map(|limb| limb as u64);
    let (mut ours, mut theirs) =
        (Pcg64Dxsm::with_seeds(&limbs), rand_pcg::Pcg64Dxsm::new(state, stream));
    for skip in [0, 13, u128::MAX / 3] {
        ours.skip_ahead(skip);
        theirs.advance(skip);
        let expected: Vec<u64> = (0..1000).map(|_| theirs.next_u64()).collect();
        assert!(draw::<u64>(&cpu(), UniformBits, &mut ours, 1000) == expected);
    }

    // `Generator(PCG64DXSM(5))`, and its `random` in each precision.
    let engine = &mut Pcg64Dxsm::with_state(
        0xe500_c1d1_29ce_9183_d973_b921_e554_efee,
        0xaf6f_7b8c_936a_b4a4_4f02_0b7b_2d10_234d,
    );
    assert_eq!(
        draw(&cpu(), Uniform::<f64>::default(), engine, 2),
        [0.9959511054553717, 0.46019691473687285]
    );
    assert_eq!(
        draw(&cpu(), Uniform::<f32>::default(), engine, 3),
        [0.050383627, 0.055169404, 0.27190328]
    );
}

macro_rules! each_pseudo_random {
    ($check:ident) => {
        each_pseudo_random!($check: Philox4x32x10, Ars5, Mrg32k3a, Mcg31m1, Mcg59, Mt19937, Sfmt19937, R250, Pcg64Dxsm)
    };
    ($check:ident: $($engine:ident),*) => {{ $($check!($engine);)* }};
}
pub(super) use each_pseudo_random;

#[test]
fn a_skip_is_the_same_as_drawing() {
    macro_rules! check {
        ($engine:ident) => {
            let words = if matches!(stringify!($engine), "Mcg59" | "Pcg64Dxsm") { 2 } else { 1 };
            let (mut drawn, mut skipped) = ($engine::new(5), $engine::new(5));
            for outputs in [13, 1, 624, (1 << 21) + 3] {
                // Short requests never jump.
                for start in (0..outputs).step_by(1 << 15) {
                    draw(&cpu(), Bits, &mut drawn, words * (outputs - start).min(1 << 15));
                }
                skipped.skip_ahead(outputs as u128);
                assert_eq!(drawn, skipped);
            }
            // Limbs carry into each other.
            drawn.skip_ahead(u128::MAX);
            drawn.skip_ahead(u128::from(u64::MAX) + 9);
            skipped.skip_ahead_limbs(&[7, 1, 1, 0]);
            assert_eq!(drawn, skipped);
            assert_ne!(drawn, $engine::new(5));
        };
    }
    each_pseudo_random!(check);
}

/// Streams that lie whole periods of a machine word apart must not share their rejection substream.
#[test]
fn substreams_share_no_bits() {
    let low_halves = |skip: &[u64]| {
        let mut engine = Mrg32k3a::new(1);
        engine.skip_ahead_limbs(skip);
        draw(&cpu(), Uniform::new(0, 1u64 << 63).unwrap(), &mut engine, 1000)
    };
    let mut values = [low_halves(&[]), low_halves(&[0, 1]), low_halves(&[0, 0, 1])].concat();
    values.sort_unstable();
    values.dedup();
    assert_eq!(values.len(), 3000);

    // With a tiny shape, the rejection substream all but decides a gamma variate's logarithm.
    let logs = |skip: &[u64]| {
        let mut engine = Philox4x32x10::new(1);
        engine.skip_ahead_limbs(skip);
        let values = draw(&cpu(), Gamma::new(0.05f64, 0.0, 1.0).unwrap(), &mut engine, 10_000);
        Array1::from(values).ln()
    };
    for skip in [&[0, 1][..], &[0, 0, 1]] {
        let (first, second) = (logs(&[]), logs(skip));
        assert!((&first - second).var(0.0) > 1.8 * first.var(0.0));
    }
}

#[test]
fn engines_serve_rand_and_rand_distr() {
    macro_rules! check {
        ($engine:ident) => {
            let (mut one_by_one, mut at_once) =
                ($engine::seed_from_u64(3), $engine::seed_from_u64(3));
            let words: Vec<u32> = (0..1501).map(|_| one_by_one.next_u32()).collect();
            assert!(words == draw::<u32>(&cpu(), UniformBits, &mut at_once, 1501));
            assert_eq!(
                [one_by_one.next_u64()][..],
                draw::<u64>(&cpu(), UniformBits, &mut at_once, 1)
            );
            assert_eq!(one_by_one, at_once);
            let squares = (0..100_000)
                .map(|_| one_by_one.sample::<f64, _>(rand_distr::StandardNormal).powi(2));
            assert!((squares.sum::<f64>() / 1e5 - 1.0).abs() < 0.02, stringify!($engine));
        };
    }
    each_pseudo_random!(check);
}

#[test]
fn leapfrogs_interleave() {
    let whole = draw(&cpu(), Bits, &mut Mcg31m1::new(9), 30_000);
    on_each_device(|q| {
        for index in 0..3 {
            let mut engine = Mcg31m1::new(9);
            engine.leapfrog(index, 3).unwrap();
            assert!(
                draw(q, Bits, &mut engine, 10_000)
                    .iter()
                    .eq(whole[index as usize..].iter().step_by(3))
            );
        }
    });
}

fn entropy_is_fair_and_never_repeats(q: &Queue) {
    let mut engine = Nondeterministic::new();
    let [first, second] = [(); 2].map(|()| draw::<u64>(q, UniformBits, &mut engine, 70_001));
    let mut all = [first, second].concat();
    // Ten standard deviations.
    let ones: u32 = all.iter().map(|bits| bits.count_ones()).sum();
    assert!(ones.abs_diff(32 * 140_002) < 15_000);
    all.sort_unstable();
    assert!(all.windows(2).filter(|pair| pair[0] == pair[1]).count() < 2);
}
