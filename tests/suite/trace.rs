//! `OMNIMATH_TRACE`.

use crate::harness::child::*;
use crate::harness::*;
use omnimath::Backend;
use omnimath::prelude::*;
use serde_json::Value;

const THREAD: &str = "a \"b\" \\\n";

/// In whole nanoseconds.
fn ends(event: &Value) -> [u64; 2] {
    let [start, length] =
        ["ts", "dur"].map(|field| (1e3 * event[field].as_f64().unwrap()).round() as u64);
    [start, start + length]
}

#[test]
fn a_trace_holds_calls_compiles_copies_and_kernels() {
    if let Some(name) = role() {
        let work =
            move || blas::axpy(&Queue::new(&name.parse()?)?, 2f32, [1f32; 300], &mut [0.0; 300]);
        return std::thread::Builder::new()
            .name(THREAD.to_owned())
            .spawn(work)
            .unwrap()
            .join()
            .unwrap()
            .unwrap();
    }
    for device in devices() {
        let cache = tempfile::tempdir().unwrap();
        let (_, trace) =
            traced(&name_of(device), |child| child.env("OMNIMATH_CACHE_DIR", cache.path()));
        assert!(trace.iter().any(|event| event["args"]["name"] == THREAD));
        let [call] = events(&trace, "call", "axpy")[..] else { panic!("{trace:?}") };
        if device.info().backend == Backend::Cpu {
            continue;
        }
        let steps =
            [("copy", "upload"), ("compile", "map"), ("kernel", "map"), ("copy", "download")];
        let [upload, compile, kernel, download] =
            steps.map(|(category, name)| events(&trace, category, name)[0]);
        assert!(upload["args"]["bytes"] == 1200 && kernel["pid"] != call["pid"]);
        assert!([ends(call)[0], ends(compile)[0], ends(compile)[1], ends(call)[1]].is_sorted());
        assert!([upload, kernel, download].map(ends).as_flattened().is_sorted());
    }
}

#[test]
fn a_file_that_cannot_be_written_is_named() {
    match role() {
        Some(_) => assert_refused(
            Queue::new(&Device::cpu()),
            ("Queue::new", "OMNIMATH_TRACE"),
            "/absent/trace",
        ),
        None => finish(start("refused", |child| child.env("OMNIMATH_TRACE", "/absent/trace.json"))),
    }
}
