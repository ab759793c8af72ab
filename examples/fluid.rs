//! Incompressible flow in a periodic square, by the pseudo-spectral method. It checks itself on a drifting
//! Taylor-Green vortex, and then draws decaying turbulence.

use clap::Parser;
use fft::Norm;
use indicatif::ProgressIterator;
use omnimath::prelude::*;
use std::f64::consts::TAU;
use std::{fs::File, path::PathBuf, time::Instant};

/// The mean flow, along the first axis.
const DRIFT: f64 = 0.5;
const BOTH: [usize; 2] = [0, 1];

#[derive(Parser)]
struct Options {
    /// Points along a side.
    #[arg(default_value_t = 1024)]
    side: usize,
    #[arg(default_value_t = 1000)]
    steps: usize,
    /// Where the picture of the vorticity goes.
    #[arg(default_value = "vorticity.png")]
    picture: PathBuf,
}

/// The time step and the viscosity that a grid resolves.
fn resolved(side: usize) -> (f64, f64) {
    (1.0 / side as f64, 0.2 / side as f64)
}

/// Advances the vorticity by four-stage Runge-Kutta steps.
fn advance(q: &Queue, vorticity: &mut Usm<f64, 2>, steps: usize) -> omnimath::Result<()> {
    let [n, _] = vorticity.shape();
    let ((step, viscosity), spacing) = (resolved(n), 1.0 / n as f64);
    let kx = Usm::copy_of(q, fft::fftfreq(n, spacing)?.insert_axis(Axis(1)))?;
    let ky = Usm::copy_of(q, fft::rfftfreq(n, spacing)?)?;
    let (spectrum, field) = (|| Usm::zeros(q, [n, n / 2 + 1]), || Usm::<f64, 2>::zeros(q, [n, n]));
    let (mut now, mut stage) = (spectrum()?, spectrum()?);
    let mut spectra = [spectrum()?, spectrum()?, spectrum()?, spectrum()?];
    let mut fields = [field()?, field()?, field()?, field()?];

    fft::rfft(q, &*vorticity, BOTH, Norm::Forward, &mut stage)?;
    for _ in (0..steps).progress() {
        copy(q, &stage, &mut now)?;
        for share in [4.0, 3.0, 2.0, 1.0] {
            // The velocity, from the stream function, and the gradient of the vorticity.
            let [u, v, wx, wy] = &mut spectra;
            vm::map(q, (&stage, &kx, &ky), (u, v, wx, wy), |(w, kx, ky)| {
                let turned = vm::Expr::new(-w.im(), w.re());
                let stream = turned * (kx * kx + ky * ky).max(1.0).inv();
                (stream * ky, stream * -kx, turned * kx, turned * ky)
            })?;
            for (spectrum, field) in spectra.iter().zip(&mut fields) {
                fft::irfft(q, spectrum, BOTH, Norm::Forward, field)?;
            }
            let [u, v, wx, wy] = &mut fields;
            vm::update(q, (&*v, &*wx, &*wy), &mut *u, |u, (v, wx, wy)| (u + DRIFT) * wx + v * wy)?;
            fft::rfft(q, &*u, BOTH, Norm::Forward, &mut spectra[0])?;
            vm::update(
                q,
                (&now, &spectra[0], &kx, &ky),
                &mut stage,
                |w, (now, carried, kx, ky)| {
                    // Only the lowest two thirds of a product's wave numbers are free of aliases.
                    let kept = kx.abs().max(ky).lt(n as f64 / 3.0).cast::<f64>();
                    (now - (carried + w * (viscosity * (kx * kx + ky * ky))) * (step / share))
                        * kept
                },
            )?;
        }
    }
    fft::irfft(q, &stage, BOTH, Norm::Forward, vorticity)
}

/// An exact solution: the vortices keep their shape while they drift and decay.
fn taylor_green(side: usize, time: f64) -> Array2<f64> {
    let (amplitude, spacing) = (2.0 * (-2.0 * resolved(side).1 * time).exp(), TAU / side as f64);
    Array2::from_shape_fn((side, side), |(i, j)| {
        amplitude * (i as f64 * spacing - DRIFT * time).sin() * (j as f64 * spacing).sin()
    })
}

/// Noise without its short waves.
fn eddies(q: &Queue, n: usize) -> omnimath::Result<Usm<f64, 2>> {
    let (mut field, mut spectrum) = (Usm::zeros(q, [n, n])?, Usm::zeros(q, [n, n / 2 + 1])?);
    rng::generate(q, Gaussian::new(0.0, n as f64 / 2.0)?, &mut Philox4x32x10::new(1), &mut field)?;
    fft::rfft(q, &field, BOTH, Norm::Forward, &mut spectrum)?;
    let kx = fft::fftfreq(n, 1.0 / n as f64)?.insert_axis(Axis(1));
    vm::update(q, (&kx, fft::rfftfreq(n, 1.0 / n as f64)?), &mut spectrum, |w, (kx, ky)| {
        let squared = (kx * kx + ky * ky) / 64.0;
        w * (squared * (1.0 - squared).exp())
    })?;
    fft::irfft(q, &spectrum, BOTH, Norm::Forward, &mut field)?;
    Ok(field)
}

fn main() -> anyhow::Result<()> {
    let (Options { side, steps, picture }, q) = (Options::parse(), Queue::new(&Device::best()?)?);
    let (mut vorticity, checked_steps) = (Usm::copy_of(&q, taylor_green(side, 0.0))?, 20);
    advance(&q, &mut vorticity, checked_steps)?;
    let exact = taylor_green(side, checked_steps as f64 * resolved(side).0);
    let error = (vorticity.to_array(&q)? - exact).pow2().sum().sqrt() / side as f64;
    println!("on {}, the Taylor-Green vortex has an error of {error:.1e}", q.device());
    assert!(error < 1e-9);

    let (mut vorticity, start) = (eddies(&q, side)?, Instant::now());
    advance(&q, &mut vorticity, steps)?;
    q.wait()?;
    println!("turbulence: {steps} steps in {:.3} ms", start.elapsed().as_secs_f64() * 1e3);

    let colour =
        |w: f64| [1.0 + w.min(0.0), 1.0 - w.abs(), 1.0 - w.max(0.0)].map(|c| (255.0 * c) as u8);
    let pixels: Vec<_> =
        vorticity.to_vec(&q)?.into_iter().flat_map(|w| colour((w / 12.0).tanh())).collect();
    let mut encoder = png::Encoder::new(File::create(&picture)?, side as u32, side as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(&pixels)?;
    println!("wrote {}", picture.display());
    Ok(())
}
