//! Times omnimath beside the vendor's library. docs/performance.md gives the method.

#[path = "../../tests/suite/harness/bounds.rs"]
mod bounds;
mod cases;
#[path = "../../tests/suite/harness/hard_products.rs"]
mod hard_products;
mod peer;
mod report;
mod routines;
mod timing;

use anyhow::{Context, Result, ensure};
use cases::{Case, Timing};
use clap::Parser;
use omnimath::{Device, Queue, Restrictions};
use peer::Peer;
use report::Row;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use timing::Runner;

#[derive(Parser)]
struct Options {
    /// Such as `cuda` or `opencl:1`. The default is the best device.
    #[arg(long)]
    device: Option<Device>,
    /// A file of cases.
    #[arg(long, default_value = "benches/scoreboard.txt")]
    cases: PathBuf,
    /// Runs only these groups.
    #[arg(long)]
    group: Vec<String>,
    /// Writes one object per case here.
    #[arg(long)]
    json: Option<PathBuf>,
    /// The device's arithmetic peak, for the floor.
    #[arg(long, default_value_t = 67.0)]
    tflops: f64,
    /// Prints the microseconds that this process's first call of a case takes.
    #[arg(long, hide = true)]
    first_call: Option<Case>,
    /// `cargo bench` passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

struct Bench {
    queue: Queue,
    peer: Box<dyn Peer>,
    bytes_per_second: f64,
    flops_per_second: f64,
}

impl Bench {
    /// On a device of its own if the case asks for another profile. The peer is not restricted.
    fn measure(&self, case: &Case) -> Result<Row> {
        let Some(generation) = case.profile else { return self.measure_here(case) };
        let limits =
            Restrictions { compute_capability: Some(generation), ..Restrictions::default() };
        let device = self.queue.device().restricted(limits)?;
        ensure!(
            device.info().compute_capability == Some(generation),
            "{device} cannot take the profile of sm_{generation}"
        );
        let queue = Queue::new(&device)?;
        Self { peer: peer::of(&queue), queue, ..*self }.measure_here(case)
    }

    fn measure_here(&self, case: &Case) -> Result<Row> {
        let contest = routines::prepare(&self.queue, case)?;
        contest.run()?;
        let mut row = Row::new(case, contest.check()?);
        row.notes.extend(contest.error()?.map(|error| format!("our error {error:.1e}")));
        let cost = contest.cost();
        row.floor_us =
            1e6 * (cost.bytes / self.bytes_per_second).max(cost.flops / self.flops_per_second);
        if let Timing::FirstCall { warm } = case.timing {
            row.ours_us = timing::first_call_in_child(&self.queue, case, warm)?;
            return Ok(row);
        }

        let tried = |rivals: Vec<peer::PeerCall<'static>>| {
            rivals.iter().try_for_each(|rival| rival()).map(|()| rivals)
        };
        let rivals = contest.rivals(&*self.peer).and_then(tried).unwrap_or_else(|error| {
            row.notes.push(format!("no peer: {error:#}"));
            Vec::new()
        });
        if !rivals.is_empty() {
            row.notes.extend(contest.remark(&*self.peer)?);
        }
        if let Some(rival) = rivals.first().filter(|_| contest.rivals_give_our_result()) {
            contest.restore()?;
            rival()?;
            row.notes.extend(contest.error()?.map(|error| format!("the peer's {error:.1e}")));
            row.notes.extend(
                contest
                    .check()?
                    .map(|mismatch| format!("the peer is outside our bounds, {mismatch}")),
            );
        }
        let empty_launch = if case.timing == Timing::Wall && !contest.waits() {
            self.peer.empty_launch()?
        } else {
            None
        };
        let ours = |calls| contest.repeat(calls);
        let others: Vec<_> = rivals
            .iter()
            .chain(&empty_launch)
            .map(|job| move |calls: u32| (0..calls).try_for_each(|_| job()))
            .collect();
        let jobs: Vec<_> =
            [&ours as Runner].into_iter().chain(others.iter().map(|job| job as Runner)).collect();
        let times = timing::interleaved(&self.queue, case.timing, &jobs, &|| contest.restore())?;
        row.ours_us = times[0];
        let unmade_us = 1e6 * contest.peer_also_reads() / self.bytes_per_second;
        row.peer_us =
            times[1..=rivals.len()].iter().copied().reduce(f64::min).map(|time| time + unmade_us);
        row.empty_launch_us = times.get(1 + rivals.len()).copied();
        Ok(row)
    }
}

fn main() -> Result<()> {
    let options = Options::parse();
    let queue = Queue::new(&options.device.map_or_else(Device::best, Ok)?)?;
    if let Some(case) = options.first_call {
        println!("{}", timing::first_call(&queue, &case)?);
        return Ok(());
    }

    let text = fs::read_to_string(&options.cases)
        .with_context(|| format!("reading {}", options.cases.display()))?;
    let mut groups = cases::parse(&text)?;
    for name in &options.group {
        ensure!(
            groups.iter().any(|group| group.name.eq_ignore_ascii_case(name)),
            "there is no group {name:?}"
        );
    }
    groups.retain(|group| {
        options.group.is_empty()
            || options.group.iter().any(|name| group.name.eq_ignore_ascii_case(name))
    });
    let mut json = options.json.map(File::create).transpose()?;

    let bytes_per_second = timing::copy_bandwidth(&queue)?;
    println!(
        "{}, {}: copies at {:.3} TB/s",
        queue.device(),
        queue.device().info().version,
        bytes_per_second / 1e12
    );
    let bench = Bench {
        peer: peer::of(&queue),
        queue,
        bytes_per_second,
        flops_per_second: options.tflops * 1e12,
    };
    let mut failures = 0;
    for group in &groups {
        report::print_heading(group);
        let mut rows = Vec::new();
        for case in &group.cases {
            match bench.measure(case) {
                Ok(row) => {
                    println!("{row}");
                    if let Some(json) = &mut json {
                        writeln!(json, "{}", row.to_json(bench.queue.device()))?;
                    }
                    rows.push(row);
                }
                Err(error) => println!("{:<44} NOT RUN: {error:#}", case.line),
            }
            bench.queue.device().release_unused_memory();
        }
        report::print_score(group, &rows);
        failures += group.cases.len() - rows.iter().filter(|row| row.is_correct()).count();
    }
    ensure!(failures == 0, "{failures} cases were wrong or did not run");
    Ok(())
}
