//! `libhiprtc`, and what omnimath asks of `libamd_comgr`.

use crate::{Handle, Status, TARGET, call, renamed};
use cubecl_hip_sys::hiprtcResult_HIPRTC_ERROR_INVALID_OPTION;
use std::ffi::{CStr, CString, c_char, c_int};

/// What the HIP prelude takes from clang and from HIP's own headers.
const HIP_IN_CUDA: &str = r#"
#define __shfl(word, lane) __shfl_sync(~0u, word, lane)
#define __ballot(vote) __ballot_sync(~0u, vote)
struct stand_in_half {
    unsigned short bits;
    stand_in_half() = default;
    __device__ explicit stand_in_half(float x) { asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x)); }
    __device__ explicit operator float() const { float x; asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits)); return x; }
};
template <typename To, typename From> __device__ To stand_in_cast(From from) { To to; memcpy(&to, &from, sizeof to); return to; }
#define _Float16 stand_in_half
#define __builtin_bit_cast(type, value) stand_in_cast<type>(value)
"#;

renamed! {
    NVRTC:
    hiprtcVersion = nvrtcVersion(major: Handle, minor: Handle);
    hiprtcGetProgramLogSize = nvrtcGetProgramLogSize(program: Handle, size: Handle);
    hiprtcGetProgramLog = nvrtcGetProgramLog(program: Handle, log: Handle);
    hiprtcGetCodeSize = nvrtcGetCUBINSize(program: Handle, size: Handle);
    hiprtcGetCode = nvrtcGetCUBIN(program: Handle, code: Handle);
    hiprtcDestroyProgram = nvrtcDestroyProgram(program: Handle);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hiprtcCreateProgram(
    program: Handle,
    source: *const c_char,
    name: Handle,
    count: c_int,
    headers: Handle,
    names: Handle,
) -> Status {
    // SAFETY: the caller gives a string.
    let source = unsafe { CStr::from_ptr(source) };
    let source = CString::new([HIP_IN_CUDA.as_bytes(), source.to_bytes()].concat())
        .expect("neither has a NUL");
    // SAFETY: the source is a live string, and the rest are the caller's.
    unsafe {
        call!(NVRTC.nvrtcCreateProgram(
            program => Handle, source.as_ptr() => *const c_char, name => Handle, count => c_int, headers => Handle, names => Handle
        ))
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hiprtcCompileProgram(
    program: Handle,
    count: c_int,
    options: *const *const c_char,
) -> Status {
    let [major, minor] = [75, 76].map(|attribute| {
        let mut value = 0;
        // SAFETY: writes one number.
        unsafe {
            call!(CUDA.cuDeviceGetAttribute(
                &raw mut value => *mut c_int, attribute => c_int, 0 => c_int
            ))
        };
        value
    });
    let architecture =
        CString::new(format!("--gpu-architecture=sm_{major}{minor}")).expect("it has no NUL");
    let mut translated = Vec::new();
    // SAFETY: the caller gives so many options.
    for &option in unsafe { std::slice::from_raw_parts(options, count as usize) } {
        // SAFETY: each is a string.
        let option = unsafe { CStr::from_ptr(option) };
        translated.push(
            match &*option.to_string_lossy() {
                "-O3" => continue,
                "-ffp-contract=off" => c"--fmad=false",
                "-std=c++17" => c"--std=c++17",
                other if other.strip_prefix("--offload-arch=") == Some(TARGET) => &architecture,
                _ => return hiprtcResult_HIPRTC_ERROR_INVALID_OPTION,
            }
            .as_ptr(),
        );
    }
    // SAFETY: the program is the caller's, and the options are live strings.
    unsafe {
        call!(NVRTC.nvrtcCompileProgram(program => Handle, translated.len() as c_int => c_int, translated.as_ptr() => *const *const c_char))
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn amd_comgr_get_isa_metadata(name: *const c_char, _: Handle) -> Status {
    // SAFETY: the caller gives a string.
    let name = unsafe { CStr::from_ptr(name) };
    (name.to_string_lossy().strip_prefix("amdgcn-amd-amdhsa--") != Some(TARGET)).into()
}

#[unsafe(no_mangle)]
extern "C" fn amd_comgr_destroy_metadata(_: u64) -> Status {
    0
}
