//! The choices that oneMKL passes as enums, where a view cannot carry them.

/// Which triangle of a matrix holds its elements. The other is never read or written.
///
/// It refers to the view as it is passed: the upper triangle of `a` is the lower one of `a.t()`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Uplo {
    /// On and above the diagonal.
    Upper,
    /// On and below the diagonal.
    Lower,
}

impl Uplo {
    /// The same triangle in the transpose.
    pub fn t(self) -> Self {
        if self == Self::Upper { Self::Lower } else { Self::Upper }
    }

    /// The same triangle in [`op(trans, a)`](crate::op()).
    pub fn op(self, trans: Transpose) -> Self {
        if trans == Transpose::NonTrans { self } else { self.t() }
    }
}

/// What lies on the diagonal of a triangular matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Diag {
    /// The stored elements.
    NonUnit,
    /// Ones. The stored elements are not read.
    Unit,
}

/// The side from which the square or diagonal matrix multiplies the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// AB.
    Left,
    /// BA.
    Right,
}

/// What [`op`](crate::op()) or [`imatcopy`](crate::imatcopy()) does to a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transpose {
    /// A.
    NonTrans,
    /// Aᵀ.
    Trans,
    /// Aᴴ.
    ConjTrans,
}

/// How [`gemm_bias`](crate::gemm_bias) spreads its offsets over C.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offset {
    /// One value for every element.
    Fix,
    /// One column of m values, added to each column.
    Column,
    /// One row of n values, added to each row.
    Row,
}

/// The position of a vector's first element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IndexBase {
    /// As in Rust.
    Zero,
    /// As in Fortran.
    One,
}
