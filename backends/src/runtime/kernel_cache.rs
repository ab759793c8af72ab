//! A device's loaded kernels.

use super::Context;
use super::disk_cache::DiskCache;
use crate::driver::{Driver, KernelHandle, Program, Resource};
use crate::{Backend, Capabilities, DeviceKind, Result};
use omnimath_kernels::{Dialect, Target, Variant};
use rustc_hash::FxHashMap;
use std::sync::Arc;

pub(super) struct KernelCache {
    driver: Arc<dyn Driver>,
    loaded: FxHashMap<Variant, KernelHandle>,
}

impl Context {
    pub fn target(&self) -> Target {
        let info = self.info();
        let dialect = match info.backend {
            Backend::Cuda => Dialect::Cuda,
            Backend::Hip => Dialect::Hip,
            Backend::OpenCl | Backend::Cpu => Dialect::OpenCl,
        };
        let inline_ptx = info.profile.has_inline_ptx;
        Target {
            dialect,
            has_f64: info.has(Capabilities::F64),
            sub_group_size: info.sub_group_size,
            // OpenCL's own sub-groups may change width from kernel to kernel, so they are not used.
            native_sub_groups: info.has(Capabilities::SHUFFLE | Capabilities::BALLOT)
                && (dialect != Dialect::OpenCl || inline_ptx),
            inline_ptx,
            has_device_fence: info.has(Capabilities::DEVICE_FENCE),
            on_cpu: info.kind == DeviceKind::Cpu,
        }
    }

    /// Loads a program from the disk cache, or compiles and stores it.
    #[cold]
    pub(super) fn build(&self, program: &Program) -> Result<KernelHandle> {
        let driver = &self.driver;
        let compiler = driver.compiler()?;
        let entry =
            DiskCache::of_user().map(|cache| cache.entry(compiler.identity(), &program.source));
        if let Some(binary) = entry.as_ref().and_then(|entry| entry.read()) {
            // SAFETY: the entry's checksum ties it to this source and compiler.
            if let Ok(kernel) = unsafe { driver.load(program, &binary) } {
                return Ok(kernel);
            }
        }
        let binary = compiler.compile(program)?;
        // SAFETY: the driver's own compiler has just made it.
        let kernel = self.making_room(|| unsafe { driver.load(program, &binary) })?;
        // The cache is disposable, so a full or read-only disk costs only time.
        _ = entry.map(|entry| entry.write(&binary));
        Ok(kernel)
    }
}

impl KernelCache {
    pub fn new(driver: Arc<dyn Driver>) -> Self {
        Self { driver, loaded: FxHashMap::default() }
    }

    #[inline]
    pub fn get(&self, variant: &Variant) -> Option<KernelHandle> {
        self.loaded.get(variant).copied()
    }

    /// Returns the kernel to use, which is another thread's if that one finished first.
    #[cold]
    pub fn insert(&mut self, variant: &Variant, kernel: KernelHandle) -> KernelHandle {
        let kept = *self.loaded.entry(*variant).or_insert(kernel);
        if kept != kernel {
            // SAFETY: it was never launched.
            unsafe { self.driver.release(Resource::Kernel(kernel)) };
        }
        kept
    }
}

impl Drop for KernelCache {
    fn drop(&mut self) {
        for &kernel in self.loaded.values() {
            // SAFETY: every queue has been waited for before its context is dropped.
            unsafe { self.driver.release(Resource::Kernel(kernel)) };
        }
    }
}
