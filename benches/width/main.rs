//! Times routines of every domain through USM, buffers and ndarray, on a small and a large odd size.

mod blas;
mod others;
mod stock;

use anyhow::{Context, Result};
use clap::Parser;
use omnimath::{Device, Queue};
use std::time::{Duration, Instant};
use stock::{Home, Stock};

const SAMPLE: Duration = Duration::from_millis(2);
const SAMPLES: usize = 3;

/// A routine's name, and a call of it.
type Routine = (&'static str, fn(&Queue, &mut Stock) -> omnimath::Result<()>);

/// Lists calls on one kind of the stock's stores.
macro_rules! routines {
    (|$q:ident, $n:ident, $s:ident = $stores:ident| $($name:literal: $call:expr;)*) => {
        &[$(($name, |$q, stock| {
            let ($n, $s) = (stock.n, &mut stock.$stores);
            $call.map(drop)
        })),*]
    };
}
use routines;

#[derive(Parser)]
struct Options {
    /// Only routines whose names contain one of these.
    names: Vec<String>,
    /// Such as `cuda` or `opencl:1`. The default is the best device.
    #[arg(long)]
    device: Option<Device>,
    /// The sides of the matrices. A vector is as long as the square of one.
    #[arg(long, value_delimiter = ',', default_value = "37,3001")]
    sides: Vec<usize>,
    #[arg(long, value_delimiter = ',', default_value = "usm,buffer,ndarray")]
    homes: Vec<Home>,
    /// `cargo bench` passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

/// The host's median time per call, in microseconds, over runs of calls that end with a wait.
fn time(q: &Queue, stock: &mut Stock, (_, call): Routine) -> Result<f64> {
    let mut sample = |calls: u32| {
        let start = Instant::now();
        (0..calls).try_for_each(|_| call(q, stock))?;
        q.wait().map(|()| start.elapsed() / calls)
    };
    sample(1)?;
    let calls = SAMPLE.div_duration_f64(sample(1)?).clamp(1.0, 1000.0) as u32;
    let mut times = (0..SAMPLES).map(|_| sample(calls)).collect::<Result<Vec<_>, _>>()?;
    times.sort();
    Ok(times[SAMPLES / 2].as_secs_f64() * 1e6)
}

fn main() -> Result<()> {
    let options = Options::parse();
    let q = Queue::new(&options.device.map_or_else(Device::best, Ok)?)?;
    let mut routines = [blas::ROUTINES, others::ROUTINES].concat().concat();
    routines.retain(|(name, _)| {
        options.names.is_empty()
            || options.names.iter().any(|part| name.contains(&part.to_lowercase()))
    });

    println!("{}: us per call, and for each side the GB/s of the first home", q.device());
    print!("{:<28}", "");
    let mut stocks = Vec::new();
    for &side in &options.sides {
        let homes = options.homes.iter().map(|&home| Stock::new(&q, home, side));
        stocks.push(homes.collect::<Result<Vec<_>, _>>()?);
        options.homes.iter().for_each(|home| print!("{:>14}", format!("{home:?} {side}")));
        print!("{:>8}", "GB/s");
    }
    for routine @ (name, call) in routines {
        print!("\n{name:<28}");
        for stocks in &mut stocks {
            stocks[0].take_spanned();
            call(&q, &mut stocks[0]).context(name)?;
            let bytes = stocks[0].take_spanned() as f64;
            let times = stocks.iter_mut().map(|stock| time(&q, stock, routine));
            let times = times.collect::<Result<Vec<_>>>().context(name)?;
            times.iter().for_each(|time| print!("{time:>14.1}"));
            print!("{:>8.1}", bytes / times[0] / 1e3);
        }
    }
    println!();
    Ok(())
}
