//! A test runs itself again as a child, in an environment of its own making.

use omnimath::{Backend, Device, DeviceKind};
use serde_json::Value;
use std::process::{Command, Stdio};
use tempfile::TempDir;

const ROLE: &str = "OMNIMATH_TEST_CHILD";

/// What the parent asked for, in a child.
pub fn role() -> Option<String> {
    std::env::var(ROLE).ok()
}

/// A process, and its own cache for PoCL, which may abort if processes share one.
pub struct Child(std::process::Child, #[allow(dead_code, reason = "it is kept")] TempDir);

fn again(configure: impl FnOnce(&mut Command) -> &mut Command) -> Child {
    // A thread that is starting OpenCL's loader may be changing the environment.
    _ = Backend::OpenCl.devices();
    let (mut command, cache) =
        (Command::new(std::env::current_exe().unwrap()), tempfile::tempdir().unwrap());
    command
        .args([
            "--exact",
            "--include-ignored",
            "--nocapture",
            std::thread::current().name().unwrap(),
        ])
        .env("POCL_CACHE_DIR", cache.path())
        .env_remove("OMNIMATH_REQUIRE");
    Child(
        configure(&mut command).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap(),
        cache,
    )
}

/// Starts the calling test again.
pub fn start(role: &str, configure: impl FnOnce(&mut Command) -> &mut Command) -> Child {
    again(|child| configure(child.env(ROLE, role).env_remove("OMNIMATH_DEVICE")))
}

/// Runs `case` on each of `devices`. PoCL compiles one program at a time in a process, so a test that
/// finds another using it here runs itself again for that device alone.
pub fn side_by_side<'a>(devices: impl IntoIterator<Item = &'a Device>, case: impl Fn(&Device)) {
    static PROCESSOR: parking_lot::Mutex<()> = parking_lot::Mutex::new(());
    for device in devices {
        let info = device.info();
        if info.backend != Backend::OpenCl || info.kind != DeviceKind::Cpu {
            case(device);
        } else if let Some(_turn) = PROCESSOR.try_lock() {
            case(device);
        } else {
            let printed = printed_by(again(|child| child.env("OMNIMATH_DEVICE", name_of(device))));
            let lines = printed.lines().filter_map(|line| line.split_once(super::PREFIX));
            // The child knows of no other device, so it would report Hopper as absent.
            let own = lines.filter(|(_, line)| !line.contains("hopper"));
            own.for_each(|(_, line)| super::announce(line));
        }
    }
}

#[track_caller]
pub fn finish(child: Child) {
    printed_by(child);
}

#[track_caller]
fn printed_by(child: Child) -> String {
    let output = child.0.wait_with_output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(
        output.status.success() && text.contains("1 passed") && !text.contains("panic"),
        "{text}"
    );
    text
}

/// Runs a child with a trace, and gives what it has printed and the trace's events.
#[track_caller]
pub fn traced(
    role: &str,
    configure: impl FnOnce(&mut Command) -> &mut Command,
) -> (String, Vec<Value>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("trace.json");
    let printed = printed_by(start(role, |child| configure(child.env("OMNIMATH_TRACE", &path))));
    (printed, serde_json::from_str(&(std::fs::read_to_string(&path).unwrap() + "]")).unwrap())
}

/// The events of a category, with this name.
pub fn events<'a>(trace: &'a [Value], category: &str, name: &str) -> Vec<&'a Value> {
    trace.iter().filter(|event| event["cat"] == category && event["name"] == name).collect()
}

/// What `OMNIMATH_DEVICE` calls it.
pub fn name_of(device: &Device) -> String {
    format!("{}:{}", device.info().backend, device.info().index)
}
