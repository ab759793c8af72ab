//! Listing and naming devices.

use crate::harness::*;
use omnimath::prelude::*;
use omnimath::{Backend, Capabilities};

device_tests!(descriptions_are_filled_in);

fn descriptions_are_filled_in(q: &Queue) {
    let info = q.device().info();
    assert!(
        [&info.name, &info.platform, &info.version, &info.architecture]
            .iter()
            .all(|text| !text.is_empty()),
        "{info:?}"
    );
    assert!(
        1 << 20 < info.max_allocation_bytes
            && info.max_allocation_bytes <= info.memory_bytes
            && info.memory_bytes < usize::MAX,
        "{info:?}"
    );
    assert!(
        info.compute_units >= 1
            && info.sub_group_size.is_power_of_two()
            && info.sub_group_size <= info.max_group_size,
        "{info:?}"
    );
    assert_eq!(
        info.has(Capabilities::GLOBAL_INT32_ATOMICS | Capabilities::GRID_3D),
        runs_kernels(q),
        "{info:?}"
    );
    let named: Device =
        format!(" {}: {} ", info.backend, info.index).to_uppercase().parse().unwrap();
    // The harness may have restricted the queue's, which makes it another device.
    assert!(Device::all().contains(&named));
    assert_eq!((named.info().backend, named.info().index), (info.backend, info.index));
}

#[test]
fn bad_names_are_explained() {
    assert_eq!("cpu".parse(), Ok(Device::cpu()));
    assert_refused(
        "metal".parse::<Device>(),
        ("Device", "backend"),
        "none of cuda, hip, opencl and cpu",
    );
    assert_refused("cpu:first".parse::<Device>(), ("Device", "index"), "not a number");
    assert_refused("cpu:1".parse::<Device>(), ("Device", "index"), "only cpu:0");
    assert_eq!(Backend::Cpu.devices().unwrap(), [Device::cpu()]);
}
