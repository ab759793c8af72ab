//! CLBlast, clFFT and the OpenCL driver.

use super::blas::{Argument, capitalised, status_job};
use super::{
    BlasCall, Coefficient, FftCall, Handle, Peer, PeerCall, TransferCall, create, job, pick,
    with_cleanup,
};
use anyhow::{Result, anyhow, bail, ensure};
use opencl3::command_queue::{CL_QUEUE_CONTEXT, get_command_queue_info};
use opencl3::types::CL_BLOCKING;
use std::ptr;

const LOADER: &[&str] = &["libOpenCL.so.1"];
const CLBLAST: &[&str] = &["libclblast.so.1"];
const CLFFT: &[&str] = &["libclFFT.so.2"];

const COLUMN_MAJOR: usize = 102;
const NO_TRANSPOSE: usize = 111;
const UPPER: usize = 121;
const NON_UNIT: usize = 131;
const LEFT: usize = 141;
const CLFFT_COMPLEX_INTERLEAVED: i32 = 1;
const CLFFT_HERMITIAN_INTERLEAVED: i32 = 3;
const CLFFT_REAL: i32 = 5;
const CLFFT_OUT_OF_PLACE: i32 = 2;
const NULL: Handle = 0;
/// An offset.
const START: usize = 0;

pub struct OpenCl {
    pub queue: Handle,
}

impl Peer for OpenCl {
    fn blas(&self, call: BlasCall) -> Result<PeerCall<'static>> {
        let (signature, suffix) = match (call.items, call.routine.name) {
            (None, _) => (call.routine.signature, ""),
            (Some(_), "gemm") => (
                "transa transb m n k alpha A lda stridea B ldb strideb beta C ldc stridec items",
                "StridedBatched",
            ),
            (Some(_), name) => bail!("CLBlast has no strided batch of {name}"),
        };
        let takes_complex =
            call.format.is_complex() && !matches!(call.routine.name, "herk" | "her" | "hpr");
        let (mut floats, mut words, queue) = (Vec::new(), Vec::new(), Box::new(self.queue));
        if call.routine.signature.split(' ').next() != Some("n") {
            words.push(COLUMN_MAJOR);
        }
        for argument in call.arguments(signature) {
            match argument {
                Argument::Size(size) => words.push(size),
                Argument::Trans(trans) => words.push(NO_TRANSPOSE + trans as usize),
                Argument::Uplo(uplo) => words.push(UPPER + uplo as usize),
                Argument::Side(side) => words.push(LEFT + side as usize),
                Argument::NonUnit => words.push(NON_UNIT),
                Argument::Array(array) => words.extend([array.handle, array.offset]),
                Argument::Result(result) => drop(words.splice(1..1, [result, START])),
                // An f32 lies in the low half of its register, and its imaginary part, zero, in the high one.
                Argument::Coefficient(Coefficient { value, .. }) => floats.extend(pick(
                    call.format.precision(),
                    vec![f64::from_bits((value as f32).to_bits().into())],
                    [value, 0.0][..1 + usize::from(takes_complex)].to_vec(),
                )),
            }
        }
        words.push(ptr::from_ref(&*queue).expose_provenance());
        let name = capitalised(&call.fortran_name()).replace("Is", "iS").replace("Id", "iD");
        let job = status_job(CLBLAST, format!("CLBlast{name}{suffix}"), floats, words)?;
        Ok(Box::new(move || job().inspect(|()| _ = &queue)))
    }

    fn fft(&self, call: FftCall) -> Result<PeerCall<'static>> {
        let (&FftCall { batch, input, output, .. }, queue) = (&call, self.queue);
        ensure!(
            input != output && call.lengths.len() <= 3,
            "only clFFT's transforms of up to 3 axes, out of place, are bound"
        );
        // clFFT takes the densest axis first.
        let (lengths, rank): (Vec<_>, _) =
            (call.lengths.iter().rev().copied().collect(), call.lengths.len() as i32);
        let side = |layout: i32, first: usize| {
            let mut strides = vec![1, first];
            lengths[1..]
                .iter()
                .for_each(|length| strides.push(length * strides[strides.len() - 1]));
            (layout, strides[lengths.len()], strides)
        };
        let mut sides = match call.is_real {
            true => [
                side(CLFFT_REAL, lengths[0]),
                side(CLFFT_HERMITIAN_INTERLEAVED, lengths[0] / 2 + 1),
            ],
            false => [(); 2].map(|()| side(CLFFT_COMPLEX_INTERLEAVED, lengths[0])),
        };
        sides.rotate_left(call.backward.into());
        let [(in_layout, in_distance, in_strides), (out_layout, out_distance, out_strides)] = sides;
        let context =
            get_command_queue_info(ptr::with_exposed_provenance_mut(queue), CL_QUEUE_CONTEXT)
                .map_err(|code| anyhow!("no context: {code}"))?;
        let (context, direction): (isize, i32) =
            (context.into(), if call.backward { 1 } else { -1 });
        job!(CLFFT, "clfftSetup", NULL)()?;
        let plan = create!(CLFFT, "clfftCreateDefaultPlan", context, rank, lengths.as_ptr());
        let precision: i32 = pick(call.precision, 1, 2);
        job!(CLFFT, "clfftSetPlanPrecision", plan, precision)()?;
        job!(CLFFT, "clfftSetResultLocation", plan, CLFFT_OUT_OF_PLACE)()?;
        job!(CLFFT, "clfftSetPlanBatchSize", plan, batch)()?;
        job!(CLFFT, "clfftSetLayout", plan, in_layout, out_layout)()?;
        job!(CLFFT, "clfftSetPlanInStride", plan, rank, in_strides.as_ptr())()?;
        job!(CLFFT, "clfftSetPlanOutStride", plan, rank, out_strides.as_ptr())()?;
        job!(CLFFT, "clfftSetPlanDistance", plan, in_distance, out_distance)()?;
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

    fn transfer(&self, call: TransferCall) -> Result<PeerCall<'static>> {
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
