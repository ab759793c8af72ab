//! Bluestein's method over RustFFT's transforms, with an exact chirp. RustFFT's own rounds the
//! chirp's angles, which in `f64` gives up to five times FFTW's error.

use crate::chirp::{chirp, chirp_spectrum};
use num_complex::Complex;
use omnimath_backends::{Floating, Real};
use rustfft::{Direction, Fft, FftDirection, FftPlanner, Length};
use std::sync::Arc;

pub(super) struct Bluestein<T> {
    direction: FftDirection,
    chirp: Vec<Complex<T>>,
    spectrum: Vec<Complex<T>>,
    forward: Arc<dyn Fft<T>>,
}

impl<T: Real> Bluestein<T> {
    pub fn new(length: usize, direction: FftDirection) -> Self {
        // RustFFT is most accurate on lengths with few odd factors.
        let padded = [1, 3, 5].map(|odd| odd * (2 * length - 1).div_ceil(odd).next_power_of_two());
        let padded = padded.into_iter().fold(usize::MAX, usize::min);
        let signed = |z: Complex<f64>| {
            Complex::from_c64(if direction == FftDirection::Forward { z } else { z.conj() })
        };
        Self {
            direction,
            chirp: chirp(length).map(signed).collect(),
            spectrum: chirp_spectrum(length, padded).into_iter().map(signed).collect(),
            forward: FftPlanner::new().plan_fft_forward(padded),
        }
    }

    /// Gives the bins of a line. The backward transform is a forward one between conjugations.
    fn bins<'s>(
        &'s self,
        line: &[Complex<T>],
        scratch: &'s mut [Complex<T>],
    ) -> impl Iterator<Item = Complex<T>> + use<'s, T> {
        let (ring, scratch) = scratch.split_at_mut(self.spectrum.len());
        let (points, padding) = ring.split_at_mut(line.len());
        points
            .iter_mut()
            .zip(line)
            .zip(&self.chirp)
            .for_each(|((point, x), chirp)| *point = x * chirp);
        padding.fill(T::zero().into());
        self.forward.process_with_scratch(ring, scratch);
        ring.iter_mut().zip(&self.spectrum).for_each(|(bin, gain)| *bin = (*bin * gain).conj());
        self.forward.process_with_scratch(ring, scratch);
        ring.iter().zip(&self.chirp).map(|(z, chirp)| z.conj() * chirp)
    }
}

impl<T> Length for Bluestein<T> {
    fn len(&self) -> usize {
        self.chirp.len()
    }
}

impl<T> Direction for Bluestein<T> {
    fn fft_direction(&self) -> FftDirection {
        self.direction
    }
}

impl<T: Real> Fft<T> for Bluestein<T> {
    fn process_with_scratch(&self, data: &mut [Complex<T>], scratch: &mut [Complex<T>]) {
        for line in data.chunks_exact_mut(self.len()) {
            self.bins(line, scratch).zip(line).for_each(|(bin, target)| *target = bin);
        }
    }

    fn process_outofplace_with_scratch(
        &self,
        input: &mut [Complex<T>],
        output: &mut [Complex<T>],
        scratch: &mut [Complex<T>],
    ) {
        self.process_immutable_with_scratch(input, output, scratch);
    }

    fn process_immutable_with_scratch(
        &self,
        input: &[Complex<T>],
        output: &mut [Complex<T>],
        scratch: &mut [Complex<T>],
    ) {
        for (line, bins) in input.chunks_exact(self.len()).zip(output.chunks_exact_mut(self.len()))
        {
            self.bins(line, scratch).zip(bins).for_each(|(bin, target)| *target = bin);
        }
    }

    fn get_inplace_scratch_len(&self) -> usize {
        self.spectrum.len() + self.forward.get_inplace_scratch_len()
    }

    fn get_outofplace_scratch_len(&self) -> usize {
        self.get_inplace_scratch_len()
    }

    fn get_immutable_scratch_len(&self) -> usize {
        self.get_inplace_scratch_len()
    }
}
