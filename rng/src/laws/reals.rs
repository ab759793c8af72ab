//! The continuous distributions. Below, u is uniform and t = (x − a) / β.

use super::Distribution;
use super::checks::Checks;
use super::continuous::{Continuous, Law};
use super::gamma::Shape;
use crate::elementary::Sample;
use crate::sampler::Sampler;
use crate::stream::{Core, Stream};
use omnimath_backends::Result;

/// Each is `Name(oneMKL's default parameters)`.
macro_rules! continuous {
    ($($(#[$doc:meta])* $name:ident($($default:expr),*);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name<T>(pub(super) Continuous<T>);

        #[doc = concat!("With oneMKL's default parameters, `(", stringify!($($default),*), ")`.")]
        impl<T: Sample> Default for $name<T> {
            fn default() -> Self {
                Self::new($(num_traits::cast($default).expect("it is small")),*).expect("they are valid")
            }
        }

        impl<T: Sample> Distribution<T> for $name<T> {
            fn sampler(&self, stream: &Stream<dyn Core>) -> Option<Box<dyn Sampler<T>>> {
                self.0.sampler(stream)
            }
        }
    )*};
}

continuous! {
    /// The normal distribution.
    Gaussian(0, 1);
    /// displacement + scale · exp(z), where z is normal.
    Lognormal(0, 1, 0, 1);
    /// a − β ln u.
    Exponential(0, 1);
    /// The density exp(−|t|) / 2β.
    Laplace(0, 1);
    /// a + β (−ln u)^(1/α).
    Weibull(1, 0, 1);
    /// a + β tan π(u − ½).
    Cauchy(0, 1);
    /// a + β √(−ln u). As in oneMKL, β is √2 times the usual σ.
    Rayleigh(0, 1);
    /// a + β ln(−ln u). As in oneMKL, it is the law of minima; negate it for maxima.
    Gumbel(0, 1);
    /// a + β · Gamma(α), where β is a scale, not a rate.
    Gamma(1, 0, 1);
    /// a + β · Beta(p, q).
    Beta(1, 1, 0, 1);
    /// The sum of the squares of n standard normals.
    ChiSquare(5);
}

fn placed<T: Sample>(checks: Checks, law: Law, a: T, beta: T) -> Result<Continuous<T>> {
    Ok(Continuous::new(law, checks.finite("a", a)?, checks.positive("beta", beta)?))
}

macro_rules! of_location_and_scale {
    ($($name:ident),*) => {$(
        impl<T: Sample> $name<T> {
            /// Both must be finite, and the scale positive.
            pub fn new(a: T, beta: T) -> Result<Self> {
                placed(Checks(concat!(stringify!($name), "::new")), Law::$name, a, beta).map(Self)
            }
        }
    )*};
}
of_location_and_scale!(Exponential, Laplace, Cauchy, Rayleigh, Gumbel);

macro_rules! with_choice_of_method {
    ($($name:ident),*) => {$(
        impl<T: Sample> $name<T> {
            /// Makes each sample rise with its own uniform number, as a quasi-random engine does
            /// anyway. The default, Box and Muller's method, is faster.
            #[must_use]
            pub fn by_inversion(mut self) -> Self {
                self.0.paired = false;
                self
            }
        }
    )*};
}
with_choice_of_method!(Gaussian, Lognormal);

impl<T: Sample> Gaussian<T> {
    /// Both must be finite, and the standard deviation positive.
    pub fn new(mean: T, stddev: T) -> Result<Self> {
        let checks = Checks("Gaussian::new");
        let (mean, stddev) = (checks.finite("mean", mean)?, checks.positive("stddev", stddev)?);
        Ok(Self(Continuous::new(Law::Gaussian, mean, stddev)))
    }
}

impl<T: Sample> Lognormal<T> {
    /// z has mean `m` and standard deviation `s`. All must be finite, and `s` and the scale positive.
    pub fn new(m: T, s: T, displacement: T, scale: T) -> Result<Self> {
        let checks = Checks("Lognormal::new");
        let (m, s) = (checks.finite("m", m)?, checks.positive("s", s)?);
        let displacement = checks.finite("displacement", displacement)?;
        let mut law =
            Continuous::new(Law::Lognormal, displacement, checks.positive("scale", scale)?);
        (law.parameters.inner_location, law.parameters.inner_scale) = (m, s);
        law.parameters.lowest = -super::uniform::next_below(-displacement);
        Ok(Self(law))
    }
}

impl<T: Sample> Weibull<T> {
    /// All must be finite, and the shape α and the scale positive.
    pub fn new(alpha: T, a: T, beta: T) -> Result<Self> {
        let checks = Checks("Weibull::new");
        let (alpha, mut law) =
            (checks.shape("alpha", alpha)?, placed(checks, Law::Weibull, a, beta)?);
        law.parameters.inner_scale = alpha.recip();
        Ok(Self(law))
    }
}

impl<T: Sample> Gamma<T> {
    /// All must be finite, and the shape α and the scale positive.
    pub fn new(alpha: T, a: T, beta: T) -> Result<Self> {
        let checks = Checks("Gamma::new");
        let (alpha, mut law) =
            (checks.shape("alpha", alpha)?, placed(checks, Law::Gamma, a, beta)?);
        law.parameters.shapes[0] = Shape::fields(alpha);
        Ok(Self(law))
    }
}

impl<T: Sample> Beta<T> {
    /// All must be finite, and the shapes and the scale positive.
    pub fn new(p: T, q: T, a: T, beta: T) -> Result<Self> {
        let checks = Checks("Beta::new");
        let shapes = [checks.shape("p", p)?, checks.shape("q", q)?];
        let mut law = placed(checks, Law::Beta, a, beta)?;
        law.parameters.shapes = shapes.map(Shape::fields);
        Ok(Self(law))
    }
}

impl<T: Sample> ChiSquare<T> {
    /// There must be a degree of freedom.
    pub fn new(n: u32) -> Result<Self> {
        Checks("ChiSquare::new").expect(n > 0, "n", || "0 is not positive".to_owned())?;
        Ok(Self(Gamma::new(T::narrow(f64::from(n) / 2.0), T::zero(), T::narrow(2.0))?.0))
    }
}
