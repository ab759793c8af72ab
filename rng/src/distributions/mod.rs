//! The distributions. Public types check their parameters, and hold one of a few samplers.

mod checks;
mod continuous;
mod counting;
mod counts;
mod covariance_factor;
mod gamma;
mod gaussian_mv;
mod integers;
mod inverted;
mod mixed_poisson;
mod multinomial;
mod reals;
mod uniform;

pub use counts::{
    Bernoulli, Binomial, Geometric, Hypergeometric, NegativeBinomial, Poisson, PoissonV,
};
pub use gaussian_mv::GaussianMv;
pub use integers::{Count, Integer};
pub use multinomial::Multinomial;
pub use reals::{
    Beta, Cauchy, ChiSquare, Exponential, Gamma, Gaussian, Gumbel, Laplace, Lognormal, Rayleigh,
    Weibull,
};
pub use uniform::{Bits, Uniform, UniformBits, UniformSample};

use crate::outline::Outline;
use crate::sampler::Sampler;
use crate::stream::{Core, Stream};
use omnimath_backends::routine::{Call, OperandMut};
use omnimath_backends::{Element, Result};

/// A distribution that [`generate`](crate::generate) can draw `T` from.
///
/// Some hold a table, which goes to a device once. Make those outside a loop, and pass them by reference.
pub trait Distribution<T: Element> {
    /// What makes its samples from this stream, unless they are vectors.
    #[doc(hidden)]
    fn sampler(&self, stream: &Stream<dyn Core>) -> Option<Box<dyn Sampler<T>>>;

    #[doc(hidden)]
    fn outline(&self, stream: &Stream<dyn Core>) -> Outline {
        let sampler = self.sampler(stream).expect("a distribution of vectors has its own outline");
        Outline::of(sampler.describe())
    }

    #[doc(hidden)]
    fn fill(
        &self,
        call: Call,
        stream: &mut Stream<dyn Core>,
        output: &mut OperandMut<T>,
    ) -> Result<()> {
        let sampler =
            self.sampler(stream).expect("a distribution of vectors has its own way to fill");
        crate::fill::fill(call, stream, &*sampler, output)
    }
}

impl<T: Element, D: Distribution<T> + ?Sized> Distribution<T> for &D {
    fn sampler(&self, stream: &Stream<dyn Core>) -> Option<Box<dyn Sampler<T>>> {
        (**self).sampler(stream)
    }

    fn outline(&self, stream: &Stream<dyn Core>) -> Outline {
        (**self).outline(stream)
    }

    fn fill(
        &self,
        call: Call,
        stream: &mut Stream<dyn Core>,
        output: &mut OperandMut<T>,
    ) -> Result<()> {
        (**self).fill(call, stream, output)
    }
}
