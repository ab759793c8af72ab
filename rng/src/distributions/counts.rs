//! The discrete distributions. Each refuses parameters whose counts might not fit the output's type.

use super::checks::{Checks, clamped_shape};
use super::counting::reach;
use super::inverted::Inverted;
use super::mixed_poisson::MixedPoisson;
use super::{Count, Distribution};
use crate::sampler::Sampler;
use crate::stream::{Core, Stream};
use crate::table::Table;
use omnimath_backends::Result;
use omnimath_backends::routine::expect_host_room;
use std::borrow::Borrow;
use std::marker::PhantomData;

/// The largest count for which a negative binomial distribution is tabulated. Streams depend on it.
const LONGEST_TABULATED: f64 = 65536.0;

#[derive(Clone, Debug)]
enum Method {
    Inverted(Inverted),
    Mixed(MixedPoisson),
}

/// Each is `Name`, and oneMKL's default parameters if it has any.
macro_rules! counts {
    ($($(#[$doc:meta])* $name:ident $(($($default:expr),*))?;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug)]
        pub struct $name<T>(Method, PhantomData<T>);

        $(
            #[doc = concat!("With oneMKL's default parameters, `(", stringify!($($default),*), ")`.")]
            impl<T: Count> Default for $name<T> {
                fn default() -> Self {
                    Self::new($($default),*).expect("they are valid")
                }
            }
        )?

        impl<T: Count> Distribution<T> for $name<T> {
            fn sampler(&self, _: &Stream<dyn Core>) -> Option<Box<dyn Sampler<T>>> {
                Some(match self.0.clone() {
                    Method::Inverted(dist) => Box::new(dist),
                    Method::Mixed(dist) => Box::new(dist),
                })
            }
        }
    )*};
}

counts! {
    /// One with chance p, or else zero.
    Bernoulli(0.5);
    /// The failures before the first success.
    Geometric(0.5);
    /// The successes in a number of trials.
    Binomial(5, 0.5);
    /// The marked items in a sample that is drawn without replacement.
    Hypergeometric(1, 1, 1);
    /// The Poisson distribution.
    Poisson(0.5);
    /// Poisson counts with a mean for each element of the output. The device needs `f64`.
    PoissonV;
    /// The failures before success number a, which need not be whole. If counts may pass 65536, the
    /// device needs `f64`.
    NegativeBinomial(0.1, 0.5);
}

impl<T: Count> Bernoulli<T> {
    /// p must be within 0 to 1.
    pub fn new(p: f64) -> Result<Self> {
        Checks("Bernoulli::new").probability(p)?;
        Ok(Self(Method::Inverted(Inverted::bernoulli(p)), PhantomData))
    }
}

impl<T: Count> Geometric<T> {
    /// The chance of success must be above 0, and at most 1.
    pub fn new(p: f64) -> Result<Self> {
        let checks = Checks("Geometric::new");
        checks.positive_probability(p)?;
        let (dist, largest) =
            if p < 1.0 { Inverted::geometric(p) } else { (Inverted::bernoulli(0.0), 0.0) };
        checks.fits::<T>("p", largest)?;
        Ok(Self(Method::Inverted(dist), PhantomData))
    }
}

impl<T: Count> Binomial<T> {
    /// p must be within 0 to 1.
    pub fn new(trials: u32, p: f64) -> Result<Self> {
        let (checks, n) = (Checks("Binomial::new"), f64::from(trials));
        checks.probability(p)?;
        checks.fits::<T>("trials", n.min(reach(n * p)))?;
        let ratio = |k: f64| (n - k) * p / ((k + 1.0) * (1.0 - p));
        let dist = Inverted::tabulated(0..=trials, (n + 1.0) * p, ratio);
        Ok(Self(Method::Inverted(dist), PhantomData))
    }
}

impl<T: Count> Hypergeometric<T> {
    /// Neither the sample nor the marked items can be more than the lot.
    pub fn new(lot: u32, sample: u32, marked: u32) -> Result<Self> {
        let checks = Checks("Hypergeometric::new");
        for (argument, count) in [("sample", sample), ("marked", marked)] {
            checks.expect(count <= lot, argument, || {
                format!("{count} is more than the lot of {lot}")
            })?;
        }
        let support = sample.saturating_sub(lot - marked)..=sample.min(marked);
        checks.fits::<T>("sample", f64::from(*support.end()))?;
        let [l, s, m] = [lot, sample, marked].map(f64::from);
        let ratio = |k: f64| (m - k) * (s - k) / ((k + 1.0) * (l - m - s + k + 1.0));
        let dist = Inverted::tabulated(support, (s + 1.0) * (m + 1.0) / (l + 2.0), ratio);
        Ok(Self(Method::Inverted(dist), PhantomData))
    }
}

impl<T: Count> Poisson<T> {
    /// The mean must not be negative. Its table takes about 20 √λ entries.
    pub fn new(lambda: f64) -> Result<Self> {
        let checks = Checks("Poisson::new");
        checks.fits::<T>("lambda", reach(checks.not_negative("lambda", lambda)?))?;
        let dist = Inverted::tabulated(0..=T::LARGEST, lambda, |k| lambda / (k + 1.0));
        Ok(Self(Method::Inverted(dist), PhantomData))
    }
}

impl<T: Count> PoissonV<T> {
    /// From a slice, an ndarray array or any other sequence of means, none of them negative.
    pub fn new(lambdas: impl IntoIterator<Item = impl Borrow<f64>>) -> Result<Self> {
        let checks = Checks("PoissonV::new");
        let bits = |(index, lambda): (usize, f64)| {
            checks.expect(lambda >= 0.0, "lambdas", || {
                format!("{lambda}, at {index}, is not a mean")
            })?;
            checks.fits::<T>("lambdas", reach(lambda)).map(|()| lambda.to_bits())
        };
        let means = lambdas.into_iter().map(|lambda| *lambda.borrow()).enumerate().map(bits);
        expect_host_room::<f64>(means.size_hint().0)?;
        let dist = MixedPoisson::Given(Table::new(means.collect::<Result<_>>()?));
        Ok(Self(Method::Mixed(dist), PhantomData))
    }
}

impl<T: Count> NegativeBinomial<T> {
    /// a must be positive, and the chance of success above 0 and at most 1.
    pub fn new(a: f64, p: f64) -> Result<Self> {
        let checks = Checks("NegativeBinomial::new");
        let a = clamped_shape(checks.positive("a", a)?);
        checks.positive_probability(p)?;
        let (q, odds) = (1.0 - p, (1.0 - p) / p);
        let largest = reach(odds * reach(a));
        checks.fits::<T>("p", largest)?;
        let method = if largest <= LONGEST_TABULATED {
            let ratio = |k: f64| (a + k) * q / (k + 1.0);
            Method::Inverted(Inverted::tabulated(0..=largest as u32, (a - 1.0) * odds, ratio))
        } else {
            Method::Mixed(MixedPoisson::gamma(a, odds))
        };
        Ok(Self(method, PhantomData))
    }
}
