//! Starts the OpenCL loader.

use crate::{Backend, Result};
use opencl3::error_codes::DLOPEN_RUNTIME_LOAD_FAILED;
use opencl3::platform::Platform;

pub(super) fn platforms() -> Result<Vec<Platform>> {
    keeping_the_list_of_drivers(opencl3::platform::get_platforms).map_err(|error| {
        Backend::OpenCl.unavailable(match error.0 {
            DLOPEN_RUNTIME_LOAD_FAILED => {
                "the OpenCL loader (libOpenCL.so.1) was not found".to_owned()
            }
            _ => format!("no OpenCL platform is installed ({error})"),
        })
    })
}

/// Khronos's loader, which the CUDA toolkit ships, splits `OCL_ICD_FILENAMES` by overwriting its colons in
/// the process's own environment. Child processes would then see only the first driver.
#[cfg(unix)]
fn keeping_the_list_of_drivers<R>(start_loader: impl FnOnce() -> R) -> R {
    use std::ffi::{CStr, c_char};
    unsafe extern "C" {
        fn getenv(name: *const c_char) -> *mut c_char;
    }
    // SAFETY: the text stays where it is unless another thread changes the environment, which no
    // program may do while one reads it. Only bytes that the loader has written are written again.
    unsafe {
        let list = getenv(c"OCL_ICD_FILENAMES".as_ptr());
        let original =
            if list.is_null() { Vec::new() } else { CStr::from_ptr(list).to_bytes().into() };
        let outcome = start_loader();
        for (at, &byte) in original.iter().enumerate() {
            if *list.add(at) == 0 {
                *list.add(at) = byte as c_char;
            }
        }
        outcome
    }
}

/// On Windows the loader works on a copy.
#[cfg(not(unix))]
fn keeping_the_list_of_drivers<R>(start_loader: impl FnOnce() -> R) -> R {
    start_loader()
}
