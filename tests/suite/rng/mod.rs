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
    law: impl Distribution<T>,
    engine: &mut dyn Engine,
    count: usize,
) -> Result<Vec<T>> {
    let mut values = vec![T::zeroed(); count];
    rng::generate(q, law, engine, &mut values).map(|()| values)
}

fn draw<T: Element>(
    q: &Queue,
    law: impl Distribution<T>,
    engine: &mut dyn Engine,
    count: usize,
) -> Vec<T> {
    try_draw(q, law, engine, count).unwrap()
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
struct Law {
    name: String,
    /// Gives the samples of a range, at which the engine must stand.
    draw: Box<DrawBytes>,
}

fn of_vectors<T: Element>(
    name: &str,
    size: usize,
    law: Result<impl Distribution<T> + Sync + 'static>,
) -> Law {
    let law = law.unwrap();
    Law {
        name: format!("{name} {}", std::any::type_name::<T>()),
        draw: Box::new(move |q, engine, range| {
            Ok(bytemuck::pod_collect_to_vec(&try_draw(q, &law, engine, range.len() * size)?))
        }),
    }
}

fn law<T: Element>(name: &str, law: Result<impl Distribution<T> + Sync + 'static>) -> Law {
    of_vectors(name, 1, law)
}

/// Each path of each kernel. Those named extreme need their guard.
fn real_laws<T: Sample>() -> Vec<Law> {
    let (n, tiny) = (T::narrow, T::min_positive_value() * T::narrow(16.0));
    let covariance = array![[4.0, 1.0, -1.0], [1.0, 2.0, 0.5], [-1.0, 0.5, 1.0]].mapv(n);
    vec![
        law("uniform", Uniform::new(n(-0.3), n(1.7))),
        law("gaussian", Gaussian::new(n(0.1), n(1.3))),
        law("inverted gaussian", Gaussian::new(n(0.1), n(1.3)).map(Gaussian::by_inversion)),
        law("lognormal", Lognormal::new(n(0.1), n(1.3), n(0.0), n(2.0))),
        law("exponential", Exponential::new(n(1.0), n(2.0))),
        law("laplace", Laplace::new(n(1.0), n(2.0))),
        law("weibull", Weibull::new(n(0.1), n(0.0), n(2.0))),
        law("cauchy", Cauchy::new(n(1.0), n(2.0))),
        law("rayleigh", Rayleigh::new(n(1.0), n(2.0))),
        law("gumbel", Gumbel::new(n(1.0), n(2.0))),
        law("chi square", ChiSquare::<T>::new(2)),
        law("gamma", Gamma::new(n(0.01), n(0.0), n(2.0))),
        law("beta", Beta::new(n(0.01), n(2.5), n(0.0), n(2.0))),
        law("extreme uniform", Uniform::new(T::min_value(), T::max_value())),
        law("extreme gaussian", Gaussian::new(n(0.0), tiny)),
        law("extreme lognormal", Lognormal::new(n(0.0), n(400.0), n(0.0), n(2.0))),
        of_vectors("gaussian_mv", 3, GaussianMv::new(&[n(1.0); 3], &covariance)),
        of_vectors("diagonal gaussian_mv", 1, GaussianMv::diagonal(&[n(1.0)], &[n(3.0)])),
    ]
}

fn integer_laws() -> Vec<Law> {
    let means = |range: std::ops::Range<usize>| range.map(|at| 1.7f64.powi(at as i32 % 45 - 6));
    let poisson_v: Box<DrawBytes> = Box::new(move |q, engine, range| {
        let counts: Vec<i32> =
            try_draw(q, PoissonV::new(means(range.clone()))?, engine, range.len())?;
        Ok(bytemuck::pod_collect_to_vec(&counts))
    });
    vec![
        law::<u32>("bits", Ok(Bits)),
        law::<u32>("uniform bits", Ok(UniformBits)),
        law::<u64>("uniform bits", Ok(UniformBits)),
        law("uniform", Uniform::new(-1_000_000_000, 1_000_000_003)),
        law("uniform", Uniform::new(5, 3u64 << 62)),
        law("short uniform", Uniform::new(-5i64, 10_000_019)),
        law::<i32>("bernoulli", Bernoulli::new(0.3)),
        law::<u32>("geometric", Geometric::new(1e-7)),
        law::<i32>("binomial", Binomial::new(100, 0.3)),
        law::<i32>("hypergeometric", Hypergeometric::new(1000, 700, 600)),
        law::<i32>("poisson", Poisson::new(1e8)),
        law::<i32>("negative binomial", NegativeBinomial::new(2.5, 0.1)),
        law::<u32>("mixed negative binomial", NegativeBinomial::new(0.5, 1e-4)),
        Law { name: "poisson_v i32".to_owned(), draw: poisson_v },
        of_vectors::<i32>("multinomial", 5, Multinomial::new(200, [0.02, 0.0, 0.7, 0.2, 0.08])),
    ]
}

fn laws() -> Vec<Law> {
    [real_laws::<f32>(), real_laws::<f64>(), integer_laws()].into_iter().flatten().collect()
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
    let laws = laws();
    for (engine, law) in pairs {
        let (_, engine) = ENGINES.iter().find(|(name, _)| *name == engine).unwrap();
        (laws.iter().find(|own| own.name == law).unwrap().draw)(q, &mut *engine(), 0..8)?;
    }
    // So long a fill starts its segments by jumps.
    try_draw::<u32>(q, Bits, &mut Mt19937::new(1), 1 << 20)?;
    try_draw::<u32>(q, Bits, &mut R250::new(1), 1 << 20)?;
    try_draw::<u32>(q, Bits, &mut Nondeterministic::new(), 8).map(drop)
}
