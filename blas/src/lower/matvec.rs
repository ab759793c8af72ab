//! Products of one matrix with one vector.

use super::shares::Lines;
use super::{Lowering, Matrix, Weight};
use omnimath_backends::Result;
use omnimath_backends::routine::Argument;
use omnimath_kernels::families::blas::{Matvec, SymmetricMatvec};
use omnimath_kernels::tuning;

impl Lowering<'_> {
    /// y = αAx + βy.
    pub(super) fn matvec(
        &self,
        weights @ [alpha, beta]: [Weight; 2],
        a: Matrix,
        x: Matrix,
        y: Matrix,
    ) -> Result<()> {
        let [rows, columns] = a.shape();
        if rows >= tuning::READ_ONCE_ORDER && a.is_mirrored() && !a.is_banded() {
            let (group_size, batch) =
                (self.group_size(), tuning::STREAM_BYTES / self.scalar_bytes());
            if (batch + 3) * group_size * self.scalar_bytes() <= self.call.info().local_memory_bytes
            {
                return self.read_once(weights, batch, a, x, y);
            }
        }
        let (fastest, [below, above]) = (rows > 1 && a.rows_fastest(), a.geometry.reach);
        let mut lines = Lines {
            count: rows,
            length: columns,
            fastest,
            groups_per_unit: if a.is_general() || a.is_mirrored() || a.is_banded() {
                tuning::REDUCE_GROUPS_PER_UNIT
            } else {
                tuning::RAGGED_GROUPS_PER_UNIT
            },
        };
        let mut run = if fastest { tuning::REDUCE_ACROSS_BYTES / self.scalar_bytes() } else { 1 };
        if a.is_banded() {
            let width = (below + above) as usize * (1 + usize::from(a.is_mirrored())) + 1;
            // The rows of a narrow band share their cache lines anyway.
            run = if width < 4 * run { 1 } else { run };
            lines.length = columns.min(width + run - 1);
        }
        let shares = self.share_out(&lines);
        let kernel = Matvec {
            across: shares.across,
            lines_fastest: fastest,
            batch: shares.batch,
            split: shares.splits > 1,
            structured: usize::from(!a.is_general()) + usize::from(a.is_mirrored()),
            curved: a.is_curved(),
        };
        #[rustfmt::skip]
        let arguments = [
            a.describe(), a.read(), x.describe(), x.read(), y.describe(), y.write(),
            alpha[0], alpha[1], beta[0], beta[1], Argument::stride(-(run as isize)),
        ];
        // SAFETY: these are the parameters of matvec.c, which keeps to the stored elements.
        unsafe {
            self.launch_shared(&kernel.variant(self.types, self.group_size()), &shares, arguments)
        }
    }

    fn read_once(
        &self,
        weights: [Weight; 2],
        batch: usize,
        a: Matrix,
        x: Matrix,
        y: Matrix,
    ) -> Result<()> {
        let a = if a.rows_fastest() { a } else { a.t().conjugated_if(a.is_hermitian()) };
        let tiles = a.shape()[0].div_ceil(self.group_size());
        let partials = self.scratch((tiles + 1) * a.shape()[0])?;
        let variant =
            SymmetricMatvec { batch, curved: a.is_curved() }.variant(self.types, self.group_size());
        let arguments = [a.describe(), a.read(), x.describe(), x.read(), partials.start().write()];
        // SAFETY: these are the parameters of symmetric_matvec.c, with its `tiles + 1` vectors.
        unsafe { self.call.launch(&variant, tiles * tiles, &arguments) }?;
        self.combine(weights, (partials.start(), tiles + 1), false, y, None)
    }
}
