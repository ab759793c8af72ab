//! A sample of each domain on devices with features hidden, which takes other kernels and preludes.

use crate::harness::*;
use crate::{blas, dialect, fft, memory, rng, stats, vm};
use omnimath::prelude::{Device, Queue};
use omnimath::rng::Sample;
use omnimath::{Backend, Capabilities, Error, Restrictions};

fn on_each_lesser(
    what: &str,
    applies: impl Fn(&Device) -> bool,
    limits: Restrictions,
    case: impl Fn(&Queue),
) {
    let applicable: Vec<_> = devices()
        .iter()
        .filter(|device| device.info().backend != Backend::Cpu && applies(device))
        .collect();
    if applicable.is_empty() {
        announce(format!("NOT TESTED: {what}: no device suits"));
    }
    side_by_side(applicable, |device| {
        println!("on {device} with {what}");
        case(&Queue::new(&device.restricted(limits).unwrap()).unwrap());
    });
}

fn with_collectives<T: Sample>(q: &Queue) {
    dialect::the_prelude_does_what_it_says::<T>(q);
    blas::sample_reductions::<T>(q);
    stats::sample::<T>(q);
}

pub fn every_domain(q: &Queue) {
    with_collectives::<f32>(q);
    blas::sample_products::<f32>(q);
    blas::sample_others::<f32>(q);
    fft::sample::<f32>(q);
    rng::sample::<f32>(q);
    memory::sample(q);
    vm::sample(q);
    stats::sample_ranks::<f32>(q);
}

#[test]
fn no_f64_or_svm_and_sub_groups_of_32() {
    let without = Capabilities::F64 | Capabilities::SHARED_USM | Capabilities::HOST_USM;
    let limits =
        Restrictions { without, emulated_sub_group_size: Some(32), ..Restrictions::default() };
    on_each_lesser(
        "no f64 or SVM",
        |_| true,
        limits,
        |q| {
            every_domain(q);
            memory::shared_and_host_usm_can_be_borrowed(q);
            let refusal = omnimath::blas::nrm2(q, [1.0f64]).unwrap_err();
            assert!(
                matches!(&refusal, Error::UnsupportedDevice { routine: "nrm2", reason, .. } if reason.contains("f64")),
                "{refusal}"
            );
        },
    );
}

#[test]
fn sub_groups_of_64() {
    let limits = Restrictions { emulated_sub_group_size: Some(64), ..Restrictions::default() };
    on_each_lesser(
        "sub-groups of 64",
        |_| true,
        limits,
        |q| match q.device().info().has(Capabilities::F64) {
            true => with_collectives::<f64>(q),
            false => with_collectives::<f32>(q),
        },
    );
}

#[test]
fn small_groups_of_one_sub_group_of_64() {
    let limits = Restrictions { emulated_sub_group_size: Some(64), ..least_features() };
    on_each_lesser("small limits", |_| true, limits, every_domain);
}

#[test]
fn earlier_nvidia_generations() {
    for generation in [70, 80] {
        let limits =
            Restrictions { compute_capability: Some(generation), ..Restrictions::default() };
        let is_later = |device: &Device| {
            device.info().backend == Backend::Cuda
                && device.info().compute_capability > Some(generation)
        };
        on_each_lesser(&format!("the f64 gemm of sm_{generation}"), is_later, limits, |q| {
            blas::sample_products::<f64>(q);
            blas::sample_products::<omnimath::num_complex::Complex64>(q);
        });
    }
}
