//! Products of `f32`, 16-bit and 8-bit matrices on Hopper's tensor cores. `wgmma.cu` says how.

use super::gemm::Product;
use super::tensor_plan::{B_ROWS, Demand, GATE_SIDE, PACK_SIDE, Plan, is_converted};
use super::tiling::{Problem, Tiling};
use super::{Lowering, Matrix};
use omnimath_backends::driver::Tensor;
use omnimath_backends::routine::{Argument, Scratch};
use omnimath_backends::{Backend, ComputeMode, Result};
use omnimath_kernels::Format;
use omnimath_kernels::families::blas::{Access, GemmPack, GemmWgmma, Terms};
use omnimath_kernels::tuning::gemm::{self as tuning, Scheme};
use std::ops::Range;

/// As in wgmma.cu.
const LOCAL_BYTES: usize = tuning::RING_BYTES + 256 + 8 * 16 * 68 * 4;

impl Lowering<'_> {
    /// The terms that an input becomes and how many, if the device and the mode allow any.
    pub(super) fn terms(&self) -> Option<(Terms, usize)> {
        let (info, mode) = (self.call.info(), self.call.queue().compute_mode());
        let is_hopper = info.backend == Backend::Cuda && info.compute_capability == Some(90);
        if !is_hopper || info.local_memory_bytes < LOCAL_BYTES || mode.contains(ComputeMode::PLAIN)
        {
            return None;
        }
        match self.types.input {
            Format::Byte => Some((Terms::I8, 1)),
            Format::F16 => Some((Terms::F16, 1)),
            Format::Bf16 => Some((Terms::Bf16, 1)),
            Format::F32 | Format::C32 if mode.contains(ComputeMode::BF16) => Some((Terms::Bf16, 1)),
            Format::F32 | Format::C32 if mode.contains(ComputeMode::TF32) => Some((Terms::Tf32, 1)),
            Format::F32 | Format::C32 if mode.contains(ComputeMode::FAST) => Some((Terms::F16, 2)),
            Format::F32 | Format::C32 => Some((Terms::Bf16, 3)),
            _ => None,
        }
    }

    fn converts(&self) -> bool {
        is_converted(self.types)
    }

    fn access(&self, factor: &Matrix, items: usize, terms: Terms) -> Access {
        let is_as_stored = terms.bytes() == self.types.input.bytes() && !self.converts();
        let (turned, geometry) = (factor.rows_fastest(), &factor.geometry);
        let runs_forwards = geometry.strides.iter().all(|&stride| stride > 0)
            && (items == 1 || geometry.item_stride > 0);
        match (!is_as_stored || !runs_forwards || !factor.has_packed_lines(), turned) {
            (false, false) => Access::Mapped,
            (false, true) if self.types.input.bytes() == 2 => Access::MappedTurned,
            _ => Access::Packed,
        }
    }

    /// The cheapest way, if there is any.
    pub(super) fn tensor_plan(&self, product: &Product) -> Option<Plan> {
        let ((terms, planes), Product { a, b, c, .. }) = (self.terms()?, product);
        let terms = if a.is_encoded() || b.is_encoded() { Terms::Bf16 } else { terms };
        let is_triangle = |factor: &Matrix| !factor.is_general() && !factor.is_mirrored();
        Plan::of(&Demand {
            shape: product.shape(),
            items: c.items(),
            types: self.types,
            terms,
            planes,
            access: [a, b].map(|factor| self.access(factor, c.items(), terms)),
            is_halved: is_triangle(a) || is_triangle(b) || !c.is_general(),
            units: self.call.info().compute_units,
        })
    }

    pub(super) fn on_tensor_cores(
        &self,
        product: &Product,
        problem: &Problem,
        plan: &Plan,
    ) -> Result<()> {
        let room = self.large_workspace().saturating_mul(self.scalar_bytes());
        if plan.term_bytes(product.c.items()) > room
            && let Some(pieces) = self.halved(product)
        {
            return pieces.iter().try_for_each(|piece| self.multiply(piece));
        }
        self.split(product, plan.splits, |product| self.launch_terms(product, problem, plan))
    }

    /// The same product as smaller ones, unless it is small already.
    fn halved<'a>(&self, whole: &Product<'a>) -> Option<Vec<Product<'a>>> {
        let (Product { a, b, c, .. }, [m, n, k], items) = (*whole, whole.shape(), whole.c.items());
        let halves = |length: usize| {
            let middle = (length / 2).next_multiple_of(2 * B_ROWS);
            [0..middle, middle..length]
        };
        let part = |rows, columns| whole.block(rows, columns);
        let can_cut =
            [(m, a), (n, b)].map(|(length, factor)| length > 2 * B_ROWS && factor.is_general());
        // A narrow C would be rounded between the parts of k.
        let can_deepen = k > 2 * B_ROWS
            && a.is_general()
            && b.is_general()
            && self.types.output == self.types.scalar
            && !self.types.input.is_integer();
        Some(if items > 1 {
            let some = |items: Range<usize>| [a, b, c].map(|batch| batch.some_items(items.clone()));
            [0..items / 2, items / 2..items]
                .map(some)
                .map(|[a, b, c]| Product { a, b, c, ..*whole })
                .into()
        } else if can_deepen && (2 * k > m.max(n) || can_cut == [false; 2]) {
            let [first, second] = halves(k).map(|depth| Product {
                a: a.columns(depth.clone()),
                b: b.columns(depth),
                ..*whole
            });
            vec![first, Product { weights: [whole.weights[0], self.constant(1.0)], ..second }]
        } else if !c.is_general() {
            let [first, second] = can_cut[0].then(|| halves(m))?;
            let between = if c.is_lower() {
                part(second.clone(), first.clone())
            } else {
                part(first.clone(), second.clone())
            };
            vec![part(first.clone(), first), between, part(second.clone(), second)]
        } else if can_cut[0] && (m >= n || !can_cut[1]) {
            halves(m).map(|rows| part(rows, 0..n)).into()
        } else {
            can_cut[1].then(|| halves(n))?.map(|columns| part(0..m, columns)).into()
        })
    }

    fn tensor_map(&self, factor: &Matrix, access: Access) -> Result<[u8; 128]> {
        if access == Access::Packed {
            return Ok([0; 128]);
        }
        let (lines, element_bytes) =
            (if access == Access::Mapped { factor.t() } else { *factor }, self.types.input.bytes());
        let stride_bytes = [lines.geometry.strides[1], lines.geometry.item_stride]
            .map(|stride| (stride as usize * element_bytes).max(16));
        let shape = [lines.shape()[0], lines.shape()[1], lines.items()];
        self.call.tensor_map(
            factor.origin,
            &Tensor { element_bytes, shape, stride_bytes, box_shape: [128 / element_bytes, 64] },
        )
    }

    fn launch_terms(&self, product: &Product, problem: &Problem, plan: &Plan) -> Result<()> {
        let (Product { a, b, c, .. }, call, [a_rows, b_rows, depth]) =
            (product, self.call, plan.padded);
        let (Scheme { terms, planes, row_bytes, width, cluster, promoted }, [a_access, b_access]) =
            (plan.scheme, plan.access);
        let ([tile_m, tile_n], _) = plan.tile(self.types.scalar.is_complex());
        let is_general = a.is_general() && b.is_general();
        let stages = tuning::RING_BYTES / (planes * (width + B_ROWS) * row_bytes);
        let multiply = GemmWgmma {
            terms,
            planes,
            row_bytes,
            tile_m,
            tile_n,
            stages: stages.min(8),
            promoted,
            compensated: product.compensation_interval > 0,
            a_access,
            b_access,
        };
        let gated = Tiling::in_chunks(problem, tuning::GATED_TILE, plan.k_chunk);
        let variants = [
            multiply.variant(product.types, 384).with_dynamic_local_bytes(LOCAL_BYTES),
            GemmPack { terms, planes, row_bytes, a_rows: width, structured: !is_general }
                .variant(self.types, 256),
            product.variant(problem, &gated, true),
        ];
        call.prepare(
            &variants[..1 + usize::from(a_rows + b_rows > 0) + usize::from(self.converts())],
        )?;

        let groups =
            [a_rows, b_rows].map(|rows| c.items() * rows / PACK_SIDE * (depth / PACK_SIDE));
        let packing = [
            a_rows as u64,
            b_rows as u64,
            depth as u64,
            groups[0] as u64 | (groups[1] as u64) << 32,
        ];
        let gates = c.shape().map(|length| length.div_ceil(GATE_SIDE)).iter().product::<usize>()
            * c.items()
            * plan.splits;
        let (memory, words) = (
            call.scratch(plan.term_bytes(c.items()), 1)?,
            call.scratch(groups[0] + groups[1] + gates, 4)?,
        );
        let (ranges, gate) = (
            words.start().write(),
            words.start().shifted((groups[0] + groups[1]) as isize).write(),
        );
        let peaks = (self.converts() && terms == Terms::F16)
            .then(|| call.zeroed_words(c.items() * (a_rows + b_rows)))
            .transpose()?;
        let shared = [
            Argument::fields(&packing),
            memory.start().write(),
            ranges,
            peaks.as_ref().map(Scratch::start).map_or(Argument::NULL, |peaks| peaks.write()),
        ];
        for surveying in (0..=u32::from(peaks.is_some())).rev() {
            let arguments = [
                &[a.describe(), a.read(), b.describe(), b.read()][..],
                &shared,
                &[Argument::value(surveying)],
            ]
            .concat();
            // SAFETY: these are the parameters of pack.cu, and the scratch has the sizes that `packing` gives.
            unsafe { call.launch(&variants[1], groups[0] + groups[1], &arguments) }?;
        }

        let (maps, common) = (
            [self.tensor_map(a, a_access)?, self.tensor_map(b, b_access)?],
            product.arguments(plan.k_chunk),
        );
        let last = [gate, Argument::fields(&maps[0]), Argument::fields(&maps[1])];
        // Tiles that differ in their work are better dealt out by the device.
        let clusters = if is_general && c.is_general() {
            plan.tasks.min(call.info().compute_units / cluster)
        } else {
            plan.tasks
        };
        // SAFETY: these are the parameters of wgmma.cu and of the gated portable.c, with a gate for
        // each square of each split. The maps describe the factors, which are arguments too.
        unsafe {
            call.launch(
                &variants[0],
                clusters * cluster,
                &[&common[..], &[Argument::value(plan.tasks as u32)], &shared, &last].concat(),
            )?;
            call.launch(
                &variants[2],
                if self.converts() { gated.groups } else { 0 },
                &[&common[..], &[gate]].concat(),
            )
        }
    }
}
