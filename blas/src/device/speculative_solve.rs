//! A speculative partitioned solve. A long band with one right-hand side leaves a device idle, as each
//! row waits for the one before. But the influence of early rows often decays, so overlapping pieces are
//! solved in parallel, and kept if they agree where they meet.

use super::{DeviceBlas, DeviceCoefficient, Matrix};
use omnimath_backends::Result;
use omnimath_backends::routine::Place;
use omnimath_kernels::families::blas::VerifySpeculation;
use omnimath_kernels::signatures::blas::{COMMIT_STEP, VerifySpeculationParameters};
use omnimath_kernels::tuning;

impl DeviceBlas<'_> {
    /// Solves nearly all of B = αA⁻¹B and says so in `flags`, if that is worth trying and the pieces
    /// agree. Otherwise B stays as it is. A is a lower triangle.
    pub(super) fn solve_speculatively(
        &self,
        alpha: DeviceCoefficient,
        a: Matrix,
        b: Matrix,
        flags: Place,
    ) -> Result<()> {
        let ([order, width], below) = (b.shape(), a.geometry.bandwidths[0] as usize);
        if !a.is_banded() || below == 0 || width * b.items() > 1 {
            return Ok(());
        }
        let Some(overlap) = tuning::speculative_overlap(order, below) else { return Ok(()) };
        let overlap = overlap.next_multiple_of(COMMIT_STEP);
        let (count, [down, across]) = (order / overlap - 1, a.geometry.strides);
        let step = |stride: i64| overlap as isize * stride as isize;
        let corners = a.block(0..2 * overlap, 0..2 * overlap).repeated(count, step(down + across));
        let right_sides = b.rows(0..2 * overlap).repeated(count, step(b.geometry.strides[0]));
        let scratch = self.scratch(2 * overlap * count)?;
        let pieces = right_sides.dense_like(scratch.start(), true);
        self.copy(self.constant(1.0), right_sides, pieces)?;
        self.trsm(alpha, corners, pieces)?;

        let group_size = self.group_size();
        let kernel = VerifySpeculation {}.variant(self.types, group_size);
        for (committing, rows) in [(false, (count - 1) * below), (true, (count + 1) * overlap)] {
            let parameters = VerifySpeculationParameters {
                a: a.read(),
                b: b.write(),
                pieces: pieces.origin.read(),
                count,
                overlap,
                committing,
                flags: flags.write(),
            };
            // SAFETY: the pieces cover rows of the system, and the overlap is longer than the band is wide.
            unsafe { self.call.launch(&kernel, rows.div_ceil(group_size), &parameters) }?;
        }
        Ok(())
    }
}
