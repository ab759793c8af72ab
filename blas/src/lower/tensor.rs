//! Products of `f32`, 16-bit and 8-bit matrices on Hopper's tensor cores. `wgmma.cu` says how.

use super::gemm::Product;
use super::tiling::{Problem, Tiling, splits_to_try};
use super::{Lowering, Matrix};
use omnimath_backends::driver::Tensor;
use omnimath_backends::routine::{Argument, Scratch};
use omnimath_backends::{Backend, ComputeMode, Result};
use omnimath_kernels::Format;
use omnimath_kernels::families::blas::{Access, GemmPack, GemmWgmma, Terms};
use omnimath_kernels::tuning::gemm::{self as tuning, Scheme};
use std::ops::Range;

/// These are as in the kernels.
const B_ROWS: usize = 128;
const PACK_SIDE: usize = 64;
const GATE_SIDE: usize = 64;
const LOCAL_BYTES: usize = tuning::RING_BYTES + 256 + 8 * 16 * 68 * 4;
/// Chunks of k are multiples of this, which every block divides.
const CHUNK_STEP: usize = 128;
/// So many products of two `i8` add up within 32 bits.
const DEEPEST_INTEGER_CHUNK: usize = (1 << 17) - CHUNK_STEP;
/// So many products of two differences of bytes do.
const DEEPEST_CENTRED_CHUNK: usize = 1 << 15;
/// Tensor maps and the kernels count rows, k and tiles in 32 bits.
const LONGEST: usize = 1 << 30;

pub(super) struct Plan {
    scheme: Scheme,
    access: [Access; 2],
    /// The rows of reals of each factor's terms, and their depth.
    padded: [usize; 3],
    k_chunk: usize,
    pub splits: usize,
    tasks: usize,
    /// What the model says that it takes.
    pub cycles: f32,
}

impl Plan {
    /// The rows and columns of C that a cluster takes at a time, and the compute units in one.
    pub fn tile(&self, is_complex: bool) -> ([usize; 2], usize) {
        let Scheme { width, cluster, .. } = self.scheme;
        ([width / (1 + usize::from(is_complex)), B_ROWS * cluster], cluster)
    }

    fn term_bytes(&self, items: usize) -> usize {
        let [a_rows, b_rows, depth] = self.padded;
        (items * (a_rows + b_rows))
            .saturating_mul(depth * self.scheme.planes * self.scheme.terms.bytes())
    }
}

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
        self.types.input.bytes() >= 4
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
        let ((terms, planes), shape) = (self.terms()?, product.shape());
        if shape[2] < tuning::SHALLOWEST_TERMS || shape.iter().any(|&length| length > LONGEST) {
            return None;
        }
        let is_centred = product.a.is_encoded() || product.b.is_encoded();
        let (terms, deepest) = match terms {
            Terms::I8 if is_centred => (Terms::Bf16, DEEPEST_CENTRED_CHUNK),
            Terms::I8 => (terms, DEEPEST_INTEGER_CHUNK),
            _ => (terms, LONGEST),
        };
        // A complex tile must be whole squares of the gates.
        let schemes = tuning::schemes(terms, planes, planes == 3 || is_centred)
            .filter(|scheme| !self.converts() || scheme.width.is_multiple_of(2 * GATE_SIDE));
        let plans = schemes.flat_map(|scheme| {
            let fewest = shape[2].div_ceil(deepest);
            let whole = self.plan(product, scheme, fewest);
            let slots = self.call.info().compute_units / scheme.cluster;
            let splits = splits_to_try(shape, slots, whole.tasks, shape[2] / CHUNK_STEP);
            splits.map(move |splits| self.plan(product, scheme, fewest * splits))
        });
        plans.filter(|plan| plan.tasks <= LONGEST).min_by(|a, b| a.cycles.total_cmp(&b.cycles))
    }

    fn plan(&self, product: &Product, scheme: Scheme, splits: usize) -> Plan {
        let (Product { a, b, c, .. }, [m, n, k], units) =
            (product, product.shape(), self.call.info().compute_units);
        let (parts, access) = (
            1 + usize::from(self.types.scalar.is_complex()),
            [a, b].map(|factor| self.access(factor, c.items(), scheme.terms)),
        );
        let rows = [
            (m * parts).next_multiple_of(scheme.width),
            n.next_multiple_of(B_ROWS * scheme.cluster),
        ];
        let [a_rows, b_rows] =
            [0, 1].map(|side| if access[side] == Access::Packed { rows[side] } else { 0 });
        let depth =
            (k * parts).next_multiple_of(PACK_SIDE.max(scheme.row_bytes / scheme.terms.bytes()));
        let k_chunk = k.div_ceil(splits).next_multiple_of(CHUNK_STEP);
        let splits = k.div_ceil(k_chunk);
        let tasks =
            rows[0] / scheme.width * (rows[1] / B_ROWS / scheme.cluster) * c.items() * splits;
        let mut plan = Plan {
            scheme,
            access,
            padded: [a_rows, b_rows, depth],
            k_chunk,
            splits,
            tasks,
            cycles: 0.0,
        };

        let is_halved = [a, b].iter().any(|factor| !factor.is_general() && !factor.is_mirrored())
            || !c.is_general();
        let rounds = (tasks * scheme.cluster).div_ceil(units) as f32;
        let rounds = if is_halved { (rounds + 1.0) / 2.0 } else { rounds };
        let (row_bytes, products) = (
            (k_chunk.min(k) * parts * scheme.terms.bytes()) as f32,
            scheme.planes * (scheme.planes + 1) / 2,
        );
        let arithmetic = (scheme.width * B_ROWS * products) as f32 * row_bytes / tuning::TERM_RATE;
        let fetching = (scheme.planes * (scheme.width / scheme.cluster + B_ROWS)) as f32
            * row_bytes
            / tuning::BYTES_PER_CYCLE;
        let packed = plan.term_bytes(c.items()) as f32
            + ((a_rows / parts + b_rows) * c.items()) as f32
                * (k * self.types.input.bytes()) as f32;
        let written = (m * n * c.items()) as f32
            * (if splits > 1 { 3 * splits + 1 } else { 1 } * self.types.scalar.bytes()) as f32;
        let launches = 1
            + usize::from(a_rows + b_rows > 0)
            + usize::from(self.converts())
            + usize::from(splits > 1)
            + 2 * usize::from(scheme.planes == 2);
        let busy = rounds * (arithmetic.max(fetching) + tuning::GROUP_LATENCY)
            + (packed + written) / units as f32 / tuning::MEMORY_BYTES_PER_CYCLE;
        plan.cycles = (busy + launches as f32 * tuning::LAUNCH_CYCLES)
            .max(launches as f32 * tuning::HOST_LAUNCH_CYCLES);
        plan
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
