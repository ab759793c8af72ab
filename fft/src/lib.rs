//! Batched one-dimensional complex Fourier transforms of power-of-two lengths up to 4096, in `f32`
//! and `f64`.
//!
//! The forward transform is Xₖ = Σⱼ xⱼ exp(−2πi·jk/n), and the backward one has the other sign.
//! Neither is scaled unless asked. A plan transforms the last axis, and the other axes are the batch.
//!
//! ```
//! # use omnimath_backends::*;
//! # use omnimath_fft as fft;
//! # use num_complex::Complex;
//! # let q = Queue::new(&Device::best()?)?;
//! let plan = fft::Descriptor::<f32>::new([4]).backward_scale(0.25).commit(&q)?;
//! let signal = [1.0, 2.0, 3.0, 4.0].map(Complex::from);
//! let mut data = [Complex::ZERO; 4];
//! plan.forward(&q, &signal, &mut data)?;
//! assert_eq!(data[1], Complex::new(-2.0, 2.0));
//! plan.backward_in_place(&q, &mut data)?;
//! assert_eq!(data, signal);
//! # Ok::<(), Error>(())
//! ```

mod cpu;
mod plan;
mod stockham;
mod twiddles;

pub use plan::{Descriptor, MAX_LENGTH, Plan};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Direction {
    Forward,
    Backward,
}
