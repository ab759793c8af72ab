//! The timeline that `OMNIMATH_TRACE` asks for, as a JSON array of trace events. That format lets the
//! array stay open, so the file is whole after each event.

use crate::{Error, Result};
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::borrow::Cow;
use std::fs::File;
use std::io::Write;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

/// A row of the timeline. The host's process is number zero, and each device has one of its own.
#[derive(Clone, Copy)]
pub(crate) struct Track {
    pub process: usize,
    pub thread: usize,
}

pub(crate) struct Trace {
    file: Mutex<File>,
    start: Instant,
    numbers: AtomicUsize,
}

/// `None` unless a trace is wanted.
static TRACE: LazyLock<Option<Result<Trace>>> = LazyLock::new(|| {
    let path = std::env::var_os("OMNIMATH_TRACE").filter(|path| !path.is_empty())?;
    let first = json!({"ph": "M", "name": "process_name", "pid": 0, "args": {"name": "host"}});
    let opened = File::create(&path).and_then(|mut file| write!(file, "[{first}").map(|()| file));
    let refusal = |error| {
        Error::invalid("Queue::new", "OMNIMATH_TRACE", format!("cannot write {path:?}: {error}"))
    };
    Some(opened.map_err(refusal).map(|file| Trace {
        file: Mutex::new(file),
        start: Instant::now(),
        numbers: AtomicUsize::new(1),
    }))
});

impl Trace {
    #[inline]
    pub fn wanted() -> Option<&'static Result<Self>> {
        TRACE.as_ref()
    }

    pub fn now(&self) -> Duration {
        self.start.elapsed()
    }

    fn write(&self, event: &Value) {
        // A full disk cuts the trace short, but must not fail the work.
        _ = self.file.lock().write_all(format!(",\n{event}").as_bytes());
    }

    fn named(&self, kind: &str, process: Option<usize>, name: &str) -> usize {
        let number = self.numbers.fetch_add(1, Ordering::Relaxed);
        let pid = process.unwrap_or(number);
        self.write(
            &json!({"ph": "M", "name": kind, "pid": pid, "tid": number, "args": {"name": name}}),
        );
        number
    }

    pub fn new_process(&self, name: &str) -> usize {
        self.named("process_name", None, name)
    }

    pub fn new_track(&self, process: usize, name: &str) -> Track {
        Track { process, thread: self.named("thread_name", Some(process), name) }
    }

    pub fn slice(
        &self,
        track: Track,
        [category, name]: [&str; 2],
        [start, end]: [Duration; 2],
        details: &Value,
    ) {
        let [ts, dur] = [start, end - start].map(|time| time.as_nanos() as f64 / 1e3);
        self.write(&json!({
            "ph": "X", "cat": category, "name": name, "pid": track.process, "tid": track.thread,
            "ts": ts, "dur": dur, "args": details,
        }));
    }
}

/// Work on this thread, until it is dropped.
pub struct Span(Option<Box<Started>>);

struct Started {
    trace: &'static Trace,
    category: &'static str,
    name: Cow<'static, str>,
    start: Duration,
}

impl Span {
    #[inline]
    pub(crate) fn start(category: &'static str, name: impl Into<Cow<'static, str>>) -> Self {
        let Some(Ok(trace)) = Trace::wanted() else { return Self(None) };
        Self(Some(Box::new(Started { trace, category, name: name.into(), start: trace.now() })))
    }
}

impl Started {
    #[cold]
    fn finish(&self) {
        thread_local!(static TRACK: std::cell::OnceCell<Track> = const { std::cell::OnceCell::new() });
        let new_track =
            || self.trace.new_track(0, std::thread::current().name().unwrap_or("thread"));
        let (track, end) = (TRACK.with(|track| *track.get_or_init(new_track)), self.trace.now());
        self.trace.slice(track, [self.category, &self.name], [self.start, end], &json!({}));
    }
}

impl Drop for Span {
    #[inline]
    fn drop(&mut self) {
        if let Some(started) = &self.0 {
            started.finish();
        }
    }
}
