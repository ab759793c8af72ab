//! The vendors' libraries, loaded at run time and called on our queue and memory.
//!
//! Calls carry native handles, which the case that made them keeps alive and idle for the job.

mod blas;
mod cpu;
mod cuda;
mod opencl;

pub use blas::{Array, BlasCall, Coefficient};

use anyhow::{Context, Result, bail};
use libloading::Library;
use omnimath::{Backend, Queue};
use omnimath_kernels::Precision;

/// Queues one call.
pub type PeerCall<'a> = Box<dyn Fn() -> Result<()> + 'a>;

/// A pointer or handle, as C sees it.
type Handle = usize;

/// On dense arrays. In place, real lines are padded.
pub struct FftCall {
    pub precision: Precision,
    pub lengths: Vec<usize>,
    pub batch: usize,
    pub is_real: bool,
    pub backward: bool,
    pub input: Handle,
    pub output: Handle,
}

impl FftCall {
    fn int_lengths(&self) -> Result<Vec<i32>> {
        self.lengths.iter().map(|&length| Ok(ints([length])?[0])).collect()
    }
}

pub struct RandomCall {
    pub precision: Precision,
    /// As a case names them.
    pub routine: String,
    pub engine: &'static str,
    pub lambda: f64,
    pub dimensions: u32,
    pub length: usize,
    pub output: Handle,
}

pub struct TransferCall {
    pub upload: bool,
    pub bytes: usize,
    pub host: Handle,
    pub device: Handle,
}

/// A backend's libraries. A method that is not overridden has no peer there.
pub trait Peer {
    fn blas(&self, _: BlasCall) -> Result<PeerCall<'static>> {
        bail!("none is known")
    }

    /// With the same 16-bit type out as in, or `i32` from `i8`.
    fn narrow_gemm(&self, _: BlasCall) -> Result<PeerCall<'static>> {
        bail!("none is known")
    }

    fn fft(&self, _: FftCall) -> Result<PeerCall<'static>> {
        bail!("none is known")
    }

    fn fft_workspace_bytes(&self, _: FftCall) -> Result<Option<usize>> {
        Ok(None)
    }

    /// One job for each ordering that the peer offers.
    fn random(&self, _: RandomCall) -> Result<Vec<PeerCall<'static>>> {
        bail!("none is known")
    }

    /// The driver's own copy, and a wait.
    fn transfer(&self, _: TransferCall) -> Result<PeerCall<'static>> {
        bail!("none is known")
    }

    /// A launch of a kernel with no parameters and no body, straight through the driver.
    fn empty_launch(&self) -> Result<Option<PeerCall<'static>>> {
        Ok(None)
    }
}

struct NoPeer;
impl Peer for NoPeer {}

pub fn of(queue: &Queue) -> Box<dyn Peer> {
    match queue.device().info().backend {
        Backend::Cuda => {
            Box::new(cuda::Cuda { stream: queue.native_handle(), queue: queue.clone() })
        }
        Backend::OpenCl => Box::new(opencl::OpenCl { queue: queue.native_handle() }),
        Backend::Cpu => Box::new(cpu::Cpu),
        Backend::Hip => Box::new(NoPeer),
    }
}

/// The function `name` of the first of `libraries` that loads. Libraries are never unloaded.
///
/// # Safety
///
/// `F` must be its type.
unsafe fn symbol<F: Copy>(libraries: &[&str], name: &str) -> Result<F> {
    // SAFETY: these are the vendors' own libraries, and the caller vouches for the type.
    unsafe {
        let library = libraries
            .iter()
            .find_map(|&file| Library::new(file).ok())
            .with_context(|| format!("{libraries:?} not found"))?;
        Ok(*Box::leak(Box::new(library)).get::<F>(name)?)
    }
}

/// Looks a C function up and binds its arguments, giving a closure that calls it. The arguments'
/// types make its signature, so they must be exactly those of the vendor's header.
macro_rules! bind {
    ($libraries:expr, $name:expr, $result:ty $(, $argument:expr)*) => {{
        // SAFETY: each use follows the vendor's header, and its handles outlive the job.
        let function: unsafe extern "C" fn($(crate::peer::inferred!($argument)),*) -> $result = unsafe { crate::peer::symbol($libraries, &$name)? };
        // SAFETY: as above.
        move || unsafe { function($($argument),*) }
    }};
}
use bind;

macro_rules! inferred {
    ($argument:expr) => {
        _
    };
}
use inferred;

/// [`bind`] for a function that returns a status, as a [`PeerCall`].
macro_rules! job {
    ($libraries:expr, $name:expr $(, $argument:expr)*) => {{
        let name = $name.to_string();
        let call = crate::peer::bind!($libraries, name, i32 $(, $argument)*);
        Box::new(move || match call() {
            0 => Ok(()),
            status => Err(anyhow::anyhow!("{name} failed with status {status}")),
        }) as crate::peer::PeerCall<'static>
    }};
}
use job;

/// Calls a function that writes a handle through its first argument.
macro_rules! create {
    ($libraries:expr, $name:expr $(, $argument:expr)*) => {{
        let mut handle: crate::peer::Handle = 0;
        let slot = &raw mut handle;
        crate::peer::job!($libraries, $name, slot $(, $argument)*)()?;
        handle
    }};
}
use create;

/// `job`, with `cleanup` run when it is dropped.
fn with_cleanup(job: PeerCall<'static>, cleanup: PeerCall<'static>) -> PeerCall<'static> {
    struct Cleanup(PeerCall<'static>);
    impl Drop for Cleanup {
        fn drop(&mut self) {
            _ = (self.0)();
        }
    }
    let cleanup = Cleanup(cleanup);
    Box::new(move || {
        let _kept = &cleanup;
        job()
    })
}

/// The first of two for `f32`, the second for `f64`.
fn pick<V>(precision: Precision, single: V, double: V) -> V {
    if precision == Precision::Single { single } else { double }
}

/// Sizes as C's `int`.
fn ints<const N: usize>(sizes: [usize; N]) -> Result<[i32; N]> {
    sizes
        .iter()
        .try_for_each(|&size| i32::try_from(size).map(drop))
        .context("a size is past the peer's 32 bits")?;
    Ok(sizes.map(|size| size as i32))
}

/// Evaluates `$body` with `$real` as the precision's type.
macro_rules! in_precision {
    ($precision:expr, $real:ident => $body:expr) => {
        if $precision == omnimath_kernels::Precision::Single {
            type $real = f32;
            $body
        } else {
            type $real = f64;
            $body
        }
    };
}
use in_precision;
