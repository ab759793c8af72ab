//! cuBLAS, cuFFT, cuRAND and the CUDA driver, in their default math modes.

use super::{
    FftCall, GemmCall, Handle, Job, Peer, RandomCall, TransferCall, VectorCall, VectorRoutine,
    create, in_precision, ints, job, pick, with_cleanup,
};
use anyhow::Result;

const DRIVER: &[&str] = &["libcuda.so.1"];
const CUBLAS: &[&str] = &["libcublas.so.13", "libcublas.so.12"];
const CUFFT: &[&str] = &["libcufft.so.12", "libcufft.so.11"];
const CURAND: &[&str] = &["libcurand.so.10"];

const CUBLAS_POINTER_MODE_DEVICE: i32 = 1;
const CUFFT_C2C: i32 = 0x29;
const CUFFT_Z2Z: i32 = 0x69;
const CURAND_RNG_PSEUDO_PHILOX4_32_10: i32 = 161;
const CURAND_ORDERING_PSEUDO_DEFAULT: i32 = 101;
const CURAND_ORDERING_PSEUDO_DYNAMIC: i32 = 104;

const EMPTY_KERNEL: &std::ffi::CStr =
    c".version 7.0\n.target sm_50\n.address_size 64\n.visible .entry empty() { ret; }";

pub struct Cuda {
    pub stream: Handle,
}

impl Cuda {
    fn with_cublas(
        &self,
        bind: impl FnOnce(Handle) -> Result<Job<'static>>,
    ) -> Result<Job<'static>> {
        let (cublas, stream) = (create!(CUBLAS, "cublasCreate_v2"), self.stream);
        job!(CUBLAS, "cublasSetStream_v2", cublas, stream)()?;
        job!(CUBLAS, "cublasSetPointerMode_v2", cublas, CUBLAS_POINTER_MODE_DEVICE)()?;
        Ok(with_cleanup(bind(cublas)?, job!(CUBLAS, "cublasDestroy_v2", cublas)))
    }
}

impl Peer for Cuda {
    fn gemm(&self, call: GemmCall) -> Result<Job<'static>> {
        let ([m, n, k], [lda, ldb, ldc], [a, b, c]) =
            (ints(call.shape)?, ints(call.leading)?, call.matrices);
        let ([op_a, op_b], alpha, beta) =
            (call.transposed.map(i32::from), call.alpha.on_device, call.beta.on_device);
        let name = pick(call.precision, "cublasSgemm_v2", "cublasDgemm_v2");
        self.with_cublas(|cublas| {
            Ok(job!(CUBLAS, name, cublas, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc))
        })
    }

    fn vector(&self, routine: VectorRoutine, call: VectorCall) -> Result<Job<'static>> {
        let ([n], x, y, scalar) = (ints([call.length])?, call.x, call.y, call.scalar.on_device);
        let name = |routine| format!("cublas{}{routine}_v2", pick(call.precision, 'S', 'D'));
        self.with_cublas(|cublas| {
            Ok(match routine {
                VectorRoutine::Axpy => {
                    job!(CUBLAS, name("axpy"), cublas, n, scalar, x, 1i32, y, 1i32)
                }
                VectorRoutine::Dot => {
                    job!(CUBLAS, name("dot"), cublas, n, x, 1i32, y, 1i32, scalar)
                }
                VectorRoutine::Nrm2 => job!(CUBLAS, name("nrm2"), cublas, n, x, 1i32, scalar),
            })
        })
    }

    fn fft(&self, call: FftCall) -> Result<Job<'static>> {
        let ([length, batch], stream) = (ints([call.length, call.batch])?, self.stream);
        let (kind, name) =
            pick(call.precision, (CUFFT_C2C, "cufftExecC2C"), (CUFFT_Z2Z, "cufftExecZ2Z"));
        let plan = create!(CUFFT, "cufftPlan1d", length, kind, batch) as i32;
        job!(CUFFT, "cufftSetStream", plan, stream)()?;
        let sign: i32 = if call.backward { 1 } else { -1 };
        Ok(with_cleanup(
            job!(CUFFT, name, plan, call.input, call.output, sign),
            job!(CUFFT, "cufftDestroy", plan),
        ))
    }

    fn random(&self, call: RandomCall) -> Result<Vec<Job<'static>>> {
        let (stream, output, suffix) =
            (self.stream, call.output, pick(call.precision, "", "Double"));
        // cuRAND makes normals only in pairs.
        let (length, even_length) = (call.length, call.length / 2 * 2);
        let ordered = |ordering: i32| {
            let generator =
                create!(CURAND, "curandCreateGenerator", CURAND_RNG_PSEUDO_PHILOX4_32_10);
            job!(CURAND, "curandSetStream", generator, stream)()?;
            job!(CURAND, "curandSetGeneratorOrdering", generator, ordering)()?;
            let generate = if call.gaussian {
                let name = format!("curandGenerateNormal{suffix}");
                in_precision!(call.precision, Real => job!(CURAND, name, generator, output, even_length, 0.0 as Real, 1.0 as Real))
            } else {
                job!(CURAND, format!("curandGenerateUniform{suffix}"), generator, output, length)
            };
            Ok(with_cleanup(generate, job!(CURAND, "curandDestroyGenerator", generator)))
        };
        [CURAND_ORDERING_PSEUDO_DEFAULT, CURAND_ORDERING_PSEUDO_DYNAMIC]
            .into_iter()
            .map(ordered)
            .collect()
    }

    fn transfer(&self, call: TransferCall) -> Result<Job<'static>> {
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

    fn empty_launch(&self) -> Result<Option<Job<'static>>> {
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
