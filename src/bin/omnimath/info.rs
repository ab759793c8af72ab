//! `omnimath info`.

use anyhow::Result;
use omnimath::{Backend, DeviceInfo, Rates};
use serde_json::{Value, json};
use std::io::Write;

fn what_to_install(backend: Backend) -> &'static str {
    match backend {
        Backend::Cuda => {
            "NVIDIA's driver, and NVRTC of CUDA 12 or 13, from the toolkit or `pip install nvidia-cuda-nvrtc`"
        }
        Backend::Hip => "ROCm 6 or later, with its HIP runtime and hipRTC",
        Backend::OpenCl => {
            "an OpenCL loader such as ocl-icd, and the card's OpenCL driver, or PoCL for the CPU"
        }
        Backend::Cpu => "nothing",
    }
}

/// Of one compute unit.
fn peaks(info: &DeviceInfo) -> Value {
    let Rates { f32, f64, f64_matrix, f16_matrix, memory_bytes, .. } = info.profile.rates;
    let memory_bytes = (10.0 * std::primitive::f64::from(memory_bytes)).round() / 10.0;
    json!({"f32": f32, "f64": f64, "f64_matrix": f64_matrix, "f16_matrix": f16_matrix, "memory_bytes": memory_bytes})
}

fn fields(info: &DeviceInfo) -> [(&'static str, Value); 18] {
    let capabilities: Vec<_> =
        info.capabilities.iter_names().map(|(name, _)| name.to_lowercase()).collect();
    let known = |bytes: usize| (bytes < usize::MAX).then_some(bytes);
    [
        ("device", json!(format!("{}:{}", info.backend, info.index))),
        ("name", json!(info.name)),
        ("kind", json!(format!("{:?}", info.kind).to_lowercase())),
        ("platform", json!(info.platform)),
        ("version", json!(info.version)),
        ("architecture", json!(info.architecture)),
        ("profile", json!(info.profile.name)),
        ("peaks_per_cycle", peaks(info)),
        ("l2_bytes", json!(info.profile.l2_bytes)),
        ("memory_bytes", json!(known(info.memory_bytes))),
        ("max_allocation_bytes", json!(known(info.max_allocation_bytes))),
        ("local_memory_bytes", json!(info.local_memory_bytes)),
        ("compute_units", json!(info.compute_units)),
        ("max_sub_devices", json!(info.max_sub_devices)),
        ("max_group_size", json!(info.max_group_size)),
        ("sub_group_size", json!(info.sub_group_size)),
        ("capabilities", json!(capabilities)),
        ("extensions", json!(info.extensions)),
    ]
}

fn plain(value: &Value) -> String {
    match value {
        Value::Null => "unknown".to_owned(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(" "),
        Value::Object(fields) => fields
            .iter()
            .map(|(name, value)| format!("{name}={value}"))
            .collect::<Vec<_>>()
            .join(" "),
        number => number.to_string(),
    }
}

fn as_json(backend: Backend) -> Value {
    let (name, found) = (backend.to_string(), backend.devices());
    let devices =
        found.iter().copied().flatten().map(|device| Value::from_iter(fields(device.info())));
    let absence = found
        .as_ref()
        .err()
        .map(|why| json!({"why": why.to_string(), "install": what_to_install(backend)}));
    let unusable = Value::from_iter(backend.unusable_devices().iter().map(ToString::to_string));
    json!({"backend": name, "devices": Value::from_iter(devices), "unusable": unusable, "absent": absence})
}

pub fn show(json: bool, out: &mut impl Write) -> Result<()> {
    if json {
        return Ok(writeln!(out, "{:#}", Value::from_iter(Backend::ALL.map(as_json)))?);
    }
    for backend in Backend::ALL {
        match backend.devices() {
            Err(why) => writeln!(out, "{why}\n  It needs {}.", what_to_install(backend))?,
            Ok(devices) => {
                for device in devices {
                    writeln!(out, "{device}")?;
                    for (name, value) in &fields(device.info())[2..] {
                        writeln!(out, "  {:<21}{}", name.replace('_', " "), plain(value))?;
                    }
                }
                backend.unusable_devices().iter().try_for_each(|why| writeln!(out, "{why}"))?;
            }
        }
    }
    Ok(())
}
