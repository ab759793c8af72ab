//! The preludes.

use crate::harness::*;
use omnimath::kernel::{Arg, Source};
use omnimath::ndarray::Array3;
use omnimath::prelude::*;
use omnimath::rng::Sample;
use omnimath::{Error, Restrictions, Result};

real_tests!(the_prelude_does_what_it_says);
device_tests!(a_failed_assertion_fails_every_later_wait);

const ROWS: usize = 9;
const GROUPS: usize = 2;

const PROBE: &str = include_str!("dialect_probe.c");

/// The work-item before number `poison` fails its assertion.
pub fn launch_probe<T: Sample>(q: &Queue, poison: u32) -> Result<Usm<T, 3>> {
    let group_size = q.device().info().fitting_group_size(128);
    let source = Source::new("dialect_probe.c", PROBE).real::<T>().group_size(group_size);
    let probe = source.define("ROWS", ROWS as i64).build(q, "probe")?;
    let mut results = Usm::zeros(q, [GROUPS, ROWS, group_size])?;
    let arguments = [Arg::update(&mut results), Arg::value(poison), Arg::fault_word()];
    // SAFETY: the kernel writes `ROWS` rows for each group.
    unsafe { probe.launch(q, GROUPS * group_size, arguments) }?;
    Ok(results)
}

pub fn the_prelude_does_what_it_says<T: Sample>(q: &Queue) {
    if !runs_kernels(q) {
        return assert!(matches!(launch_probe::<T>(q, 0), Err(Error::UnsupportedDevice { .. })));
    }
    let found = launch_probe::<T>(q, 0).unwrap().to_array(q).unwrap();
    let (size, width) = (found.dim().2, q.device().info().sub_group_size);
    let expected = Array3::from_shape_fn(found.dim(), |(group, row, id)| {
        let (lane, first) = (id % width, id / width * width);
        let rows: [usize; ROWS] = [
            first + width - 1 - lane,
            size - 1 - id,
            usize::from(lane % 3 == 0),
            (first..first + width).sum(),
            (0..size).sum(),
            (0..=id).sum(),
            (2 * id + 3 + 2000).wrapping_sub(3000 * id),
            10 * GROUPS + group,
            0,
        ];
        T::narrow(rows[row] as isize as f64)
    });
    assert_eq!(found, expected);
}

fn a_failed_assertion_fails_every_later_wait(q: &Queue) {
    if runs_kernels(q) {
        // A fault is for good, so it gets a device of its own.
        let q = Queue::new(&q.device().restricted(Restrictions::default()).unwrap()).unwrap();
        let results = launch_probe::<f32>(&q, 5).unwrap();
        let line = 1 + PROBE.lines().position(|line| line.contains("device_assert")).unwrap();
        let fault = q.wait().unwrap_err();
        assert!(
            matches!(&fault, Error::Computation { reason, .. } if reason.contains(&format!("line {line} "))),
            "{fault}"
        );
        assert_eq!(results.to_vec(&q), Err(fault));
    }
}
