//! The host's side of kernels/device/rng/distributions/continuous.h.

use super::gamma::Shape;
use crate::draws::{BLOCK, Draws, Purpose};
use crate::elementary::*;
use crate::sampler::{Description, Effort, MOST_DRAWS, Sampler, Usage};
use crate::stream::{Core, Stream};
use num_traits::Zero;
use omnimath_kernels::families::rng::CONTINUOUS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Variate {
    Uniform,
    Gaussian,
    Lognormal,
    Exponential,
    Laplace,
    Weibull,
    Cauchy,
    Rayleigh,
    Gumbel,
    Gamma,
    Beta,
}

/// The kernels' `distribution`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(super) struct Parameters<T> {
    pub location: T,
    pub scale: T,
    pub factor: T,
    pub lowest: T,
    pub highest: T,
    pub inner_scale: T,
    pub inner_location: T,
    pub shapes: [[T; 3]; 2],
}

// SAFETY: it is `repr(C)`, and all of its fields are `T`s, so it has no padding.
unsafe impl<T: Sample> bytemuck::Zeroable for Parameters<T> {}
// SAFETY: as above.
unsafe impl<T: Sample> bytemuck::Pod for Parameters<T> {}

/// A standard variate, scaled and shifted.
#[derive(Clone, Copy, Debug)]
pub struct Continuous<T> {
    dist: Variate,
    /// Whether normal variates come in pairs, by Box and Muller.
    pub(super) paired: bool,
    pub(super) parameters: Parameters<T>,
}

pub(super) fn without_subnormal<T: Sample>(x: T) -> T {
    if x.is_subnormal() { T::zero() } else { x }
}

impl<T: Sample> Continuous<T> {
    pub(super) fn new(dist: Variate, location: T, scale: T) -> Self {
        // Some devices lose subnormal numbers, so a scale among them is raised for the sum.
        let is_raised = scale.is_subnormal() && (location / T::epsilon()).is_finite();
        let factor = if is_raised { T::epsilon() } else { T::one() };
        let [location, scale] = [location, scale].map(|x| without_subnormal(x / factor));
        // A variate can overflow, and a scale of zero would not bring it back.
        let (lowest, highest) =
            if scale.is_zero() { (location, location) } else { (T::min_value(), T::max_value()) };
        let parameters =
            Parameters { location, scale, factor, lowest, highest, ..bytemuck::Zeroable::zeroed() };
        Self { dist, paired: matches!(dist, Variate::Gaussian | Variate::Lognormal), parameters }
    }

    pub(super) fn suited_to(mut self, stream: &Stream<dyn Core>) -> Self {
        self.paired &= !stream.is_quasi();
        self
    }

    /// Whether no value can overflow, be subnormal or leave the support, even without a guard. That
    /// holds if each variate is zero or within 2^±66, and these are well within the range too.
    fn is_tame(&self) -> bool {
        let Parameters { location, scale, inner_scale, inner_location, .. } = self.parameters;
        let is_moderate = |x: T, limit: f64| (limit.recip()..=limit).contains(&x.abs().widen());
        let has_tame_variates = match self.dist {
            Variate::Weibull | Variate::Gamma | Variate::Beta => false,
            Variate::Lognormal => {
                location == T::zero()
                    && inner_location.abs().widen() + 10.0 * inner_scale.widen() < 40.0
            }
            _ => true,
        };
        has_tame_variates
            && is_moderate(scale, 1e9)
            && (location == T::zero() || is_moderate(location, 1e18))
    }

    /// One gamma variate before its boost for each `STRIDE` fractions, from the two at `first`.
    #[inline(always)]
    fn raised_gammas<const STRIDE: usize>(
        &self,
        second: bool,
        draws: &Draws,
        fractions: &[T::Word],
        output: &mut [T],
    ) {
        let (shape, first) =
            (Shape::of(self.parameters.shapes[usize::from(second)]), 2 * usize::from(second));
        let purpose = if second { Purpose::SecondGamma } else { Purpose::Gamma };
        let samples = fractions.as_chunks::<STRIDE>().0;
        central_quantiles(samples, first, output);
        for (variate, own) in output.iter_mut().zip(samples) {
            *variate = shape.squeezed(*variate, own[first + 1]);
        }
        for (index, (variate, own)) in output.iter_mut().zip(samples).enumerate() {
            if variate.is_nan() {
                *variate = shape.raised(
                    [own[first], own[first + 1]],
                    draws.substream_at(STRIDE * index),
                    purpose,
                );
            }
        }
    }

    #[inline(always)]
    fn betas(&self, draws: &Draws, fractions: &[T::Word], xs: &mut [T]) {
        let ys = &mut [T::zero(); BLOCK][..xs.len()];
        self.raised_gammas::<4>(false, draws, fractions, xs);
        self.raised_gammas::<4>(true, draws, fractions, ys);
        let [p, q] = self.parameters.shapes.map(Shape::of);
        if p.boost + q.boost > T::zero() {
            let (boosts, gaps) = (draws.first_attempts(Purpose::Boost, 4), &mut [T::zero(); BLOCK]);
            for (gap, boost) in gaps.iter_mut().zip(&boosts) {
                *gap = p.decay(boost[0]);
            }
            for (gap, boost) in gaps.iter_mut().zip(&boosts) {
                *gap -= q.decay(boost[1]);
            }
            for ((x, y), &gap) in xs.iter_mut().zip(&mut *ys).zip(&*gaps) {
                let lowered = Shape::boosted(if gap > T::zero() { *x } else { *y }, gap.abs());
                (*x, *y) = if gap > T::zero() { (lowered, *y) } else { (*x, lowered) };
            }
        }
        for (x, &y) in xs.iter_mut().zip(&*ys) {
            let lesser = flushed(if *x < y { *x } else { y } * reciprocal(*x + y));
            *x = if *x < y { lesser } else { T::one() - lesser };
        }
    }

    #[inline(always)]
    fn standard_variates(&self, draws: &Draws, fractions: &[T::Word], output: &mut [T]) {
        macro_rules! each {
            (|$u:ident| $variate:expr) => {
                for (variate, &$u) in output.iter_mut().zip(fractions) {
                    *variate = $variate;
                }
            };
        }
        let dropped = T::WIDTH - T::FRACTION_BITS - 1;
        match self.dist {
            Variate::Gaussian | Variate::Lognormal if self.paired => {
                for (pair, &[length, turn]) in
                    output.as_chunks_mut().0.iter_mut().zip(fractions.as_chunks().0)
                {
                    let square =
                        T::narrow(-2.0).mul_add(log(unit_of::<T>(length)), T::BITS_TO_UNIT);
                    let radius = square.sqrt();
                    let (cosine, sine) = unit_circle::<T>(turn);
                    *pair = [radius * sine, radius * cosine];
                }
            }
            Variate::Gaussian | Variate::Lognormal => {
                central_quantiles::<T, 1>(fractions.as_chunks().0, 0, output);
                for (variate, &u) in
                    output.iter_mut().zip(fractions).filter(|(variate, _)| variate.is_nan())
                {
                    *variate = normal_quantile(u);
                }
            }
            Variate::Uniform => {
                each!(|u| T::nearest_to_signed(u >> dropped) * (T::epsilon() * T::narrow(0.5)))
            }
            Variate::Exponential => each!(|u| standard_exponential(u)),
            Variate::Laplace => each!(|u| signed_as(u, standard_exponential(folded(u)))),
            Variate::Weibull | Variate::Gumbel => each!(|u| log(standard_exponential(u))),
            Variate::Rayleigh => each!(|u| standard_exponential::<T>(u).sqrt()),
            Variate::Cauchy => each!(|u| {
                let (tails, is_central) = (folded(u), is_upper_half(folded(u)));
                let (cosine, sine) =
                    near_axis(unit_of::<T>(if is_central { !tails } else { tails }));
                let (above, below) = if is_central { (sine, cosine) } else { (cosine, sine) };
                signed_as(u, above * reciprocal(below))
            }),
            Variate::Gamma => {
                self.raised_gammas::<2>(false, draws, fractions, output);
                let shape = Shape::of(self.parameters.shapes[0]);
                if shape.boost > T::zero() {
                    let decays = &mut [T::zero(); BLOCK];
                    for (decay, boost) in
                        decays.iter_mut().zip(&draws.first_attempts(Purpose::Boost, 2))
                    {
                        *decay = shape.decay(boost[0]);
                    }
                    for (variate, &decay) in output.iter_mut().zip(&*decays) {
                        *variate = Shape::boosted(*variate, decay);
                    }
                }
            }
            Variate::Beta => self.betas(draws, fractions, output),
        }
    }

    #[inline(always)]
    fn place(&self, output: &mut [T]) {
        let Parameters {
            location,
            scale,
            factor,
            lowest,
            highest,
            inner_scale,
            inner_location,
            ..
        } = self.parameters;
        if matches!(self.dist, Variate::Lognormal | Variate::Weibull) {
            for variate in &mut *output {
                *variate = exp(variate.mul_add(inner_scale, inner_location));
            }
        }
        for variate in output {
            let value = flushed(variate.mul_add(scale, location) * factor);
            let value = if value > lowest { value } else { lowest };
            *variate = if value < highest { value } else { highest };
        }
    }
}

impl<T: Sample> super::Distribution<T> for Continuous<T> {
    fn sampler(&self, stream: &Stream<dyn Core>) -> Option<Box<dyn Sampler<T>>> {
        Some(boxed(self.suited_to(stream)))
    }
}

omnimath_backends::precompiled! {
    fn boxed<T: Sample in [f32, f64]>(sampler: Continuous<T>) -> Box<dyn Sampler<T>> = as_sampler;
}

fn as_sampler<T: Sample>(sampler: Continuous<T>) -> Box<dyn Sampler<T>> {
    Box::new(sampler)
}

impl<T: Sample> Sampler<T> for Continuous<T> {
    fn describe(&self) -> Description<'_> {
        let (draws, effort) = match self.dist {
            Variate::Gamma => (2, Effort::Branching),
            Variate::Beta => (4, Effort::Branching),
            Variate::Gaussian | Variate::Lognormal if !self.paired => (1, Effort::Branching),
            _ => (1, Effort::Straight),
        };
        Description {
            usage: if T::WIDTH == 64 { Usage::Wide(draws) } else { Usage::Narrow(draws) },
            paired: self.paired,
            effort,
            source: &CONTINUOUS,
            variate: self.dist as usize,
            precision: T::PRECISION,
            guarded: !self.is_tame(),
            parameters: bytemuck::bytes_of(&self.parameters),
            table: None,
            length: None,
        }
    }

    fn sample(&self, draws: &Draws, _: usize, output: &mut [T]) {
        let count = draws.words.len() / draws.draw_words;
        let mut fractions = arrayvec::ArrayVec::<_, { BLOCK * MOST_DRAWS }>::new();
        fractions.extend(std::iter::repeat_n(T::Word::zero(), count));
        vectorised!({
            draws.fractions::<T>(self.dist == Variate::Uniform, &mut fractions);
            self.standard_variates(draws, &fractions, output);
            self.place(output);
        });
    }
}
