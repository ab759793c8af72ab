//! The distributions. Public types check their parameters, and hold one of a few samplers.

mod checks;
mod continuous;
mod counting;
mod counts;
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
pub(crate) use integers::uniform_word;
pub use integers::{Count, Integer};
pub use multinomial::Multinomial;
pub use reals::{
    Beta, Cauchy, ChiSquare, Exponential, Gamma, Gaussian, Gumbel, Laplace, Lognormal, Rayleigh,
    Weibull,
};
pub use uniform::{Bits, Uniform, UniformBits, UniformSample};

use crate::stream::{Core, Stream};
use omnimath_backends::Result;
use omnimath_backends::routine::{Call, OperandMut};

/// A law that [`generate`](crate::generate) can draw `T` from.
///
/// Some hold a table, which goes to a device once. Make those outside a loop, and pass them by reference.
pub trait Distribution<T> {
    #[doc(hidden)]
    fn fill(
        &self,
        call: Call,
        stream: &mut Stream<dyn Core>,
        output: &mut OperandMut<T>,
    ) -> Result<()>;
}

impl<T, D: Distribution<T> + ?Sized> Distribution<T> for &D {
    fn fill(
        &self,
        call: Call,
        stream: &mut Stream<dyn Core>,
        output: &mut OperandMut<T>,
    ) -> Result<()> {
        (**self).fill(call, stream, output)
    }
}
