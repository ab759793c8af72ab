//! Random streams as inputs.

use crate::harness::*;
use omnimath::Element;
use omnimath::ndarray::Array3;
use omnimath::prelude::*;
use omnimath::rng::*;
use omnimath::vm::Over;

device_tests!(
    samples_are_those_of_generate,
    an_option_is_priced_in_one_kernel,
    bad_streams_are_refused
);

/// After `spent` samples, in an order of memory that allows runs or does not.
fn check<T: Element, E: Seekable + Clone + PartialEq>(
    q: &Queue,
    distribution: impl Distribution<T>,
    mut engine: E,
    spent: usize,
    order: Order,
) {
    rng::generate(&cpu(), &distribution, &mut engine, &mut vec![T::zeroed(); spent]).unwrap();
    let (mut reference, mut expected) =
        (engine.clone(), Array2::from_elem((33, 1004), T::zeroed()));
    rng::generate(&cpu(), &distribution, &mut reference, &mut expected).unwrap();
    let mut found = Usm::zeros_with(q, [33, 1004], UsmKind::Device, order).unwrap();
    vm::map(q, vm::random(&distribution, &mut engine, (33, 1004)), &mut found, |x| x).unwrap();
    assert!(
        found.to_array(q).unwrap() == expected && engine == reference,
        "{}",
        std::any::type_name::<(T, E)>()
    );
}

fn samples_are_those_of_generate(q: &Queue) {
    let (rows, normal) = (Order::RowMajor, Gaussian::<f32>::default());
    check(q, normal, Philox4x32x10::new(1), 2, rows);
    check(q, normal, Philox4x32x10::new(1), 3, Order::ColumnMajor);
    check(q, Gamma::new(0.5f32, 0.0, 1.0).unwrap(), Mrg32k3a::new(2), 1, rows);
    check(q, Poisson::<i32>::new(30.0).unwrap(), Pcg64Dxsm::new(3), 1, rows);
    check(q, normal, Sobol::new(7).unwrap(), 5, rows);
    if is_full(q) || !runs_kernels(q) {
        check(q, Gaussian::<f64>::default(), Ars5::new(4), 0, rows);
        check(q, Uniform::<f64>::default(), Mcg59::new(5), 1, rows);
        check(q, Uniform::new(0, u64::MAX).unwrap(), Mcg31m1::new(6), 1, rows);
    }

    // Three samples for each row, which its columns share.
    let (mut expected, mut found) = (Array3::zeros((501, 1, 3)), Array2::zeros((501, 2)));
    rng::generate(&cpu(), normal, &mut Philox4x32x10::new(7), &mut expected).unwrap();
    let engine = &mut Philox4x32x10::new(7);
    vm::map(q, vm::random(normal, engine, (501, 1)).several(), &mut found, |[a, b, c]| a * b - c)
        .unwrap();
    assert!(
        found.indexed_iter().all(|((row, _), &x)| x
            == expected[[row, 0, 0]] * expected[[row, 0, 1]] - expected[[row, 0, 2]])
    );
}

/// A call at the money is worth 2Φ(σ/2) − 1.
fn an_option_is_priced_in_one_kernel(q: &Queue) {
    const COUNT: usize = 1_000_003;
    let payoff = |z: vm::Expr<f32>| ((z * 0.2 - 0.02).exp() - 1.0).max(0.0);
    let (mut fused, mut stored, mut normals) = (0.0, 0.0, vec![0.0; COUNT]);
    let engine = &mut Philox4x32x10::new(8);
    stats::mean(
        q,
        vm::lazy(vm::random(Gaussian::default(), engine, COUNT), payoff),
        Over::All,
        &mut fused,
    )
    .unwrap();
    rng::generate(&cpu(), Gaussian::default(), &mut Philox4x32x10::new(8), &mut normals).unwrap();
    stats::mean(&cpu(), vm::lazy(&normals, payoff), Over::All, &mut stored).unwrap();
    assert!(
        (fused - stored).abs() < 1e-6 && (fused - 0.079_655_67).abs() < 5e-4,
        "{fused}, {stored}"
    );
}

fn bad_streams_are_refused(q: &Queue) {
    let ([first, second], mut out, uniform) =
        (&mut [(); 2].map(|()| Philox4x32x10::new(1)), [0.0f32; 4], Uniform::default());
    let both = (vm::random(uniform, first, 4), vm::random(uniform, second, 4));
    assert_refused(
        vm::map(q, both, &mut out, |(x, y)| x + y),
        ("map", "inputs"),
        "two random streams",
    );
    assert_refused(
        vm::map(q, vm::random(uniform, first, 5), &mut out, |x| x),
        ("map", "inputs"),
        "does not broadcast",
    );
    let vectors = vm::random(GaussianMv::diagonal(&[0.0; 2], &[1.0; 2]).unwrap(), first, 4);
    assert_refused(vm::map(q, vectors, &mut out, |x| x), ("map", "distribution"), "vectors");
    assert_eq!(*first, Philox4x32x10::new(1));
}
