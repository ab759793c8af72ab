//! Bluestein's chirp and the spectra of fixed filters, to the full accuracy of `f64`.

use crate::factors::prime_factors;
use crate::roots::Roots;
use num_complex::Complex;

/// exp(−πi·j²/n) for j below the `length` n.
pub(crate) fn chirp(length: usize) -> impl Iterator<Item = Complex<f64>> {
    let (order, roots) = (2 * length as u128, Roots::new(2 * length));
    (0..length as u128).map(move |j| roots.get((j * j % order) as usize))
}

/// The [`mean_spectrum`] of the chirp's conjugate, made even in a ring of `padded` points.
pub(crate) fn chirp_spectrum(length: usize, padded: usize) -> Vec<Complex<f64>> {
    let mut points = vec![Complex::ZERO; padded];
    for (j, z) in chirp(length).enumerate() {
        (points[j], points[(padded - j) % padded]) = (z.conj(), z.conj());
    }
    mean_spectrum(points)
}

/// The forward transform of a length with small factors, divided by that length. RustFFT would err
/// up to three times as much, since it rounds the angles of its twiddles.
pub(crate) fn mean_spectrum(mut points: Vec<Complex<f64>>) -> Vec<Complex<f64>> {
    let (length, mut span) = (points.len(), 1);
    let (exact, mut sorted) = (Roots::new(length), points.clone());
    let roots: Vec<_> = (0..length).map(|k| exact.get(k)).collect();
    // Stockham's algorithm: each sweep joins `radix` transforms of `span` points.
    for radix in prime_factors(length) {
        let (rest, mut terms) = (length / radix, vec![Complex::ZERO; radix]);
        let joins: Vec<_> =
            (0..radix * radix).map(|at| roots[at / radix * (at % radix) % radix * rest]).collect();
        for (block, joined) in sorted.chunks_exact_mut(span * radix).enumerate() {
            let step = rest / span;
            for k in 0..span {
                for (j, term) in terms.iter_mut().enumerate() {
                    *term = points[j * rest + block * span + k] * roots[j * k * step];
                }
                for (bin, row) in joins.chunks_exact(radix).enumerate() {
                    joined[bin * span + k] =
                        terms.iter().zip(row).map(|(term, root)| term * root).sum();
                }
            }
        }
        std::mem::swap(&mut points, &mut sorted);
        span *= radix;
    }
    points.into_iter().map(|bin| bin / length as f64).collect()
}
