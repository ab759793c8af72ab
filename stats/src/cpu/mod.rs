//! The CPU reference.

mod histogram;
mod moments;
mod quantile;

pub(crate) use moments::{FIELDS, Moments};

use ndarray::ArrayView1;
use omnimath_backends::routine::{Operand, OperandMut};
use omnimath_backends::{Real, Result, precompiled};
use omnimath_primitives::select::Position;

precompiled! {
    pub(crate) fn histogram<T: Real>(x: Operand<T>, edges: ArrayView1<T>, counts: &mut OperandMut<u32>) -> Result<()>
        = histogram::histogram;
    pub(crate) fn quantiles<T: Real>(x: Operand<T>, positions: &[Position<T>], output: OperandMut<T>) -> Result<()>
        = quantile::quantiles;
}
