//! OpenBLAS, and FFTW with estimated plans, both on all cores.

use super::blas::{Argument, loosely_typed};
use super::{BlasCall, FftCall, Handle, Peer, PeerCall, bind, ints, pick, with_cleanup};
use anyhow::{Result, ensure};
use std::hint::black_box;

const OPENBLAS: &[&str] = &["libopenblas.so.0"];
const FFTW_ESTIMATE: u32 = 1 << 6;
const NULL: Handle = 0;

pub struct Cpu;

fn infallible<R>(call: impl Fn() -> R + 'static) -> PeerCall<'static> {
    Box::new(move || {
        black_box(call());
        Ok(())
    })
}

impl Peer for Cpu {
    /// Through the Fortran interface, with a loop for a batch.
    fn blas(&self, call: BlasCall) -> Result<PeerCall<'static>> {
        let function = loosely_typed(OPENBLAS, &(call.fortran_name() + "_"))?;
        let mut arguments = call.arguments(call.routine.signature);
        ints(call.sizes)?;
        let mut values: Vec<i32> = (arguments.iter())
            .map(|argument| match *argument {
                Argument::Size(size) => size as i32,
                Argument::Trans(trans) => b"NTC"[trans as usize].into(),
                Argument::Uplo(uplo) => b"UL"[uplo as usize].into(),
                Argument::Side(side) => b"LR"[side as usize].into(),
                _ => b'N'.into(),
            })
            .collect();
        if call.routine.name == "omatcopy" {
            arguments.insert(0, Argument::NonUnit);
            values.insert(0, b'C'.into());
        }
        let words = std::cell::RefCell::new(vec![0; arguments.len()]);
        Ok(infallible(move || {
            let words = &mut *words.borrow_mut();
            for item in 0..call.items.unwrap_or(1) {
                for ((word, argument), value) in words.iter_mut().zip(&arguments).zip(&values) {
                    *word = match *argument {
                        Argument::Coefficient(coefficient) => coefficient.on_device,
                        Argument::Array(array) => call.address(array, item),
                        _ => std::ptr::from_ref(value).expose_provenance(),
                    };
                }
                function(&[], words);
            }
        }))
    }

    fn fft(&self, call: FftCall) -> Result<PeerCall<'static>> {
        // The threads library depends on the serial one, so it reaches that one's symbols too.
        let (fftw, prefix) = pick(
            call.precision,
            (&["libfftw3f_threads.so.3"], "fftwf"),
            (&["libfftw3_threads.so.3"], "fftw"),
        );
        let (lengths, last) = (call.int_lengths()?, call.lengths[call.lengths.len() - 1]);
        let points: usize = call.lengths.iter().product();
        let bins = if call.is_real { points / last * (last / 2 + 1) } else { points };
        let in_time = if call.is_real && call.input == call.output { 2 * bins } else { points };
        let [from, to] = ints(if call.backward { [bins, in_time] } else { [in_time, bins] })?;
        let [rank, batch, threads] =
            ints([lengths.len(), call.batch, std::thread::available_parallelism()?.get()])?;
        let (lengths, input, output) = (lengths.as_ptr(), call.input, call.output);
        let sign: i32 = if call.backward { 1 } else { -1 };
        ensure!(
            bind!(fftw, format!("{prefix}_init_threads"), i32)() != 0,
            "FFTW's threads did not start"
        );
        bind!(fftw, format!("{prefix}_plan_with_nthreads"), (), threads)();
        let name = format!("{prefix}_plan_many_dft");
        #[rustfmt::skip]
        let plan = if call.is_real {
            let name = name + if call.backward { "_c2r" } else { "_r2c" };
            bind!(fftw, name, Handle, rank, lengths, batch, input, NULL, 1i32, from, output, NULL, 1i32, to, FFTW_ESTIMATE)()
        } else {
            bind!(fftw, name, Handle, rank, lengths, batch, input, NULL, 1i32, from, output, NULL, 1i32, to, sign, FFTW_ESTIMATE)()
        };
        ensure!(plan != NULL, "FFTW made no plan");
        let execute = infallible(bind!(fftw, format!("{prefix}_execute"), (), plan));
        Ok(with_cleanup(
            execute,
            infallible(bind!(fftw, format!("{prefix}_destroy_plan"), (), plan)),
        ))
    }
}
