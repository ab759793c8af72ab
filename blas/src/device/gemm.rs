//! The general product's launches.

use super::tiling::{Problem, Tiling, local_bytes, store_passes};
use super::{DeviceBlas, DeviceCoefficient, Matrix};
use omnimath_backends::routine::Place;
use omnimath_backends::{ComputeMode, F64Mma, Result};
use omnimath_kernels::families::blas::{Gemm, GemmCombine, GemmF64Mma};
use omnimath_kernels::signatures::gemm::*;
use omnimath_kernels::{Format, Kernel, Types, tuning};
use std::ops::Range;

/// Any of the kernels that compute tiles of a product.
pub(super) type GemmKernel = Kernel<GemmParameters<'static, ()>>;

/// C = αABᵀ + βC + bias as the kernels take it, with C densest down its columns.
#[derive(Clone, Copy)]
pub(super) struct Product<'a> {
    pub types: Types,
    pub alpha_beta: [DeviceCoefficient<'a>; 2],
    pub a: Matrix<'a>,
    pub b: Matrix<'a>,
    pub c: Matrix<'a>,
    pub bias: Option<Matrix<'a>>,
    /// The depth between two steps of Kahan's summation, or zero for plain sums.
    pub compensation_interval: usize,
}

impl Product<'_> {
    #[inline]
    pub fn shape(&self) -> [usize; 3] {
        [self.a.shape()[0], self.b.shape()[0], self.a.shape()[1]]
    }

    /// What makes a block of C. An operand that is cut must be general.
    pub fn block(&self, rows: Range<usize>, columns: Range<usize>) -> Self {
        let [m, n, _] = self.shape();
        Self {
            a: if rows.len() < m { self.a.rows(rows.clone()) } else { self.a },
            b: if columns.len() < n { self.b.rows(columns.clone()) } else { self.b },
            bias: self.bias.map(|bias| bias.block(rows.clone(), columns.clone())),
            c: self.c.block(rows, columns),
            ..*self
        }
    }

    #[inline]
    pub fn parameters(&self, k_chunk: usize) -> GemmParameters<'_, Place<'_>> {
        let epilogue = epilogue(self.alpha_beta, &self.c, self.bias.as_ref());
        GemmParameters { a: self.a.read(), b: self.b.read(), k_chunk, epilogue }
    }

    #[inline]
    pub fn variant(&self, problem: &Problem, tiling: &Tiling, is_fallback: bool) -> GemmKernel {
        let (tile, [a_k_fastest, b_k_fastest]) = (&tiling.tile, problem.k_fastest);
        let ([tile_m, tile_n, tile_k], [part_m, part_n], occupancy) =
            (tile.size, tile.part, tile.occupancy);
        let variant = if tile.stages == 0 {
            let structured =
                usize::from(!self.a.is_general()) + 2 * usize::from(!self.b.is_general());
            Gemm {
                tile_m,
                tile_n,
                tile_k,
                occupancy,
                a_k_fastest,
                b_k_fastest,
                item_m: part_m,
                item_n: part_n,
                stack: tile.stack,
                structured,
                is_fallback,
                compensation_interval: self.compensation_interval,
                store_passes: store_passes(tile, problem),
            }
            .variant(self.types, tile.group_size)
        } else {
            let is_complex = self.types.scalar.is_complex();
            let mma_k = match problem.f64_mma {
                Some(F64Mma::M16N8) if is_complex => 4,
                Some(F64Mma::M16N8) => 8,
                _ => 0,
            };
            let [a_pairs, b_pairs] =
                [&self.a, &self.b].map(|matrix| !is_complex && matrix.has_vectorisable_lines());
            GemmF64Mma {
                tile_m,
                tile_n,
                tile_k,
                occupancy,
                a_k_fastest,
                b_k_fastest,
                warp_m: part_m,
                warp_n: part_n,
                stages: tile.stages,
                mma_k,
                a_pairs,
                b_pairs,
                structured: !self.a.is_general() || !self.b.is_general(),
                compensation_interval: self.compensation_interval,
            }
            .variant(self.types, tile.group_size)
        };
        variant.with_dynamic_local_bytes(local_bytes(tile, problem))
    }
}

impl DeviceBlas<'_> {
    /// C = αAB + βC + bias, where at most one of A, B and C has a structure, and all are dense.
    #[inline]
    pub(crate) fn gemm(
        &self,
        alpha_beta: [DeviceCoefficient; 2],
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
        self.multiply(&Product {
            types: self.types,
            alpha_beta,
            a,
            b,
            c,
            bias,
            compensation_interval: 0,
        })
    }

    /// A triangle of C = ZᵀZ for a real Z, by Kahan's summation.
    pub(crate) fn gram(&self, z: Matrix, compensation_interval: usize, c: Matrix) -> Result<()> {
        self.multiply(&Product {
            types: self.types,
            alpha_beta: [self.constant(1.0), self.constant(0.0)],
            a: z.t(),
            b: z.t(),
            c: if c.rows_fastest() { c } else { c.t() },
            bias: None,
            compensation_interval,
        })
    }

    #[inline]
    pub(super) fn problem(&self, product: &Product) -> Problem {
        let Product { a, b, c, .. } = product;
        Problem::new(
            self.call.info(),
            self.types,
            product.shape(),
            c.items(),
            [!a.rows_fastest(), !b.rows_fastest()],
        )
        .structured(!a.is_written_out || !b.is_written_out, !c.is_general())
        .compensated(product.compensation_interval > 0)
    }

    pub(super) fn multiply(&self, product: &Product) -> Result<()> {
        let problem = self.problem(product);
        let tiling = Tiling::of(&problem).ok_or_else(|| {
            self.call.unsupported("its work-groups or local memory are too small")
        })?;
        if let Some(cores) = self.call.info().matrix_cores
            && product.compensation_interval == 0
            && self.on_matrix_cores(cores, product, &problem, &tiling)?
        {
            return Ok(());
        }
        let insists = self.call.queue().compute_mode().contains(ComputeMode::PREFER_ALTERNATE);
        if insists || tiling.cycles > tuning::gemm::HOST_LAUNCH_CYCLES {
            if self.gains_by_three_m(product) {
                return self.three_m(product);
            }
            let plan =
                self.tensor_plan(product).filter(|plan| insists || plan.cycles < tiling.cycles);
            if let Some(pieces) = self.cut_at_last_wave(product, &tiling, plan.as_ref()) {
                return pieces.iter().try_for_each(|piece| self.multiply(piece));
            }
            if let Some(plan) = plan {
                return self.on_tensor_cores(product, &problem, &plan);
            }
        }
        self.split_k(product, tiling.k_splits, |product| {
            self.launch_tiles(&product.variant(&problem, &tiling, false), product, &tiling)
        })
    }

    /// The variant must be made for this product and tiling, and C must have a batch for each split.
    #[inline]
    pub(super) fn launch_tiles(
        &self,
        variant: &GemmKernel,
        product: &Product,
        tiling: &Tiling,
    ) -> Result<()> {
        // SAFETY: the tiles keep to their matrices.
        unsafe { self.call.launch(variant, tiling.groups, &product.parameters(tiling.k_chunk)) }
    }

    /// Gives `launch` the product itself, or else one into a batch of partial sums for each split.
    #[inline]
    pub(super) fn split_k(
        &self,
        product: &Product,
        k_splits: usize,
        launch: impl FnOnce(&Product) -> Result<()>,
    ) -> Result<()> {
        if k_splits == 1 {
            return launch(product);
        }
        let (c, term) = (
            product.c,
            if self.types.input.is_integer() { Format::I32 } else { self.types.scalar },
        );
        let scratch = self.call.scratch(
            (c.shape()[0] * c.shape()[1] * c.items()).saturating_mul(k_splits),
            term.bytes(),
        )?;
        let mut partials = c.dense_like(scratch.start(), true);
        partials.geometry.bandwidths = c.geometry.bandwidths;
        let (types, alpha_beta) =
            (Types { output: term, ..self.types }, [self.constant(1.0), self.constant(0.0)]);
        launch(&Product { types, alpha_beta, c: partials, bias: None, ..*product })?;
        let is_compensated = product.compensation_interval > 0;
        self.combine(
            product.alpha_beta,
            (scratch.start(), k_splits),
            is_compensated,
            c,
            product.bias,
        )
    }

    /// C = α(the sum of `count` dense column-major batches like it) + βC + bias.
    pub(super) fn combine(
        &self,
        alpha_beta: [DeviceCoefficient; 2],
        (partials, count): (Place, usize),
        compensated: bool,
        c: Matrix,
        bias: Option<Matrix>,
    ) -> Result<()> {
        let ([m, n], group_size) = (c.shape(), self.group_size());
        let enough = self.call.info().compute_units * tuning::COMBINE_GROUPS_PER_UNIT * group_size;
        let is_large = m * n * c.items() >= 2 * enough && n >= tuning::COMBINE_COLUMNS;
        let columns = if is_large { tuning::COMBINE_COLUMNS } else { 1 };
        let strips = m * n.div_ceil(columns) * c.items();
        let lanes =
            1usize << (enough / (strips * columns)).min(count / 4).clamp(1, group_size / 8).ilog2();
        let kernel = GemmCombine { columns, compensated }.variant(self.types, group_size);
        let parameters = GemmCombineParameters {
            partials: partials.read(),
            k_splits: count as u32,
            lanes: lanes as u32,
            epilogue: epilogue(alpha_beta, &c, bias.as_ref()),
        };
        // SAFETY: the kernel keeps to C's shape in each.
        unsafe { self.call.launch(&kernel, (strips * lanes).div_ceil(group_size), &parameters) }
    }
}

#[inline]
fn epilogue<'a>(
    [alpha, beta]: [DeviceCoefficient<'a>; 2],
    c: &'a Matrix,
    bias: Option<&Matrix<'a>>,
) -> EpilogueParameters<'a, Place<'a>> {
    EpilogueParameters {
        c: c.write(),
        alpha,
        beta,
        bias: bias.map(|bias| bias.origin).into(),
        bias_stride: BiasStrides { strides: bias.map_or([0; 2], |bias| bias.geometry.strides) },
    }
}
