//! NVRTC and hipRTC.

use super::api::{Handle, Status, function_table, text_until_nul};
use super::library::Library;
use crate::driver::{Compiler, Program};
use crate::{Backend, Error, Result};
use std::ffi::{CString, c_char, c_int};
use std::ptr;

function_table! {
    Functions {
        version(*mut c_int, *mut c_int) = cuda nvrtcVersion hip hiprtcVersion;
        create(*mut Handle, *const c_char, *const c_char, c_int, *const *const c_char, *const *const c_char)
            = cuda nvrtcCreateProgram hip hiprtcCreateProgram;
        compile(Handle, c_int, *const *const c_char) = cuda nvrtcCompileProgram hip hiprtcCompileProgram;
        log_size(Handle, *mut usize) = cuda nvrtcGetProgramLogSize hip hiprtcGetProgramLogSize;
        log(Handle, *mut u8) = cuda nvrtcGetProgramLog hip hiprtcGetProgramLog;
        binary_size(Handle, *mut usize) = cuda nvrtcGetCUBINSize hip hiprtcGetCodeSize;
        binary(Handle, *mut u8) = cuda nvrtcGetCUBIN hip hiprtcGetCode;
        destroy(*mut Handle) = cuda nvrtcDestroyProgram hip hiprtcDestroyProgram;
    } cuda_binding nvrtc
}

/// A run-time compiler, set to one architecture.
pub(crate) struct RuntimeCompiler {
    backend: Backend,
    functions: Functions,
    options: Vec<CString>,
    /// Further options, which put each kernel's resources in the log.
    remarking: Vec<CString>,
    identity: String,
}

impl RuntimeCompiler {
    /// `release` tells apart what the compiler's own version number does not.
    pub(super) fn new(library: &Library, options: &[&str], release: c_int) -> Result<Self> {
        let functions = Functions::load(library)?;
        let (mut major, mut minor) = (0, 0);
        // SAFETY: writes two integers.
        unsafe { (functions.version.call)(&mut major, &mut minor) };
        let identity = format!("{} {major}.{minor} {release} {options:?}", library.backend);
        let options = options.iter().map(|&option| c_string(option)).collect::<Result<_>>()?;
        let remarking = match library.backend {
            Backend::Hip => vec![c"-Rpass-analysis=kernel-resource-usage".into()],
            // From this version on NVRTC has a cache, which keeps no log.
            _ if (major, minor) >= (12, 9) => {
                vec![c"--ptxas-options=-v".into(), c"--no-cache".into()]
            }
            _ => vec![c"--ptxas-options=-v".into()],
        };
        Ok(Self { backend: library.backend, functions, options, remarking, identity })
    }

    /// Takes its binaries from this pair of a program's getters, instead of those of machine code.
    #[cfg(feature = "cuda")]
    pub(super) fn with_output(
        mut self,
        size: super::api::Function<unsafe extern "C" fn(Handle, *mut usize) -> Status>,
        content: super::api::Function<unsafe extern "C" fn(Handle, *mut u8) -> Status>,
    ) -> Self {
        (self.functions.binary_size, self.functions.binary) = (size, content);
        self
    }
}

pub(super) fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|error| Error::invalid("compile", "source", error.to_string()))
}

/// # Safety
///
/// `program` must be live, and `size` and `content` a matching pair of its getters.
unsafe fn fetch(
    program: Handle,
    size: unsafe extern "C" fn(Handle, *mut usize) -> Status,
    content: unsafe extern "C" fn(Handle, *mut u8) -> Status,
) -> Option<Vec<u8>> {
    let mut length = 0;
    // SAFETY: the buffer has the length that the compiler asks for, and a spare byte for a nul.
    unsafe {
        (size(program, &mut length) == 0 && length > 0).then_some(())?;
        let mut bytes = vec![0; length + 1];
        (content(program, bytes.as_mut_ptr()) == 0).then_some(bytes)
    }
}

impl Compiler for RuntimeCompiler {
    fn identity(&self) -> &str {
        &self.identity
    }

    fn compile(&self, program: &Program) -> Result<Vec<u8>> {
        Ok(self.run(program, &[])?.0)
    }

    fn remarks(&self, program: &Program) -> Result<String> {
        Ok(self.run(program, &self.remarking)?.1)
    }
}

impl RuntimeCompiler {
    /// The binary and the log.
    fn run(&self, program: &Program, further: &[CString]) -> Result<(Vec<u8>, String)> {
        let f = &self.functions;
        let (source, name) = (c_string(&program.source)?, c_string(&program.entry)?);
        let options: Vec<*const c_char> =
            self.options.iter().chain(further).map(|option| option.as_ptr()).collect();
        let mut handle = 0;
        // SAFETY: the strings outlive the calls, and the handle is used only until it is destroyed.
        unsafe {
            let code = (f.create.call)(
                &mut handle,
                source.as_ptr(),
                name.as_ptr(),
                0,
                ptr::null(),
                ptr::null(),
            );
            if code != 0 {
                let message = "the compiler did not start".to_owned();
                return Err(Error::Driver {
                    backend: self.backend,
                    call: f.create.name,
                    code,
                    message,
                });
            }
            let status = (f.compile.call)(handle, options.len() as c_int, options.as_ptr());
            let binary =
                if status == 0 { fetch(handle, f.binary_size.call, f.binary.call) } else { None };
            let log =
                text_until_nul(&fetch(handle, f.log_size.call, f.log.call).unwrap_or_default());
            (f.destroy.call)(&mut handle);
            let binary = binary.ok_or_else(|| Error::Compile {
                kernel: program.entry.clone(),
                log: format!("{log}({}: status {status})", self.identity),
            })?;
            Ok((binary, log))
        }
    }
}

#[test]
fn declarations_match_the_bindings() {
    Functions::assert_matches_bindings();
}
