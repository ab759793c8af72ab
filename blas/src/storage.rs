//! Band and packed matrices.

use crate::form::{Form, InputMatrix, OutputMatrix, Storage, UNLIMITED, bandwidths_of};
use crate::{Transpose, Uplo};
use ndarray::Order;
use omnimath_backends::routine::Call;
use omnimath_backends::{Input, Matrix, Output, Result, Vector};

/// A band matrix in BLAS's band storage, over an array of any strides.
///
/// With `kl` diagonals below the main one and `ku` above, element (i, j) of an m×n matrix lies
///
/// | in | at | of an array of shape |
/// |---|---|---|
/// | `Order::ColumnMajor` | `[ku + i − j, j]` | `[kl + ku + 1, n]`, as in LAPACK and SciPy |
/// | `Order::RowMajor` | `[i, kl + j − i]` | `[m, kl + ku + 1]` |
///
/// The corners of the array that hold no element are never read.
///
/// ```
/// # use omnimath_backends::*;
/// # use omnimath_blas::{self as blas, Band};
/// # use ndarray::{array, Order};
/// # let q = Queue::new(&Device::best()?)?;
/// let diagonals = array![[0.0f32, 1.0, 1.0], [-2.0, -2.0, -2.0], [1.0, 1.0, 0.0]];
/// let laplacian = Band::new(Order::ColumnMajor, [3, 3], [1, 1], &diagonals);
/// let mut y = [0.0; 3];
/// blas::gbmv(&q, 1.0, laplacian, &[1.0, 4.0, 9.0], 0.0, &mut y)?;
/// assert_eq!(y, [2.0, 2.0, -14.0]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Band<A> {
    array: A,
    order: Order,
    extent: Extent,
    transposed: bool,
    conjugated: bool,
}

#[derive(Clone, Copy, Debug)]
enum Extent {
    Given { shape: [usize; 2], bandwidths: [usize; 2] },
    Triangle(Uplo),
}

impl<A> Band<A> {
    /// A matrix of `[m, n]` with `[kl, ku]` diagonals beside the main one.
    pub fn new(order: Order, shape: [usize; 2], diagonals: [usize; 2], array: A) -> Self {
        Self {
            array,
            order,
            extent: Extent::Given { shape, bandwidths: diagonals },
            transposed: false,
            conjugated: false,
        }
    }

    /// A square matrix with diagonals only on the `uplo` side. The array's shape gives n and k.
    pub fn triangle(order: Order, uplo: Uplo, array: A) -> Self {
        Self { array, order, extent: Extent::Triangle(uplo), transposed: false, conjugated: false }
    }

    /// Its transpose.
    pub fn t(self) -> Self {
        Self { transposed: !self.transposed, ..self }
    }

    /// Its conjugate transpose.
    pub fn adjoint(self) -> Self {
        Self { conjugated: !self.conjugated, ..self.t() }
    }

    /// Itself, its transpose or its conjugate transpose.
    pub fn op(self, trans: Transpose) -> Self {
        match trans {
            Transpose::NonTrans => self,
            Transpose::Trans => self.t(),
            Transpose::ConjTrans => self.adjoint(),
        }
    }

    pub(crate) fn source<T: Copy>(&self, call: Call) -> Result<InputMatrix<'_, T>>
    where
        A: Input<T, Matrix>,
    {
        let mut a = InputMatrix::matrix(call, "a", &self.array)?.conjugated_if(self.conjugated);
        a.form.transposed = self.order.is_row_major();
        let [diagonals, lines] = a.shape();
        let [shape, bandwidths] = match self.extent {
            Extent::Given { shape, bandwidths } => [shape, bandwidths],
            Extent::Triangle(uplo) => {
                [[lines; 2], bandwidths_of(uplo, diagonals.saturating_sub(1))]
            }
        }
        .map(|pair| a.form.oriented(pair));
        a.expect(call, [bandwidths[0].saturating_add(bandwidths[1]).saturating_add(1), shape[1]])?;
        if a.form.transposed {
            a.array = a.array.t();
        }
        a.form = Form { storage: Storage::Band, shape, bandwidths, ..a.form };
        Ok(if self.transposed { a.t() } else { a })
    }
}

/// One triangle of an n×n matrix in a vector of n(n + 1) / 2 elements: column after column in
/// `Order::ColumnMajor`, or row after row in `Order::RowMajor`.
///
/// ```
/// # use omnimath_backends::*;
/// # use omnimath_blas::{self as blas, Packed, Uplo};
/// # use ndarray::Order;
/// # let q = Queue::new(&Device::best()?)?;
/// let mut triangle = [0.0f32; 3];
/// blas::spr(&q, 1.0, &[2.0, 3.0], Packed::new(Order::RowMajor, Uplo::Upper, &mut triangle))?;
/// assert_eq!(triangle, [4.0, 6.0, 9.0]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Packed<A> {
    array: A,
    order: Order,
    uplo: Uplo,
    conjugated: bool,
}

impl<A> Packed<A> {
    /// The array's length gives n.
    pub fn new(order: Order, uplo: Uplo, array: A) -> Self {
        Self { array, order, uplo, conjugated: false }
    }

    /// Its transpose.
    pub fn t(self) -> Self {
        Self { order: self.order.transpose(), uplo: self.uplo.t(), ..self }
    }

    /// Its conjugate transpose, as an input.
    pub fn adjoint(self) -> Self {
        Self { conjugated: !self.conjugated, ..self.t() }
    }

    /// Itself, its transpose or its conjugate transpose.
    pub fn op(self, trans: Transpose) -> Self {
        match trans {
            Transpose::NonTrans => self,
            Transpose::Trans => self.t(),
            Transpose::ConjTrans => self.adjoint(),
        }
    }

    pub(crate) fn source<T: Copy>(&self, call: Call) -> Result<InputMatrix<'_, T>>
    where
        A: Input<T, Vector>,
    {
        let a = InputMatrix::vector(call, "a", &self.array)?.conjugated_if(self.conjugated);
        Ok(InputMatrix { form: unpacked(call, self.order, self.uplo, a.form)?, ..a })
    }

    pub(crate) fn target<T>(&mut self, call: Call) -> Result<OutputMatrix<'_, T>>
    where
        A: Output<T, Vector>,
    {
        if self.conjugated {
            return Err(call.invalid("a", "an output cannot be conjugated"));
        }
        let a = OutputMatrix::vector(call, "a", &mut self.array)?;
        Ok(OutputMatrix { form: unpacked(call, self.order, self.uplo, a.form)?, ..a })
    }
}

fn unpacked(call: Call, order: Order, uplo: Uplo, vector: Form) -> Result<Form> {
    let length = vector.shape[0];
    let n = (2 * length).isqrt();
    if n * (n + 1) / 2 != length {
        return Err(
            call.invalid("a", format!("it has {length} elements, which is n(n + 1) / 2 for no n"))
        );
    }
    let transposed = order.is_row_major();
    let bandwidths = bandwidths_of(if transposed { uplo.t() } else { uplo }, UNLIMITED);
    Ok(Form { storage: Storage::Packed, shape: [n, n], bandwidths, transposed, ..vector })
}
