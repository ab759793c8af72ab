//! The CPU reference. It shares nothing with the device code.

mod elementwise;
mod gram;
mod level2;
mod level3;
mod mixed;
mod pairwise;
mod reductions;
mod rotations;
mod simd;

pub(crate) use elementwise::{add, add_to, axpby, combine, scale_rows, update, update_both};
pub(crate) use gram::gram;
pub(crate) use level2::rank_update;
pub(crate) use level3::{product, solve_into, solved_at_once, triangular};
pub(crate) use mixed::{bytes_into_floats, bytes_into_integers, gemm_bias, halves};
pub(crate) use reductions::{asum, dot, extreme, nrm2};
pub(crate) use rotations::{modified_rotation, rotg, rotmg};

use crate::form::{Form, Formed, Storage};
use ndarray::{ArrayBase, ArrayView2, ArrayViewMut2, Ix2, RawData};
use num_traits::Zero;
use omnimath_backends::Scalar;

type Matrix<'a, T> = Formed<ArrayView2<'a, T>>;
type MatrixMut<'a, T> = Formed<ArrayViewMut2<'a, T>>;

/// The elements of a dense matrix, in the orientation that is meant.
fn upright<S: RawData>(matrix: Formed<ArrayBase<S, Ix2>>) -> ArrayBase<S, Ix2> {
    if matrix.form.transposed { matrix.array.reversed_axes() } else { matrix.array }
}

fn plain<S: RawData>(array: ArrayBase<S, Ix2>) -> Formed<ArrayBase<S, Ix2>> {
    Formed { name: "", form: Form::general(Storage::Dense, array.dim().into()), array }
}

/// A real weight scales each part, so an infinite part does not spoil the other.
#[inline(always)]
pub(crate) fn weighted<T: Scalar>(weight: T, z: T) -> T {
    if weight.parts().im.is_zero() {
        T::from_parts(z.parts().scale(weight.parts().re))
    } else {
        weight * z
    }
}

/// αx + βy, where a zero coefficient ignores what it scales.
#[inline(always)]
fn combination<T: Scalar>(alpha: T, x: T, beta: T, y: T) -> T {
    match (alpha.is_zero(), beta.is_zero()) {
        (true, true) => T::zero(),
        (true, false) => weighted(beta, y),
        (false, true) => weighted(alpha, x),
        (false, false) => weighted(alpha, x) + weighted(beta, y),
    }
}

#[inline(always)]
fn real_part<T: Scalar>(z: T) -> T {
    T::from_parts(z.parts().re.into())
}

/// x / d, also where |d|² is out of range.
#[inline(always)]
fn quotient<T: Scalar>(x: T, d: T) -> T {
    let (x, d) = (x.parts(), d.parts());
    T::from_parts(if d.im.is_zero() { x.unscale(d.re) } else { x.fdiv(d) })
}
