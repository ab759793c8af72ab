//! Turns OpenCL's queries into a [`DeviceInfo`]. Any of them may fail.

use crate::{Backend, Capabilities as Can, DeviceInfo, DeviceKind};
use opencl3::device::{self as cl, Device};
use opencl3::platform::Platform;

// From the cl_ext_float_atomics specification.
const SINGLE_FP_ATOMIC_CAPABILITIES: u32 = 0x4231;
const GLOBAL_FP_ATOMIC_ADD: u64 = 1 << 1;
const LOCAL_FP_ATOMIC_ADD: u64 = 1 << 17;

pub(super) fn describe(platform: &Platform, device: &Device, index: usize) -> DeviceInfo {
    let mut info = DeviceInfo::minimal(Backend::OpenCl, index);
    let text = |answer: opencl3::Result<String>| answer.unwrap_or_default().trim().to_owned();
    info.name = text(device.name());
    info.platform = text(platform.name());
    info.version = format!("{}, driver {}", text(device.version()), text(device.driver_version()));
    info.extensions = text(device.extensions()).split_whitespace().map(str::to_owned).collect();
    info.kind = match device.dev_type().unwrap_or(0) {
        kind if kind & cl::CL_DEVICE_TYPE_CPU != 0 => DeviceKind::Cpu,
        kind if kind & cl::CL_DEVICE_TYPE_GPU != 0 => DeviceKind::Gpu,
        _ => DeviceKind::Other,
    };

    let first_item_size =
        device.max_work_item_sizes().ok().and_then(|sizes| sizes.first().copied());
    let group_size =
        device.max_work_group_size().map(|size| size.min(first_item_size.unwrap_or(size)) as u64);
    for (field, answer) in [
        (&mut info.memory_bytes, device.global_mem_size()),
        (&mut info.max_allocation_bytes, device.max_mem_alloc_size()),
        (&mut info.local_memory_bytes, device.local_mem_size()),
        (&mut info.compute_units, device.max_compute_units().map(u64::from)),
        (&mut info.max_group_size, group_size),
    ] {
        *field = answer
            .ok()
            .and_then(|value| usize::try_from(value).ok())
            .filter(|&value| value > 0)
            .unwrap_or(*field);
    }

    if device.partition_properties().unwrap_or_default().contains(&cl::CL_DEVICE_PARTITION_EQUALLY)
    {
        info.max_sub_devices = device.partition_max_sub_devices().unwrap_or(0) as usize;
    }
    if has_extension(&info, "cl_nv_device_attribute_query") {
        let generation = device
            .compute_capability_major_nv()
            .ok()
            .zip(device.compute_capability_minor_nv().ok());
        if let Some((major, minor)) = generation {
            info.set_compute_capability(10 * major + minor);
        }
    }
    let is_amd = has_extension(&info, "cl_amd_device_attribute_query");
    // AMD's dispatch packets hold the size of a grid in 32 bits, and so does a 32-bit `size_t`.
    if is_amd || device.address_bits().is_ok_and(|bits| bits == 32) {
        info.max_launch_work_items = u32::MAX.into();
    }
    if is_amd {
        info.profile = crate::Profile::amd(&info.name);
    }
    let wavefront = is_amd.then(|| device.wavefront_width_amd().ok()).flatten();
    info.sub_group_size = info.fitting_group_size(wavefront.unwrap_or(32).min(64) as usize);
    info.architecture = match (info.compute_capability, info.kind) {
        (Some(generation), _) => format!("sm_{generation}"),
        (None, DeviceKind::Cpu) => std::env::consts::ARCH.to_owned(),
        // AMD names its devices after their architecture, and no query gives another vendor's.
        (None, _) => info.name.clone(),
    };
    info.capabilities = capabilities(device, &info);
    info
}

/// The major and minor number in a text such as "OpenCL C 1.2 PoCL".
fn version_in(text: &str) -> Option<(u32, u32)> {
    text.split_whitespace().find_map(|word| {
        let (major, minor) = word.split_once('.')?;
        Some((major.parse().ok()?, minor.parse().ok()?))
    })
}

/// Why the device cannot run our kernels, if it cannot.
pub(super) fn defect(device: &Device) -> Option<String> {
    let versions = [device.version(), device.opencl_c_version()].map(Result::unwrap_or_default);
    defect_of(device.available().ok(), device.compiler_available().ok(), &versions)
}

fn defect_of(
    is_available: Option<bool>,
    has_compiler: Option<bool>,
    versions: &[String; 2],
) -> Option<String> {
    if is_available == Some(false) {
        return Some("the driver says that it is not available".to_owned());
    }
    if has_compiler == Some(false) {
        return Some("the driver has no compiler".to_owned());
    }
    let too_old = versions.iter().find(|text| version_in(text).is_some_and(|own| own < (1, 2)))?;
    Some(format!("the driver has {}, and 1.2 is needed", too_old.trim()))
}

/// The version of OpenCL C that gives the device a fence of device scope, if any does. Every 2.0
/// compiler has one, and in 3.0 it is optional.
pub(super) fn language_with_device_fence(device: &Device) -> Option<&'static str> {
    let version = |text: opencl3::Result<String>| version_in(&text.unwrap_or_default());
    if version(device.version()) >= Some((3, 0)) {
        let needed = cl::CL_DEVICE_ATOMIC_SCOPE_DEVICE | cl::CL_DEVICE_ATOMIC_ORDER_ACQ_REL;
        let fences = device.atomic_fence_capabilities().unwrap_or(0);
        return (fences & needed == needed).then_some("CL3.0");
    }
    (version(device.opencl_c_version()) >= Some((2, 0))).then_some("CL2.0")
}

fn has_extension(info: &DeviceInfo, name: &str) -> bool {
    info.extensions.iter().any(|extension| extension == name)
}

fn capabilities(device: &Device, info: &DeviceInfo) -> Can {
    let has = |name| has_extension(info, name);
    let single = device.single_fp_config().unwrap_or(0);
    let float_atomics = has("cl_ext_float_atomics")
        .then(|| device.get_data(SINGLE_FP_ATOMIC_CAPABILITIES).ok()?.try_into().ok())
        .flatten()
        .map_or(0, u64::from_ne_bytes);
    let fences = device.atomic_fence_capabilities().unwrap_or(0);
    let fine_grained = device.svm_mem_capability() & cl::CL_DEVICE_SVM_FINE_GRAIN_BUFFER != 0;
    // OpenCL 1.2 requires the first row of every device.
    [
        (
            Can::GLOBAL_INT32_ATOMICS
                | Can::LOCAL_INT32_ATOMICS
                | Can::GLOBAL_FLOAT_ATOMIC_EXCHANGE
                | Can::LOCAL_FLOAT_ATOMIC_EXCHANGE,
            true,
        ),
        (Can::F64, has("cl_khr_fp64")),
        (Can::F16, has("cl_khr_fp16")),
        (Can::SUBNORMALS, single & cl::CL_FP_DENORM != 0),
        (Can::FMA, single & cl::CL_FP_FMA != 0),
        (Can::GLOBAL_INT64_ATOMICS | Can::LOCAL_INT64_ATOMICS, has("cl_khr_int64_base_atomics")),
        (Can::GLOBAL_FLOAT_ATOMIC_ADD, float_atomics & GLOBAL_FP_ATOMIC_ADD != 0),
        (Can::LOCAL_FLOAT_ATOMIC_ADD, float_atomics & LOCAL_FP_ATOMIC_ADD != 0),
        (Can::VOTE, has("cl_khr_subgroups") || has("cl_intel_subgroups")),
        (Can::BALLOT, has("cl_khr_subgroup_ballot")),
        (Can::SHUFFLE, has("cl_khr_subgroup_shuffle") || has("cl_intel_subgroups")),
        // NVIDIA's compiler takes inline assembly, which reaches these without an extension.
        (Can::VOTE | Can::BALLOT | Can::SHUFFLE | Can::FUNNEL_SHIFT, info.profile.has_inline_ptx),
        (
            Can::DEVICE_FENCE,
            info.profile.has_inline_ptx || language_with_device_fence(device).is_some(),
        ),
        (Can::FUNNEL_SHIFT, has("cl_amd_media_ops")),
        (Can::SYSTEM_FENCE, fences & cl::CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES != 0),
        (Can::EXTENDED_BARRIERS, device.work_group_collective_functions_support().unwrap_or(false)),
        (Can::SURFACES, device.image_support().unwrap_or(false)),
        (Can::GRID_3D, device.max_work_item_dimensions().unwrap_or(0) >= 3),
        (Can::DYNAMIC_PARALLELISM, device.max_on_device_queues().unwrap_or(0) > 0),
        // No query says this. Other drivers may starve a work-group, or cut a long loop short.
        (
            Can::GROUP_PROGRESS,
            info.profile.has_inline_ptx
                || has("cl_amd_device_attribute_query")
                || info.platform == "Portable Computing Language",
        ),
        // Coarse-grained memory must be unmapped for a kernel, so it cannot back a plain borrow.
        (Can::SHARED_USM | Can::HOST_USM, fine_grained),
    ]
    .into_iter()
    .filter_map(|(capabilities, present)| present.then_some(capabilities))
    .collect()
}

#[test]
fn a_device_that_cannot_compile_our_kernels_is_unusable() {
    let defect = |is_available, has_compiler, versions: [&str; 2]| {
        defect_of(is_available, has_compiler, &versions.map(str::to_owned)).unwrap_or_default()
    };
    let (yes, modern) = (Some(true), ["OpenCL 3.0 CUDA", "OpenCL C 1.2 "]);
    assert_eq!(defect(yes, yes, modern), "");
    assert_eq!(defect(None, None, ["", ""]), "");
    assert!(defect(Some(false), yes, modern).contains("not available"));
    assert!(defect(yes, Some(false), modern).contains("no compiler"));
    assert!(defect(yes, yes, ["OpenCL 1.1 Mesa 22.3", "OpenCL C 1.1 "]).contains("OpenCL 1.1"));
    assert!(defect(yes, yes, ["OpenCL 1.2", "OpenCL C 1.1"]).contains("OpenCL C 1.1"));
}
