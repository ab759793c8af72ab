//! Keeps `f64` transforms within eps·√(log₂ n), although RustFFT rounds the angles of its twiddles.
//! It works them out in `f64`, which is ample for `f32`.

use super::bluestein::Bluestein;
use crate::roots::Roots;
use num_complex::Complex;
use omnimath_backends::{Floating, Real, Scalar};
use omnimath_kernels::Precision;
use rustfft::algorithm::MixedRadix;
use rustfft::{Fft, FftDirection, FftPlanner};
use std::sync::Arc;

/// Shorter transforms have too few levels for their twiddles' errors to add up.
const SHORTEST_PROBED: usize = 2048;
const IMPULSES: usize = 32;
const PROBED_BINS: usize = 128;
/// The share of the bound that a probe may reach, before a slower plan and before the slowest is
/// taken. It misses the rounding of most sums.
const TOLERATED: [f64; 2] = [0.68, 0.8];

/// Whether RustFFT would take Rader's or Bluestein's method. It has a butterfly for each prime up to 31.
pub(super) fn is_awkward(mut length: usize) -> bool {
    for prime in [2, 3, 5, 7, 11] {
        while length.is_multiple_of(prime) {
            length /= prime;
        }
    }
    length > 31
}

/// Whether the errors of a plan's levels happen to point the same way, as the transform of a few
/// impulses shows. That depends on the length and on the processor's vector width.
fn drifts<T: Real>(plan: &dyn Fft<T>, tolerated: f64) -> bool {
    let length = plan.len();
    let scattered = |count: usize, step: f64| {
        (1..=count).map(move |i| ((i as f64 * step).fract() * length as f64) as usize)
    };
    let places = || scattered(IMPULSES, std::f64::consts::SQRT_2);
    let (roots, mut points) = (Roots::new(length), vec![Complex::from(T::zero()); length]);
    places().for_each(|j| points[j].re += T::one());
    plan.process(&mut points);
    let error = |k: usize| {
        let bin = points[k].conjugated_if(plan.fft_direction() == FftDirection::Inverse).to_c64();
        places()
            .fold(bin, |rest, j| {
                rest - roots.get((j as u128 * k as u128 % length as u128) as usize)
            })
            .norm_sqr()
    };
    let variance = scattered(PROBED_BINS, std::f64::consts::E).map(error).sum::<f64>()
        / (PROBED_BINS * IMPULSES) as f64;
    variance > (tolerated * f64::EPSILON).powi(2) * (length as f64).log2()
}

/// Whether a transform by RustFFT's own planner would be too coarse.
pub(super) fn is_coarse<T: Real>(length: usize) -> bool {
    let may_drift = length >= SHORTEST_PROBED && !length.is_power_of_two();
    T::PRECISION == Precision::Double
        && (is_awkward(length)
            || (may_drift
                && drifts::<T>(&*FftPlanner::new().plan_fft_forward(length), TOLERATED[0])))
}

pub(super) fn accurate_plan<T: Real>(length: usize, direction: FftDirection) -> Arc<dyn Fft<T>> {
    if !is_coarse::<T>(length) {
        return FftPlanner::new().plan_fft(length, direction);
    }
    // Two transforms of half the depth have errors of their own.
    let rows = (2..=length.isqrt())
        .rfind(|&rows| length.is_multiple_of(rows))
        .filter(|_| !is_awkward(length));
    let halved = rows.map(|rows| {
        MixedRadix::new(accurate_plan(rows, direction), accurate_plan(length / rows, direction))
    });
    match halved.filter(|plan| !drifts(plan, TOLERATED[1])) {
        Some(plan) => Arc::new(plan),
        None => Arc::new(Bluestein::new(length, direction)),
    }
}
