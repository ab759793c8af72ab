//! Special cases of the general product.

use crate::harness::*;
use omnimath::ndarray::{array, s};
use omnimath::prelude::*;
use omnimath::rng::Sample;
use twofloat::TwoFloat;

real_tests!(
    a_zero_coefficient_leaves_its_operand_unread,
    padded_and_transposed_operands_give_exact_products,
    the_identity_keeps_every_bit,
    reversed_and_broadcast_views_mean_their_elements,
    empty_products_follow_blas,
    mismatched_shapes_are_refused,
    repeats_bit_for_bit,
);

#[test]
fn the_reference_agrees_with_double_double() {
    let rng = &mut seeded(2);
    let (a, b) = (random::<f64, 2>(rng, [37, 300]), random::<f64, 2>(rng, [300, 29]));
    let (a, mut c) = (a.slice(s![..;-1, ..]), Array2::zeros((37, 29)));
    blas::gemm(&cpu(), 1.0, a, &b, 0.0, &mut c).unwrap();
    let exact = Array2::from_shape_fn(c.dim(), |(i, j)| {
        (0..300)
            .fold(TwoFloat::from(0.0), |sum, l| sum + TwoFloat::new_mul(a[[i, l]], b[[l, j]]))
            .hi()
    });
    assert_within(&c, &exact, &(a.abs().dot(&b.abs()) * bounds::reduction::<f64>(300)), "gemm");
}

fn a_zero_coefficient_leaves_its_operand_unread<T: Sample>(q: &Queue) {
    let [a, b, product] =
        [array![[1., 2.], [3., 4.]], array![[5., 6.], [7., 8.]], array![[19., 22.], [43., 50.]]]
            .map(|m| m.mapv(T::narrow));
    let [zero, one, two] =
        reals([0.0, 1.0, 2.0]).map(|value| DeviceScalar::<T>::new(q, value).unwrap());
    let nans = |shape: (usize, usize)| Array2::from_elem(shape, T::nan());

    let mut c = nans((2, 2));
    blas::gemm(q, T::one(), &a, &b, T::zero(), &mut c).unwrap();
    assert_eq!(c, product);
    c.fill(T::nan());
    blas::gemm(q, &one, &a, &b, &zero, &mut c).unwrap();
    assert_eq!(c, product);
    // The deep case splits k.
    for k in [2, 40_000] {
        c.fill(T::one());
        blas::gemm(q, T::zero(), nans((2, k)), nans((k, 2)), T::narrow(2.0), &mut c).unwrap();
        blas::gemm(q, &zero, nans((2, k)), nans((k, 2)), &two, &mut c).unwrap();
        assert_eq!(c, Array2::from_elem((2, 2), T::narrow(4.0)));
    }
}

fn padded_and_transposed_operands_give_exact_products<T: Sample>(q: &Queue) {
    let placings = [Placing::ROWS.misaligned(), Placing::COLUMNS.misaligned()];
    for n in [7, 11, 15, 33, 65] {
        let matrix = |entry: &dyn Fn(usize, usize) -> usize| {
            Array2::from_shape_fn((n, n), |(i, j)| T::narrow(entry(i, j) as f64))
        };
        for (a_placing, b_placing) in placings.into_iter().flat_map(|a| placings.map(|b| (a, b))) {
            let a = Guarded::new(q, &matrix(&|i, _| i + 1), a_placing, T::nan());
            let b = Guarded::new(q, &matrix(&|_, j| j + 2), b_placing, T::nan());
            let mut c = Guarded::new(q, &matrix(&|_, _| 0), placings[1], T::narrow(-77.0));
            blas::gemm(q, T::one(), a.view(), b.view(), T::zero(), c.view_mut()).unwrap();
            assert_eq!(c.contents(), matrix(&|i, j| n * (i + 1) * (j + 2)));
        }
    }
}

fn the_identity_keeps_every_bit<T: Sample>(q: &Queue) {
    for entry in [T::narrow(1.0 + 0.5f64.powi(20)), T::one() + T::epsilon()] {
        let (b, mut c) =
            (Array2::from_elem((256, 256), entry), Array2::from_elem((256, 256), T::nan()));
        blas::gemm(q, T::one(), Array2::from_diag_elem(256, T::one()), &b, T::zero(), &mut c)
            .unwrap();
        assert_eq!(c, b);
    }
}

fn reversed_and_broadcast_views_mean_their_elements<T: Sample>(q: &Queue) {
    let (a, x) = (array![[1., 2.], [3., 4.]].mapv(T::narrow), array![[1.], [10.]].mapv(T::narrow));
    let mut y = Array2::from_elem((2, 1), T::nan());
    blas::gemm(q, T::one(), a.slice(s![..;-1, ..]), &x, T::zero(), &mut y).unwrap();
    assert_eq!(y.column(0).to_vec(), reals([43.0, 21.0]));

    let row = Usm::copy_of(q, reals::<T, 2>([3.0, 4.0])).unwrap();
    blas::gemm(q, T::one(), row.view().broadcast([2, 2]), &x, T::zero(), &mut y).unwrap();
    assert_eq!(y.column(0).to_vec(), reals([43.0, 43.0]));
}

fn empty_products_follow_blas<T: Sample>(q: &Queue) {
    let (nothing, mut c) =
        (Usm::<T, 2>::zeros(q, [2, 0]).unwrap(), Array2::from_elem((2, 2), T::nan()));
    blas::gemm(q, T::infinity(), &nothing, nothing.t(), T::zero(), &mut c).unwrap();
    assert_eq!(c, Array2::from_elem((2, 2), T::zero()));
}

fn mismatched_shapes_are_refused<T: Sample>(q: &Queue) {
    let (ones, one) = (|shape: (usize, usize)| Array2::from_elem(shape, T::one()), T::one());
    let mut c = Guarded::new(q, &ones((2, 5)), Placing::ROWS, one);
    assert_refused(
        blas::gemm(q, one, ones((2, 3)), ones((4, 5)), one, c.view_mut()),
        ("gemm", "b"),
        "[4, 5]",
    );
    assert_refused(
        blas::gemm(q, one, ones((3, 3)), ones((3, 5)), one, c.view_mut()),
        ("gemm", "c"),
        "[3, 5]",
    );
    assert_refused(
        blas::gemm(
            q,
            one,
            ones((2, 3)).into_dyn().insert_axis(Axis(0)),
            ones((3, 5)),
            one,
            c.view_mut(),
        ),
        ("gemm", "a"),
        "2 axes",
    );
    let too_narrow = View::from(&[one; 6][..]).as_matrix(Order::RowMajor, [2, 3], 2).map(drop);
    assert_refused(too_narrow, ("as_matrix", "leading_dimension"), "2 is below 3");
    c.assert_intact();
}

fn repeats_bit_for_bit<T: Sample>(q: &Queue) {
    let a = Usm::copy_of(q, random::<T, 2>(&mut seeded(3), [5, 40_000])).unwrap();
    let products = [(); 3].map(|()| {
        let mut c = Array2::from_elem((5, 5), T::nan());
        blas::gemm(q, T::one(), &a, a.t(), T::zero(), &mut c).map(|()| c).unwrap()
    });
    assert!(products.iter().all(|product| *product == products[0]));
}
