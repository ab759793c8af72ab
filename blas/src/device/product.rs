//! Sends a product to the kernel that suits it. A large triangular or symmetric operand is halved
//! until most of the work is general.

use super::{DeviceBlas, DeviceCoefficient, Matrix, pieces};
use omnimath_backends::Result;
use omnimath_kernels::{Precision, Types, tuning};
use std::ops::Range;

/// A square matrix in two, with the block of its stored triangle that lies between the halves.
pub(super) struct Halves<'a> {
    /// The rows of that block, and its columns.
    pub receiving: Range<usize>,
    pub giving: Range<usize>,
    pub between: Matrix<'a>,
}

impl<'a> Halves<'a> {
    /// `None` if `a`, applied to `columns`, is best left whole, as it is up to the order `leaf`.
    pub fn of(a: Matrix<'a>, columns: usize, leaf: usize) -> Option<Self> {
        let order = a.shape()[0];
        if a.is_general() || order <= leaf || columns <= tuning::FEW_COLUMNS {
            return None;
        }
        let middle = (order / 2).next_multiple_of(leaf.min(tuning::LEAF_ORDER));
        let (receiving, giving) =
            if a.is_lower() { (middle..order, 0..middle) } else { (0..middle, middle..order) };
        Some(Self { between: a.block(receiving.clone(), giving.clone()), receiving, giving })
    }

    /// The rows of `b` that the block between adds to, and those that it multiplies.
    pub fn rows_of<'b>(&self, b: Matrix<'b>) -> [Matrix<'b>; 2] {
        [b.rows(self.receiving.clone()), b.rows(self.giving.clone())]
    }

    /// The blocks on the diagonal, in the same order.
    pub fn corners_of<'b>(&self, a: Matrix<'b>) -> [Matrix<'b>; 2] {
        [&self.receiving, &self.giving].map(|half| a.block(half.clone(), half.clone()))
    }
}

impl DeviceBlas<'_> {
    /// Whether a structured operand would be made into splits, which takes any structure in its stride.
    fn packs(&self, columns: usize) -> bool {
        self.split_format().is_some() && columns >= tuning::LEAF_ORDER
    }

    /// Whether it pays to write a structured operand out, so that faster kernels can take it.
    fn writes_out(&self, a: &Matrix, columns: usize) -> bool {
        let (order, is_double) = (a.shape()[0], self.types.scalar.precision() == Precision::Double);
        let has_faster =
            a.is_mirrored() || (is_double && self.call.info().profile.f64_mma.is_some());
        let is_vectorisable = self.packs(columns) && order >= 4 * tuning::LEAF_ORDER;
        has_faster
            && !is_vectorisable
            && columns > tuning::FEW_COLUMNS
            && order >= tuning::LEAF_ORDER / 2
    }

    /// A copy of a leaf takes up to a third of the large workspace.
    fn leaf_order(&self, a: &Matrix, columns: usize) -> usize {
        match self.large_workspace() / 3 {
            room if self.writes_out(a, columns) => room.isqrt().max(1),
            room if self.packs(columns) => (room / 2).isqrt().max(1),
            _ => tuning::LEAF_ORDER,
        }
    }

    /// C = αAB + βC, where B is general, and A or C is too.
    pub fn product(
        &self,
        alpha_beta @ [alpha, _]: [DeviceCoefficient; 2],
        a: Matrix,
        b: Matrix,
        c: Matrix,
    ) -> Result<()> {
        let [m, n] = c.shape();
        if (m == 1 || n == 1)
            && c.items() == 1
            && c.is_general()
            && self.types == Types::uniform(self.types.scalar)
        {
            if n == 1 {
                return self.matvec(alpha_beta, a, b, c);
            } else if a.is_general() {
                return self.matvec(alpha_beta, b.t(), a.t(), c.t());
            }
        }
        if a.is_general() {
            return self.gemm(alpha_beta, a, b, c, None);
        }
        let Some(halves) = Halves::of(a, n, self.leaf_order(&a, n)) else {
            if !self.writes_out(&a, n) {
                return self.gemm(alpha_beta, a, b, c, None);
            }
            let scratch = self.scratch(m * m)?;
            let mut full = a.dense_like(scratch.start(), true);
            self.copy(self.constant(1.0), a, full)?;
            if !a.is_mirrored() {
                full.geometry.bandwidths = a.geometry.bandwidths;
            }
            return self.gemm(alpha_beta, full, b, c, None);
        };
        let (corners, b, c, adding) = (
            halves.corners_of(a),
            halves.rows_of(b),
            halves.rows_of(c),
            [alpha, self.constant(1.0)],
        );
        (0..2).try_for_each(|half| self.product(alpha_beta, corners[half], b[half], c[half]))?;
        self.gemm(adding, halves.between, b[1], c[0], None)?;
        if a.is_mirrored() {
            self.gemm(
                adding,
                halves.between.t().conjugated_if(a.is_hermitian()),
                b[0],
                c[1],
                None,
            )?;
        }
        Ok(())
    }

    /// B = αAB for one triangular A.
    pub fn trmm(&self, alpha: DeviceCoefficient, a: Matrix, b: Matrix) -> Result<()> {
        let Some(halves) = Halves::of(a, b.shape()[1], self.leaf_order(&a, b.shape()[1])) else {
            return self.by_panels(b, |columns, copy| {
                self.product([alpha, self.constant(0.0)], a, copy, b.columns(columns))
            });
        };
        let (corners, b) = (halves.corners_of(a), halves.rows_of(b));
        self.trmm(alpha, corners[0], b[0])?;
        self.gemm([alpha, self.constant(1.0)], halves.between, b[1], b[0], None)?;
        self.trmm(alpha, corners[1], b[1])
    }

    /// Runs `work` on a copy of each panel of the columns of one matrix.
    pub(super) fn by_panels(
        &self,
        matrix: Matrix,
        work: impl Fn(Range<usize>, Matrix) -> Result<()>,
    ) -> Result<()> {
        let [rows, columns] = matrix.shape();
        // Only a wide panel keeps a tall product efficient.
        let room =
            if rows > tuning::LEAF_ORDER { self.large_workspace() / 2 } else { self.workspace() };
        let width = (room / rows).clamp(1, columns);
        let scratch = self.scratch(rows * width)?;
        pieces(columns, width).try_for_each(|columns| {
            let panel = matrix.columns(columns.clone());
            let copy = panel.dense_like(scratch.start(), panel.rows_fastest());
            self.copy(self.constant(1.0), panel, copy)?;
            work(columns, copy)
        })
    }
}
