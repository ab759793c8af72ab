//! The `omnimath` command.

use crate::compilers::card;
use crate::harness::child::name_of;
use crate::harness::*;
use omnimath::{Backend, Device, DeviceKind};
use serde_json::Value;
use std::process::Command;

/// What it prints on success, or else on failure.
fn run(arguments: &[&str]) -> Result<String, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_omnimath"));
    let output = command.args(arguments).env("OMNIMATH_LIBHIP", "/absent/hip.so").output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.code().is_some() && !text.contains("panic"), "{text}");
    if output.status.success() { Ok(text) } else { Err(text) }
}

#[test]
fn info_lists_devices_and_explains_absences() {
    let backends: Vec<Value> = serde_json::from_str(&run(&["info", "--json"]).unwrap()).unwrap();
    let [_, hip, _, cpu] = &backends[..] else { panic!("{backends:?}") };
    assert!(hip["absent"]["install"].as_str().unwrap().contains("ROCm"));
    assert!(
        cpu["absent"].is_null()
            && cpu["devices"][0]["capabilities"].as_array().unwrap().contains(&"f64".into())
    );
    let text = run(&["info"]).unwrap();
    assert!(
        text.contains(hip["absent"]["why"].as_str().unwrap()) && text.contains("cpu:0"),
        "{text}"
    );
}

#[test]
fn check_passes() {
    // A processor's OpenCL compiles for too long.
    let is_quick = |device: &&Device| {
        device.info().backend == Backend::Cpu || device.info().kind == DeviceKind::Gpu
    };
    for device in devices().iter().filter(is_quick) {
        let text = run(&["check", &name_of(device).to_uppercase()]).unwrap();
        assert!(text.matches(" ok\n").count() >= 6, "{text}");
    }
    assert!(run(&["check", "cpu:7"]).unwrap_err().contains("there is no cpu:7"));
}

const KERNELS: &str = "KERNEL staged(MEMORY(real, x)) {
    LOCAL_ARRAY(real, part, SIZE);
    part[local_id()] = x[local_id()];
    group_barrier();
    x[local_id()] = part[(int)x[1000]];
}
// More sums than a work-item of so large a group has registers.
KERNEL spilling(MEMORY(real, x), int n) {
    real sums[200];
    UNROLL for (int i = 0; i < 200; i++) sums[i] = x[local_id() + i];
    NO_UNROLL for (int k = 0; k < n; k++) UNROLL for (int i = 0; i < 200; i++) sums[i] *= sums[(i + 7) % 200];
    UNROLL for (int i = 0; i < 200; i++) x[local_id() + i * n] = sums[i];
}";

#[test]
fn kernel_reports_resources_without_a_card() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my kernels.c");
    std::fs::write(&path, KERNELS).unwrap();
    let report = |target, size| {
        run(&[
            "kernel",
            "--target",
            target,
            "--group-size",
            "1024",
            "-D",
            size,
            path.to_str().unwrap(),
        ])
    };
    for (compiler, target, unknown) in [
        ("sm_80", "SM_86", "sm_999"),
        ("gfx1030", "gfx1032", "gfx1032:xnack+"),
        ("gfx1030", "GFX90A:xnack-", "gfx9999"),
    ] {
        if card(compiler).is_none() {
            continue;
        }
        let text = report(target, "SIZE=2000").unwrap();
        let line = |kernel| {
            text.lines().find(|line| line.starts_with(kernel)).unwrap_or_else(|| panic!("{text}"))
        };
        assert!(
            line("staged: ").ends_with(", 8000 bytes of local memory, 0 of stack, 0 spilled"),
            "{text}"
        );
        assert!(
            !line("spilling: ").ends_with(" 0 spilled") && !text.contains(" 0 registers"),
            "{text}"
        );
        assert!(report(unknown, "SIZE=1").unwrap_err().contains(unknown));
        let error = report(target, "OTHER=1").unwrap_err();
        assert!(error.contains("my kernels.c:2") || error.contains("my kernels.c(2)"), "{error}");
    }
    assert!(report("h100", "SIZE=1").unwrap_err().contains("neither sm_ nor gfx"));
    assert!(
        run(&["kernel", "--target", "sm_80", "/absent.c"])
            .unwrap_err()
            .contains("cannot read /absent.c")
    );
}
