//! Lowers a product to launches.

use super::tiling::{Tiling, ring_bytes};
use omnimath_backends::routine::{Argument, Call, Resident};
use omnimath_backends::{Coefficient, DeviceInfo, Real, Result};
use omnimath_kernels::families::{Gemm, GemmCombine, GemmF64Mma};
use omnimath_kernels::{Precision, Variant, tuning};

/// A or B as the kernels see it: `rows` by k.
#[derive(Clone, Copy)]
struct Factor<'a> {
    memory: Resident<'a>,
    rows: usize,
    row_stride: isize,
    k_stride: isize,
}

/// Whether the axis of stride `first` is the denser. An axis that never steps is not.
#[inline]
fn is_denser(first: isize, second: isize) -> bool {
    first.unsigned_abs().wrapping_sub(1) <= second.unsigned_abs().wrapping_sub(1)
}

impl<'a> Factor<'a> {
    #[inline]
    fn new(memory: Resident<'a>, k_axis: usize) -> Self {
        let (shape, strides) = (memory.layout().shape(), memory.layout().strides());
        Self {
            memory,
            rows: shape[1 - k_axis],
            row_stride: strides[1 - k_axis],
            k_stride: strides[k_axis],
        }
    }

    #[inline]
    fn k_fastest(&self) -> bool {
        !is_denser(self.row_stride, self.k_stride)
    }

    #[inline]
    fn is_packed(&self) -> bool {
        let (along, across) = if self.k_fastest() {
            (self.k_stride, self.row_stride)
        } else {
            (self.row_stride, self.k_stride)
        };
        self.memory.is_packed(along) && self.memory.is_aligned_at(across)
    }
}

#[inline]
fn variant(
    info: &DeviceInfo,
    precision: Precision,
    tiling: &Tiling,
    a: &Factor,
    b: &Factor,
) -> Variant {
    let tile = tiling.tile;
    let ([tile_m, tile_n, tile_k], [part_m, part_n], residency) =
        (tile.tile, tile.part, tile.residency);
    let (a_k_fastest, b_k_fastest) = (a.k_fastest(), b.k_fastest());
    if !tiling.on_tensor_cores {
        let kernel = Gemm {
            tile_m,
            tile_n,
            tile_k,
            item_m: part_m,
            item_n: part_n,
            residency,
            a_k_fastest,
            b_k_fastest,
        };
        return kernel.variant(precision, tile.group_size);
    }
    let kernel = GemmF64Mma {
        tile_m,
        tile_n,
        tile_k,
        warp_m: part_m,
        warp_n: part_n,
        stages: tile.stages,
        residency,
        mma_k: if info.compute_capability >= Some(90) { 8 } else { 0 },
        a_k_fastest,
        b_k_fastest,
        a_pairs: a.is_packed(),
        b_pairs: b.is_packed(),
    };
    kernel
        .variant(precision, tile.group_size)
        .with_dynamic_local_bytes(ring_bytes(tile, [a_k_fastest, b_k_fastest]))
}

/// The shapes must agree, and `c` must not be empty.
pub(super) fn gemm<T: Real>(
    call: Call,
    [alpha, beta]: [Coefficient<T>; 2],
    a: Resident,
    b: Resident,
    c: Resident,
) -> Result<()> {
    let k = a.layout().shape()[1];
    let (mut a, mut b) = (Factor::new(a, 1), Factor::new(b, 0));
    let mut c_strides = [c.layout().strides()[0], c.layout().strides()[1]];
    // Kernels store along columns, so a row-major product is computed as its transpose.
    if !is_denser(c_strides[0], c_strides[1]) {
        (a, b) = (b, a);
        c_strides.reverse();
    }
    let (m, n) = (a.rows, b.rows);
    let tiling =
        Tiling::choose(call.info(), T::PRECISION, [m, n, k], [a.k_fastest(), b.k_fastest()]);
    let tiling =
        tiling.ok_or_else(|| call.unsupported("its work-groups or local memory are too small"))?;
    let variant = variant(call.info(), T::PRECISION, &tiling, &a, &b);

    let multiply = |[alpha, beta]: [[Argument; 2]; 2], target: Argument, strides: [isize; 2]| {
        #[rustfmt::skip]
        let arguments = [
            Argument::size(m), Argument::size(n), Argument::size(k), Argument::size(tiling.k_chunk),
            alpha[0], alpha[1], beta[0], beta[1],
            a.memory.read(), Argument::stride(a.row_stride), Argument::stride(a.k_stride),
            b.memory.read(), Argument::stride(b.row_stride), Argument::stride(b.k_stride),
            target, Argument::stride(strides[0]), Argument::stride(strides[1]),
        ];
        // SAFETY: these are GEMM_PARAMETERS, and the target has n columns for each split.
        unsafe { call.launch(&variant, tiling.tiles * tiling.splits, &arguments) }
    };
    let (alpha, beta) = (alpha.arguments(), beta.arguments());
    if tiling.splits == 1 {
        return multiply([alpha, beta], c.write(), c_strides);
    }

    let partials = call.scratch::<T>(m * n * tiling.splits)?;
    multiply(
        [T::one(), T::zero()].map(|value| Coefficient::Value(value).arguments()),
        partials.write(),
        [1, m as isize],
    )?;
    let group_size = call.info().fitting_group_size(tuning::GROUP_SIZE);
    #[rustfmt::skip]
    let arguments = [
        Argument::size(m), Argument::size(n), Argument::value(tiling.splits as u32),
        alpha[0], alpha[1], beta[0], beta[1],
        partials.read(), c.write(), Argument::stride(c_strides[0]), Argument::stride(c_strides[1]),
    ];
    // SAFETY: these are the parameters of gemm_combine.c, which keeps to m by n elements of each.
    unsafe {
        call.launch(
            &GemmCombine {}.variant(T::PRECISION, group_size),
            (m * n).div_ceil(group_size),
            &arguments,
        )
    }
}
