//! OpenCL 1.2 and later, over all platforms.

mod describe;
mod driver;

use crate::{Backend, Device, DeviceKind, Result};
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device as ClDevice};
use opencl3::error_codes::DLOPEN_RUNTIME_LOAD_FAILED;
use std::sync::OnceLock;

pub(crate) fn devices() -> Result<Vec<Device>> {
    let platforms = opencl3::platform::get_platforms().map_err(|error| {
        Backend::OpenCl.unavailable(match error.0 {
            DLOPEN_RUNTIME_LOAD_FAILED => {
                "the OpenCL loader (libOpenCL.so.1) was not found".to_owned()
            }
            _ => format!("no OpenCL platform is installed ({error})"),
        })
    })?;
    let mut devices = Vec::new();
    for platform in platforms {
        // A platform that fails has no devices to offer; the others still do.
        for id in platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default() {
            let device = ClDevice::new(id);
            let info = describe::describe(&platform, &device, devices.len());
            let identity =
                format!("{} {} {} {}", info.platform, info.version, info.name, info.architecture);
            let (on_cpu, opened) = (info.kind == DeviceKind::Cpu, OnceLock::new());
            devices.push(Device::from_driver(info, move || {
                let driver =
                    opened.get_or_init(|| driver::OpenClDriver::open(device, &identity, on_cpu));
                Ok(Box::new(driver.clone()?))
            }));
        }
    }
    Ok(devices)
}
