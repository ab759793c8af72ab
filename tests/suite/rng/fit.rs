//! Samples follow their distributions. These run on the CPU, whose bits every device has.

use super::*;
use statrs::distribution::{self as distributions, ContinuousCDF, Discrete, DiscreteCDF};

const COUNT: usize = 1 << 18;

/// Fails if a bin, or all of them together, are further from their chances than one run in a
/// million would be. `found` and `chances` are cumulative.
fn assert_fits(
    name: impl std::fmt::Debug,
    total: usize,
    steps: impl IntoIterator<Item = (usize, f64)>,
) {
    let (mut statistic, mut bins, mut last) = (0.0, 0.0, (0, 0.0));
    for (found, chance) in steps.into_iter().chain([(total, 1.0)]) {
        let (count, expected) = (found - last.0, (chance - last.1) * total as f64);
        if expected < 8.0 && found < total {
            continue;
        }
        let dist = distributions::Poisson::new(expected.max(1e-9)).unwrap();
        let rarity = dist.cdf(count as u64).min(dist.sf(count as u64) + dist.pmf(count as u64));
        assert!(rarity > 1e-8, "{name:?}: {count} samples up to {chance}, not {expected}");
        statistic += (count as f64 - expected).powi(2) / expected.max(8.0);
        (bins, last) = (bins + 1.0, (found, chance));
    }
    assert!(
        distributions::ChiSquared::new(bins).unwrap().sf(statistic) > 1e-6,
        "{name:?}: {statistic} over {bins} bins"
    );
}

/// Bins of equal ranks in the middle, and ever smaller ones in both tails.
fn edges(sorted: &[f64]) -> Vec<f64> {
    let tail = (4..(sorted.len() / 64).ilog2()).map(|power| 1 << power);
    let ranks = tail
        .clone()
        .chain((1..64).map(|part| part * sorted.len() / 64))
        .chain(tail.rev().map(|rank| sorted.len() - rank));
    let mut edges: Vec<f64> = ranks.map(|rank| sorted[rank]).collect();
    edges.dedup();
    edges
}

fn assert_follows(name: impl std::fmt::Debug, mut values: Vec<f64>, cdf: impl Fn(f64) -> f64) {
    assert!(values.iter().all(|value| value.is_finite()), "{name:?}");
    values.sort_unstable_by(f64::total_cmp);
    let steps =
        edges(&values).into_iter().map(|edge| (values.partition_point(|&x| x <= edge), cdf(edge)));
    assert_fits(name, values.len(), steps);
}

fn check_real<T: Sample, D: Distribution<T> + std::fmt::Debug>(
    engine: &mut dyn Engine,
    dist: Result<D>,
    cdf: impl Fn(f64) -> f64,
) {
    let dist = dist.unwrap();
    let values = draw(&cpu(), &dist, engine, COUNT).into_iter().map(T::widen).collect();
    // A value stands for all that round to it.
    assert_follows(dist, values, |x| cdf(x + x.abs() * T::epsilon().widen() / 3.0));
}

fn real_laws_fit<T: Sample>() {
    let (n, engine) = (T::narrow, &mut Philox4x32x10::new(11));
    let normal = distributions::Normal::new(0.5, 2.0).unwrap();
    check_real(engine, Uniform::new(n(-1.0), n(3.0)), |x| (x + 1.0) / 4.0);
    check_real(engine, Gaussian::new(n(0.5), n(2.0)), |x| normal.cdf(x));
    check_real(engine, Gaussian::new(n(0.5), n(2.0)).map(Gaussian::by_inversion), |x| {
        normal.cdf(x)
    });
    check_real(engine, Lognormal::new(n(0.5), n(2.0), n(-1.0), n(3.0)), |x| {
        normal.cdf(((x + 1.0) / 3.0).ln())
    });
    check_real(engine, Exponential::new(n(1.0), n(2.0)), |x| {
        distributions::Exp::new(0.5).unwrap().cdf(x - 1.0)
    });
    check_real(engine, Laplace::new(n(1.0), n(2.0)), |x| {
        distributions::Laplace::new(1.0, 2.0).unwrap().cdf(x)
    });
    check_real(engine, Cauchy::new(n(1.0), n(2.0)), |x| {
        distributions::Cauchy::new(1.0, 2.0).unwrap().cdf(x)
    });
    check_real(engine, Rayleigh::new(n(1.0), n(2.0)), |x| {
        distributions::Weibull::new(2.0, 2.0).unwrap().cdf(x - 1.0)
    });
    check_real(engine, Gumbel::new(n(1.0), n(2.0)), |x| {
        distributions::Gumbel::new(-1.0, 2.0).unwrap().sf(-x)
    });
    for alpha in [0.25, 1.0, 30.0] {
        check_real(engine, Weibull::new(n(alpha), n(0.0), n(2.0)), |x| {
            distributions::Weibull::new(alpha, 2.0).unwrap().cdf(x)
        });
    }
    for alpha in [0.375, 0.9375, 1.0, 2.5, 100.0, 1e5] {
        check_real(engine, Gamma::new(n(alpha), n(0.0), n(2.0)), |x| {
            distributions::Gamma::new(alpha, 0.5).unwrap().cdf(x)
        });
    }
    for freedom in [1, 2, 50] {
        check_real(engine, ChiSquare::<T>::new(freedom), |x| {
            distributions::ChiSquared::new(freedom.into()).unwrap().cdf(x)
        });
    }
    for (p, q) in [(0.5, 0.75), (0.375, 4.0), (1.0, 1.0), (2.0, 5.0), (300.0, 1.0), (500.0, 700.0)]
    {
        check_real(engine, Beta::new(n(p), n(q), n(0.0), n(2.0)), |x| {
            distributions::Beta::new(p, q).unwrap().cdf(x / 2.0)
        });
    }
}

#[test]
fn real_laws_fit_in_f32() {
    real_laws_fit::<f32>();
}

#[test]
fn real_laws_fit_in_f64() {
    real_laws_fit::<f64>();
}

#[test]
fn every_engine_gives_the_laws() {
    for (index, (_, engine)) in ENGINES.iter().enumerate() {
        let engine = &mut *engine();
        check_real(engine, Uniform::new(0.0f32, 1.0), |x| x);
        check_real(engine, Gaussian::new(0.0f64, 1.0), |x| {
            distributions::Normal::standard().cdf(x)
        });
        check_count(engine, Poisson::new(30.0), distributions::Poisson::new(30.0).unwrap());
        if index < PSEUDO_RANDOM {
            check_real(engine, Gamma::new(1.0f32, 0.0, 1.0), |x| -(-x).exp_m1());
        }
    }
}

fn counts_of(dist: impl Distribution<u32>, engine: &mut dyn Engine, count: usize) -> Vec<f64> {
    draw(&cpu(), dist, engine, count).into_iter().map(f64::from).collect()
}

fn check_count<D: Distribution<u32> + std::fmt::Debug>(
    engine: &mut dyn Engine,
    dist: Result<D>,
    exact: impl DiscreteCDF<u64, f64>,
) {
    let dist = dist.unwrap();
    assert_follows(&dist, counts_of(&dist, engine, COUNT), |k| exact.cdf(k as u64));
}

#[test]
fn counts_fit() {
    let engine = &mut Philox4x32x10::new(12);
    for p in [0.0, 1e-4, 0.3, 1.0] {
        check_count(engine, Bernoulli::new(p), distributions::Binomial::new(p, 1).unwrap());
    }
    for p in [2e-8, 0.01, 0.5, 0.999] {
        let exact = |k: f64| -((k + 1.0) * f64::ln_1p(-p)).exp_m1();
        assert_follows(p, counts_of(Geometric::new(p).unwrap(), engine, COUNT), exact);
    }
    for (trials, p) in [(1, 0.5), (7, 0.0), (7, 1.0), (100, 0.3), (100, 0.99), (20_000, 0.5)] {
        check_count(
            engine,
            Binomial::new(trials, p),
            distributions::Binomial::new(p, trials.into()).unwrap(),
        );
    }
    for (lot, sample, marked) in [(5, 5, 2), (50, 10, 45), (1000, 700, 600), (5000, 30, 40)] {
        let exact =
            distributions::Hypergeometric::new(lot.into(), marked.into(), sample.into()).unwrap();
        check_count(engine, Hypergeometric::new(lot, sample, marked), exact);
    }
    for lambda in [1e-3, 1.0, 9.99, 10.0, 14.05, 30.0, 1e3, 1e6] {
        let exact = distributions::Poisson::new(lambda).unwrap();
        check_count(engine, Poisson::new(lambda), exact);
        check_count(engine, PoissonV::new(vec![lambda; COUNT]), exact);
    }
    for (a, p) in [(0.1, 0.5), (2.5, 0.1), (300.0, 0.9), (0.3, 5e-4), (20.0, 1e-4)] {
        check_count(
            engine,
            NegativeBinomial::new(a, p),
            distributions::NegativeBinomial::new(a, p).unwrap(),
        );
    }
}

/// Thirds of a range, and its lowest digits, are where a remainder or a product would show a bias.
#[test]
fn integers_are_unbiased() {
    for (name, engine) in &ENGINES[..PSEUDO_RANDOM] {
        for count in [6, 3 << 29, 3 << 30, 3 << 31, 3 << 62] {
            let values =
                draw(&cpu(), Uniform::new(0u64, count).unwrap(), &mut *engine(), COUNT / 4);
            let part =
                |of: &dyn Fn(u64) -> u64| values.iter().map(|&value| of(value) as f64).collect();
            assert_follows((name, count), part(&|value| value % 6), |k| (k + 1.0) / 6.0);
            assert_follows((name, count), part(&|value| value / (count / 6)), |k| (k + 1.0) / 6.0);
        }
        let words = draw::<u64>(&cpu(), UniformBits, &mut *engine(), COUNT / 4);
        for bit in 0..64 {
            let zeros = words.iter().filter(|&word| word >> bit & 1 == 0).count();
            assert_fits((name, bit), words.len(), [(zeros, 0.5)]);
        }
    }
    let ends =
        draw(&cpu(), Uniform::new(i32::MIN, i32::MIN + 2).unwrap(), &mut Mcg31m1::new(1), 99);
    assert_eq!((ends.iter().min(), ends.iter().max()), (Some(&i32::MIN), Some(&(i32::MIN + 1))));
}

#[test]
fn multinomials_have_binomial_margins() {
    let p = [0.02, 0.0, 0.7, 0.2, 0.08, 0.0];
    for trials in [0, 3, 60, 20_000] {
        let mut counts = Array2::<u32>::zeros((COUNT / 4, p.len()));
        let dist = Multinomial::new(trials, p).unwrap();
        rng::generate(&cpu(), dist, &mut Philox4x32x10::new(13), &mut counts).unwrap();
        assert!(counts.sum_axis(Axis(1)).iter().all(|&sum| sum == trials));
        let pair = (&counts.column(0) + &counts.column(3), p[0] + p[3]);
        for (column, p) in
            counts.columns().into_iter().map(|column| column.to_owned()).zip(p).chain([pair])
        {
            let exact = distributions::Binomial::new(p, trials.into()).unwrap();
            assert_follows((trials, p), column.mapv(f64::from).to_vec(), |k| exact.cdf(k as u64));
        }
    }
}

/// Each projection of a normal vector is normal, with the variance that the covariance gives.
#[test]
fn normal_vectors_have_their_covariance() {
    let (mean, factor) =
        (array![1.0, -2.0, 3.0], array![[2.0, 0.0, 0.0], [1.0, 0.0, 0.0], [-1.0, 0.0, 0.5]]);
    let (covariance, stddevs) = (factor.dot(&factor.t()), array![2.0, 0.0, 0.5]);
    let mut filled = factor.clone();
    filled[[0, 2]] = f64::NAN;
    for (dist, covariance) in [
        (GaussianMv::new(&mean, &covariance), &covariance),
        (GaussianMv::with_factor(&mean, &filled).map(GaussianMv::by_inversion), &covariance),
        (GaussianMv::with_packed_factor(&mean, &[2.0, 1.0, 0.0, -1.0, 0.0, 0.5]), &covariance),
        (GaussianMv::diagonal(&mean, &stddevs), &Array2::from_diag(&stddevs.pow2())),
    ] {
        let mut vectors = Array2::<f64>::zeros((COUNT / 4, 3));
        rng::generate(&cpu(), dist.unwrap(), &mut Philox4x32x10::new(14), &mut vectors).unwrap();
        for direction in [array![1.0, 0.0, 0.0], array![1.0, 1.0, 1.0], array![0.0, 1.0, -2.0]] {
            let exact = distributions::Normal::new(
                mean.dot(&direction),
                direction.dot(&covariance.dot(&direction)).sqrt(),
            );
            assert_follows(&direction, vectors.dot(&direction).to_vec(), |x| exact.unwrap().cdf(x));
        }
    }
}

#[test]
fn extreme_counts() {
    let engine = &mut Philox4x32x10::new(15);
    let means = PoissonV::new(vec![1e9; 1_000_000]).unwrap();
    for counts in [
        counts_of(Poisson::new(1e9).unwrap(), engine, 1_000_000),
        counts_of(means, engine, 1_000_000),
    ] {
        let counts = Array1::from(counts);
        assert!(
            (counts.mean().unwrap() - 1e9).abs() < 200.0
                && (counts.var(1.0) / 1e9 - 1.0).abs() < 0.01
        );
    }
    let rare = counts_of(Binomial::new(20_000_000, 2.5e-10).unwrap(), engine, 10_000_000);
    assert!((rare.iter().sum::<f64>() / 1e7 - 0.005).abs() < 1.5e-4);
}

#[test]
fn tiny_shapes() {
    fn check<T: Sample>() {
        let (engine, tiny) = (&mut Philox4x32x10::new(16), T::narrow(0.001));
        let betas =
            draw(&cpu(), Beta::new(tiny, tiny, T::zero(), T::one()).unwrap(), engine, 1_000_000);
        assert!(betas.iter().all(|x| (0.0..=1.0).contains(&x.widen())));
        assert!(betas.iter().filter(|x| x.widen() > 0.5).count().abs_diff(500_000) < 3000);
        let gammas =
            draw(&cpu(), Gamma::new(tiny, T::zero(), T::one()).unwrap(), engine, 1_000_000);
        assert!(gammas.iter().all(|x| x.is_finite() && *x >= T::zero()));
        assert!((gammas.iter().map(|x| x.widen()).sum::<f64>() / 1e6 - 0.001).abs() < 0.0002);
    }
    check::<f32>();
    check::<f64>();
}

/// An engine whose first 250 words are the given ones, over and over.
fn engine_of(words: [u32; 4]) -> R250 {
    let mut sequence: Vec<u32> = [[0; 250].as_slice(), &words.repeat(63)].concat();
    for at in (0..250).rev() {
        sequence[at] = sequence[at + 250] ^ sequence[at + 103];
    }
    R250::with_seeds(&sequence[..250])
}

real_tests!(extreme_words_stay_in_the_support);

fn extreme_words_stay_in_the_support<T: Sample>(q: &Queue) {
    let (n, huge, words) = (T::narrow, T::max_value(), [0, !0, 1 << 31, 0]);
    assert_eq!(draw(&cpu(), Bits, &mut engine_of(words), 8), words.repeat(2));
    let real = |x: T| x.is_finite() && (x.is_normal() || x == T::zero());
    let positive = |x: T| x.is_normal() && x > T::zero();
    type Support<'a, T> = &'a dyn Fn(T) -> bool;
    let distributions: [(&dyn Distribution<T>, Support<T>); 12] = [
        (&Uniform::default(), &|x| (n(0.0)..n(1.0)).contains(&x)),
        (&Gaussian::default(), &|x| x.abs() < n(10.0)),
        (&Gaussian::default().by_inversion(), &|x| x.abs() < n(10.0)),
        (&Lognormal::default(), &positive),
        (&Exponential::default(), &positive),
        (&Rayleigh::default(), &positive),
        (&Laplace::default(), &real),
        (&Gumbel::default(), &real),
        (&Cauchy::default(), &real),
        (&Cauchy::new(n(0.0), huge).unwrap(), &real),
        (&Lognormal::new(n(0.0), n(1e3), n(0.0), n(1.0)).unwrap(), &positive),
        (&Uniform::new(-T::min_positive_value() * n(4.0), n(0.0)).unwrap(), &|x| positive(-x)),
    ];
    // Every device has the CPU's bits, so only a GPU spends the time to compile these.
    for (index, (dist, holds)) in distributions
        .into_iter()
        .enumerate()
        .step_by(if is_full(q) || !runs_kernels(q) { 1 } else { 11 })
    {
        for words in [words, [!0, 0, !0, !0]] {
            let values = draw(q, dist, &mut engine_of(words), 8);
            assert!(values.iter().all(|&x| holds(x)), "distribution {index}: {values:?}");
        }
        if is_full(q) && index < 9 {
            let mut engine = Philox4x32x10::new(17);
            assert!((0..10).all(|_| {
                draw(q, dist, &mut engine, 100_000_000 / size_of::<T>() * 4).into_iter().all(holds)
            }));
        }
    }
}
