//! A long band with one right-hand side leaves a device idle, as each row waits for the one before. But
//! many bands soon forget where they started, so overlapping pieces can be solved side by side.

use super::{Lowering, Matrix, Weight};
use omnimath_backends::Result;
use omnimath_backends::routine::{Argument, Place};
use omnimath_kernels::families::blas::Settle;
use omnimath_kernels::tuning;

/// As in mail.h.
const SETTLED_STEP: usize = 64;

impl Lowering<'_> {
    /// Solves nearly all of B = αA⁻¹B and says so in `mail`, if that is worth trying and the pieces
    /// agree. Otherwise B stays as it is. A is a lower triangle.
    pub(super) fn try_drafts(
        &self,
        alpha: Weight,
        a: Matrix,
        b: Matrix,
        mail: Place,
    ) -> Result<()> {
        let ([order, width], below) = (b.shape(), a.geometry.reach[0] as usize);
        if !a.is_banded() || below == 0 || width * b.items() > 1 {
            return Ok(());
        }
        let Some(lead) = tuning::draft_lead(order, below) else { return Ok(()) };
        let lead = lead.next_multiple_of(SETTLED_STEP);
        let (count, [down, across]) = (order / lead - 1, a.geometry.strides);
        let step = |stride: i64| lead as isize * stride as isize;
        let corners = a.block(0..2 * lead, 0..2 * lead).repeated(count, step(down + across));
        let pieces = b.rows(0..2 * lead).repeated(count, step(b.geometry.strides[0]));
        let scratch = self.scratch(2 * lead * count)?;
        let drafts = pieces.dense_like(scratch.start(), true);
        self.copy(self.constant(1.0), pieces, drafts)?;
        self.solve(alpha, corners, drafts)?;

        let group_size = self.group_size();
        let variant = Settle {}.variant(self.types, group_size);
        for (adopting, rows) in [(0u32, (count - 1) * below), (1, (count + 1) * lead)] {
            #[rustfmt::skip]
            let arguments = [
                a.describe(), a.read(), b.describe(), b.write(), drafts.read(),
                Argument::size(count), Argument::size(lead), Argument::value(adopting), mail.write(),
            ];
            // SAFETY: these are the parameters of settle.c. The drafts cover rows of the system, and
            // a lead is longer than the band is wide.
            unsafe { self.call.launch(&variant, rows.div_ceil(group_size), &arguments) }?;
        }
        Ok(())
    }
}
