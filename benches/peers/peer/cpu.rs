//! OpenBLAS, and FFTW with estimated plans, both on all cores.

use super::{
    FftCall, GemmCall, Handle, Job, Peer, VectorCall, VectorRoutine, bind, in_precision, ints,
    pick, with_cleanup,
};
use anyhow::{Result, ensure};
use std::hint::black_box;

const OPENBLAS: &[&str] = &["libopenblas.so.0"];
const COLUMN_MAJOR: i32 = 102;
const NO_TRANSPOSE: i32 = 111;
const FFTW_ESTIMATE: u32 = 1 << 6;
const NULL: Handle = 0;

pub struct Cpu;

fn infallible<R>(call: impl Fn() -> R + 'static) -> Job<'static> {
    Box::new(move || {
        black_box(call());
        Ok(())
    })
}

impl Peer for Cpu {
    fn gemm(&self, call: GemmCall) -> Result<Job<'static>> {
        let ([m, n, k], [lda, ldb, ldc], [a, b, c]) =
            (ints(call.shape)?, ints(call.leading)?, call.matrices);
        let ([op_a, op_b], alpha, beta) = (
            call.transposed.map(|t| NO_TRANSPOSE + i32::from(t)),
            call.alpha.value,
            call.beta.value,
        );
        let name = pick(call.precision, "cblas_sgemm", "cblas_dgemm");
        Ok(in_precision!(call.precision, Real =>
            infallible(bind!(OPENBLAS, name, (), COLUMN_MAJOR, op_a, op_b, m, n, k, alpha as Real, a, lda, b, ldb, beta as Real, c, ldc))))
    }

    fn vector(&self, routine: VectorRoutine, call: VectorCall) -> Result<Job<'static>> {
        let ([n], x, y, alpha) = (ints([call.length])?, call.x, call.y, call.scalar.value);
        let name = |routine| format!("cblas_{}{routine}", pick(call.precision, 's', 'd'));
        Ok(in_precision!(call.precision, Real => match routine {
            VectorRoutine::Axpy => infallible(bind!(OPENBLAS, name("axpy"), (), n, alpha as Real, x, 1i32, y, 1i32)),
            VectorRoutine::Dot => infallible(bind!(OPENBLAS, name("dot"), Real, n, x, 1i32, y, 1i32)),
            VectorRoutine::Nrm2 => infallible(bind!(OPENBLAS, name("nrm2"), Real, n, x, 1i32)),
        }))
    }

    fn fft(&self, call: FftCall) -> Result<Job<'static>> {
        // The threads library depends on the serial one, so it reaches that one's symbols too.
        let (fftw, prefix) = pick(
            call.precision,
            (&["libfftw3f_threads.so.3"], "fftwf"),
            (&["libfftw3_threads.so.3"], "fftw"),
        );
        let [length, batch, threads] =
            ints([call.length, call.batch, std::thread::available_parallelism()?.get()])?;
        let sign: i32 = if call.backward { 1 } else { -1 };
        ensure!(
            bind!(fftw, format!("{prefix}_init_threads"), i32)() != 0,
            "FFTW's threads did not start"
        );
        bind!(fftw, format!("{prefix}_plan_with_nthreads"), (), threads)();
        let plan = bind!(
            fftw,
            format!("{prefix}_plan_many_dft"),
            Handle,
            1i32,
            &raw const length,
            batch,
            call.input,
            NULL,
            1i32,
            length,
            call.output,
            NULL,
            1i32,
            length,
            sign,
            FFTW_ESTIMATE
        )();
        ensure!(plan != NULL, "FFTW made no plan");
        let execute = infallible(bind!(fftw, format!("{prefix}_execute"), (), plan));
        Ok(with_cleanup(
            execute,
            infallible(bind!(fftw, format!("{prefix}_destroy_plan"), (), plan)),
        ))
    }
}
