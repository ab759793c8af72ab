//! Properties of the vector routines.

use super::trial::*;
use crate::harness::bounds;
use omnimath::half::{bf16, f16};
use omnimath::num_complex::Complex64;
use omnimath::prelude::*;
use omnimath::{Floating, Result, Scalar};

const LENGTHS: [[usize; 3]; 3] = [[70_001, 0, 0], [777, 0, 0], [0, 0, 0]];
const LONGEST: [usize; 3] = [300_000, 0, 0];

properties! {
    updates: crate::blas::level1::LENGTHS, crate::blas::level1::LONGEST;
    reductions: crate::blas::level1::LENGTHS, crate::blas::level1::LONGEST;
}

#[test]
fn sixteen_bit_types() {
    hold::<f16>(updates::<f16>, &LENGTHS, LONGEST);
    hold::<bf16>(sums::<bf16>, &LENGTHS, LONGEST);
    hold::<f64>(updates::<bf16>, &LENGTHS, LONGEST);
    hold::<f64>(sums::<f16>, &LENGTHS, [100_000, 0, 0]);
}

fn updates<T: Floating>(t: &mut Trial, [n, ..]: [usize; 3]) {
    let (q, x, y) = (t.q, t.values::<T, 1>([n]), t.values::<T, 1>([n]));
    let (alpha, beta) = (t.alpha::<T::Wide>(), t.beta::<T::Wide>());
    let (a, b, xs, ys) = (alpha.exact, beta.exact, column(&x), column(&y));

    let (hidden_x, mut out) = (t.place::<T, 1>(&alpha.hiding(&x)), t.place_output::<T, 1>(&y));
    blas::axpy(q, &alpha, hidden_x.view(), out.view_mut()).unwrap();
    Expected::scaled(a, &xs).plus(Complex64::ONE, &ys).assert_vector_is(&out, "axpy");
    let mut out = t.place_output::<T, 1>(&beta.hiding(&y));
    blas::axpby(q, &alpha, blas::conj(hidden_x.view()), &beta, out.view_mut()).unwrap();
    Expected::scaled(a, &conjugate(&xs)).plus(b, &ys).assert_vector_is(&out, "axpby");
    hidden_x.assert_intact();

    let (mut first, mut second) = (t.place_output::<T, 1>(&y), t.place_output::<T, 1>(&x));
    blas::swap(q, first.view_mut(), second.view_mut()).unwrap();
    blas::copy(q, second.view(), out.view_mut()).unwrap();
    assert_eq!([first.contents(), out.contents()], [x, y].map(|vector| vector.mapv(T::from_c64)));
    blas::scal(q, &alpha, out.view_mut()).unwrap();
    Expected::scaled(a, &ys).assert_vector_is(&out, "scal");
    blas::rot(q, first.view_mut(), second.view_mut(), &beta, &alpha).unwrap();
    Expected::scaled(b, &xs).plus(a, &ys).assert_vector_is(&first, "rot");
    Expected::scaled(b, &ys).plus(-a.conj(), &xs).assert_vector_is(&second, "rot");
}

/// Sums the terms with compensation, so that the judge is better than the judged.
#[track_caller]
fn assert_sums<T: Floating>(
    found: Result<DeviceScalar<T>>,
    terms: Exact<1>,
    finish: fn(Complex64) -> Complex64,
    routine: &str,
) {
    let part = |part: fn(&Complex64) -> f64| {
        terms.iter().fold(twofloat::TwoFloat::from(0.0), |sum, term| sum + part(term)).hi()
    };
    let (expected, size) = (
        finish(Complex64::new(part(|z| z.re), part(|z| z.im))),
        finish(part(|z| z.norm()).into()).re,
    );
    let relative = bounds::reduction::<<T::Wide as Scalar>::Real>(terms.len());
    let (found, bound) = (
        found.unwrap().get().unwrap().to_c64(),
        size * relative + expected.norm() * epsilon::<T>(),
    );
    assert!(
        (found - expected).norm() <= bound,
        "{routine}: {found:e}, not {expected:e} ± {bound:e}"
    );
}

fn sums<T: Floating>(t: &mut Trial, [n, ..]: [usize; 3]) {
    let (q, x, y) = (t.q, t.values::<T, 1>([n]), t.values::<T, 1>([n]));
    let (xs, ys) = (t.place::<T, 1>(&x), t.place::<T, 1>(&y));
    assert_sums(blas::dot(q, xs.view(), ys.view()), &x * &y, |sum| sum, "dot");
    assert_sums(blas::dotu(q, xs.view(), ys.view()), &x * &y, |sum| sum, "dotu");
    assert_sums(blas::dotc(q, xs.view(), ys.view()), conjugate(&x) * &y, |sum| sum, "dotc");
    assert_sums(blas::asum(q, xs.view()), x.mapv(|x| x.l1_norm().into()), |sum| sum, "asum");
    assert_sums(blas::nrm2(q, xs.view()), x.mapv(|x| x.norm_sqr().into()), Complex64::sqrt, "nrm2");
    let dot = || blas::dot(q, xs.view(), ys.view()).unwrap().get().unwrap();
    assert_eq!(dot(), dot());
}

pub fn reductions<T: Scalar>(t: &mut Trial, shape @ [n, ..]: [usize; 3]) {
    sums::<T>(t, shape);
    // Few distinct sizes make many ties.
    let x = t
        .values::<T, 1>([n])
        .mapv(|x| Complex64::new((x.re * 300.0).round(), (x.im * 300.0).round()));
    let first_least = |sign: f64| {
        (0..n)
            .min_by(|&i, &j| (sign * x[i].l1_norm()).total_cmp(&(sign * x[j].l1_norm())))
            .map(|i| i as i64)
    };
    let xs = t.place::<T, 1>(&x);
    assert_eq!(blas::iamax(t.q, xs.view()).unwrap().get().unwrap(), first_least(-1.0).unwrap_or(0));
    let position =
        blas::iamin_with_base(t.q, xs.view(), blas::IndexBase::One).unwrap().get().unwrap();
    assert_eq!(position, first_least(1.0).map_or(0, |i| i + 1));
}
