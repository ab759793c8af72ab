//! cuBLAS, cuFFT, cuRAND and the CUDA driver.

use super::blas::{Argument, capitalised, status_job};
use super::{
    Array, BlasCall, FftCall, Handle, Peer, PeerCall, RandomCall, TransferCall, create,
    in_precision, ints, job, pick, with_cleanup,
};
use anyhow::{Result, bail, ensure};
use omnimath::blas::{Transpose, Uplo};
use omnimath::{ComputeMode, Queue, Usm};
use omnimath_kernels::Format;

const DRIVER: &[&str] = &["libcuda.so.1"];
const CUBLAS: &[&str] = &["libcublas.so.13", "libcublas.so.12"];
const CUFFT: &[&str] = &["libcufft.so.12", "libcufft.so.11"];
const CURAND: &[&str] = &["libcurand.so.10"];

const CUBLAS_POINTER_MODE_DEVICE: i32 = 1;
const CUBLAS_COMPUTE_32F: u32 = 68;
const CUBLAS_COMPUTE_32I: u32 = 72;
const CUBLAS_COMPUTE_32F_FAST_16BF: u32 = 75;
const CUBLAS_COMPUTE_32F_FAST_TF32: u32 = 77;
const CUBLAS_GEMM_DEFAULT: u32 = -1i32 as u32;
const CUDA_R_32F: u32 = 0;
const CUDA_C_32F: u32 = 4;
const CUDA_R_16F: u32 = 2;
const CUDA_R_8I: u32 = 3;
const CUDA_R_32I: u32 = 10;
const CUDA_R_16BF: u32 = 14;
const CURAND_RNG_PSEUDO_MRG32K3A: i32 = 121;
const CURAND_RNG_PSEUDO_MT19937: i32 = 142;
const CURAND_RNG_PSEUDO_PHILOX4_32_10: i32 = 161;
const CURAND_RNG_QUASI_SOBOL32: i32 = 201;
const CURAND_ORDERING_PSEUDO_DEFAULT: i32 = 101;
const CURAND_ORDERING_PSEUDO_DYNAMIC: i32 = 104;
const CURAND_ORDERING_QUASI_DEFAULT: i32 = 201;

const EMPTY_KERNEL: &std::ffi::CStr =
    c".version 7.0\n.target sm_50\n.address_size 64\n.visible .entry empty() { ret; }";

pub struct Cuda {
    pub queue: Queue,
    pub stream: Handle,
}

impl Cuda {
    fn cublas(
        &self,
        name: &str,
        call: &BlasCall,
        arguments: Vec<Argument>,
    ) -> Result<PeerCall<'static>> {
        let (cublas, stream) = (create!(CUBLAS, "cublasCreate_v2"), self.stream);
        job!(CUBLAS, "cublasSetStream_v2", cublas, stream)()?;
        job!(CUBLAS, "cublasSetPointerMode_v2", cublas, CUBLAS_POINTER_MODE_DEVICE)()?;
        ints(call.sizes)?;
        let words = arguments.into_iter().map(|argument| match argument {
            Argument::Size(word) | Argument::Result(word) => word,
            Argument::Trans(trans) => trans as usize,
            Argument::Uplo(uplo) => usize::from(uplo == Uplo::Upper),
            Argument::Side(side) => side as usize,
            Argument::NonUnit => 0,
            Argument::Coefficient(coefficient) => coefficient.on_device,
            Argument::Array(array) => call.address(array, 0),
        });
        let job = status_job(
            CUBLAS,
            format!("cublas{name}"),
            Vec::new(),
            [cublas].into_iter().chain(words).collect(),
        )?;
        Ok(with_cleanup(job, job!(CUBLAS, "cublasDestroy_v2", cublas)))
    }

    /// The arguments are values of `cudaDataType` and `cublasComputeType_t`.
    fn gemm_ex(
        &self,
        call: &BlasCall,
        [input, output, compute]: [u32; 3],
    ) -> Result<PeerCall<'static>> {
        let signature = format!(
            "transa transb m n k alpha A {input} lda B {input} ldb beta C {output} ldc {compute} {CUBLAS_GEMM_DEFAULT}"
        );
        self.cublas("GemmEx", call, call.arguments(&signature))
    }

    /// cuBLAS has nothing between whole inputs and TF32's, so `FAST` meets its default mode.
    fn gemm_in_mode(&self, call: &BlasCall) -> Result<PeerCall<'static>> {
        ensure!(
            call.routine.name == "gemm" && call.items.is_none(),
            "only gemm is set up for modes"
        );
        let data = match call.format {
            Format::C32 | Format::C64 if call.mode == ComputeMode::COMPLEX_3M => {
                let name = capitalised(&call.fortran_name()) + "3m";
                return self.cublas(&name, call, call.arguments(call.routine.signature));
            }
            Format::F32 => CUDA_R_32F,
            Format::C32 => CUDA_C_32F,
            _ => bail!("cuBLAS has no such mode for this type"),
        };
        let compute = match call.mode {
            ComputeMode::TF32 => CUBLAS_COMPUTE_32F_FAST_TF32,
            ComputeMode::BF16 => CUBLAS_COMPUTE_32F_FAST_16BF,
            other => bail!("cuBLAS has no {other:?} for this type"),
        };
        self.gemm_ex(call, [data, data, compute])
    }
}

/// A plan, and the name of its `cufftType`.
fn cufft_plan(call: &FftCall) -> Result<(i32, &'static str)> {
    let (kind, name): (i32, _) = match (call.is_real, call.backward) {
        (false, _) => pick(call.precision, (0x29, "C2C"), (0x69, "Z2Z")),
        (true, false) => pick(call.precision, (0x2a, "R2C"), (0x6a, "D2Z")),
        (true, true) => pick(call.precision, (0x2c, "C2R"), (0x6c, "Z2D")),
    };
    let (lengths, [rank, batch]) = (call.int_lengths()?, ints([call.lengths.len(), call.batch])?);
    let (lengths, dense) = (lengths.as_ptr(), 0usize);
    let plan = create!(
        CUFFT,
        "cufftPlanMany",
        rank,
        lengths,
        dense,
        1i32,
        0i32,
        dense,
        1i32,
        0i32,
        kind,
        batch
    );
    Ok((plan as i32, name))
}

impl Peer for Cuda {
    fn blas(&self, mut call: BlasCall) -> Result<PeerCall<'static>> {
        if call.mode.intersects(ComputeMode::TF32 | ComputeMode::BF16 | ComputeMode::COMPLEX_3M) {
            return self.gemm_in_mode(&call);
        }
        let (mut name, own, mut pointer_lists) =
            (call.fortran_name(), call.routine.signature, Vec::new());
        let (suffix, signature) = match (call.routine.name, call.items) {
            ("gemm", Some(_)) => (
                "StridedBatched",
                "transa transb m n k alpha A lda stridea B ldb strideb beta C ldc stridec items"
                    .to_owned(),
            ),
            ("gemv", Some(_)) => (
                "StridedBatched",
                "transa m n alpha A lda stridea B 1 strideb beta C 1 stridec items".to_owned(),
            ),
            ("trsm", Some(items)) => {
                for (slot, array) in call.arrays.into_iter().enumerate() {
                    let list = Usm::copy_of(
                        &self.queue,
                        (0..items).map(|item| call.address(array, item) as u64).collect::<Vec<_>>(),
                    )?;
                    call.arrays[slot] = Array { handle: list.native_handle(), offset: 0, ..array };
                    pointer_lists.push(list);
                }
                ("Batched", format!("{own} items"))
            }
            (_, Some(_)) => bail!("cuBLAS has no such batch"),
            ("trmm", None) => ("_v2", format!("{own} C ldc")),
            ("omatcopy", None) => {
                (name, call.trans[1]) = (name.replace("omatcopy", "geam"), Transpose::NonTrans);
                let shape = if call.trans[0] == Transpose::NonTrans { "m n" } else { "n m" };
                ("", format!("transa transb {shape} alpha A lda beta C ldc C ldc"))
            }
            _ => ("_v2", own.to_owned()),
        };
        let job = self.cublas(&(capitalised(&name) + suffix), &call, call.arguments(&signature))?;
        Ok(Box::new(move || job().inspect(|()| _ = &pointer_lists)))
    }

    fn narrow_gemm(&self, mut call: BlasCall) -> Result<PeerCall<'static>> {
        let (input, output, compute) = match call.format {
            Format::F16 => (CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_32F),
            Format::Bf16 => (CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_32F),
            _ => (CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I),
        };
        call.arrays[2].offset *= if output == CUDA_R_32I { size_of::<i32>() } else { 1 };
        self.gemm_ex(&call, [input, output, compute])
    }

    fn fft(&self, call: FftCall) -> Result<PeerCall<'static>> {
        let ((plan, name), stream) = (cufft_plan(&call)?, self.stream);
        job!(CUFFT, "cufftSetStream", plan, stream)()?;
        let (input, output, sign) =
            (call.input, call.output, if call.backward { 1i32 } else { -1 });
        let transform = match call.is_real {
            true => job!(CUFFT, format!("cufftExec{name}"), plan, input, output),
            false => job!(CUFFT, format!("cufftExec{name}"), plan, input, output, sign),
        };
        Ok(with_cleanup(transform, job!(CUFFT, "cufftDestroy", plan)))
    }

    fn fft_workspace_bytes(&self, call: FftCall) -> Result<Option<usize>> {
        let (plan, mut bytes) = (cufft_plan(&call)?.0, 0usize);
        let slot = &raw mut bytes;
        job!(CUFFT, "cufftGetSize", plan, slot)()?;
        job!(CUFFT, "cufftDestroy", plan)().map(|()| Some(bytes))
    }

    fn random(&self, call: RandomCall) -> Result<Vec<PeerCall<'static>>> {
        const BOTH: &[i32] = &[CURAND_ORDERING_PSEUDO_DEFAULT, CURAND_ORDERING_PSEUDO_DYNAMIC];
        let (kind, orderings) = match call.engine {
            "philox4x32x10" => (CURAND_RNG_PSEUDO_PHILOX4_32_10, BOTH),
            "mrg32k3a" => (CURAND_RNG_PSEUDO_MRG32K3A, BOTH),
            "mt19937" => (CURAND_RNG_PSEUDO_MT19937, &BOTH[..1]),
            "sobol" => (CURAND_RNG_QUASI_SOBOL32, &[CURAND_ORDERING_QUASI_DEFAULT][..]),
            other => bail!("cuRAND has no {other}"),
        };
        let RandomCall { output, length, lambda, dimensions, .. } = call;
        // cuRAND makes normals only in pairs.
        let (stream, even_length) = (self.stream, length / 2 * 2);
        let name = |distribution: &str| {
            format!("curandGenerate{distribution}{}", pick(call.precision, "", "Double"))
        };
        let ordered = |&ordering: &i32| {
            let generator = create!(CURAND, "curandCreateGenerator", kind);
            job!(CURAND, "curandSetStream", generator, stream)()?;
            job!(CURAND, "curandSetGeneratorOrdering", generator, ordering)()?;
            if kind == CURAND_RNG_QUASI_SOBOL32 {
                job!(CURAND, "curandSetQuasiRandomGeneratorDimensions", generator, dimensions)()?;
            }
            let generate = match &*call.routine {
                "uniform" => job!(CURAND, name("Uniform"), generator, output, length),
                "poisson" => {
                    job!(CURAND, "curandGeneratePoisson", generator, output, length, lambda)
                }
                distribution @ ("gaussian" | "lognormal") => {
                    let name =
                        name(if distribution == "gaussian" { "Normal" } else { "LogNormal" });
                    in_precision!(call.precision, Real => job!(CURAND, name, generator, output, even_length, 0.0 as Real, 1.0 as Real))
                }
                other => bail!("cuRAND has no {other}"),
            };
            Ok(with_cleanup(generate, job!(CURAND, "curandDestroyGenerator", generator)))
        };
        orderings.iter().map(ordered).collect()
    }

    fn transfer(&self, call: TransferCall) -> Result<PeerCall<'static>> {
        let (name, to, from) = if call.upload {
            ("cuMemcpyHtoDAsync_v2", call.device, call.host)
        } else {
            ("cuMemcpyDtoHAsync_v2", call.host, call.device)
        };
        let stream = self.stream;
        let (copy, wait) = (
            job!(DRIVER, name, to, from, call.bytes, stream),
            job!(DRIVER, "cuStreamSynchronize", stream),
        );
        Ok(Box::new(move || copy().and_then(|()| wait())))
    }

    fn empty_launch(&self) -> Result<Option<PeerCall<'static>>> {
        let (module, stream) =
            (create!(DRIVER, "cuModuleLoadData", EMPTY_KERNEL.as_ptr()), self.stream);
        let function = create!(DRIVER, "cuModuleGetFunction", module, c"empty".as_ptr());
        let launch = job!(
            DRIVER,
            "cuLaunchKernel",
            function,
            1u32,
            1u32,
            1u32,
            32u32,
            1u32,
            1u32,
            0u32,
            stream,
            0usize,
            0usize
        );
        Ok(Some(with_cleanup(launch, job!(DRIVER, "cuModuleUnload", module))))
    }
}
