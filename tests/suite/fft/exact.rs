//! The transforms by their definition.

use crate::harness::*;
use omnimath::Scalar;
use omnimath::fft::{self, Norm};
use omnimath::ndarray::{ArrayD, ArrayRef, Axis, Dimension};
use omnimath::num_complex::{Complex, Complex64};
use std::fmt::Debug;
use twofloat::{TwoFloat, consts::TAU};

type Wide = Complex<TwoFloat>;

/// Double-double products that a case may take.
const PATIENCE: usize = 500_000;

fn least_factor(n: usize) -> usize {
    (2..=n.isqrt()).find(|&factor| n.is_multiple_of(factor)).unwrap_or(n)
}

fn products_per_point(n: usize) -> usize {
    if n == 1 { 0 } else { least_factor(n) + products_per_point(n / least_factor(n)) }
}

/// `roots` are of an order that the length divides.
fn transform(x: &[Wide], roots: &[Wide]) -> Vec<Wide> {
    let (n, factor) = (x.len(), least_factor(x.len()));
    if n == 1 {
        return x.to_vec();
    }
    let part = |first: usize| x[first..].iter().step_by(factor).copied().collect::<Vec<_>>();
    let parts: Vec<_> = (0..factor).map(|first| transform(&part(first), roots)).collect();
    let term =
        |j: usize, k: usize| parts[j][k % (n / factor)] * roots[j * k % n * (roots.len() / n)];
    (0..n).map(|k| (0..factor).map(|j| term(j, k)).sum()).collect()
}

pub struct Spectrum {
    pub values: ArrayD<Complex64>,
    points: usize,
    /// Whether the values are the `f64` reference's, whose own error may reach the bound.
    is_rounded: bool,
    patience: usize,
}

impl Spectrum {
    pub fn of<S: Scalar, D: Dimension>(x: &ArrayRef<S, D>) -> Self {
        Self {
            values: x.mapv(S::to_c64).into_dyn(),
            points: 1,
            is_rounded: false,
            patience: PATIENCE,
        }
    }

    /// In double-double at any size.
    pub fn patiently(self) -> Self {
        Self { patience: usize::MAX, ..self }
    }

    /// Unscaled, with this sign of the exponent.
    pub fn along(mut self, axes: &[usize], sign: f64) -> Self {
        for &axis in axes {
            let n = self.values.shape()[axis];
            self.points *= n;
            if self.values.len() * products_per_point(n) > self.patience {
                self.is_rounded = true;
                match sign < 0.0 {
                    true => fft::fft_in_place(&cpu(), &mut self.values, [axis], Norm::Backward),
                    false => fft::ifft_in_place(&cpu(), &mut self.values, [axis], Norm::Forward),
                }
                .unwrap();
                continue;
            }
            let angles = (0..n).map(|k| TAU * TwoFloat::new_div(sign * k as f64, n as f64));
            let roots: Vec<_> =
                angles.map(TwoFloat::sin_cos).map(|(sin, cos)| Wide::new(cos, sin)).collect();
            for mut line in self.values.lanes_mut(Axis(axis)) {
                let wide: Vec<_> =
                    line.iter().map(|z| Wide::new(z.re.into(), z.im.into())).collect();
                let bins = transform(&wide, &roots);
                line.iter_mut()
                    .zip(bins)
                    .for_each(|(z, bin)| *z = Complex64::new(bin.re.hi(), bin.im.hi()));
            }
        }
        self
    }

    /// The bins that a real transform keeps.
    pub fn halved(mut self, axis: usize) -> Self {
        let kept = self.values.shape()[axis] / 2 + 1;
        self.values.slice_axis_inplace(Axis(axis), (..kept).into());
        self
    }

    /// The backward transform of half spectra, to lines of `n` reals.
    pub fn into_reals(mut self, axis: usize, n: usize) -> Self {
        let kept: Vec<_> = (0..n).map(|k| k.min(n - k)).collect();
        self.values = self.values.select(Axis(axis), &kept);
        self.values.slice_axis_mut(Axis(axis), (n / 2 + 1..).into()).mapv_inplace(|z| z.conj());
        let mut reals = self.along(&[axis], 1.0);
        reals.values.mapv_inplace(|z| z.re.into());
        reals
    }

    #[track_caller]
    pub fn assert_is<S: Scalar, D: Dimension>(
        &self,
        found: &ArrayRef<S, D>,
        scale: f64,
        case: impl Debug,
    ) {
        let error = bounds::relative_error(&found.view().into_dyn(), &(&self.values * scale));
        let reference = if self.is_rounded { bounds::transform::<f64>(self.points) } else { 0.0 };
        let bound = bounds::transform::<S::Real>(self.points).hypot(reference);
        assert!(error <= bound, "{case:?}: the error is {error:e}, past {bound:e}");
    }
}
