//! Poisson's equation on a square, by conjugate gradients. Their scalars stay on the device, so the host
//! queues iteration after iteration, and waits only to look at the residual.

use clap::Parser;
use omnimath::prelude::*;
use std::time::Instant;

const ITERATIONS_BETWEEN_LOOKS: usize = 50;
const TOLERANCE: f64 = 1e-12;

#[derive(Parser)]
struct Options {
    /// Points along a side, with the boundary.
    #[arg(default_value_t = 2048)]
    side: usize,
}

/// The five-point Laplacian, negated. The boundary stays zero.
fn apply(q: &Queue, side: usize, x: &Usm<f64, 1>, y: &mut Usm<f64, 1>) -> omnimath::Result<()> {
    let (grid, inner) = (x.view().as_matrix(Order::RowMajor, [side; 2], side)?, side - 2);
    let at =
        |row, column| grid.slice(Axis(0), row..row + inner)?.slice(Axis(1), column..column + inner);
    let y = y.view_mut().slice(Axis(0), side + 1..)?.as_matrix(Order::RowMajor, [inner; 2], side);
    let points = (at(1, 1), at(0, 1), at(2, 1), at(1, 0), at(1, 2));
    vm::map(q, points, y, |(own, up, down, left, right)| 4.0 * own - up - down - left - right)
}

fn main() -> omnimath::Result<()> {
    let (side, q) = (Options::parse().side, Queue::new(&Device::best()?)?);
    let zeros = || Usm::<f64, 1>::zeros(&q, [side * side]);

    // The right-hand side is made from a random solution.
    let (mut solution, mut residual) = (zeros()?, zeros()?);
    let inside = solution.view_mut().slice(Axis(0), side + 1..)?;
    let inside = inside.as_matrix(Order::RowMajor, [side - 2; 2], side);
    rng::generate(&q, Uniform::default(), &mut Philox4x32x10::new(1), inside)?;
    apply(&q, side, &solution, &mut residual)?;

    let (mut x, mut direction, mut image) = (zeros()?, Usm::copy_of(&q, &residual)?, zeros()?);
    let mut squared = blas::dot(&q, &residual, &residual)?;
    let (goal, start, mut iterations) = (TOLERANCE.powi(2) * squared.get()?, Instant::now(), 0);
    while squared.get()? > goal {
        for _ in 0..ITERATIONS_BETWEEN_LOOKS {
            apply(&q, side, &direction, &mut image)?;
            let curvature = blas::dot(&q, &direction, &image)?;
            vm::update(
                &q,
                (&image, &squared, &curvature),
                &mut residual,
                |r, (image, rr, pap)| r - rr / pap * image,
            )?;
            let next = blas::dot(&q, &residual, &residual)?;
            let inputs = (&residual, &squared, &curvature, &next);
            vm::update(&q, inputs, (&mut x, &mut direction), |(x, p), (r, rr, pap, next)| {
                (x + rr / pap * p, r + next / rr * p)
            })?;
            squared = next;
        }
        iterations += ITERATIONS_BETWEEN_LOOKS;
    }
    let milliseconds = start.elapsed().as_secs_f64() * 1e3;

    let mut error = 0.0;
    vm::maximum(&q, vm::lazy((&x, &solution), |(x, y)| (x - y).abs()), vm::Over::All, &mut error)?;
    println!("on {}", q.device());
    println!("poisson: {iterations} iterations, an error of {error:.1e}, in {milliseconds:.3} ms");
    assert!(error < 1e-7);
    Ok(())
}
