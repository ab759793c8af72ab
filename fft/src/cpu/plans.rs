//! The libraries' transforms of single lines. Their own planners would keep every plan for ever.

use super::accuracy::{accurate_plan, is_awkward, is_coarse};
use crate::problem::Direction;
use num_complex::Complex;
use omnimath_backends::Real;
use omnimath_backends::routine::LruCache;
use omnimath_kernels::Precision;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use rustdct::algorithm::Type2And3ConvertToFft;
use rustdct::{DctPlanner, TransformType2And3};
use rustfft::{Fft, FftDirection};
use std::any::Any;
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

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Complex(Direction),
    Real(Direction),
    Cosine,
}

/// One cache for all kinds and precisions, so that its bound is the device's.
#[derive(Default)]
pub(super) struct Plans(LruCache<(Kind, Precision, usize), Arc<dyn Any + Send + Sync>>);

/// An upper bound of a plan's tables, which the libraries do not tell. Bluestein's method, which has
/// the most, shows in a scratch of three lines or more.
fn table_bytes<T>(kind: Kind, length: usize, scratch_len: usize) -> usize {
    let quarter_lines = match is_awkward(length) || scratch_len + 1 >= 3 * length {
        true => 32,
        false => 6,
    };
    let cosines = if kind == Kind::Cosine { 4 } else { 0 };
    (quarter_lines + cosines) * length * size_of::<Complex<T>>() / 4
}

impl Plans {
    /// `make` gives a plan and the length of its scratch.
    fn cached<T: Real, P: Clone + Send + Sync + 'static>(
        &self,
        kind: Kind,
        length: usize,
        make: impl FnOnce() -> (P, usize),
    ) -> P {
        let Ok(plan) = self.0.get_or_make(&(kind, T::PRECISION, length), || {
            let (plan, scratch_len) = make();
            Ok::<_, Infallible>((Arc::new(plan) as _, table_bytes::<T>(kind, length, scratch_len)))
        });
        plan.downcast_ref::<P>().expect("the key tells the type").clone()
    }

    pub fn complex<T: Real>(&self, length: usize, direction: Direction) -> Arc<dyn Fft<T>> {
        self.cached::<T, _>(Kind::Complex(direction), length, || {
            let plan = complex_plan(length, direction);
            let scratch_len = length + plan.get_inplace_scratch_len();
            (plan, scratch_len)
        })
    }

    pub fn real<T: Real>(&self, length: usize, direction: Direction) -> RealLine<T> {
        self.cached::<T, _>(Kind::Real(direction), length, || {
            let plan = match direction {
                _ if is_coarse::<T>(if length.is_multiple_of(2) { length / 2 } else { length }) => {
                    RealLine::Complex(complex_plan(length, direction))
                }
                Direction::Forward => {
                    RealLine::ToBins(RealFftPlanner::new().plan_fft_forward(length))
                }
                Direction::Backward => {
                    RealLine::ToReals(RealFftPlanner::new().plan_fft_inverse(length))
                }
            };
            let scratch_len = plan.scratch_len();
            (plan, scratch_len)
        })
    }

    pub fn cosine<T: Real>(&self, length: usize) -> Arc<dyn TransformType2And3<T>> {
        self.cached::<T, _>(Kind::Cosine, length, || {
            let plan: Arc<dyn TransformType2And3<T>> = match is_coarse::<T>(length) {
                true => {
                    Arc::new(Type2And3ConvertToFft::new(complex_plan(length, Direction::Forward)))
                }
                false => DctPlanner::new().plan_dct2(length),
            };
            // Its scratch is counted in reals.
            let scratch_len = plan.get_scratch_len() / 2;
            (plan, scratch_len)
        })
    }
}

fn complex_plan<T: Real>(length: usize, direction: Direction) -> Arc<dyn Fft<T>> {
    match direction {
        Direction::Forward => accurate_plan(length, FftDirection::Forward),
        Direction::Backward => accurate_plan(length, FftDirection::Inverse),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The bytes that `plan` leaves allocated.
    fn held_by(plan: impl FnOnce(&Plans)) -> usize {
        let plans = Plans::default();
        allocation_counter::measure(|| plan(&plans)).bytes_current as usize
    }

    fn no_plan_holds_more_than_it_counts<T: Real>() {
        let forward = Direction::Forward;
        for length in [1 << 15, 3 << 13, 30_030, 19_683, 15_625, 16_411, 32_749, 37 << 9, 20_014] {
            let mut scratch_lens = [0; 3];
            let [complex, real, cosine] = &mut scratch_lens;
            let held = [
                held_by(|plans| {
                    *complex =
                        length + plans.complex::<T>(length, forward).get_inplace_scratch_len();
                }),
                held_by(|plans| *real = plans.real::<T>(length, forward).scratch_len()),
                held_by(|plans| *cosine = plans.cosine::<T>(length).get_scratch_len() / 2),
            ];
            let kinds = [Kind::Complex(forward), Kind::Real(forward), Kind::Cosine];
            for ((kind, held), scratch_len) in kinds.into_iter().zip(held).zip(scratch_lens) {
                let counted = table_bytes::<T>(kind, length, scratch_len);
                assert!(held <= counted, "{length} points hold {held} bytes, not {counted}");
            }
        }
    }

    #[test]
    fn plans_count_their_tables() {
        no_plan_holds_more_than_it_counts::<f32>();
        no_plan_holds_more_than_it_counts::<f64>();
    }

    #[test]
    fn all_kinds_and_precisions_share_256_mib() {
        let held = held_by(|plans| {
            for direction in [Direction::Forward, Direction::Backward] {
                plans.complex::<f32>(1 << 23, direction);
                plans.complex::<f64>(1 << 22, direction);
                plans.real::<f32>(1 << 23, direction);
            }
            plans.cosine::<f64>(1 << 21);
        });
        assert!((64 << 20..=256 << 20).contains(&held), "{held} bytes");
    }
}
