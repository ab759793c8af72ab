//! The libraries' transforms of single lines. Their own planners would keep every plan for ever.

use super::accuracy::{accurate_plan, is_coarse};
use crate::problem::Direction;
use num_complex::Complex;
use omnimath_backends::Real;
use omnimath_backends::routine::Recent;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use rustdct::algorithm::Type2And3ConvertToFft;
use rustdct::{DctPlanner, TransformType2And3};
use rustfft::{Fft, FftDirection};
use std::convert::Infallible;
use std::sync::Arc;

/// A real transform in one direction.
#[derive(Clone)]
pub(super) enum RealLine<T> {
    ToBins(Arc<dyn RealToComplex<T>>),
    ToReals(Arc<dyn ComplexToReal<T>>),
    Complex(Arc<dyn Fft<T>>),
}

impl<T: Real> RealLine<T> {
    pub fn scratch_len(&self) -> usize {
        match self {
            Self::ToBins(plan) => plan.get_scratch_len(),
            Self::ToReals(plan) => plan.get_scratch_len(),
            Self::Complex(plan) => plan.len() + plan.get_inplace_scratch_len(),
        }
    }

    /// From one of the two to the other, spoiling the first.
    pub fn run(&self, reals: &mut [T], bins: &mut [Complex<T>], scratch: &mut [Complex<T>]) {
        let (length, last) = (reals.len(), reals.len() / 2);
        let outcome = match self {
            Self::ToBins(plan) => plan.process_with_scratch(reals, bins, scratch),
            Self::Complex(plan) if plan.fft_direction() == FftDirection::Forward => {
                let (line, scratch) = scratch.split_at_mut(length);
                line.iter_mut().zip(reals).for_each(|(z, x)| *z = (*x).into());
                plan.process_with_scratch(line, scratch);
                bins.copy_from_slice(&line[..=last]);
                return make_ends_real(bins, length);
            }
            Self::ToReals(plan) => {
                make_ends_real(bins, length);
                plan.process_with_scratch(bins, reals, scratch)
            }
            Self::Complex(plan) => {
                let (line, scratch) = scratch.split_at_mut(length);
                make_ends_real(bins, length);
                for (k, z) in line.iter_mut().enumerate() {
                    *z = if k <= last { bins[k] } else { bins[length - k].conj() };
                }
                plan.process_with_scratch(line, scratch);
                return reals.iter_mut().zip(line).for_each(|(x, z)| *x = z.re);
            }
        };
        outcome.expect("the lengths are the plan's");
    }
}

/// Of the bins that are their own conjugates.
fn make_ends_real<T: Real>(bins: &mut [Complex<T>], length: usize) {
    bins[0].im = T::zero();
    if length.is_multiple_of(2) {
        bins[length / 2].im = T::zero();
    }
}

#[derive(Default)]
pub(super) struct Plans<T: Real> {
    complex: Recent<(usize, Direction), Arc<dyn Fft<T>>>,
    real: Recent<(usize, Direction), RealLine<T>>,
    cosine: Recent<usize, Arc<dyn TransformType2And3<T>>>,
}

impl<T: Real> Plans<T> {
    fn cached<K: std::hash::Hash + Eq + Clone, V: Clone>(
        cache: &Recent<K, V>,
        key: K,
        length: usize,
        make: impl FnOnce() -> V,
    ) -> V {
        let Ok(plan) = cache
            .get_or_make(&key, || Ok::<_, Infallible>((make(), length * size_of::<Complex<T>>())));
        plan
    }

    pub fn complex(&self, length: usize, direction: Direction) -> Arc<dyn Fft<T>> {
        let sign = if direction == Direction::Forward {
            FftDirection::Forward
        } else {
            FftDirection::Inverse
        };
        Self::cached(&self.complex, (length, direction), length, || accurate_plan(length, sign))
    }

    pub fn real(&self, length: usize, direction: Direction) -> RealLine<T> {
        Self::cached(&self.real, (length, direction), length, || match direction {
            _ if is_coarse::<T>(if length.is_multiple_of(2) { length / 2 } else { length }) => {
                RealLine::Complex(self.complex(length, direction))
            }
            Direction::Forward => RealLine::ToBins(RealFftPlanner::new().plan_fft_forward(length)),
            Direction::Backward => {
                RealLine::ToReals(RealFftPlanner::new().plan_fft_inverse(length))
            }
        })
    }

    pub fn cosine(&self, length: usize) -> Arc<dyn TransformType2And3<T>> {
        Self::cached(&self.cosine, length, length, || match is_coarse::<T>(length) {
            true => Arc::new(Type2And3ConvertToFft::new(self.complex(length, Direction::Forward))),
            false => DctPlanner::new().plan_dct2(length),
        })
    }
}
