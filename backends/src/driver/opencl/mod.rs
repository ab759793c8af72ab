//! OpenCL 1.2 and later, over all platforms.

mod commands;
mod describe;
mod driver;
mod loader;

use crate::driver::Listed;

use crate::driver::NativeDevice;
use crate::{Backend, DeviceInfo, Result};
use driver::{OpenClDriver, failed, raw};
use opencl3::context::{Context, context::retain_context};
use opencl3::device::{
    CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_TYPE_ALL, Device as ClDevice, SubDevice,
};
use opencl3::platform::Platform;
use std::sync::OnceLock;

pub(crate) fn devices() -> Result<Vec<Result<Listed>>> {
    let mut devices = Vec::new();
    for platform in loader::platforms()? {
        // A platform that fails has no devices to offer; the others still do.
        for id in platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default() {
            let device = ClDevice::new(id);
            let info = describe::describe(&platform, &device, devices.len());
            devices.push(match describe::defect(&device) {
                Some(defect) => Err(Backend::OpenCl.unavailable(defect).of_device(&info)),
                None => Ok(unopened(device, info, ())),
            });
        }
    }
    Ok(devices)
}

/// A device that gets a context of its own with its first queue. It keeps `owner` alive.
fn unopened(device: ClDevice, info: DeviceInfo, owner: impl Send + Sync + 'static) -> Listed {
    let (described, opened) = (info.clone(), OnceLock::new());
    Listed::new(info, move |_| {
        let _kept = &owner;
        let driver = opened.get_or_init(|| {
            let context = Context::from_device(&device).map_err(failed("clCreateContext"))?;
            OpenClDriver::open(context, device, &described)
        });
        Ok(Box::new(driver.clone()?))
    })
}

/// # Safety
///
/// `parent` must be live, and be what `info` describes.
pub(crate) unsafe fn partition(
    parent: NativeDevice,
    info: &DeviceInfo,
    units: usize,
) -> Result<Vec<Listed>> {
    let equally = [CL_DEVICE_PARTITION_EQUALLY, units as isize, 0];
    let parts = ClDevice::new(raw(parent.device)).create_sub_devices(&equally);
    let part = |(number, part): (usize, SubDevice)| {
        let name = format!("{}, part {number}", info.name);
        let info = DeviceInfo { name, compute_units: units, max_sub_devices: 0, ..info.clone() };
        unopened(ClDevice::new(part.id()), info, part)
    };
    Ok(parts.map_err(failed("clCreateSubDevices"))?.into_iter().enumerate().map(part).collect())
}

/// # Safety
///
/// The handles must be a live context and one of its devices.
pub(crate) unsafe fn adopt(native: NativeDevice) -> Result<Listed> {
    let device = ClDevice::new(raw(native.device));
    let platform = Platform::new(device.platform().map_err(failed("clGetDeviceInfo"))?);
    let info = describe::describe(&platform, &device, 0);
    // SAFETY: the context is live, and dropping the wrapper balances the retain.
    let context = unsafe {
        retain_context(raw(native.context)).map_err(failed("clRetainContext"))?;
        Context::wrap_cl_context(raw(native.context), &device)
    };
    let driver = OpenClDriver::open(context, device, &info)?;
    Ok(Listed::new(info, move |_| Ok(Box::new(driver.clone()))))
}
