//! What is particular to HIP: its libraries and device descriptions.

use super::api::{Api, Attributes, Handle, checked, function_table, text_until_nul};
use super::compiler::{RuntimeCompiler, c_string};
use super::driver::{GpuDriver, Kernel, Vendor};
use super::library::{Library, Search};
use crate::driver::Listed;
use crate::driver::NativeDevice;
use crate::{Backend, Capabilities as Can, DeviceInfo, MatrixCores, Result};
use std::ffi::{c_char, c_int, c_uint, c_void};
use std::ptr;
use std::sync::Arc;

const ATTRIBUTES: Attributes = Attributes {
    compute_units: 63,
    max_group_size: 56,
    sub_group_size: 87,
    local_memory: 74,
    concurrent_managed_access: 9,
    can_map_host_memory: 3,
};

/// `hipDeviceProp_tR0600`, the layout that ROCm fixed in 6.0, with only the fields that we read.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(C, align(8))]
pub(super) struct Properties {
    before: [[u8; 8]; 145],
    architecture: [u8; 256],
    between: [u8; 12],
    features: u32,
    after: [u8; 40],
}

/// The meaning of each bit of `hipDeviceArch_t`, the lowest first.
const FEATURE_BITS: [Can; 17] = [
    Can::GLOBAL_INT32_ATOMICS,
    Can::GLOBAL_FLOAT_ATOMIC_EXCHANGE,
    Can::LOCAL_INT32_ATOMICS,
    Can::LOCAL_FLOAT_ATOMIC_EXCHANGE,
    Can::GLOBAL_FLOAT_ATOMIC_ADD.union(Can::LOCAL_FLOAT_ATOMIC_ADD),
    Can::GLOBAL_INT64_ATOMICS,
    Can::LOCAL_INT64_ATOMICS,
    Can::F64,
    Can::VOTE,
    Can::BALLOT,
    Can::SHUFFLE,
    Can::FUNNEL_SHIFT,
    Can::SYSTEM_FENCE,
    Can::EXTENDED_BARRIERS,
    Can::SURFACES,
    Can::GRID_3D,
    Can::DYNAMIC_PARALLELISM,
];

function_table! {
    Devices {
        select(c_int) = hip hipSetDevice;
        properties(*mut Properties, c_int) = hip hipGetDevicePropertiesR0600;
        launch(Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle, *mut *const c_void, *mut *const c_void)
            = hip hipModuleLaunchKernel;
    } cuda_binding none
}

/// On Windows, the compiler's files carry their ROCm release: `hiprtc0604.dll` is that of 6.4.
fn named_by_release(stem: &str) -> impl Iterator<Item = String> {
    let releases =
        [7, 6].into_iter().flat_map(|major| (0..20).rev().map(move |minor| (major, minor)));
    releases.map(move |(major, minor)| format!("{stem}{major:02}{minor:02}.dll"))
}

/// The files of a library with these major versions, the preferred first.
fn file_names(stem: &str, versions: [u32; 2], is_windows: bool) -> Vec<String> {
    if is_windows {
        let by_version = versions.map(|version| format!("{stem}_{version}.dll"));
        return named_by_release(stem).chain(by_version).collect();
    }
    let by_version = versions.map(|version| format!("lib{stem}.so.{version}"));
    by_version.into_iter().chain([format!("lib{stem}.so")]).collect()
}

fn load(
    title: &'static str,
    variable: &'static str,
    stem: &str,
    versions: [u32; 2],
) -> Result<Library> {
    let (root_variables, default_root) = (&["ROCM_PATH", "HIP_PATH"], Some("/opt/rocm"));
    let names = file_names(stem, versions, cfg!(windows));
    Search { backend: Backend::Hip, title, variable, names, root_variables, default_root }.load()
}

/// hipRTC crashes on a target that it does not know, so this asks the compiler library behind it.
fn expect_known(target: &str) -> Result<()> {
    type Find = unsafe extern "C" fn(*const c_char, *mut u64) -> c_int;
    type Destroy = unsafe extern "C" fn(u64) -> c_int;
    let library = load("ROCm's code object manager", "OMNIMATH_LIBCOMGR", "amd_comgr", [3, 2])?;
    let (name, mut metadata) = (c_string(&format!("amdgcn-amd-amdhsa--{target}"))?, 0);
    // SAFETY: these are the declarations of amd_comgr.h, where a metadata node is one `uint64_t`.
    unsafe {
        let destroy: Destroy = library.symbol("amd_comgr_destroy_metadata")?;
        if library.symbol::<Find>("amd_comgr_get_isa_metadata")?(name.as_ptr(), &mut metadata) != 0
        {
            let path = library.path.display();
            return Err(
                Backend::Hip.unavailable(format!("{path} does not know the target {target:?}"))
            );
        }
        destroy(metadata);
    }
    Ok(())
}

fn compiler_of_release(architecture: &str, release: c_int) -> Result<RuntimeCompiler> {
    let library =
        load("hipRTC, ROCm's run-time compiler,", "OMNIMATH_LIBHIPRTC", "hiprtc", [7, 6])?;
    if cfg!(windows) {
        let name = library.path.file_name().unwrap_or_default().to_string_lossy();
        library.load_neighbour(&name.replace("hiprtc", "hiprtc-builtins"));
    }
    let options =
        [&format!("--offload-arch={architecture}"), "-O3", "-ffp-contract=off", "-std=c++17"];
    let compiler = RuntimeCompiler::new(&library, &options, release)?;
    expect_known(architecture).map(|()| compiler)
}

/// hipRTC for an architecture such as `gfx90a` or `gfx90a:xnack-`.
pub(crate) fn compiler(architecture: &str) -> Result<RuntimeCompiler> {
    compiler_of_release(architecture, 0)
}

fn capabilities(features: u32) -> Can {
    FEATURE_BITS
        .into_iter()
        .enumerate()
        .filter(|(bit, _)| features >> bit & 1 == 1)
        .map(|(_, can)| can)
        .collect()
}

/// The description, and the compiler's target, such as `gfx90a:sramecc+:xnack-`.
fn describe(api: &Api, functions: &Devices, index: usize, device: c_int) -> (DeviceInfo, String) {
    let mut info = api.describe(index, device, &ATTRIBUTES);
    info.version = format!("HIP {}.{}", api.version() / 10_000_000, api.version() / 100_000 % 100);
    let mut properties: Properties = bytemuck::Zeroable::zeroed();
    // SAFETY: the struct has the size and alignment that this symbol writes.
    unsafe { (functions.properties.call)(&mut properties, device) };
    let target = text_until_nul(&properties.architecture);
    let mut parts = target.split(':').map(str::to_owned);
    info.architecture = parts.next().unwrap_or_default();
    info.matrix_cores = MatrixCores::of(&info.architecture);
    info.profile = crate::Profile::amd(&info.architecture);
    info.extensions = parts.collect();
    // A dispatch packet holds the size of its grid in 32 bits.
    info.max_launch_work_items = u32::MAX.into();
    // ROCm 6 starts at gfx9, which has these three throughout.
    info.capabilities |= capabilities(properties.features) | Can::F16 | Can::SUBNORMALS | Can::FMA;
    (info, target)
}

pub(crate) fn devices() -> Result<Vec<Result<Listed>>> {
    let library = load("ROCm's HIP runtime", "OMNIMATH_LIBHIP", "amdhip64", [7, 6])?;
    let functions = Arc::new(Devices::load(&library)?);
    let api = Api::start(&library)?;
    let found = |(index, device)| {
        let (info, target) = describe(api, &functions, index, device);
        // hipRTC reports the same version in every ROCm release.
        let compiler = compiler_of_release(&target, api.version());
        let compiler = Arc::new(compiler.map_err(|why| why.of_device(&info))?);
        let functions = functions.clone();
        Ok(Listed::new(info, move |_| {
            let vendor = Selection { api, functions: functions.clone(), device };
            Ok(Box::new(GpuDriver { api, vendor, compiler: compiler.clone() }))
        }))
    };
    Ok(api.devices()?.into_iter().map(found).collect())
}

struct Selection {
    api: &'static Api,
    functions: Arc<Devices>,
    device: c_int,
}

impl Vendor for Selection {
    fn native(&self) -> NativeDevice {
        NativeDevice { device: self.device as usize, context: 0 }
    }

    #[inline]
    fn select(&self) -> Result<()> {
        // SAFETY: takes a plain integer.
        unsafe { checked!(self.api, self.functions.select, self.device) }
    }

    /// AMD devices give a kernel all of their local memory unasked.
    fn allow_local_memory(&self, _: Handle, _: usize) -> Result<()> {
        Ok(())
    }

    unsafe fn launch(
        &self,
        stream: Handle,
        kernel: &Kernel,
        groups: c_uint,
        parameters: &mut [*const c_void],
    ) -> Result<()> {
        let &Kernel { function, group_size, dynamic_local_bytes: local, .. } = kernel;
        let launch = self.functions.launch;
        // SAFETY: the caller vouches for the handles and parameters.
        #[rustfmt::skip]
        let status = unsafe {
            (launch.call)(function, groups, 1, 1, group_size, 1, 1, local, stream, parameters.as_mut_ptr(), ptr::null_mut())
        };
        self.api.check(launch.name, status)
    }
}

#[test]
fn each_system_has_its_own_file_names() {
    let is_tried = |stem, versions, is_windows, name: &str| {
        file_names(stem, versions, is_windows).iter().any(|own| own == name)
    };
    assert!(is_tried("amdhip64", [7, 6], true, "amdhip64_6.dll"));
    assert!(is_tried("hiprtc", [7, 6], true, "hiprtc0604.dll"));
    assert!(is_tried("amd_comgr", [3, 2], true, "amd_comgr0700.dll"));
    assert!(is_tried("amd_comgr", [3, 2], true, "amd_comgr_3.dll"));
    assert!(is_tried("amdhip64", [7, 6], false, "libamdhip64.so.7"));
}

#[test]
fn declarations_match_the_binding() {
    use cubecl_hip_sys::*;
    use std::mem::offset_of;
    Devices::assert_matches_bindings();
    for (ours, theirs) in [
        (ATTRIBUTES.compute_units, hipDeviceAttribute_t_hipDeviceAttributeMultiprocessorCount),
        (ATTRIBUTES.max_group_size, hipDeviceAttribute_t_hipDeviceAttributeMaxThreadsPerBlock),
        (ATTRIBUTES.sub_group_size, hipDeviceAttribute_t_hipDeviceAttributeWarpSize),
        (ATTRIBUTES.local_memory, hipDeviceAttribute_t_hipDeviceAttributeMaxSharedMemoryPerBlock),
        (
            ATTRIBUTES.concurrent_managed_access,
            hipDeviceAttribute_t_hipDeviceAttributeConcurrentManagedAccess,
        ),
        (ATTRIBUTES.can_map_host_memory, hipDeviceAttribute_t_hipDeviceAttributeCanMapHostMemory),
    ] {
        assert_eq!(ours, theirs);
    }
    assert_eq!(
        std::alloc::Layout::new::<Properties>(),
        std::alloc::Layout::new::<hipDeviceProp_tR0600>()
    );
    assert_eq!(offset_of!(Properties, architecture), offset_of!(hipDeviceProp_tR0600, gcnArchName));
    assert_eq!(offset_of!(Properties, features), offset_of!(hipDeviceProp_tR0600, arch));

    type Getter = fn(&hipDeviceArch_t) -> u32;
    let getters: [(Getter, Can); 4] = [
        (hipDeviceArch_t::hasGlobalInt32Atomics, Can::GLOBAL_INT32_ATOMICS),
        (hipDeviceArch_t::hasDoubles, Can::F64),
        (hipDeviceArch_t::hasWarpShuffle, Can::SHUFFLE),
        (hipDeviceArch_t::hasDynamicParallelism, Can::DYNAMIC_PARALLELISM),
    ];
    for features in (0..FEATURE_BITS.len()).map(|bit| 1u32 << bit) {
        // SAFETY: the struct is one word of bit fields.
        let theirs: hipDeviceArch_t = unsafe { std::mem::transmute(features) };
        for (getter, can) in getters {
            assert_eq!(getter(&theirs) == 1, capabilities(features).contains(can));
        }
    }
}
