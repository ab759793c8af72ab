//! The host's side of kernels/device/rng/distributions/mixed_poisson.h.

use super::Count;
use super::counting::CountDistribution;
use super::gamma::Shape;
use crate::draws::{Draws, Purpose};
use crate::elementary::vectorised;
use crate::sampler::{Description, Effort, Sampler, Usage};
use crate::table::Table;
use omnimath_kernels::Precision;
use omnimath_kernels::families::rng::MIXED_POISSON;
use std::ops::Range;

/// Poisson counts whose means differ.
#[derive(Clone, Debug)]
pub(super) enum MixedPoisson {
    /// The bits of each element's mean.
    Given(Table<u64>),
    /// The shape and the scale of a gamma distribution of means.
    Gamma([f64; 4]),
}

impl MixedPoisson {
    pub fn gamma(alpha: f64, scale: f64) -> Self {
        let [d, c, boost] = Shape::fields(alpha);
        Self::Gamma([d, c, boost, scale])
    }
}

impl<T: Count> Sampler<T> for MixedPoisson {
    fn describe(&self) -> Description<'_> {
        let (dist, parameters, table) = match self {
            Self::Given(means) => (0, &[0.0; 4], Some(means)),
            Self::Gamma(parameters) => (1, parameters, None),
        };
        Description {
            usage: Usage::Narrow(1),
            paired: false,
            effort: Effort::Retrying,
            source: &MIXED_POISSON,
            variate: dist,
            precision: Precision::Double,
            guarded: false,
            parameters: bytemuck::bytes_of(parameters),
            table,
            length: table.map(|means| means.len()),
        }
    }

    fn narrowed(&self, samples: Range<usize>) -> Option<Box<dyn Sampler<T>>> {
        let Self::Given(means) = self else { return None };
        let is_all = samples.len() == means.len();
        let means = if is_all { means.clone() } else { Table::new(means[samples].to_vec()) };
        Some(Box::new(Self::Given(means)))
    }

    fn sample(&self, draws: &Draws, first: usize, output: &mut [T]) {
        let (reserves, room) = (draws.first_attempts(Purpose::Digits, 1), &mut Default::default());
        let inputs = draws.digits(room).iter().zip(reserves).enumerate();
        vectorised!(
            for (value, (index, (&digit, [more, second]))) in output.iter_mut().zip(inputs) {
                let (own, pair) =
                    (draws.substream_at(index), [draws.lattice.refined(digit, more), second]);
                let (mean, pair) = match *self {
                    Self::Given(ref means) => (f64::from_bits(means[first + index]), pair),
                    Self::Gamma([d, c, boost, scale]) => {
                        let shape = Shape::of([d, c, boost]);
                        let mut variate = shape.raised(pair, own, Purpose::Gamma);
                        if boost > 0.0 {
                            variate = Shape::boosted(
                                variate,
                                shape.decay(own.fractions(Purpose::Boost, 0)[0]),
                            );
                        }
                        (scale * variate, own.fractions(Purpose::Count, 0))
                    }
                };
                *value = T::wrapped(CountDistribution::poisson(mean).draw(pair, own).into());
            }
        );
    }
}
