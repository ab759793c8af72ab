//! Finds an NVRTC that can compile for a card.

use super::api::{Handle, function_table};
use super::compiler::RuntimeCompiler;
use super::library::{Library, Search};
use crate::{Backend, Result};
use std::ffi::c_int;

function_table! {
    Functions {
        version(*mut c_int, *mut c_int) = cuda nvrtcVersion;
        architecture_count(*mut c_int) = cuda nvrtcGetNumSupportedArchs;
        architectures(*mut c_int) = cuda nvrtcGetSupportedArchs;
        ptx_size(Handle, *mut usize) = cuda nvrtcGetPTXSize;
        ptx(Handle, *mut u8) = cuda nvrtcGetPTX;
    } cuda_binding nvrtc
}

struct Nvrtc {
    library: Library,
    functions: Functions,
    /// The compute capabilities that it compiles for, such as 90.
    known: Vec<c_int>,
}

impl Nvrtc {
    fn new(library: Library) -> Result<Self> {
        let (functions, mut count) = (Functions::load(&library)?, 0);
        let (mut major, mut minor) = (0, 0);
        // SAFETY: the list has as many entries as NVRTC says that it writes.
        let known = unsafe {
            (functions.version.call)(&mut major, &mut minor);
            (functions.architecture_count.call)(&mut count);
            let mut known = vec![0; count.max(0) as usize];
            (functions.architectures.call)(known.as_mut_ptr());
            known
        };
        // This cannot wait for a compiler: a later search finds the loaded library by its bare name.
        library.load_neighbour(&match cfg!(windows) {
            true => format!("nvrtc-builtins64_{major}{minor}.dll"),
            false => format!("libnvrtc-builtins.so.{major}.{minor}"),
        });
        Ok(Self { library, functions, known })
    }

    fn compiler(&self, target: &str) -> Result<RuntimeCompiler> {
        let options = [&format!("--gpu-architecture={target}"), "--fmad=false", "--std=c++17"];
        RuntimeCompiler::new(&self.library, &options, 0)
    }

    fn refusal(&self, architecture: &str) -> crate::Error {
        let (path, known) = (self.library.path.display(), &self.known);
        Backend::Cuda.unavailable(format!("{path} compiles for {known:?}, not {architecture:?}"))
    }
}

/// A driver loads no binaries of a later major version than its own.
fn search(driver_major: Option<c_int>) -> Search {
    let name = |major: c_int| match cfg!(windows) {
        true => format!("nvrtc64_{major}0_0.dll"),
        false => format!("libnvrtc.so.{major}"),
    };
    let majors = [13, 12].into_iter().filter(|&major| major <= driver_major.unwrap_or(major));
    Search {
        backend: Backend::Cuda,
        title: "NVRTC, the CUDA toolkit's run-time compiler,",
        variable: "OMNIMATH_LIBNVRTC",
        names: majors.map(name).collect(),
        root_variables: &["CUDA_PATH", "CUDA_HOME"],
        default_root: Some("/usr/local/cuda"),
    }
}

/// Compiles to the machine code of an architecture such as `sm_90a`, with the first NVRTC that knows it.
pub(crate) fn cubin_compiler(
    architecture: &str,
    driver_major: Option<c_int>,
) -> Result<RuntimeCompiler> {
    search(driver_major).find_map(|library| {
        let nvrtc = Nvrtc::new(library)?;
        let is_wanted = |number| format!("sm_{number}") == architecture.trim_end_matches('a');
        match nvrtc.known.iter().any(is_wanted) {
            true => nvrtc.compiler(architecture),
            false => Err(nvrtc.refusal(architecture)),
        }
    })
}

/// Compiles to the PTX of the latest known compute capability up to `latest`, which is returned too.
/// The driver translates that for any later card.
pub(super) fn ptx_compiler(latest: u32, driver_major: c_int) -> Result<(RuntimeCompiler, u32)> {
    search(Some(driver_major)).find_map(|library| {
        let nvrtc = Nvrtc::new(library)?;
        let chosen = nvrtc.known.iter().map(|&own| own as u32).filter(|&own| own <= latest).max();
        let chosen = chosen.ok_or_else(|| nvrtc.refusal(&format!("sm_{latest}")))?;
        let Functions { ptx_size, ptx, .. } = nvrtc.functions;
        Ok((nvrtc.compiler(&format!("compute_{chosen}"))?.with_output(ptx_size, ptx), chosen))
    })
}

#[test]
fn declarations_match_the_binding() {
    Functions::assert_matches_bindings();
}
