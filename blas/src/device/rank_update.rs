//! Updates of rank one and two.

use super::{DeviceBlas, DeviceCoefficient, Matrix};
use omnimath_backends::Result;
use omnimath_kernels::families::blas::RankUpdate;
use omnimath_kernels::signatures::blas::RankUpdateParameters;
use omnimath_kernels::tuning;

impl DeviceBlas<'_> {
    /// A += αxyᵀ, and the mirror image of that if `two_sided`.
    pub(crate) fn rank_update(
        &self,
        alpha: DeviceCoefficient,
        x: Matrix,
        y: Matrix,
        two_sided: bool,
        a: Matrix,
    ) -> Result<()> {
        let (x, y, a) = if a.rows_fastest() { (x, y, a) } else { (y, x, a.t()) };
        let ([rows, columns], group_size) = (a.shape(), self.group_size());
        let items = tuning::STREAM_BYTES / self.scalar_bytes();
        let tile_rows = match rows {
            ..=8 if columns > group_size => 4,
            ..512 => 32,
            _ => group_size,
        };
        let groups = rows.div_ceil(tile_rows) * columns.div_ceil(group_size / tile_rows * items);
        let variant =
            RankUpdate { tile_rows, items, two_sided, packed_storage: a.has_packed_storage() }
                .variant(self.types, group_size);
        let parameters = RankUpdateParameters { a: a.write(), x: x.read(), y: y.read(), alpha };
        // SAFETY: the kernel keeps to the stored elements.
        unsafe { self.call.launch(&variant, groups, &parameters) }
    }
}
