//! From ndarray data through a product, an FFT, random numbers and statistics, with each result checked.

use approx::assert_abs_diff_eq;
use omnimath::prelude::*;
use std::f64::consts::TAU;

const SIZE: usize = 512;

fn main() -> omnimath::Result<()> {
    let q = Queue::new(&Device::best()?)?;
    println!("device: {}", q.device());

    // Row i is a tone of i cycles. A buffer moves to the device when a call needs it there.
    let tones =
        Array2::from_shape_fn((SIZE, SIZE), |(i, j)| (TAU * (i * j) as f64 / SIZE as f64).cos());
    let tones = tones.mapv(|value| value as f32);
    let a = Buffer::from(tones.clone());

    // USM stays on the device, and so does a reduction's result: nothing here waits.
    let mut noise = Usm::<f32, 2>::zeros(&q, [SIZE, SIZE])?;
    rng::generate(&q, Gaussian::new(0.0, 1.0)?, &mut Philox4x32x10::new(42), &mut noise)?;
    let norm = blas::nrm2(&q, noise.col(0))?;

    // An ndarray output is complete on return.
    let mut product = Array2::<f32>::zeros((SIZE, SIZE));
    blas::gemm(&q, &norm, &a, noise.t(), 0.0, &mut product)?;
    let expected = tones.dot(&noise.to_array(&q)?.t());
    let worst = (&product / norm.get()? - expected)
        .abs()
        .fold(0.0, |worst: f32, &error| if error <= worst { worst } else { error });
    assert!(worst < 1e-3);
    println!("gemm: within {worst:.1e} of ndarray's product");

    let mut spectra = tones.mapv(Complex::from);
    let plan = fft::Descriptor::new([SIZE]).forward_scale(2.0 / SIZE as f32).commit(&q)?;
    plan.forward_in_place(&q, &mut spectra)?;
    for cycles in 1..SIZE / 2 {
        assert_abs_diff_eq!(spectra[[cycles, cycles]].re, 1.0, epsilon = 1e-5);
    }
    println!("fft: each tone has amplitude 1 in its own bin");

    let (mut means, mut variances) = (Array1::zeros(SIZE), Array1::zeros(SIZE));
    stats::mean(&q, &noise, Axis(0), &mut means)?;
    stats::variance(&q, &noise, Axis(0), 1, &mut variances)?;
    let (mean, variance) = (means.sum() / SIZE as f32, variances.sum() / SIZE as f32);
    assert_abs_diff_eq!(mean, 0.0, epsilon = 0.01);
    assert_abs_diff_eq!(variance, 1.0, epsilon = 0.01);
    println!("rng and stats: the noise has mean {mean:.4} and variance {variance:.4}");
    Ok(())
}
