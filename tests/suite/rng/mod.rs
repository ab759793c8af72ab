//! Random numbers.

mod degenerate;
mod engines;
mod fit;
mod in_kernel;
mod quasi;
mod refusals;
mod saved;
mod streams;

pub use streams::sample;

use crate::harness::*;
use omnimath::ndarray::array;
use omnimath::prelude::*;
use omnimath::rng::*;
use omnimath::{Element, Result};

fn try_draw<T: Element>(
    q: &Queue,
    dist: impl Distribution<T>,
    engine: &mut dyn Engine,
    count: usize,
) -> Result<Vec<T>> {
    let mut values = vec![T::zeroed(); count];
    rng::generate(q, dist, engine, &mut values).map(|()| values)
}

fn draw<T: Element>(
    q: &Queue,
    dist: impl Distribution<T>,
    engine: &mut dyn Engine,
    count: usize,
) -> Vec<T> {
    try_draw(q, dist, engine, count).unwrap()
}

type MakeEngine = fn() -> Box<dyn Engine>;

/// The pseudo-random ones come first.
const ENGINES: [(&str, MakeEngine); 11] = [
    // The counter's low half carries into its high half along the way, and so does the position.
    ("philox", || Box::new(Philox4x32x10::with_counter(0x1234_5678_9abc_def0, (1 << 64) - 1000))),
    ("mrg", || Box::new(Mrg32k3a::new(2))),
    ("mt", || Box::new(Mt19937::new(3))),
    ("pcg", || Box::new(Pcg64Dxsm::new(4))),
    ("mcg59", || Box::new(Mcg59::new(0x1234_5678_9abd))),
    ("mcg31", || Box::new(Mcg31m1::new(6))),
    ("sfmt", || Box::new(Sfmt19937::new(7))),
    ("r250", || Box::new(<R250 as rand::SeedableRng>::seed_from_u64(8))),
    ("ars", || Box::new(Ars5::with_seeds(&[9, 10, u64::MAX - 1000]))),
    ("sobol", || Box::new(Sobol::new(37).unwrap().scrambled(11))),
    ("niederreiter", || Box::new(Niederreiter::new(1).unwrap())),
];
const PSEUDO_RANDOM: usize = 9;

type DrawBytes = dyn Fn(&Queue, &mut dyn Engine, std::ops::Range<usize>) -> Result<Vec<u8>> + Sync;

/// A distribution of any type.
struct AnyDistribution {
    name: String,
    /// Gives the samples of a range, at which the engine must stand.
    draw: Box<DrawBytes>,
}

fn of_vectors<T: Element>(
    name: &str,
    size: usize,
    dist: Result<impl Distribution<T> + Sync + 'static>,
) -> AnyDistribution {
    let dist = dist.unwrap();
    AnyDistribution {
        name: format!("{name} {}", std::any::type_name::<T>()),
        draw: Box::new(move |q, engine, range| {
            Ok(bytemuck::pod_collect_to_vec(&try_draw(q, &dist, engine, range.len() * size)?))
        }),
    }
}

fn dist<T: Element>(
    name: &str,
    dist: Result<impl Distribution<T> + Sync + 'static>,
) -> AnyDistribution {
    of_vectors(name, 1, dist)
}

/// Each path of each kernel. Those named extreme need their guard.
fn real_distributions<T: Sample>() -> Vec<AnyDistribution> {
    let (n, tiny) = (T::narrow, T::min_positive_value() * T::narrow(16.0));
    let covariance = array![[4.0, 1.0, -1.0], [1.0, 2.0, 0.5], [-1.0, 0.5, 1.0]].mapv(n);
    vec![
        dist("uniform", Uniform::new(n(-0.3), n(1.7))),
        dist("gaussian", Gaussian::new(n(0.1), n(1.3))),
        dist("inverted gaussian", Gaussian::new(n(0.1), n(1.3)).map(Gaussian::by_inversion)),
        dist("lognormal", Lognormal::new(n(0.1), n(1.3), n(0.0), n(2.0))),
        dist("exponential", Exponential::new(n(1.0), n(2.0))),
        dist("laplace", Laplace::new(n(1.0), n(2.0))),
        dist("weibull", Weibull::new(n(0.1), n(0.0), n(2.0))),
        dist("cauchy", Cauchy::new(n(1.0), n(2.0))),
        dist("rayleigh", Rayleigh::new(n(1.0), n(2.0))),
        dist("gumbel", Gumbel::new(n(1.0), n(2.0))),
        dist("chi square", ChiSquare::<T>::new(2)),
        dist("gamma", Gamma::new(n(0.01), n(0.0), n(2.0))),
        dist("beta", Beta::new(n(0.01), n(2.5), n(0.0), n(2.0))),
        dist("extreme uniform", Uniform::new(T::min_value(), T::max_value())),
        dist("extreme gaussian", Gaussian::new(n(0.0), tiny)),
        dist("extreme lognormal", Lognormal::new(n(0.0), n(400.0), n(0.0), n(2.0))),
        of_vectors("gaussian_mv", 3, GaussianMv::new(&[n(1.0); 3], &covariance)),
        of_vectors("diagonal gaussian_mv", 1, GaussianMv::diagonal(&[n(1.0)], &[n(3.0)])),
    ]
}

fn integer_distributions() -> Vec<AnyDistribution> {
    let means = |range: std::ops::Range<usize>| range.map(|at| 1.7f64.powi(at as i32 % 45 - 6));
    let poisson_v: Box<DrawBytes> = Box::new(move |q, engine, range| {
        let counts: Vec<i32> =
            try_draw(q, PoissonV::new(means(range.clone()))?, engine, range.len())?;
        Ok(bytemuck::pod_collect_to_vec(&counts))
    });
    vec![
        dist::<u32>("bits", Ok(Bits)),
        dist::<u32>("uniform bits", Ok(UniformBits)),
        dist::<u64>("uniform bits", Ok(UniformBits)),
        dist("uniform", Uniform::new(-1_000_000_000, 1_000_000_003)),
        dist("uniform", Uniform::new(5, 3u64 << 62)),
        dist("short uniform", Uniform::new(-5i64, 10_000_019)),
        dist::<i32>("bernoulli", Bernoulli::new(0.3)),
        dist::<u32>("geometric", Geometric::new(1e-7)),
        dist::<i32>("binomial", Binomial::new(100, 0.3)),
        dist::<i32>("hypergeometric", Hypergeometric::new(1000, 700, 600)),
        dist::<i32>("poisson", Poisson::new(1e8)),
        dist::<i32>("negative binomial", NegativeBinomial::new(2.5, 0.1)),
        dist::<u32>("mixed negative binomial", NegativeBinomial::new(0.5, 1e-4)),
        AnyDistribution { name: "poisson_v i32".to_owned(), draw: poisson_v },
        of_vectors::<i32>("multinomial", 5, Multinomial::new(200, [0.02, 0.0, 0.7, 0.2, 0.08])),
    ]
}

fn distributions() -> Vec<AnyDistribution> {
    [real_distributions::<f32>(), real_distributions::<f64>(), integer_distributions()]
        .into_iter()
        .flatten()
        .collect()
}

/// Launches each source file of the random kernels once.
pub fn launch_each_source(q: &Queue) -> Result<()> {
    let pairs = [
        ("philox", "beta f32"),
        ("mrg", "uniform u64"),
        ("mt", "lognormal f64"),
        ("pcg", "mixed negative binomial u32"),
        ("mcg59", "multinomial i32"),
        ("mcg31", "gaussian_mv f32"),
        ("sfmt", "cauchy f32"),
        ("r250", "geometric u32"),
        ("ars", "bits u32"),
        ("sobol", "binomial i32"),
    ];
    let distributions = distributions();
    for (engine, dist) in pairs {
        let (_, engine) = ENGINES.iter().find(|(name, _)| *name == engine).unwrap();
        (distributions.iter().find(|own| own.name == dist).unwrap().draw)(q, &mut *engine(), 0..8)?;
    }
    // So long a fill starts its segments by jumps.
    try_draw::<u32>(q, Bits, &mut Mt19937::new(1), 1 << 20)?;
    try_draw::<u32>(q, Bits, &mut R250::new(1), 1 << 20)?;
    try_draw::<u32>(q, Bits, &mut Nondeterministic::new(), 8).map(drop)
}
