//! The general product's launches.

use super::tiling::{Problem, Tiling, local_bytes};
use super::{Lowering, Matrix, Weight};
use omnimath_backends::Result;
use omnimath_backends::routine::{Argument, Place};
use omnimath_kernels::families::blas::{Gemm, GemmCombine, GemmF64Mma};
use omnimath_kernels::{Format, Types, Variant, tuning};

/// Whether lines along the denser axis can be read 16 bytes at a time.
#[inline]
fn is_packed(matrix: &Matrix) -> bool {
    let (along, strides) = (usize::from(!matrix.rows_fastest()), matrix.geometry.strides);
    let is_aligned = |stride: i64| matrix.origin.is_aligned_at(stride as isize);
    matrix.origin.is_packed(strides[along] as isize)
        && is_aligned(strides[1 - along])
        && is_aligned(matrix.geometry.item_stride)
}

/// `b` is n by k.
#[inline]
fn variant(problem: &Problem, tiling: &Tiling, types: Types, a: &Matrix, b: &Matrix) -> Variant {
    let (tile, [a_k_fastest, b_k_fastest]) = (&tiling.tile, problem.k_fastest);
    let ([tile_m, tile_n, tile_k], [part_m, part_n], residency) =
        (tile.size, tile.part, tile.residency);
    let variant = if tile.stages == 0 {
        let structured = usize::from(!a.is_general()) + 2 * usize::from(!b.is_general());
        Gemm {
            tile_m,
            tile_n,
            tile_k,
            residency,
            a_k_fastest,
            b_k_fastest,
            item_m: part_m,
            item_n: part_n,
            stack: tile.stack,
            structured,
        }
        .variant(types, tile.group_size)
    } else {
        let is_complex = types.scalar.is_complex();
        let mma_k = match problem.tensor_cores {
            Some(90..) if is_complex => 4,
            Some(90..) => 8,
            _ => 0,
        };
        let [a_pairs, b_pairs] = [a, b].map(|matrix| !is_complex && is_packed(matrix));
        GemmF64Mma {
            tile_m,
            tile_n,
            tile_k,
            residency,
            a_k_fastest,
            b_k_fastest,
            warp_m: part_m,
            warp_n: part_n,
            stages: tile.stages,
            mma_k,
            a_pairs,
            b_pairs,
        }
        .variant(types, tile.group_size)
    };
    variant.with_dynamic_local_bytes(local_bytes(tile, problem))
}

impl Lowering<'_> {
    /// C = αAB + βC + bias, where at most one of A, B and C has a structure, and all are dense.
    pub(crate) fn gemm(
        &self,
        weights: [Weight; 2],
        a: Matrix,
        b: Matrix,
        c: Matrix,
        bias: Option<Matrix>,
    ) -> Result<()> {
        // Kernels store along columns, so a row-major product is computed as its transpose.
        let (a, b, c, bias) = if c.rows_fastest() {
            (a, b.t(), c, bias)
        } else {
            (b.t(), a, c.t(), bias.map(Matrix::t))
        };
        let [m, n] = c.shape();
        let problem = Problem::new(
            self.call.info(),
            self.types,
            [m, n, a.shape()[1]],
            c.items(),
            [&a, &b].map(|factor| !factor.rows_fastest()),
        )
        .structured(!a.is_general() || !b.is_general(), !c.is_general());
        let tiling = Tiling::of(&problem).ok_or_else(|| {
            self.call.unsupported("its work-groups or local memory are too small")
        })?;
        let multiply = |types, [alpha, beta]: [Weight; 2], c: &Matrix, bias| {
            let [bias, bias_strides] = bias_arguments(bias);
            #[rustfmt::skip]
            let arguments = [
                a.describe(), a.read(), b.describe(), b.read(), Argument::size(tiling.k_chunk),
                c.describe(), c.write(), alpha[0], alpha[1], beta[0], beta[1], bias, bias_strides,
            ];
            // SAFETY: these are GEMM_PARAMETERS, and `c` has room for a batch for each split.
            unsafe {
                self.call.launch(
                    &variant(&problem, &tiling, types, &a, &b),
                    tiling.groups,
                    &arguments,
                )
            }
        };
        if tiling.splits == 1 {
            return multiply(self.types, weights, &c, bias);
        }
        let term = if self.types.input.is_integer() { Format::I32 } else { self.types.scalar };
        let scratch =
            self.call.scratch((m * n * c.items()).saturating_mul(tiling.splits), term.bytes())?;
        let mut partials = c.dense_like(scratch.start(), true);
        partials.geometry.reach = c.geometry.reach;
        multiply(
            Types { output: term, ..self.types },
            [self.constant(1.0), self.constant(0.0)],
            &partials,
            None,
        )?;
        self.combine(weights, scratch.start(), tiling.splits, c, bias)
    }

    /// C = α(the sum of `count` dense column-major batches like it) + βC + bias.
    pub(super) fn combine(
        &self,
        [alpha, beta]: [Weight; 2],
        partials: Place,
        count: usize,
        c: Matrix,
        bias: Option<Matrix>,
    ) -> Result<()> {
        let (elements, group_size) = (c.shape()[0] * c.shape()[1] * c.items(), self.group_size());
        let filling = self.call.info().compute_units * tuning::COMBINE_GROUPS_PER_UNIT * group_size
            / elements;
        let lanes = 1usize << filling.min(count / 4).clamp(1, group_size / 8).ilog2();
        let [bias, bias_strides] = bias_arguments(bias);
        #[rustfmt::skip]
        let arguments = [
            partials.read(), Argument::value(count as u32), Argument::value(lanes as u32),
            c.describe(), c.write(), alpha[0], alpha[1], beta[0], beta[1], bias, bias_strides,
        ];
        // SAFETY: these are the parameters of combine.c, which keeps to the elements of each.
        unsafe {
            self.call.launch(
                &GemmCombine {}.variant(self.types, group_size),
                (elements * lanes).div_ceil(group_size),
                &arguments,
            )
        }
    }
}

#[inline]
fn bias_arguments(bias: Option<Matrix<'_>>) -> [Argument<'_>; 2] {
    bias.map_or([Argument::NULL, Argument::value([0i64; 2])], |bias| {
        [bias.read(), Argument::value(bias.geometry.strides)]
    })
}
