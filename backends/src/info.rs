//! What a device is and can do.

use crate::{Backend, MatrixCores, Profile};
use std::fmt;

/// The sort of hardware.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceKind {
    /// A graphics processor.
    Gpu,
    /// The host's processor.
    Cpu,
    /// Any other accelerator.
    Other,
}

bitflags::bitflags! {
    /// Optional features of a device. "Local" memory is what CUDA and HIP call shared.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Capabilities: u32 {
        /// `f64` arithmetic.
        const F64 = 1 << 0;
        /// `f16` arithmetic.
        const F16 = 1 << 1;
        /// `f32` subnormals are kept, not flushed to zero.
        const SUBNORMALS = 1 << 2;
        /// Fused multiply-add.
        const FMA = 1 << 3;
        /// 32-bit integer atomics in global memory.
        const GLOBAL_INT32_ATOMICS = 1 << 4;
        /// 32-bit integer atomics in local memory.
        const LOCAL_INT32_ATOMICS = 1 << 5;
        /// 64-bit integer atomics in global memory.
        const GLOBAL_INT64_ATOMICS = 1 << 6;
        /// 64-bit integer atomics in local memory.
        const LOCAL_INT64_ATOMICS = 1 << 7;
        /// `f32` atomic add in global memory.
        const GLOBAL_FLOAT_ATOMIC_ADD = 1 << 8;
        /// `f32` atomic add in local memory.
        const LOCAL_FLOAT_ATOMIC_ADD = 1 << 9;
        /// `f32` atomic exchange in global memory.
        const GLOBAL_FLOAT_ATOMIC_EXCHANGE = 1 << 10;
        /// `f32` atomic exchange in local memory.
        const LOCAL_FLOAT_ATOMIC_EXCHANGE = 1 << 11;
        /// Sub-group any and all.
        const VOTE = 1 << 12;
        /// Sub-group ballot.
        const BALLOT = 1 << 13;
        /// Sub-group shuffle.
        const SHUFFLE = 1 << 14;
        /// Shifts across a pair of words.
        const FUNNEL_SHIFT = 1 << 15;
        /// A memory fence that reaches the host and other devices.
        const SYSTEM_FENCE = 1 << 16;
        /// Barriers that also count or combine a predicate.
        const EXTENDED_BARRIERS = 1 << 17;
        /// Surfaces, which OpenCL calls images.
        const SURFACES = 1 << 18;
        /// Three-dimensional grids of work-groups.
        const GRID_3D = 1 << 19;
        /// Kernels that launch kernels.
        const DYNAMIC_PARALLELISM = 1 << 20;
        /// [`UsmKind::Shared`](crate::UsmKind::Shared).
        const SHARED_USM = 1 << 21;
        /// [`UsmKind::Host`](crate::UsmKind::Host).
        const HOST_USM = 1 << 22;
        /// A work-group that has started keeps running while others wait for it.
        const GROUP_PROGRESS = 1 << 23;
        /// A memory fence that reaches all work-groups of a launch.
        const DEVICE_FENCE = 1 << 24;
    }
}

/// A description of a device. Where a driver fails a query, text is empty, a capability is absent,
/// and a limit is one that any device meets; unknown memory sizes are `usize::MAX`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The backend that drives it.
    pub backend: Backend,
    /// Its place among that backend's devices.
    pub index: usize,
    /// The sort of hardware.
    pub kind: DeviceKind,
    /// The product name.
    pub name: String,
    /// The OpenCL platform, or else the backend's name.
    pub platform: String,
    /// The driver's version.
    pub version: String,
    /// OpenCL extensions, AMD target features, or the CPU's vector extensions.
    pub extensions: Vec<String>,
    /// Such as `sm_90`, `gfx90a` or `x86_64`.
    pub architecture: String,
    /// NVIDIA's generation as ten times major plus minor, such as 90.
    pub compute_capability: Option<u32>,
    /// The matrix instructions that products use on an AMD card, or that are emulated on another.
    pub matrix_cores: Option<MatrixCores>,
    /// The rates, caches and special instructions by which kernels are chosen.
    pub profile: Profile,
    /// Global memory.
    pub memory_bytes: usize,
    /// The largest single allocation.
    pub max_allocation_bytes: usize,
    /// The scratch memory in which a routine works through panels of large operands.
    pub workspace_bytes: usize,
    /// Local memory per work-group.
    pub local_memory_bytes: usize,
    /// Multiprocessors, compute units or hardware threads.
    pub compute_units: usize,
    /// The most parts that [`Device::partition`](crate::Device::partition) makes of it, or zero.
    pub max_sub_devices: usize,
    /// Work-items per group, at most.
    pub max_group_size: usize,
    /// Work-items per launch, at most.
    pub max_launch_work_items: u64,
    /// The width of the sub-groups that kernels see, whether native or emulated.
    pub sub_group_size: usize,
    /// Optional features.
    pub capabilities: Capabilities,
}

impl DeviceInfo {
    /// A device of which nothing more is known yet.
    pub fn minimal(backend: Backend, index: usize) -> Self {
        Self {
            backend,
            index,
            kind: DeviceKind::Other,
            name: String::new(),
            platform: backend.to_string(),
            version: String::new(),
            extensions: Vec::new(),
            architecture: String::new(),
            compute_capability: None,
            matrix_cores: None,
            profile: Profile::CAUTIOUS,
            memory_bytes: usize::MAX,
            max_allocation_bytes: usize::MAX,
            workspace_bytes: omnimath_kernels::tuning::WORKSPACE_BYTES,
            local_memory_bytes: 16 << 10,
            compute_units: 1,
            max_sub_devices: 0,
            max_group_size: 64,
            max_launch_work_items: u64::MAX,
            sub_group_size: 32,
            capabilities: Capabilities::empty(),
        }
    }

    /// Makes it an NVIDIA card of this generation, with the profile that its backend can use.
    #[doc(hidden)]
    pub fn set_compute_capability(&mut self, generation: u32) {
        self.compute_capability = Some(generation);
        self.profile = match self.backend {
            Backend::Cuda => Profile::cuda(generation),
            _ => Profile::nvidia_opencl(generation),
        };
    }

    /// Whether it has all of `capabilities`.
    #[inline]
    pub fn has(&self, capabilities: Capabilities) -> bool {
        self.capabilities.contains(capabilities)
    }

    /// The largest power of two that is at most `wanted` and fits a work-group.
    #[inline]
    pub fn fitting_group_size(&self, wanted: usize) -> usize {
        1 << wanted.min(self.max_group_size).max(1).ilog2()
    }
}

impl fmt::Display for DeviceInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{} ({})", self.backend, self.index, self.name)
    }
}
