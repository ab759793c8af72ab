//! The clocks.

use crate::cases::{Case, Timing};
use crate::routines;
use anyhow::{Result, ensure};
use omnimath::{Queue, Usm, copy};
use std::process::Command;
use std::time::{Duration, Instant};

/// Calls are repeated within a sample until it is about this long, so that the clock's own cost vanishes.
const EVENT_SAMPLE: Duration = Duration::from_millis(2);
const WALL_SAMPLE: Duration = Duration::from_millis(10);
const SAMPLES: usize = 15;
/// Slow cases stop early, after at least five samples.
const PATIENCE: Duration = Duration::from_millis(200);

/// Queues so many calls.
pub type Runner<'a> = &'a dyn Fn(u32) -> Result<()>;

fn sample(queue: &Queue, timing: Timing, job: Runner, calls: u32) -> Result<Duration> {
    if timing == Timing::Wall {
        queue.wait()?;
        let start = Instant::now();
        job(calls)?;
        queue.wait()?;
        return Ok(start.elapsed() / calls);
    }
    let start = queue.record()?;
    job(calls)?;
    Ok(queue.record()?.elapsed_since(&start)? / calls)
}

fn median_us(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1e6
}

/// The median time of one call of each job, in microseconds. The jobs take turns, and take turns to start.
pub fn interleaved(
    queue: &Queue,
    timing: Timing,
    jobs: &[Runner],
    restore: &dyn Fn() -> Result<()>,
) -> Result<Vec<f64>> {
    let length = if timing == Timing::Wall { WALL_SAMPLE } else { EVENT_SAMPLE };
    let calls_to_fill = |time: Duration| length.div_duration_f64(time).clamp(1.0, 5000.0) as u32;
    let mut calls = Vec::new();
    for job in jobs {
        job(1)?;
        let first_guess = calls_to_fill(sample(queue, timing, job, 1)?);
        calls.push(calls_to_fill(sample(queue, timing, job, first_guess)?));
    }
    let (mut times, start) = (vec![Vec::new(); jobs.len()], Instant::now());
    for round in (0..SAMPLES).take_while(|&round| round < 5 || start.elapsed() < PATIENCE) {
        for index in (0..jobs.len()).map(|turn| (round + turn) % jobs.len()) {
            restore()?;
            times[index].push(sample(queue, timing, jobs[index], calls[index])?);
        }
    }
    Ok(times.into_iter().map(median_us).collect())
}

/// Bytes read plus bytes written per second, in a large copy within the device.
pub fn copy_bandwidth(queue: &Queue) -> Result<f64> {
    let info = queue.device().info();
    let words = (1 << 30).min(info.max_allocation_bytes / 4) / size_of::<u64>();
    let source = Usm::<u64, 1>::zeros(queue, [words])?;
    let target = std::cell::RefCell::new(Usm::zeros(queue, [words])?);
    let job =
        |calls| Ok((0..calls).try_for_each(|_| copy(queue, &source, &mut *target.borrow_mut()))?);
    let microseconds = interleaved(queue, Timing::Events, &[&job], &|| Ok(()))?[0];
    Ok((2 * words * size_of::<u64>()) as f64 / microseconds * 1e6)
}

/// From this process's first call of `case` to its completion, in microseconds.
pub fn first_call(queue: &Queue, case: &Case) -> Result<f64> {
    let contest = routines::prepare(queue, case)?;
    queue.wait()?;
    let start = Instant::now();
    contest.run()?;
    queue.wait()?;
    Ok(start.elapsed().as_secs_f64() * 1e6)
}

/// [`first_call`] in a new process, with our disk cache empty or filled and the driver's own off.
pub fn first_call_in_child(queue: &Queue, case: &Case, warm: bool) -> Result<f64> {
    let (cache, info) = (tempfile::tempdir()?, queue.device().info());
    let mut child = Command::new(std::env::current_exe()?);
    child.args([
        "--device",
        &format!("{}:{}", info.backend, info.index),
        "--first-call",
        &case.line,
    ]);
    child
        .env("OMNIMATH_CACHE_DIR", cache.path())
        .env("CUDA_CACHE_DISABLE", "1")
        .env("POCL_KERNEL_CACHE", "0");
    if warm {
        child.output()?;
    }
    let output = child.output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?.trim().parse()?)
}
