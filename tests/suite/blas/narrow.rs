//! Products of 16-bit floats and of bytes.

use super::trial::*;
use crate::harness::*;
use omnimath::Floating;
use omnimath::blas::{Byte, MultipliesInto, Offset};
use omnimath::half::{bf16, f16};
use omnimath::ndarray::{Array3, array};
use omnimath::prelude::*;
use rand::RngExt;

const SHAPES: [[usize; 3]; 4] = [[17, 9, 70], [130, 135, 37], [3, 5, 70_000], [4, 3, 0]];
const LARGEST: [usize; 3] = [300, 300, 300];

device_tests!(integer_results_round_to_even_and_saturate);

#[test]
fn sixteen_bit_products() {
    hold::<f32>(halves::<f16, f16>, &SHAPES, LARGEST);
    hold::<f32>(halves::<bf16, f32>, &SHAPES, LARGEST);
    hold::<f64>(halves::<f16, f32>, &SHAPES, LARGEST);
    hold::<f64>(halves::<bf16, bf16>, &SHAPES, LARGEST);
}

#[test]
fn byte_products() {
    hold::<f32>(signed_bytes, &SHAPES, LARGEST);
    hold::<f32>(biased::<u8, i8>, &SHAPES, LARGEST);
    hold::<f64>(biased::<i8, u8>, &SHAPES, LARGEST);
    hold::<f64>(biased::<i8, i8>, &SHAPES, LARGEST);
    hold::<f64>(biased::<u8, u8>, &SHAPES, LARGEST);
}

pub fn halves<A: Floating + MultipliesInto<C, Scalar = f32>, C: Floating>(
    t: &mut Trial,
    [m, n, k]: [usize; 3],
) {
    let (a, b, c, alpha, beta) = (
        t.values::<A, 2>([m, k]),
        t.values::<A, 2>([k, n]),
        t.values::<C, 2>([m, n]),
        t.alpha(),
        t.beta(),
    );
    let (a_placed, b_placed, mut out) = (
        t.place::<A, 2>(&alpha.hiding(&a)),
        t.place::<A, 2>(&b),
        t.place_output::<C, 2>(&beta.hiding(&c)),
    );
    blas::gemm(t.q, &alpha, a_placed.view(), b_placed.view(), &beta, out.view_mut()).unwrap();
    Expected::scaled(beta.exact, &c)
        .plus_product(alpha.exact, &a, &b)
        .assert_is(&out.contents(), "gemm");
}

fn bytes<B: Byte>(t: &mut Trial, shape: [usize; 2]) -> (Guarded<B, 2>, Array2<i64>) {
    let values = Array2::from_shape_simple_fn(shape, || bytemuck::cast::<u8, B>(t.rng.random()));
    (
        Guarded::new(t.q, &values, Placing::random(&mut t.rng), bytemuck::cast(99u8)),
        values.mapv(|value| value.into().into()),
    )
}

pub fn signed_bytes(t: &mut Trial, [m, n, k]: [usize; 3]) {
    let ((a, a_values), (b, b_values)) = (bytes::<i8>(t, [m, k]), bytes::<i8>(t, [k, n]));
    let (product, mut integers, mut floats) = (
        a_values.dot(&b_values),
        Array2::from_elem((m, n), 1i32 << 30),
        Array3::from_elem((2, m, n), f32::NAN),
    );
    blas::gemm(t.q, -1.0, a.view(), b.view(), 1.0, &mut integers).unwrap();
    assert_eq!(integers.mapv(i64::from), (1 << 30) - &product);
    blas::gemm_batch(
        t.q,
        0.5,
        a.view().unwrap().broadcast([1, m, k]),
        b.view().unwrap().broadcast([2, k, n]),
        0.0,
        &mut floats,
    )
    .unwrap();
    assert!(floats.outer_iter().all(|item| item == product.mapv(|sum| sum as f32 / 2.0)));
}

pub fn biased<A: Byte, B: Byte>(t: &mut Trial, [m, n, k]: [usize; 3]) {
    let ((a, a_values), (b, b_values)) = (bytes::<A>(t, [m, k]), bytes::<B>(t, [k, n]));
    let (ao, bo) =
        (bytemuck::cast::<u8, A>(t.rng.random()), bytemuck::cast::<u8, B>(t.rng.random()));
    let (offset, shape) =
        t.pick(&[(Offset::Fix, [1, 1]), (Offset::Column, [m, 1]), (Offset::Row, [1, n])]);
    let [co, c] = [shape, [m, n]]
        .map(|shape| Array2::from_shape_simple_fn(shape, || t.rng.random_range(-1 << 28..1 << 28)));
    let offsets = Guarded::new(t.q, &co.flatten().to_owned(), Placing::random(&mut t.rng), 0);
    let mut out = Guarded::new(t.q, &c, Placing::random(&mut t.rng), -77);
    blas::gemm_bias(
        t.q,
        0.25,
        a.view(),
        ao,
        b.view(),
        bo,
        -3.0,
        out.view_mut(),
        offset,
        offsets.view(),
    )
    .unwrap();
    let product = (a_values - i64::from(ao.into())).dot(&(b_values - i64::from(bo.into())));
    let expected =
        product.mapv(|sum| sum as f64 / 4.0) - c.mapv(f64::from) * 3.0 + co.mapv(f64::from);
    assert_eq!(out.contents(), expected.mapv(|value| value.round_ties_even() as i32));
}

fn integer_results_round_to_even_and_saturate(q: &Queue) {
    let (a, b) = (array![[1i8], [3], [-5], [127], [-128]], array![[1i8]]);
    let mut c = array![[0], [0], [0], [i32::MAX - 60], [i32::MIN + 60]];
    blas::gemm(q, 0.5, &a, &b, 1.0, &mut c).unwrap();
    assert_eq!(c, array![[0], [2], [-2], [i32::MAX], [i32::MIN]]);

    // The sum passes 32 bits on the way.
    let (full, mut c) = (Array2::from_elem((1, 100_000), 255u8), array![[0]]);
    blas::gemm_bias(q, 0.125, &full, 0, full.t(), 0, 0.0, &mut c, Offset::Fix, [1]).unwrap();
    assert_eq!(c, array![[255 * 255 * 12_500 + 1]]);

    // It passes the 24 bits of an `f32`, with odd terms.
    let (mut low, mut c) = (Array2::from_elem((2, 5000), -128i8), Array2::<i32>::zeros((2, 2)));
    low.row_mut(1).fill(-127);
    blas::gemm(q, 1.0, &low, low.t(), 0.0, &mut c).unwrap();
    assert_eq!(c, array![[128 * 128, 128 * 127], [128 * 127, 127 * 127]] * 5000);
}
