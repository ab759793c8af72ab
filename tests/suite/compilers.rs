//! Compiles every kernel family for GPUs that need not be here. The routines run on a stand-in for
//! each, so these are the very variants that such a card would get.

use crate::deferring::Deferring;
use crate::harness::*;
use omnimath::blas::{Band, Diag, Rearrangement, Side, Transpose, Uplo};
use omnimath::fft::Descriptor;
use omnimath::half::{bf16, f16};
use omnimath::prelude::*;
use omnimath::rng::Sample;
use omnimath::{Backend, Capabilities, DeviceInfo, Result, Scalar};
use omnimath_backends::driver::cross_compiler;
use omnimath_kernels::families;

/// Each BLAS kernel once, with each tile that serves large or batched products.
fn call_blas<T: Scalar>(q: &Queue) -> Result<()> {
    let (one, lower, unit) = (T::one(), Uplo::Lower, Diag::Unit);
    let (a, mut c) = (Usm::<T, 2>::zeros(q, [2048, 2048])?, Usm::<T, 2>::zeros(q, [2048, 2048])?);
    for size in [16, 2048] {
        let tall = a.view().slice(Axis(1), ..size)?;
        blas::gemm(
            q,
            one,
            tall.t(),
            tall,
            one,
            c.view_mut().slice(Axis(0), ..size)?.slice(Axis(1), ..size),
        )?;
    }
    let (batch, mut products) =
        (Usm::<T, 3>::zeros(q, [1 << 16, 4, 4])?, Usm::<T, 3>::zeros(q, [1 << 16, 4, 4])?);
    blas::gemm_batch(q, one, &batch, &batch, one, &mut products)?;
    blas::symm(
        q,
        Side::Left,
        lower,
        one,
        batch.view().index_axis::<2>(Axis(0), 0),
        a.view().slice(Axis(0), ..4),
        one,
        c.view_mut().slice(Axis(0), ..4),
    )?;
    blas::hemv(q, lower, one, &a, a.row(0), one, c.row_mut(0))?;
    blas::tbmv(
        q,
        unit,
        Band::triangle(Order::ColumnMajor, lower, a.view().slice(Axis(0), ..9)),
        c.row_mut(0),
    )?;
    blas::trsv(q, lower, unit, &a, c.row_mut(0))?;
    let long = Band::triangle(Order::ColumnMajor, lower, Usm::<T, 2>::zeros(q, [2, 5000])?);
    blas::tbsv(q, unit, long, c.memory_mut().slice(Axis(0), ..5000))?;
    blas::her2(q, lower, one, a.row(0), a.row(1), &mut c)?;
    let how = Rearrangement {
        order: Order::RowMajor,
        trans: Transpose::Trans,
        shape: [1000, 3000],
        ld_in: 3000,
        ld_out: 1000,
    };
    blas::imatcopy(q, one, c.memory_mut(), how)?;
    blas::axpy(q, one, a.row(0), c.row_mut(0))?;
    let mut apart = (0..6).map(|_| Usm::zeros(q, [9])).collect::<Result<Vec<Usm<T, 1>>>>()?;
    blas::grouped::copy_batch(q, apart.iter_mut().map(|y| ([one; 9], y)))?;
    blas::iamax(q, a.col(0))?;
    blas::nrm2(q, a.row(0))?;
    blas::rotg(q, &mut { one }, &mut { one }, &mut one.parts().re, &mut { one })
}

fn call_narrow_blas(q: &Queue) -> Result<()> {
    let (halves, bytes) = (Usm::<f16, 2>::zeros(q, [4, 4])?, Usm::<i8, 2>::zeros(q, [4, 4])?);
    blas::gemm(q, 1.0, &halves, &halves, 1.0, &mut Usm::<f16, 2>::zeros(q, [4, 4])?)?;
    blas::gemm(q, 1.0, &bytes, &bytes, 1.0, &mut Usm::<i32, 2>::zeros(q, [4, 4])?)?;
    blas::dot(q, [bf16::ONE], [bf16::ONE])?;
    blas::rotmg(q, &mut 1.0f32, &mut 1.0f32, &mut 1.0f32, 1.0, &mut [0.0; 5])
}

fn call_other_domains<T: Sample>(q: &Queue) -> Result<()> {
    let (one, engine) = (T::one(), &mut Philox4x32x10::new(0));
    let (a, mut c) = (Usm::<T, 2>::zeros(q, [2048, 2048])?, Usm::<T, 2>::zeros(q, [2048, 2048])?);
    blas::gemm(q, one, a.view().step_by(Axis(1), -1), &a, one, &mut c)?;
    copy(q, a.t(), &mut c)?;
    copy(q, a.col(0), c.row_mut(0))?;
    stats::variance(q, &a, Axis(0), 1, c.row_mut(0))?;
    rng::generate(q, Uniform::new(-one, one)?, engine, c.view_mut().row(0)?.slice(Axis(0), ..3))?;
    rng::generate(q, Gaussian::new(one, one)?, engine, &mut c)?;
    Descriptor::<T>::new([127]).commit(q)?;
    if size_of::<T>() == 4 {
        Descriptor::<T>::new([100_003]).commit(q)?;
    } else {
        fft::convolve(q, a.row(0), [one], fft::Mode::Circular, c.row_mut(0))?;
    }
    crate::dialect::launch_probe::<T>(q, 0).map(drop)
}

/// The kernel function of each family.
pub fn entries() -> impl Iterator<Item = &'static str> {
    [
        families::ENTRIES,
        families::blas::ENTRIES,
        families::primitives::ENTRIES,
        families::rng::ENTRIES,
        families::stats::ENTRIES,
        families::vm::ENTRIES,
    ]
    .concat()
    .into_iter()
}

/// A stand-in for a card, which compiles its kernels but does not run them. `None` without the compiler.
pub fn card(architecture: &str) -> Option<(Deferring, DeviceInfo)> {
    let compute_capability =
        architecture.strip_prefix("sm_").map(|number| number[..2].parse().unwrap());
    let backend = if compute_capability.is_some() { Backend::Cuda } else { Backend::Hip };
    let sub_group_size = if architecture.starts_with("gfx9") { 64 } else { 32 };
    let compiler = match cross_compiler(backend, architecture) {
        Ok(compiler) => compiler,
        Err(why) => {
            absent(if backend == Backend::Cuda { "nvrtc" } else { "hiprtc" }, &why);
            return None;
        }
    };
    let mut info = DeviceInfo::minimal(backend, 0);
    (info.sub_group_size, info.capabilities) = (sub_group_size, Capabilities::all());
    match compute_capability {
        Some(generation) => info.set_compute_capability(generation),
        None => info.profile = omnimath::Profile::amd(architecture),
    }
    (info.compute_units, info.max_group_size) = (108, 1024);
    info.local_memory_bytes = info.profile.local_memory_bytes;
    info.workspace_bytes = 8 << 20;
    Some((Deferring::new(0, Some(compiler.into())), info))
}

fn compile_for(architecture: &str) {
    let Some((driver, info)) = card(architecture) else { return };
    let (backend, compute_capability) = (info.backend, info.compute_capability);
    let q = Queue::new(&driver.device(info)).unwrap();
    for calls in [
        call_blas::<f32>,
        call_blas::<Complex<f64>>,
        call_narrow_blas,
        call_other_domains::<f32>,
        call_other_domains::<f64>,
        crate::rng::launch_each_source,
        crate::vm::launch_each_source,
        crate::stats::launch_each_source,
    ] {
        calls(&q).unwrap_or_else(|error| panic!("{error}"));
    }

    let built = driver.machine.lock().loaded().to_vec();
    for entry in entries() {
        assert_eq!(
            built.iter().any(|own| own == entry),
            match entry {
                // hip.rs compiles this one.
                "gemm_matrix_cores" => false,
                "gemm_f64_mma" | "sequence_planes" | "jump_by_bits" => backend == Backend::Cuda,
                "gemm_pack" | "gemm_wgmma" => compute_capability == Some(90),
                _ => true,
            },
            "{entry}"
        );
    }
    announce(format!("built {} kernels for {architecture}, without running them", built.len()));
}

/// One test takes all targets in turn. hipRTC compiles one program at a time, and so does PoCL, so this
/// leaves the other threads to the tests that run kernels.
#[test]
#[ignore = "takes minutes; CI runs it"]
fn every_target() {
    ["sm_80", "sm_90a", "gfx90a", "gfx942", "gfx1030", "gfx1100"].into_iter().for_each(compile_for);
}
