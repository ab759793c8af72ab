//! A test runs itself again as a child, in an environment of its own making.

use serde_json::Value;
use std::process::{Child, Command, Stdio};

const ROLE: &str = "OMNIMATH_TEST_CHILD";

/// What the parent asked for, in a child.
pub fn role() -> Option<String> {
    std::env::var(ROLE).ok()
}

/// Starts the calling test again.
pub fn start(role: &str, configure: impl FnOnce(&mut Command) -> &mut Command) -> Child {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command
        .args([
            "--exact",
            "--include-ignored",
            "--nocapture",
            std::thread::current().name().unwrap(),
        ])
        .env(ROLE, role)
        .env_remove("OMNIMATH_DEVICE");
    configure(&mut command).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

#[track_caller]
pub fn finish(child: Child) {
    printed_by(child);
}

#[track_caller]
fn printed_by(child: Child) -> String {
    let output = child.wait_with_output().unwrap();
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
pub fn name_of(device: &omnimath::Device) -> String {
    format!("{}:{}", device.info().backend, device.info().index)
}
