//! Compiles every kernel family for GPUs that need not be here. The routines run on a stand-in for
//! each, so these are the very variants that such a card would get.

use crate::deferring::Deferring;
use crate::harness::*;
use omnimath::fft::Descriptor;
use omnimath::prelude::*;
use omnimath::rng::Sample;
use omnimath::{Backend, Capabilities, DeviceInfo, Result};
use omnimath_backends::driver::cross_compiler;
use omnimath_kernels::families::ENTRIES;

fn call_every_routine<T: Sample>(q: &Queue) -> Result<()> {
    let (one, engine) = (T::one(), &mut Philox4x32x10::new(0));
    let (a, mut c) = (Usm::<T, 2>::zeros(q, [2048, 2048])?, Usm::<T, 2>::zeros(q, [2048, 2048])?);
    let whole = Usm::<T, 1>::zeros(q, [1 << 20])?;
    for size in [16, 128, 700, 2048] {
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
    blas::gemm(q, one, a.view().step_by(Axis(1), -1), &a, one, &mut c)?;
    copy(q, a.t(), &mut c)?;
    copy(q, a.col(0), c.row_mut(0))?;
    blas::axpy(q, one, a.row(0), c.row_mut(0))?;
    blas::dot(q, &whole, &whole)?;
    blas::nrm2(q, a.col(0))?;
    stats::mean(q, &a, Axis(1), c.row_mut(0))?;
    stats::variance(q, &a, Axis(0), 1, c.row_mut(0))?;
    rng::generate(q, Uniform::new(-one, one)?, engine, c.view_mut().row(0)?.slice(Axis(0), ..3))?;
    rng::generate(q, Gaussian::new(one, one)?, engine, &mut c)?;
    for length in [2, 64, 4096] {
        Descriptor::<T>::new([length])
            .commit(q)?
            .forward_in_place(q, &mut Usm::zeros(q, [length])?)?;
    }
    crate::dialect::launch_probe::<T>(q, 0).map(drop)
}

fn compile_for(
    backend: Backend,
    architecture: &str,
    sub_group_size: usize,
    compute_capability: Option<u32>,
) {
    let compiler = match cross_compiler(backend, architecture) {
        Ok(compiler) => compiler,
        Err(why) => return absent(if backend == Backend::Cuda { "nvrtc" } else { "hiprtc" }, &why),
    };
    let mut info = DeviceInfo::minimal(backend, 0);
    (info.sub_group_size, info.compute_capability, info.capabilities) =
        (sub_group_size, compute_capability, Capabilities::all());
    (info.compute_units, info.max_group_size) = (108, 1024);
    info.local_memory_bytes = if backend == Backend::Cuda { 163 << 10 } else { 64 << 10 };
    let driver = Deferring::new(0, Some(compiler.into()));
    let q = Queue::new(&driver.device(info)).unwrap();
    call_every_routine::<f32>(&q)
        .and_then(|()| call_every_routine::<f64>(&q))
        .unwrap_or_else(|error| panic!("{error}"));

    let built = driver.machine.lock().launched().to_vec();
    for entry in ENTRIES {
        assert_eq!(
            built.contains(entry),
            backend == Backend::Cuda || *entry != "gemm_f64_mma",
            "{entry}"
        );
    }
    announce(format!("built {} kernels for {architecture}, without running them", built.len()));
}

macro_rules! targets {
    ($($architecture:ident: $backend:ident, $sub_group_size:expr, $compute_capability:expr;)*) => {$(
        #[test]
        fn $architecture() {
            compile_for(Backend::$backend, stringify!($architecture), $sub_group_size, $compute_capability);
        }
    )*};
}

targets! {
    sm_80: Cuda, 32, Some(80);
    sm_90a: Cuda, 32, Some(90);
    gfx90a: Hip, 64, None;
    gfx942: Hip, 64, None;
    gfx1030: Hip, 32, None;
    gfx1100: Hip, 32, None;
}
