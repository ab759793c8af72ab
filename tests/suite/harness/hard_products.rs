//! Factors on which a product's rounding errors show. The benchmark uses them too.

use omnimath::ndarray::{Array2, ArrayRef2, Zip};
use omnimath::prelude::*;

pub const KINDS: [&str; 5] = ["normal", "positive", "outer", "inner", "cancelling"];

pub struct HardProduct {
    pub a: Array2<f32>,
    pub b: Array2<f32>,
    exact: Array2<f64>,
    sizes: Array2<f64>,
}

impl HardProduct {
    /// `outer` scales A's rows and B's columns over 2^±40, and `inner` scales k so. With
    /// `cancelling`, the second half of each sum undoes the first, but for a little.
    pub fn new(kind: &str, [m, n, k]: [usize; 3]) -> omnimath::Result<Self> {
        let (cpu, engine) = (Queue::new(&Device::cpu())?, &mut Philox4x32x10::new(7));
        let (mut a, mut b) = (Array2::<f32>::zeros((m, k)), Array2::<f32>::zeros((k, n)));
        rng::generate(&cpu, Gaussian::new(0.0, 1.0)?, engine, &mut a)?;
        rng::generate(&cpu, Gaussian::new(0.0, 1.0)?, engine, &mut b)?;
        let (scale, half) =
            (|index: usize| 2f32.powi((index * 37 % 81) as i32 - 40), k.div_ceil(2));
        let a = Array2::from_shape_fn((m, k), |(i, l)| match kind {
            "positive" => a[[i, l]].abs(),
            "outer" => a[[i, l]] * scale(i),
            "inner" => a[[i, l]] * scale(l),
            "cancelling" if l >= half => a[[i, l]] * 1e-3 - a[[i, l - half]],
            _ => a[[i, l]],
        });
        let b = Array2::from_shape_fn((k, n), |(l, j)| match kind {
            "positive" => b[[l, j]].abs(),
            "outer" => b[[l, j]] * scale(j),
            "inner" => b[[l, j]] / scale(l),
            "cancelling" => b[[l % half, j]],
            _ => b[[l, j]],
        });
        let ([wide_a, wide_b], mut exact, mut sizes) = (
            [&a, &b].map(|factor| factor.mapv(f64::from)),
            Array2::zeros((m, n)),
            Array2::zeros((m, n)),
        );
        blas::gemm(&cpu, 1.0, &wide_a, &wide_b, 0.0, &mut exact)?;
        blas::gemm(&cpu, 1.0, wide_a.abs(), wide_b.abs(), 0.0, &mut sizes)?;
        Ok(Self { a, b, exact, sizes })
    }

    /// The largest |C − AB| / (|A||B|), which is NaN if any is.
    pub fn error(&self, c: &ArrayRef2<f32>) -> f64 {
        Zip::from(c).and(&self.exact).and(&self.sizes).fold(0.0, |worst: f64, &c, exact, size| {
            let error = (f64::from(c) - exact).abs() / size;
            if worst.is_nan() || error <= worst { worst } else { error }
        })
    }
}
