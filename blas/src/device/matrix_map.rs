//! Elementwise combinations of general matrices. An input may be the output itself.

use super::{DeviceBlas, DeviceCoefficient, Matrix};
use omnimath_backends::Result;
use omnimath_kernels::families::blas::MatrixMap;
use omnimath_kernels::signatures::blas::MatrixMapParameters;
use omnimath_kernels::tuning;

/// Groups that cost less than compiling a kernel for a better tile would.
const FEW_GROUPS: usize = 512;

/// The sides of a tile, and the groups that it takes if each has `capacity` elements.
fn tile_for(c: &Matrix, capacity: usize, preferred_rows: usize) -> ([usize; 2], usize) {
    let ([rows, columns], items) = (c.shape(), c.items());
    let priced = |tile @ [tile_rows, tile_columns]: [usize; 2]| {
        (
            tile,
            rows.div_ceil(tile_rows)
                * columns.div_ceil(tile_columns)
                * items.div_ceil(capacity / (tile_rows * tile_columns)),
        )
    };
    let tile_columns =
        columns.next_power_of_two().min(capacity / preferred_rows.min(rows.next_power_of_two()));
    let (usual, fitted) = (
        priced([preferred_rows, capacity / preferred_rows]),
        priced([rows.next_power_of_two().min(capacity / tile_columns), tile_columns]),
    );
    if usual.1 <= FEW_GROUPS.max(fitted.1) { usual } else { fitted }
}

impl DeviceBlas<'_> {
    /// C = αA, where A may have a structure if it is one matrix.
    pub(crate) fn copy(&self, alpha: DeviceCoefficient, a: Matrix, c: Matrix) -> Result<()> {
        self.matrix_map([alpha, alpha], a, None, false, c)
    }

    /// C = αA + βB.
    pub(crate) fn add(
        &self,
        alpha_beta: [DeviceCoefficient; 2],
        a: Matrix,
        b: Matrix,
        c: Matrix,
    ) -> Result<()> {
        self.matrix_map(alpha_beta, a, Some(b), false, c)
    }

    /// C = diag(x) A.
    pub(crate) fn scale_rows(&self, a: Matrix, x: Matrix, c: Matrix) -> Result<()> {
        self.matrix_map([self.constant(1.0); 2], a, Some(x.widened(c.shape()[1])), true, c)
    }

    fn matrix_map(
        &self,
        [alpha, beta]: [DeviceCoefficient; 2],
        a: Matrix,
        b: Option<Matrix>,
        product: bool,
        c: Matrix,
    ) -> Result<()> {
        if c.shape().contains(&0) {
            return Ok(());
        }
        let has_b = b.is_some();
        let [a, b, c] =
            [a, b.unwrap_or(c), c].map(|matrix| if c.rows_fastest() { matrix } else { matrix.t() });
        let [a_transposed, b_transposed] = [a, b].map(|input| {
            input.is_general() && !input.rows_fastest() && input.geometry.strides[0] != 0
        });
        let (group_size, bytes) = (self.group_size(), self.scalar_bytes());
        // Padding can double what a tile takes of local memory.
        let room = self.call.info().local_memory_bytes / 2 / group_size;
        let items = 1 << (tuning::STREAM_BYTES.min(room) / bytes).max(1).ilog2();
        let capacity: usize = group_size * items;
        let preferred_rows = if a_transposed || b_transposed {
            1 << capacity.ilog2().div_ceil(2)
        } else {
            group_size
        };
        let ([tile_rows, tile_columns], groups) = tile_for(&c, capacity, preferred_rows);
        let kernel = MatrixMap {
            tile_rows,
            tile_columns,
            items,
            a_transposed,
            b_transposed,
            has_b,
            product,
            structured: !a.is_general(),
        };
        let parameters =
            MatrixMapParameters { a: a.read(), b: b.read(), c: c.write(), alpha, beta };
        // SAFETY: the kernel keeps to C's shape in all three.
        unsafe { self.call.launch(&kernel.variant(self.types, group_size), groups, &parameters) }
    }
}
