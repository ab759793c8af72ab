//! CLBlast, clFFT and the OpenCL driver.

use super::{
    FftCall, GemmCall, Handle, Job, Peer, TransferCall, VectorCall, VectorRoutine, create,
    in_precision, job, pick, with_cleanup,
};
use anyhow::{Result, anyhow};
use opencl3::command_queue::{CL_QUEUE_CONTEXT, get_command_queue_info};
use opencl3::types::CL_BLOCKING;
use std::ptr;

const LOADER: &[&str] = &["libOpenCL.so.1"];
const CLBLAST: &[&str] = &["libclblast.so.1"];
const CLFFT: &[&str] = &["libclFFT.so.2"];

const COLUMN_MAJOR: i32 = 102;
const NO_TRANSPOSE: i32 = 111;
const CLFFT_1D: i32 = 1;
const CLFFT_OUT_OF_PLACE: i32 = 2;
const NULL: Handle = 0;
/// An offset and an increment, in elements.
const START: usize = 0;
const UNIT: usize = 1;

pub struct OpenCl {
    pub queue: Handle,
}

impl Peer for OpenCl {
    fn gemm(&self, call: GemmCall) -> Result<Job<'static>> {
        let ([m, n, k], [lda, ldb, ldc], [a, b, c], queue) =
            (call.shape, call.leading, call.matrices, self.queue);
        let ([op_a, op_b], alpha, beta) = (
            call.transposed.map(|t| NO_TRANSPOSE + i32::from(t)),
            call.alpha.value,
            call.beta.value,
        );
        let name = pick(call.precision, "CLBlastSgemm", "CLBlastDgemm");
        Ok(in_precision!(call.precision, Real => job!(
            CLBLAST, name, COLUMN_MAJOR, op_a, op_b, m, n, k, alpha as Real, a, START, lda, b, START, ldb,
            beta as Real, c, START, ldc, &raw const queue, NULL
        )))
    }

    fn vector(&self, routine: VectorRoutine, call: VectorCall) -> Result<Job<'static>> {
        let (n, x, y, scalar, queue) = (call.length, call.x, call.y, call.scalar, self.queue);
        let name = |routine| format!("CLBlast{}{routine}", pick(call.precision, 'S', 'D'));
        Ok(match routine {
            VectorRoutine::Axpy => in_precision!(call.precision, Real =>
                job!(CLBLAST, name("axpy"), n, scalar.value as Real, x, START, UNIT, y, START, UNIT, &raw const queue, NULL)),
            VectorRoutine::Dot => job!(
                CLBLAST,
                name("dot"),
                n,
                scalar.on_device,
                START,
                x,
                START,
                UNIT,
                y,
                START,
                UNIT,
                &raw const queue,
                NULL
            ),
            VectorRoutine::Nrm2 => job!(
                CLBLAST,
                name("nrm2"),
                n,
                scalar.on_device,
                START,
                x,
                START,
                UNIT,
                &raw const queue,
                NULL
            ),
        })
    }

    fn fft(&self, call: FftCall) -> Result<Job<'static>> {
        let (FftCall { length, batch, input, output, .. }, queue) = (call, self.queue);
        let context =
            get_command_queue_info(ptr::with_exposed_provenance_mut(queue), CL_QUEUE_CONTEXT)
                .map_err(|code| anyhow!("no context: {code}"))?;
        let (context, direction): (isize, i32) =
            (context.into(), if call.backward { 1 } else { -1 });
        job!(CLFFT, "clfftSetup", NULL)()?;
        let plan = create!(CLFFT, "clfftCreateDefaultPlan", context, CLFFT_1D, &raw const length);
        let precision: i32 = pick(call.precision, 1, 2);
        job!(CLFFT, "clfftSetPlanPrecision", plan, precision)()?;
        job!(CLFFT, "clfftSetResultLocation", plan, CLFFT_OUT_OF_PLACE)()?;
        job!(CLFFT, "clfftSetPlanBatchSize", plan, batch)()?;
        job!(CLFFT, "clfftSetPlanDistance", plan, length, length)()?;
        job!(CLFFT, "clfftSetPlanScale", plan, direction, 1f32)()?;
        job!(CLFFT, "clfftBakePlan", plan, 1u32, &raw const queue, NULL, NULL)()?;
        let transform = job!(
            CLFFT,
            "clfftEnqueueTransform",
            plan,
            direction,
            1u32,
            &raw const queue,
            0u32,
            NULL,
            NULL,
            &raw const input,
            &raw const output,
            NULL
        );
        Ok(with_cleanup(transform, job!(CLFFT, "clfftDestroyPlan", &mut { plan } as *mut Handle)))
    }

    fn transfer(&self, call: TransferCall) -> Result<Job<'static>> {
        let (name, queue) =
            (if call.upload { "clEnqueueWriteBuffer" } else { "clEnqueueReadBuffer" }, self.queue);
        let copy = job!(
            LOADER,
            name,
            queue,
            call.device,
            CL_BLOCKING,
            START,
            call.bytes,
            call.host,
            0u32,
            NULL,
            NULL
        );
        let wait = job!(LOADER, "clFinish", queue);
        Ok(Box::new(move || copy().and_then(|()| wait())))
    }
}
