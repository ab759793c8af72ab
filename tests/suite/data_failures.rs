//! A failure that only the device can see is reported once, and harms nothing else.

use crate::harness::*;
use omnimath::Error;
use omnimath::prelude::*;

device_tests!(
    the_next_wait_reports_it_once,
    every_kind_of_wait_reports_it,
    a_buffer_keeps_its_data,
    a_call_with_host_output_reports_its_own,
);

const VALUES: [f32; 3] = [10.0, 20.0, 30.0];

/// Gathers with a bad index at position 1. The CPU device sees it at once, and gives `None`.
fn gather_badly(q: &Queue, output: impl omnimath::Output<f32>) -> Option<()> {
    let indices = Usm::copy_of(q, [-1i32, -4, 0]).unwrap();
    let outcome = vm::gather(q, Usm::copy_of(q, VALUES).unwrap(), Axis(0), indices, output);
    if runs_kernels(q) {
        outcome.unwrap();
        return Some(());
    }
    assert_refused(outcome, ("gather", "indices"), "-4 is not within");
    None
}

#[track_caller]
fn assert_is_the_failure<V: std::fmt::Debug>(outcome: omnimath::Result<V>) {
    let error = outcome.unwrap_err();
    assert!(
        matches!(error, Error::InvalidData { routine: "gather", item: 1, index: -4, .. })
            && error.to_string().contains("length 3"),
        "{error}"
    );
}

#[track_caller]
fn assert_only_the_bad_item_is_nan(picked: &[f32]) {
    assert!(picked[0] == 30.0 && picked[1].is_nan() && picked[2] == 10.0, "{picked:?}");
}

fn the_next_wait_reports_it_once(q: &Queue) {
    let (unrelated, mut picked) = (Usm::copy_of(q, VALUES).unwrap(), Usm::zeros(q, [3]).unwrap());
    let Some(()) = gather_badly(q, &mut picked) else { return };
    let other = Queue::new(q.device()).unwrap();
    assert_eq!(unrelated.to_vec(&other).unwrap(), VALUES);
    other.wait().unwrap();

    assert_is_the_failure(q.wait());
    q.wait().unwrap();
    assert_only_the_bad_item_is_nan(&picked.to_vec(q).unwrap());
    vm::gather(q, &unrelated, Axis(0), Usm::copy_of(q, [2u64, 1, 0]).unwrap(), &mut picked)
        .unwrap();
    assert_eq!(picked.to_vec(q).unwrap(), [30.0, 20.0, 10.0]);
}

fn every_kind_of_wait_reports_it(q: &Queue) {
    let mut picked = Usm::zeros(q, [3]).unwrap();
    let Some(()) = gather_badly(q, &mut picked) else { return };
    assert_is_the_failure(picked.to_vec(q));
    gather_badly(q, &mut picked);
    assert_is_the_failure(q.record().unwrap().wait());
    gather_badly(q, &mut picked);
    assert_is_the_failure(blas::asum(q, &picked).and_then(|sum| sum.get()));
    gather_badly(q, &mut picked);
    let mut untouched = [1.0; 3];
    assert_is_the_failure(blas::axpy(q, 1.0, &picked, &mut untouched));
    assert_eq!(untouched, [1.0; 3]);
    q.wait().unwrap();
}

fn a_buffer_keeps_its_data(q: &Queue) {
    let [mut doubled, mut picked] = [(); 2].map(|()| Buffer::from(VALUES.to_vec()));
    blas::scal(q, 2.0, &mut doubled).unwrap();
    let Some(()) = gather_badly(q, &mut picked) else { return };
    assert_eq!(doubled.into_array().unwrap().to_vec(), [20.0, 40.0, 60.0]);
    assert_only_the_bad_item_is_nan(&picked.into_array().unwrap().to_vec());
    assert_is_the_failure(q.wait());
}

fn a_call_with_host_output_reports_its_own(q: &Queue) {
    let (indices, mut picked) = (Usm::copy_of(q, [-1i32, -4, 0]).unwrap(), [0.0; 3]);
    let outcome = vm::gather(q, VALUES, Axis(0), indices, &mut picked);
    if runs_kernels(q) {
        assert_is_the_failure(outcome);
        assert_only_the_bad_item_is_nan(&picked);
    } else {
        assert_refused(outcome, ("gather", "indices"), "-4 is not within");
    }
    q.wait().unwrap();
}
