//! Stands in for the HIP runtime, hipRTC and the code object manager, so that the HIP backend's own code runs
//! on an NVIDIA card. Each function takes HIP's names and numbers from a binding of ROCm's headers, refuses
//! what it does not know, and forwards to CUDA's driver or NVRTC.
//!
//! The card appears as a gfx1030, which has waves of 32 and no matrix cores. The caller of each
//! `unsafe` function must keep the contract of ROCm's function of that name.

#![allow(non_snake_case, non_upper_case_globals, reason = "HIP's names")]
#![allow(missing_docs, reason = "HIP's documents apply")]

mod compiler;
mod runtime;

use libloading::Library;
use std::ffi::c_uint;
use std::sync::LazyLock;

type Status = c_uint;
type Handle = usize;

const TARGET: &str = "gfx1030";

fn load(names: &[&str]) -> Library {
    // SAFETY: these are NVIDIA's libraries.
    names.iter().find_map(|name| unsafe { Library::new(*name) }.ok()).expect("CUDA is installed")
}

static CUDA: LazyLock<Library> = LazyLock::new(|| load(&["libcuda.so.1"]));
static NVRTC: LazyLock<Library> = LazyLock::new(|| load(&["libnvrtc.so.13", "libnvrtc.so.12"]));

/// Calls a function of a library with arguments of the stated types.
macro_rules! call {
    ($library:ident.$function:ident($($argument:expr => $type:ty),*)) => {
        crate::$library
            .get::<unsafe extern "C" fn($($type),*) -> crate::Status>(stringify!($function))
            .expect("the symbol is there")($($argument),*)
    };
}
use call;

/// Functions that differ only in name. The statuses that omnimath tells apart have the same numbers in both.
macro_rules! renamed {
    ($library:ident: $($hip:ident = $cuda:ident($($argument:ident: $type:ty),*);)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $hip($($argument: $type),*) -> crate::Status {
            // SAFETY: HIP's contract for these arguments is CUDA's.
            unsafe { crate::call!($library.$cuda($($argument => $type),*)) }
        }
    )*};
}
use renamed;
