//! The preludes.

use crate::harness::*;
use omnimath::ndarray::Array3;
use omnimath::prelude::*;
use omnimath::rng::Sample;
use omnimath::{AnyRank, Error, Restrictions, Result};
use omnimath_backends::routine::{Argument, Call};
use omnimath_kernels::{Family, Precision, SourceFile, Variant};

real_tests!(the_prelude_does_what_it_says);
device_tests!(a_failed_assertion_fails_every_later_wait, a_compile_error_shows_the_file_and_line);

const ROWS: usize = 9;
const GROUPS: usize = 2;

const fn family(entry: &'static str, bodies: &'static [SourceFile]) -> Family {
    Family { entry, headers: &[], bodies, constants: &["rows"], tables: None }
}

static PROBE: Family = family(
    "probe",
    &[SourceFile { name: "dialect_probe.c", text: include_str!("dialect_probe.c") }],
);

/// The work-item before number `poison` fails its assertion.
pub fn launch_probe<T: Sample>(q: &Queue, poison: u32) -> Result<Usm<T, 3>> {
    let (call, group_size) = (Call::new(q, "probe"), q.device().info().fitting_group_size(128));
    let mut results = Usm::zeros(q, [GROUPS, ROWS, group_size])?;
    let variant = Variant::new(&PROBE, T::PRECISION, group_size, [ROWS as u32]);
    call.with_resident(
        [call.output::<T, AnyRank>("results", &mut &mut results)?.overwrite()],
        |[results]| {
            // SAFETY: the kernel writes `ROWS` rows for each group.
            unsafe {
                call.launch_asserting(&variant, GROUPS, &[results.write(), Argument::value(poison)])
            }
        },
    )?;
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
        let line = 1 + PROBE.bodies[0]
            .text
            .lines()
            .position(|line| line.contains("device_assert"))
            .unwrap();
        let fault = q.wait().unwrap_err();
        assert!(
            matches!(&fault, Error::Computation { reason, .. } if reason.contains(&format!("line {line} "))),
            "{fault}"
        );
        assert_eq!(results.to_vec(&q), Err(fault));
    }
}

fn a_compile_error_shows_the_file_and_line(q: &Queue) {
    static BROKEN: Family = family(
        "broken",
        &[SourceFile { name: "broken.c", text: "KERNEL broken() {\n    no_such_name = 1;\n}" }],
    );
    // SAFETY: the kernel has no parameters, and does not compile.
    let outcome = unsafe {
        Call::new(q, "broken").launch(&Variant::new(&BROKEN, Precision::Single, 64, [0]), 1, &[])
    };
    match outcome {
        Err(Error::Compile { kernel: "broken", log }) => {
            assert!(log.contains("broken.c:2") || log.contains("broken.c(2)"), "{log}")
        }
        other => assert!(
            !runs_kernels(q) && matches!(other, Err(Error::UnsupportedDevice { .. })),
            "{other:?}"
        ),
    }
}
