//! A call of each routine of the other domains.

use crate::{Routine, routines};
use omnimath::fft::Norm::Ortho;
use omnimath::fft::{Mode, Type};
use omnimath::prelude::*;
use omnimath::rng::*;
use omnimath::stats::Estimate::{Kurtosis, Max, Mean};
use omnimath::stats::{Accumulator, Bins, Dataset, Over};

fn philox() -> Philox4x32x10 {
    Philox4x32x10::new(1)
}

fn unit() -> Uniform<f64> {
    Uniform::default()
}

/// Many lines of a few elements.
fn narrow(n: usize) -> [usize; 2] {
    [n * n / 7, 7]
}

/// Fills from an engine that goes on from call to call, as making some of them takes long.
macro_rules! from_engine {
    ($q:ident, $output:expr, $type:ty = $engine:expr) => {{
        thread_local!(static ENGINE: std::cell::RefCell<$type> = $engine.into());
        ENGINE.with_borrow_mut(|engine| generate($q, unit(), engine, $output))
    }};
}

#[rustfmt::skip]
pub const ROUTINES: &[&[Routine]] = &[
    routines!(|q, n, s = reals|
        "copy": omnimath::copy(q, s.a.read([n, n]), s.c.write([n, n]));
        "copy, transposed": omnimath::copy(q, s.a.read([n, n])?.t(), s.c.write([n, n]));
        "fill": omnimath::fill(q, 1e-6, s.c.write([n, n]));
    ),
    routines!(|q, n, s = complexes|
        "fft, rows": fft::fft(q, s.a.read([n, n]), [1], Ortho, s.c.write([n, n]));
        "fft, columns": fft::fft(q, s.a.read([n, n]), [0], Ortho, s.c.write([n, n]));
        "fft, one line": fft::fft(q, s.a.read([n * n]), [0], Ortho, s.c.write([n * n]));
        "ifft": fft::ifft(q, s.a.read([n - 1; 2]), [0, 1], Ortho, s.c.write([n - 1; 2]));
        "fft_in_place": fft::fft_in_place(q, s.c.update([n - 1; 2]), [0, 1], Ortho);
        "ifft_in_place": fft::ifft_in_place(q, s.c.update(narrow(n)), [1], Ortho);
        "fftshift": fft::fftshift(q, s.a.read([n, n]), [0, 1], s.c.write([n, n]));
        "ifftshift": fft::ifftshift(q, s.a.read([n, n]), [1], s.c.write([n, n]));
    ),
    &[
        ("rfft", |q, s| fft::rfft(q, s.singles.a.read([s.n - 1; 2]), [0, 1], Ortho, s.complexes.c.write([s.n - 1, s.n / 2 + 1]))),
        ("irfft", |q, s| fft::irfft(q, s.complexes.a.read([s.n - 1, s.n / 2 + 1]), [0, 1], Ortho, s.singles.c.write([s.n - 1; 2]))),
        ("gather", |q, s| vm::gather(q, s.reals.a.read([s.n; 2]), Axis(1), s.integers.a.read([s.n]), s.reals.c.write([s.n; 2]))),
        ("histogram", |q, s| stats::histogram(q, s.reals.a.read([s.n * s.n]), Axis(0), &Bins::even(100, -1e-4 / s.n as f64, 1e-3 / s.n as f64)?, s.integers.c.write([100]))),
        ("poisson_v", |q, s| {
            let means = (0..s.n).map(|mean| 1.0 + mean as f64);
            generate(q, PoissonV::new(means)?, &mut philox(), s.integers.c.write([s.n]))
        }),
    ],
    routines!(|q, n, s = singles|
        "plan, split": fft::Descriptor::new([n]).split().commit(q)?.forward_split(q, (s.a.read([n, n]), s.b.read([n, n])), (s.c.write([n, n]), s.d.write([n, n])));
        "plan, split in place": fft::Descriptor::new([n]).forward_scale((n as f32).sqrt().recip()).split().in_place().commit(q)?.forward_split_in_place(q, (s.c.update([n, n]), s.d.update([n, n])));
        "plan, real in place": fft::Descriptor::new([n - 3]).forward_scale((n as f32).sqrt().recip()).in_place().commit_real(q)?.forward_in_place(q, s.c.update([n, n - 1])?);
        "dct": fft::dct(q, Type::Two, s.a.read([n - 1; 2]), [0, 1], Ortho, s.c.write([n - 1; 2]));
        "idct": fft::idct(q, Type::Two, s.a.read([n - 1; 2]), [1], Ortho, s.c.write([n - 1; 2]));
        "dst": fft::dst(q, Type::Three, s.a.read([n - 1; 2]), [0], Ortho, s.c.write([n - 1; 2]));
        "idst": fft::idst(q, Type::Three, s.a.read([n, n]), [1], Ortho, s.c.write([n, n]));
        "convolve": fft::convolve(q, s.a.read([n, n]), s.b.read([9, 9]), Mode::Same, s.c.write([n, n]));
        "correlate": fft::correlate(q, s.a.read([n * n]), s.b.read([n]), Mode::Same, s.c.write([n * n]));
    ),
    routines!(|q, n, s = reals|
        "uniform": generate(q, unit(), &mut philox(), s.c.write([n, n]));
        "uniform, transposed": generate(q, unit(), &mut philox(), s.c.write([n, n])?.t());
        "gaussian": generate(q, Gaussian::default(), &mut philox(), s.c.write([n, n]));
        "lognormal": generate(q, Lognormal::default(), &mut philox(), s.c.write([n, n]));
        "exponential": generate(q, Exponential::default(), &mut philox(), s.c.write([n, n]));
        "laplace": generate(q, Laplace::default(), &mut philox(), s.c.write([n, n]));
        "weibull": generate(q, Weibull::new(1.5, 0.0, 1.0)?, &mut philox(), s.c.write([n, n]));
        "cauchy": generate(q, Cauchy::default(), &mut philox(), s.c.write([n, n]));
        "rayleigh": generate(q, Rayleigh::default(), &mut philox(), s.c.write([n, n]));
        "gumbel": generate(q, Gumbel::default(), &mut philox(), s.c.write([n, n]));
        "gamma": generate(q, Gamma::new(0.7, 0.0, 1.0)?, &mut philox(), s.c.write([n, n]));
        "chi_square": generate(q, ChiSquare::new(5)?, &mut philox(), s.c.write([n, n]));
        "beta": generate(q, Beta::new(2.0, 3.0, 0.0, 1.0)?, &mut philox(), s.c.write([n, n]));
        "gaussian_mv": generate(q, GaussianMv::new(&[0.0; 7], &(Array2::eye(7) + 1.0))?, &mut philox(), s.c.write(narrow(n)));
        "ars5": from_engine!(q, s.c.write([n, n]), Ars5 = Ars5::new(1));
        "mrg32k3a": from_engine!(q, s.c.write([n, n]), Mrg32k3a = Mrg32k3a::new(1));
        "mcg31m1": from_engine!(q, s.c.write([n, n]), Mcg31m1 = Mcg31m1::new(1));
        "mcg59": from_engine!(q, s.c.write([n, n]), Mcg59 = Mcg59::new(1));
        "mt19937": from_engine!(q, s.c.write([n, n]), Mt19937 = Mt19937::new(1));
        "sfmt19937": from_engine!(q, s.c.write([n, n]), Sfmt19937 = Sfmt19937::new(1));
        "r250": from_engine!(q, s.c.write([n, n]), R250 = R250::new(1));
        "pcg64_dxsm": from_engine!(q, s.c.write([n, n]), Pcg64Dxsm = Pcg64Dxsm::new(1));
        "sobol": from_engine!(q, s.c.write([n, n]), Sobol = Sobol::new(7).unwrap());
        "niederreiter": from_engine!(q, s.c.write([n, n]), Niederreiter = Niederreiter::new(7).unwrap());
        "nondeterministic": generate(q, unit(), &mut Nondeterministic::default(), s.c.write([n]));
    ),
    routines!(|q, n, s = integers|
        "uniform, integers": generate(q, Uniform::new(0, 1000)?, &mut philox(), s.c.write([n, n]));
        "uniform_bits": generate(q, UniformBits, &mut philox(), s.c.write([n, n]));
        "bernoulli": generate(q, Bernoulli::new(0.3)?, &mut philox(), s.c.write([n, n]));
        "geometric": generate(q, Geometric::new(0.3)?, &mut philox(), s.c.write([n, n]));
        "binomial": generate(q, Binomial::new(50, 0.3)?, &mut philox(), s.c.write([n, n]));
        "hypergeometric": generate(q, Hypergeometric::new(500, 40, 70)?, &mut philox(), s.c.write([n, n]));
        "poisson": generate(q, Poisson::new(7.5)?, &mut philox(), s.c.write([n, n]));
        "negative_binomial": generate(q, NegativeBinomial::new(4.0, 0.3)?, &mut philox(), s.c.write([n, n]));
        "multinomial": generate(q, Multinomial::new(50, [1.0 / 7.0; 7])?, &mut philox(), s.c.write(narrow(n)));
    ),
    routines!(|q, n, s = reals|
        "mean": stats::mean(q, s.a.read([n, n]), Axis(0), s.c.write([n]));
        "raw_sum": stats::raw_sum(q, s.a.read([n, n]), Axis(1), 2, s.c.write([n]));
        "raw_moment": stats::raw_moment(q, s.a.read(narrow(n)), Axis(0), 3, s.c.write([7]));
        "central_sum": stats::central_sum(q, s.a.read([n, n]), Over::All, 2, s.c.write([]));
        "central_moment": stats::central_moment(q, s.a.read([n, n]), Axis(0), 4, s.c.write([n]));
        "variance": stats::variance(q, s.a.read(narrow(n)), Axis(1), 1, s.c.write([narrow(n)[0]]));
        "standard_deviation": stats::standard_deviation(q, s.a.read([n, n]), Axis(1), 1, s.c.write([n]));
        "variation": stats::variation(q, s.a.read([n, n]), Axis(0), s.c.write([n]));
        "skewness": stats::skewness(q, s.a.read([n, n]), Axis(1), s.c.write([n]));
        "kurtosis": stats::kurtosis(q, s.a.read([n, n]), Axis(0), s.c.write([n]));
        "min": stats::min(q, s.a.read([n, n]), Axis(0), s.c.write([n]));
        "max": stats::max(q, s.a.read([n, n]), Axis(1), s.c.write([n]));
        "min_max": stats::min_max(q, s.a.read([n, n]), Over::All, s.c.write([2]));
        "summary": stats::summary(q, s.a.read([n, n]), Axis(0), &[Mean, Kurtosis, Max], s.c.write([3, n]));
        "mean, weighted": stats::mean(q, Dataset::new(s.a.read([n, n])).weights(vec![0.5; n]), Axis(0), s.c.write([n]));
        "accumulator": Accumulator::new().add(q, s.a.read([n, n]), Axis(0));
        "covariance": stats::covariance(q, s.a.read([n, n]), Axis(0), 1, s.c.write([n, n]));
        "correlation": stats::correlation(q, s.a.read(narrow(n)), Axis(0), s.c.write([7, 7]));
        "median, columns": stats::median(q, s.a.read([n, n]), Axis(0), s.c.write([n]));
        "median, short rows": stats::median(q, s.a.read(narrow(n)), Axis(1), s.c.write([narrow(n)[0]]));
        "quantile": stats::quantile(q, s.a.read([n * n]), Axis(0), 0.9, s.c.write([]));
        "quantiles": stats::quantiles(q, s.a.read([n, n]), Axis(1), &[0.25, 0.5, 0.75], s.c.write([3, n]));
        "map": vm::map(q, (s.a.read([n, n]), s.b.read([n])), s.c.write([n, n]), |(x, y)| (x * y).exp());
        "map, transposed": vm::map(q, (s.a.read([n, n])?.t(), s.b.read([n, n])), s.c.write([n, n]), |(x, y)| x + y);
        "update": vm::update(q, s.a.read([n, n]), s.c.update([n, n]), |x, y| x * 0.5 + y);
        "sum": vm::sum(q, s.a.read([n, n]), Over::All, s.c.write([]));
        "minimum": vm::minimum(q, s.a.read(narrow(n)), Axis(1), s.c.write([narrow(n)[0]]));
        "maximum": vm::maximum(q, s.a.read([n, n]), Axis(0), s.c.write([n]));
        "cumsum, rows": vm::cumsum(q, s.a.read([n, n]), Axis(1), s.c.write([n, n]));
        "cumsum, columns": vm::cumsum(q, s.a.read([n, n]), Axis(0), s.c.write([n, n]));
        "cumsum, one line": vm::cumsum(q, s.a.read([n * n]), Axis(0), s.c.write([n * n]));
    ),
];
