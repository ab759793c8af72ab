//! Use far past the usual: in number, in size, in variety, and with too little memory or disk.

mod cache_folder;
mod endurance;
mod exhaustion;
mod sizes;
mod threads;
mod variety;
mod workload;

use crate::deferring::Deferring;
use crate::harness::child::*;
use crate::harness::*;
use omnimath::prelude::*;
use omnimath::{Backend, DeviceInfo, Error, Restrictions, Result};
use omnimath_backends::driver::{Compiler, Program};
use std::fmt::Debug;
use std::sync::Arc;

const MIB: usize = 1 << 20;

/// Runs `case` on each device in a process of its own, whose memory no other test disturbs.
fn alone_on_each_device(case: impl Fn(&Queue)) {
    if role().is_some() {
        return on_each_device(case);
    }
    for device in devices() {
        finish(start("alone", |child| child.env("OMNIMATH_DEVICE", name_of(device))));
    }
}

/// Runs `case` in a process of its own, with an empty disk cache.
fn alone(case: impl FnOnce()) {
    if role().is_some() {
        return case();
    }
    let cache = tempfile::tempdir().unwrap();
    finish(start("alone", |child| child.env("OMNIMATH_CACHE_DIR", cache.path())));
}

/// A size of this process, such as `VmRSS`.
fn process_bytes(name: &str) -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find(|line| line.starts_with(name)).unwrap();
    1024 * line.split_whitespace().nth(1).unwrap().parse::<usize>().unwrap()
}

/// Takes `steps` steps. After the first quarter, the process may grow by no more than `slack`.
#[track_caller]
fn assert_flat(steps: usize, slack: usize, mut step: impl FnMut(usize)) {
    let sizes = [0, 1, 2, 3].map(|quarter| {
        (steps * quarter / 4..steps * (quarter + 1) / 4).for_each(&mut step);
        process_bytes("VmRSS")
    });
    println!("resident after each quarter: {sizes:?}");
    assert!(sizes.iter().all(|&size| size <= sizes[0] + slack), "the process grew");
}

/// A queue on the same hardware, as a device of its own with at most so much memory.
fn twin(q: &Queue, memory_bytes: usize) -> Queue {
    let limits = Restrictions { memory_bytes: Some(memory_bytes), ..Restrictions::default() };
    Queue::new(&q.device().restricted(limits).unwrap()).unwrap()
}

#[track_caller]
fn assert_out_of_memory<V: Debug>(outcome: Result<V>) {
    assert!(
        matches!(outcome, Err(Error::DeviceBadAlloc { .. } | Error::HostBadAlloc { .. })),
        "{outcome:?}"
    );
}

/// Takes no time, so that a test can have thousands of kernels.
struct Instant;

impl Compiler for Instant {
    fn identity(&self) -> &str {
        "instant double"
    }

    fn compile(&self, program: &Program) -> Result<Vec<u8>> {
        Ok(program.entry.clone().into_bytes())
    }
}

/// A device that copies, and takes any kernel but runs none. Its driver counts what it holds.
fn counting(backend: Backend) -> (Deferring, Device) {
    let driver = Deferring::new(0, Some(Arc::new(Instant)));
    let device = driver.device(DeviceInfo::minimal(backend, 0));
    (driver, device)
}
