//! The continuous distributions. Below, u is uniform and t = (x − a) / β.

use super::Distribution;
use super::checks::{Checks, clamped_shape, largest_shape};
use super::continuous::{Continuous, Variate, without_subnormal};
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
    /// a + β ln(−ln u). As in oneMKL, it is the distribution of minima; negate it for maxima.
    Gumbel(0, 1);
    /// a + β · Gamma(α), where β is a scale, not a rate.
    Gamma(1, 0, 1);
    /// a + β · Beta(p, q).
    Beta(1, 1, 0, 1);
    /// The sum of the squares of n standard normals.
    ChiSquare(5);
}

fn placed<T: Sample>(checks: Checks, dist: Variate, a: T, beta: T) -> Result<Continuous<T>> {
    Ok(Continuous::new(dist, checks.finite("a", a)?, checks.not_negative("beta", beta)?))
}

/// As in NumPy, a shape of zero makes every variate zero.
fn shaped<T: Sample>(
    checks: Checks,
    dist: Variate,
    [alpha, a, beta]: [T; 3],
) -> Result<Continuous<T>> {
    let is_constant = checks.not_negative("alpha", alpha)?.is_zero();
    let beta = checks.not_negative("beta", beta)?;
    placed(checks, dist, a, if is_constant { T::zero() } else { beta })
}

macro_rules! of_location_and_scale {
    ($($name:ident),*) => {$(
        impl<T: Sample> $name<T> {
            /// Both must be finite, and the scale not negative.
            pub fn new(a: T, beta: T) -> Result<Self> {
                placed(Checks(concat!(stringify!($name), "::new")), Variate::$name, a, beta).map(Self)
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
    /// Both must be finite, and the standard deviation not negative.
    pub fn new(mean: T, stddev: T) -> Result<Self> {
        let checks = Checks("Gaussian::new");
        let (mean, stddev) = (checks.finite("mean", mean)?, checks.not_negative("stddev", stddev)?);
        Ok(Self(Continuous::new(Variate::Gaussian, mean, stddev)))
    }
}

impl<T: Sample> Lognormal<T> {
    /// z has mean `m` and standard deviation `s`. All must be finite, the scale positive, and
    /// `s` not negative.
    pub fn new(m: T, s: T, displacement: T, scale: T) -> Result<Self> {
        let checks = Checks("Lognormal::new");
        let [m, s] = [checks.finite("m", m)?, checks.not_negative("s", s)?].map(without_subnormal);
        let displacement = without_subnormal(checks.finite("displacement", displacement)?);
        let mut dist =
            Continuous::new(Variate::Lognormal, displacement, checks.positive("scale", scale)?);
        (dist.parameters.inner_location, dist.parameters.inner_scale) = (m, s);
        dist.parameters.lowest = -super::uniform::next_below(-displacement);
        Ok(Self(dist))
    }
}

impl<T: Sample> Weibull<T> {
    /// All must be finite, and neither the shape α nor the scale negative.
    pub fn new(alpha: T, a: T, beta: T) -> Result<Self> {
        let mut dist = shaped(Checks("Weibull::new"), Variate::Weibull, [alpha, a, beta])?;
        dist.parameters.inner_scale = clamped_shape(alpha).recip();
        Ok(Self(dist))
    }
}

impl<T: Sample> Gamma<T> {
    /// All must be finite, and neither the shape α nor the scale negative.
    pub fn new(alpha: T, a: T, beta: T) -> Result<Self> {
        let checks = Checks("Gamma::new");
        let mut dist = shaped(checks, Variate::Gamma, [alpha, a, beta])?;
        // The spread of a larger shape's variates is lost in rounding, so it only scales them.
        let excess = alpha / largest_shape();
        if excess > T::one() {
            dist = placed(checks, Variate::Gamma, a, (beta * excess).min(T::max_value()))?;
        }
        dist.parameters.shapes[0] = Shape::fields(clamped_shape(alpha));
        Ok(Self(dist))
    }
}

impl<T: Sample> Beta<T> {
    /// All must be finite, and the scale not negative. The shapes must be positive, and at most 10¹⁸
    /// in `f32` and 10¹⁵⁰ in `f64`.
    pub fn new(p: T, q: T, a: T, beta: T) -> Result<Self> {
        let checks = Checks("Beta::new");
        for (argument, shape) in [("p", p), ("q", q)] {
            let largest = largest_shape::<T>();
            checks.expect(checks.positive(argument, shape)? <= largest, argument, || {
                format!("{shape:e} is above {largest:e}")
            })?;
        }
        // Tiny shapes give 0 or 1, with chances that depend only on their ratio.
        let (lesser, greater) = (p.min(q), p.max(q));
        let tiny = largest_shape::<T>().sqrt().recip();
        let growth = (clamped_shape(lesser) / lesser).min(tiny / greater).max(T::one());
        let shapes = [p, q].map(|shape| clamped_shape(shape * growth));
        let mut dist = placed(checks, Variate::Beta, a, beta)?;
        dist.parameters.shapes = shapes.map(Shape::fields);
        Ok(Self(dist))
    }
}

impl<T: Sample> ChiSquare<T> {
    /// There must be a degree of freedom.
    pub fn new(n: u32) -> Result<Self> {
        Checks("ChiSquare::new").expect(n > 0, "n", || "0 is not positive".to_owned())?;
        Ok(Self(Gamma::new(T::narrow(f64::from(n) / 2.0), T::zero(), T::narrow(2.0))?.0))
    }
}
