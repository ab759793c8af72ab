//! The price of an Asian call by Monte Carlo. A path lives in registers, and only its payoffs are stored.

use clap::Parser;
use omnimath::prelude::*;
use omnimath::rng::{Seekable, Sobol};
use omnimath::stats::Estimate::{Mean, StandardDeviation};
use std::time::Instant;

/// Weekly fixings over a year.
const FIXINGS: usize = 52;
const SPOT: f64 = 100.0;
const STRIKE: f64 = 100.0;
const RATE: f64 = 0.05;
const VOLATILITY: f64 = 0.2;
const DRIFT: f64 = RATE - VOLATILITY * VOLATILITY / 2.0;

#[derive(Parser)]
struct Options {
    /// The most paths.
    #[arg(default_value_t = 1 << 24)]
    paths: usize,
}

/// A column for the arithmetic average and one for the geometric, of the price and its standard error.
fn prices(q: &Queue, engine: &mut dyn Seekable, paths: usize) -> omnimath::Result<Array2<f64>> {
    let (step, discount) = (1.0 / FIXINGS as f64, (-RATE).exp());
    let shocks = Gaussian::new(DRIFT * step, VOLATILITY * step.sqrt())?;
    let mut payoffs = Usm::<f64, 2>::zeros(q, [2, paths])?;
    let path = vm::random(shocks, engine, paths).several::<FIXINGS>();
    vm::map(q, path, payoffs.view_mut().split_at(Axis(0), 1)?, |mut logs| {
        (1..FIXINGS).for_each(|week| logs[week] += logs[week - 1]);
        let arithmetic = logs.map(|log| log.exp()).into_iter().sum::<vm::Expr<f64>>() * step;
        let geometric = (logs.into_iter().sum::<vm::Expr<f64>>() * step).exp();
        let payoff = |average: vm::Expr<f64>| discount * (SPOT * average - STRIKE).max(0.0);
        (payoff(arithmetic), payoff(geometric))
    })?;
    let mut table = Array2::zeros((2, 2));
    stats::summary(q, &payoffs, Axis(1), &[Mean, StandardDeviation { ddof: 1 }], &mut table)?;
    table.row_mut(1).mapv_inplace(|deviation| deviation / (paths as f64).sqrt());
    Ok(table)
}

/// The geometric average is lognormal, so Black's formula prices it.
fn closed_form() -> f64 {
    let n = FIXINGS as f64;
    let mean = DRIFT * (n + 1.0) / (2.0 * n);
    let spread = VOLATILITY * ((n + 1.0) * (2.0 * n + 1.0) / 6.0).sqrt() / n;
    let below = |x: f64| libm::erfc(-x / 2f64.sqrt()) / 2.0;
    let reach = ((SPOT / STRIKE).ln() + mean) / spread;
    let forward = SPOT * (mean + spread * spread / 2.0).exp();
    (-RATE).exp() * (forward * below(reach + spread) - STRIKE * below(reach))
}

fn main() -> omnimath::Result<()> {
    let (most, q) = (Options::parse().paths, Queue::new(&Device::best()?)?);
    println!("on {}; the geometric price is {:.5}", q.device(), closed_form());
    for paths in [most / 16, most / 4, most] {
        let engines: [(_, &mut dyn Seekable); 2] =
            [("philox", &mut Philox4x32x10::new(1)), ("sobol", &mut Sobol::new(FIXINGS)?)];
        for (name, engine) in engines {
            let start = Instant::now();
            let table = prices(&q, engine, paths)?;
            let (arithmetic, geometric) = (table[[0, 0]], table[[0, 1]]);
            println!(
                "{name}: {paths} paths, arithmetic {arithmetic:.5}, geometric {geometric:.5}, in {:.3} ms",
                start.elapsed().as_secs_f64() * 1e3
            );
            assert!((geometric - closed_form()).abs() < 4.0 * table[[1, 1]]);
            assert!(arithmetic > geometric);
        }
    }
    Ok(())
}
