//! The host's side of kernels/device/rng/distributions/counting.h.

use crate::draws::{Purpose, Substream};
use crate::elementary::*;
use omnimath_kernels::polynomials::DOUBLE;
use std::f64::consts::TAU;

/// The mean from which rejection is used. Its hat holds from here on.
const LEAST_REJECTED_MEAN: f64 = 10.0;

/// A value that a Poisson count or a gamma variate of this mean passes with a chance under 2⁻⁶⁴.
pub(super) fn reach(mean: f64) -> f64 {
    mean + (90.0 * mean).sqrt() + 45.0
}

/// ln k! less Stirling's formula, given r = 1 / k.
#[inline(always)]
fn stirling_error(k: f64, r: f64) -> f64 {
    if k < 16.0 {
        return DOUBLE.stirling_errors[k as usize - 1];
    }
    r * horner(&[1.0 / 1188.0, -1.0 / 1680.0, 1.0 / 1260.0, -1.0 / 360.0, 1.0 / 12.0], r * r)
}

/// e and s of a Poisson count's chance, which is exp(e) / √s.
#[inline(always)]
fn poisson_parts(k: f64, mean: f64) -> [f64; 2] {
    if k == 0.0 {
        return [-mean, 1.0];
    }
    let r = 1.0 / k;
    [k.mul_add(log_remainder((mean - k) * r), -stirling_error(k, r)), TAU * k]
}

/// A binomial distribution with p up to a half, or a Poisson distribution, which has no trials and a p of zero.
#[derive(Clone, Copy, Debug)]
pub(super) struct CountDistribution {
    mean: f64,
    trials: f64,
    p: f64,
    /// ln(1 − p) + p.
    remainder: f64,
}

/// Of the transformed rejection.
struct Hat {
    a: f64,
    b: f64,
    height: f64,
    squeeze: f64,
}

/// The squeeze holds this far from the ends of the unit interval.
const SQUEEZED_EDGE: f64 = 0.07;

impl CountDistribution {
    #[inline(always)]
    pub fn poisson(mean: f64) -> Self {
        Self { mean, trials: 0.0, p: 0.0, remainder: 0.0 }
    }

    /// The `remainder` is `log_remainder(-p)`, which many distributions can share.
    #[inline(always)]
    pub fn binomial(trials: u32, p: f64, remainder: f64) -> Self {
        Self { mean: f64::from(trials) * p, trials: trials.into(), p, remainder }
    }

    #[inline(always)]
    fn chance_of(self, k: f64) -> f64 {
        let Self { mean, trials, p, .. } = self;
        let ([mut exponent, mut spread], mut whole) = (poisson_parts(k, mean), 1.0);
        if p != 0.0 {
            let failures = poisson_parts(trials - k, trials - mean);
            exponent += failures[0] + stirling_error(trials, 1.0 / trials);
            (spread, whole) = (spread * failures[1], TAU * trials);
        }
        exp(exponent) * (whole / spread).sqrt()
    }

    #[inline(always)]
    fn hat(self) -> Hat {
        let b = 2.53f64.mul_add((self.mean * (1.0 - self.p)).sqrt(), 1.15);
        let a = 0.0248f64.mul_add(b, 0.01f64.mul_add(self.p, -0.0873));
        Hat { a, b, height: 1.15 + 2.5 / b, squeeze: 0.9 - 4.2 / b }
    }

    #[inline(always)]
    fn search(self, fraction: u64) -> Option<f64> {
        let Self { mean, trials, p, remainder } = self;
        let (odds, mut chance) = (p / (1.0 - p), exp(trials.mul_add(remainder, -mean)));
        let (mut k, mut u) = (0.0, unit_of::<f64>(fraction));
        while chance > f64::BITS_TO_UNIT {
            if u <= chance {
                return Some(k);
            }
            u -= chance;
            chance *= if p == 0.0 { mean } else { (trials - k) * odds } / (k + 1.0);
            k += 1.0;
        }
        None
    }

    #[inline(always)]
    fn try_under_hat(self, [across, up]: [u64; 2]) -> Option<f64> {
        let Hat { a, b, height, squeeze } = self.hat();
        let (edge, level) = (0.5 * unit_of::<f64>(folded(across)), unit_of::<f64>(up));
        let u = if is_upper_half(across) { 0.5 - edge } else { edge - 0.5 };
        let k = (2.0 * a / edge + b).mul_add(u, self.mean + 0.5).floor();
        let largest = if self.p == 0.0 { (1u64 << 40) as f64 } else { self.trials };
        let is_accepted = edge >= SQUEEZED_EDGE && level <= squeeze
            || (0.0..=largest).contains(&k)
                && level * height * (edge * edge) < b.mul_add(edge * edge, a) * self.chance_of(k);
        is_accepted.then_some(k)
    }

    #[inline(always)]
    fn attempt(self, pair: [u64; 2]) -> Option<f64> {
        if self.mean < LEAST_REJECTED_MEAN {
            self.search(pair[0])
        } else {
            self.try_under_hat(pair)
        }
    }

    #[inline(always)]
    pub fn draw(self, pair: [u64; 2], own: Substream) -> u32 {
        // Before a loop, the compiler works out every logarithm that any attempt might need.
        if let Some(count) = self.attempt(pair) {
            return count as u32;
        }
        for attempt in 1.. {
            if let Some(count) = self.attempt(own.fractions(Purpose::Count, attempt)) {
                return count as u32;
            }
        }
        unreachable!("most attempts succeed")
    }
}

#[cfg(test)]
fn binomial(trials: u32, p: f64) -> CountDistribution {
    CountDistribution::binomial(trials, p, log_remainder(-p))
}

/// Rejection is exact only if so, and no sample of a feasible size would show a slight failure.
#[test]
fn the_hat_covers_each_law_and_the_squeeze_lies_under_it() {
    let means = (0..800).map(|i| LEAST_REJECTED_MEAN + 0.037 * f64::from(i));
    for mean in means.chain((0..100).map(|i| 40.0 * 1.15f64.powi(i))) {
        let binomials = [0.01, 0.1, 0.3, 0.5].map(|p| binomial((mean / p).ceil() as u32, p));
        for dist in binomials.into_iter().chain([CountDistribution::poisson(mean)]) {
            let Hat { a, b, height, squeeze } = dist.hat();
            let edge_at = |x: f64| {
                let distance = (x - dist.mean - 0.5).abs();
                let sum = 2.0 * a + b / 2.0 + distance;
                0.5 - (sum - (sum * sum - 2.0 * b * distance).sqrt()) / (2.0 * b)
            };
            let last =
                if dist.p == 0.0 { reach(dist.mean) } else { reach(dist.mean).min(dist.trials) };
            let first = (2.0 * dist.mean - last).max(0.0) as usize;
            for k in
                (first..=last as usize).step_by(1 + last.sqrt() as usize / 50).map(|k| k as f64)
            {
                let ends =
                    [edge_at(k), edge_at(k + 1.0), edge_at((dist.mean + 0.5).clamp(k, k + 1.0))];
                let accepted = |edge: f64| dist.chance_of(k) * (a / (edge * edge) + b) / height;
                assert!(ends.iter().all(|&edge| accepted(edge) <= 1.0), "{dist:?} at {k}");
                assert!(
                    ends.iter().all(|&edge| edge < SQUEEZED_EDGE || accepted(edge) >= squeeze),
                    "{dist:?} at {k}"
                );
            }
        }
    }
}

#[test]
fn chances_are_those_of_the_recurrence() {
    for dist in [CountDistribution::poisson(12.5), binomial(40, 0.3), binomial(20, 0.5)] {
        let CountDistribution { mean, trials, p, .. } = dist;
        let (mut chance, last) =
            if p == 0.0 { ((-mean).exp(), 60) } else { ((1.0 - p).powf(trials), trials as u32) };
        for k in (0..=last).map(f64::from) {
            assert!((dist.chance_of(k) / chance - 1.0).abs() < 1e-13, "{dist:?} at {k}");
            chance *= if p == 0.0 { mean } else { (trials - k) * p / (1.0 - p) } / (k + 1.0);
        }
    }
}
