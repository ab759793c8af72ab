//! Triangular, symmetric, Hermitian and band matrices, and their storage, worked out apart from the library.

use super::trial::*;
use omnimath::Floating;
use omnimath::blas::{Diag, Uplo};
use omnimath::ndarray::{Array1, Array2, Order};
use omnimath::num_complex::Complex64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    General,
    Symmetric,
    Hermitian,
    Triangular(Diag),
}

pub struct Structured {
    /// The matrix that is meant.
    pub meant: Exact<2>,
    /// Its stored elements, and NaNs for all that must not be read.
    pub dense: Exact<2>,
    /// The diagonals below and above the main one.
    pub reach: [usize; 2],
}

pub fn reach_of(uplo: Uplo, width: usize) -> [usize; 2] {
    if uplo == Uplo::Lower { [width, 0] } else { [0, width] }
}

pub fn is_within([below, above]: [usize; 2], i: usize, j: usize) -> bool {
    i <= j + below && j <= i + above
}

impl Structured {
    /// A triangular one is well conditioned.
    pub fn new<T: Floating>(
        trial: &mut Trial,
        kind: Kind,
        shape: [usize; 2],
        reach: [usize; 2],
    ) -> Self {
        let mut values = trial.values::<T, 2>(shape);
        if let Kind::Triangular(_) = kind {
            values /=
                Complex64::from((reach[0] + reach[1] + 1).min(shape[0]).next_power_of_two() as f64);
            values.diag_mut().mapv_inplace(|value| rounded::<T>(value + Complex64::new(-1.5, 0.7)));
        }
        let meant = Array2::from_shape_fn(shape, |(i, j)| match kind {
            Kind::Triangular(Diag::Unit) if i == j => Complex64::ONE,
            Kind::Hermitian if i == j => values[[i, j]].re.into(),
            _ if is_within(reach, i, j) => values[[i, j]],
            Kind::Symmetric if is_within(reach, j, i) => values[[j, i]],
            Kind::Hermitian if is_within(reach, j, i) => values[[j, i]].conj(),
            _ => Complex64::ZERO,
        });
        let dense = Array2::from_shape_fn(shape, |(i, j)| match kind {
            Kind::Triangular(Diag::Unit) if i == j => UNREAD,
            Kind::Hermitian if i == j => Complex64::new(values[[i, j]].re, f64::NAN),
            _ if is_within(reach, i, j) => values[[i, j]],
            _ => UNREAD,
        });
        Self { meant, dense, reach }
    }

    pub fn triangle<T: Floating>(trial: &mut Trial, kind: Kind, uplo: Uplo, n: usize) -> Self {
        Self::new::<T>(trial, kind, [n, n], reach_of(uplo, n))
    }

    pub fn band(&self, order: Order) -> Exact<2> {
        let ([below, above], (m, n)) = (self.reach, self.dense.dim());
        let mut band = Array2::from_elem(
            if order.is_row_major() { (m, below + above + 1) } else { (below + above + 1, n) },
            UNREAD,
        );
        for ((i, j), value) in
            self.dense.indexed_iter().filter(|((i, j), _)| is_within(self.reach, *i, *j))
        {
            band[if order.is_row_major() { [i, below + j - i] } else { [above + i - j, j] }] =
                *value;
        }
        band
    }

    pub fn packed(&self, order: Order) -> Exact<1> {
        pack(&self.dense, self.reach, order)
    }
}

pub fn pack<V: Copy>(dense: &Array2<V>, reach: [usize; 2], order: Order) -> Array1<V> {
    let n = dense.nrows();
    let indices =
        (0..n * n).map(|at| if order.is_row_major() { [at / n, at % n] } else { [at % n, at / n] });
    indices.filter(|[i, j]| is_within(reach, *i, *j)).map(|index| dense[index]).collect()
}
