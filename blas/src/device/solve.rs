//! Triangular systems.

use super::product::Halves;
use super::{DeviceBlas, DeviceCoefficient, Matrix};
use omnimath_backends::routine::Write;
use omnimath_backends::{Capabilities, Result};
use omnimath_kernels::families::blas::Solve;
use omnimath_kernels::signatures::blas::{FLAGS_HEADER, SolveParameters};
use omnimath_kernels::tuning;

/// The local memory of solve.c, in scalars.
fn local_scalars(kernel: &Solve, group_size: usize) -> usize {
    let Solve { block, columns, team, chained, .. } = *kernel;
    group_size / team * ((block + columns) * (block + 1) + 2 * block)
        + usize::from(chained) * (block * columns + 1)
}

impl DeviceBlas<'_> {
    /// B = αA⁻¹B.
    pub fn trsm(&self, alpha: DeviceCoefficient, a: Matrix, b: Matrix) -> Result<()> {
        self.solve_by_halves(alpha, false, a, b)
    }

    /// C = αA⁻¹B + βC, for one matrix.
    pub(crate) fn solve_into(
        &self,
        [alpha, beta]: [DeviceCoefficient; 2],
        a: Matrix,
        b: Matrix,
        c: Matrix,
    ) -> Result<()> {
        self.by_panels(b, |columns, copy| {
            self.trsm(alpha, a, copy)?;
            let c = c.columns(columns);
            self.add([self.constant(1.0), beta], copy, c, c)
        })
    }

    /// B `is_scaled` if α has been applied to it.
    fn solve_by_halves(
        &self,
        alpha: DeviceCoefficient,
        is_scaled: bool,
        a: Matrix,
        b: Matrix,
    ) -> Result<()> {
        let Some(halves) =
            Halves::of(a, b.shape()[1], tuning::solve_leaf(b.shape()[1] * b.items()))
        else {
            return self.substitute(alpha, is_scaled, a, b);
        };
        let (corners, b) = (halves.corners_of(a), halves.rows_of(b));
        self.solve_by_halves(alpha, is_scaled, corners[1], b[1])?;
        self.gemm(
            [self.constant(-1.0), if is_scaled { self.constant(1.0) } else { alpha }],
            halves.between,
            b[1],
            b[0],
            None,
        )?;
        self.solve_by_halves(alpha, true, corners[0], b[0])
    }

    /// The kernel with the largest block that fits the device, and its group size.
    fn fitting_solve(&self, a: &Matrix, b: &Matrix) -> Option<(Solve, usize)> {
        let (info, [order, width]) = (self.call.info(), b.shape());
        let largest = order.next_power_of_two().clamp(4, tuning::solve_block(self.types.scalar));
        let shapes = (2..=largest.ilog2()).rev().flat_map(|log| {
            let shape = tuning::solve_shape(
                1 << log,
                order,
                width,
                b.items() * width < info.compute_units * 32,
            );
            [shape.group_size, shape.team]
                .map(|group_size| (1 << log, shape, info.fitting_group_size(group_size)))
        });
        let mut kernels = shapes.map(|(block, shape, group_size)| {
            let kernel = Solve {
                block,
                columns: shape.columns,
                team: shape.team.min(group_size),
                chained: order > block,
                banded: a.is_banded(),
                a_rows_fastest: a.rows_fastest(),
                b_rows_fastest: b.rows_fastest(),
                packed_storage: a.has_packed_storage(),
            };
            (kernel, group_size)
        });
        kernels.find(|(kernel, group_size)| {
            local_scalars(kernel, *group_size) * self.scalar_bytes() <= info.local_memory_bytes
        })
    }

    fn substitute(
        &self,
        alpha: DeviceCoefficient,
        is_scaled: bool,
        a: Matrix,
        b: Matrix,
    ) -> Result<()> {
        let (a, b) = if a.is_lower() { (a, b) } else { (a.reversed(), b.reversed()) };
        let (kernel, group_size) = self
            .fitting_solve(&a, &b)
            .ok_or_else(|| self.call.unsupported("its local memory is too small"))?;
        let variant = kernel
            .variant(self.types, group_size)
            .with_dynamic_local_bytes(local_scalars(&kernel, group_size) * self.scalar_bytes());
        let (blocks, chains) = (
            b.shape()[0].div_ceil(kernel.block),
            b.shape()[1].div_ceil(kernel.columns) * b.items(),
        );
        let launch = |groups, first_block: usize, flags: Write| {
            let first_block = first_block as u32;
            let parameters =
                SolveParameters { a: a.read(), b: b.write(), alpha, is_scaled, first_block, flags };
            // SAFETY: the kernel keeps to the stored elements, and to the words of the flags.
            unsafe { self.call.launch(&variant, groups, &parameters) }
        };
        let scalar_words =
            (self.scalar_bytes() / 4) + 1 + usize::from(self.types.scalar.is_complex());
        let words = FLAGS_HEADER + chains * blocks * kernel.block * kernel.columns * scalar_words;
        let info = self.call.info();
        // Where many chains fill the device, a launch for each block costs nothing.
        let is_worth_it = chains < 2 * info.compute_units || blocks > 8;
        let has_room = chains == 1 || 4 * words <= info.workspace_bytes;
        if kernel.chained && is_worth_it && has_room && info.has(Capabilities::GROUP_PROGRESS) {
            let flags = self.call.zeroed_words(words)?;
            if !is_scaled {
                self.solve_speculatively(alpha, a, b, flags.start())?;
            }
            return launch(chains * blocks, 0, flags.start().write());
        }
        (0..blocks).try_for_each(|block| {
            launch(chains.div_ceil(group_size / kernel.team), block, Write::NULL)
        })
    }
}
