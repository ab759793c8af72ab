//! A driver that times another's compiles, copies and kernels for the trace. Without a trace it is not there.

use super::*;
use crate::DeviceInfo;
use crate::trace::{Span, Trace, Track};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use std::collections::VecDeque;
use std::collections::hash_map::Entry;

pub(crate) fn if_tracing(inner: Box<dyn Driver>, info: &DeviceInfo) -> Result<Box<dyn Driver>> {
    let Some(trace) = Trace::wanted() else { return Ok(inner) };
    let trace = trace.as_ref().map_err(Error::clone)?;
    let process = trace.new_process(&info.to_string());
    Ok(Box::new(Traced {
        inner,
        trace,
        process,
        names: Mutex::default(),
        streams: Mutex::default(),
    }))
}

struct Traced {
    inner: Box<dyn Driver>,
    trace: &'static Trace,
    process: usize,
    /// Of each kernel, by its handle.
    names: Mutex<FxHashMap<usize, String>>,
    streams: Mutex<FxHashMap<usize, Stream>>,
}

struct Stream {
    track: Track,
    /// The last event that is over, and when. Drivers time short gaps best.
    anchor: (EventHandle, Duration),
    pending: VecDeque<Work>,
}

struct Work {
    category: &'static str,
    name: String,
    details: Value,
    events: [EventHandle; 2],
}

impl Traced {
    /// Writes out the stream's work that is over.
    fn settle(&self, stream: &mut Stream) {
        // SAFETY: the events are ours, and are released once.
        unsafe {
            let is_over = |work: &mut Work| self.inner.is_complete(work.events[1]) != Ok(false);
            while let Some(Work { category, name, details, events }) =
                stream.pending.pop_front_if(is_over)
            {
                let times = events.map(|event| {
                    let (earlier, time) = stream.anchor;
                    stream.anchor =
                        (event, time + self.inner.elapsed(earlier, event).unwrap_or_default());
                    self.inner.release(Resource::Event(earlier));
                    stream.anchor.1
                });
                self.trace.slice(stream.track, [category, &name], times, &details);
            }
        }
    }

    fn waiting(&self, wait: impl FnOnce() -> Result<()>) -> Result<()> {
        let span = Span::start("wait", "wait");
        let outcome = wait();
        drop(span);
        self.streams.lock().values_mut().for_each(|stream| self.settle(stream));
        outcome
    }

    /// # Safety
    ///
    /// The stream must be live.
    unsafe fn timed(
        &self,
        handle: StreamHandle,
        (category, name, details): (&'static str, String, Value),
        submit: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let mut streams = self.streams.lock();
        // SAFETY: the stream is live, and each event is waited for only while we own it.
        unsafe {
            let stream = match streams.entry(handle.0) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let first = self.inner.record(handle, true)?;
                    self.inner.wait_for_event(first)?;
                    let (anchor, track) =
                        ((first, self.trace.now()), self.trace.new_track(self.process, "queue"));
                    new.insert(Stream { track, anchor, pending: VecDeque::new() })
                }
            };
            self.settle(stream);
            let start = self.inner.record(handle, true)?;
            // Work that is queued must not be reported as refused, so without an end it goes untimed.
            let end = submit().map(|()| self.inner.record(handle, true));
            match end {
                Ok(Ok(end)) => {
                    stream.pending.push_back(Work { category, name, details, events: [start, end] })
                }
                _ => self.inner.release(Resource::Event(start)),
            }
            end.map(drop)
        }
    }
}

impl Drop for Traced {
    fn drop(&mut self) {
        for stream in self.streams.get_mut().values() {
            let pending = stream.pending.iter().flat_map(|work| work.events);
            // SAFETY: the events are ours.
            pending
                .chain([stream.anchor.0])
                .for_each(|event| unsafe { self.inner.release(Resource::Event(event)) });
        }
    }
}

impl Compiler for Traced {
    fn identity(&self) -> &str {
        self.inner.compiler().map_or("", Compiler::identity)
    }

    fn compile(&self, program: &Program) -> Result<Vec<u8>> {
        let _span = Span::start("compile", program.entry.clone());
        self.inner.compiler()?.compile(program)
    }
}

// SAFETY: each method is the other driver's, with events around it.
unsafe impl Driver for Traced {
    fn native(&self) -> Option<NativeDevice> {
        self.inner.native()
    }

    fn allocate(&self, kind: MemoryKind, bytes: usize) -> Result<Memory> {
        let _span = Span::start("allocate", format!("{bytes} bytes"));
        self.inner.allocate(kind, bytes)
    }

    fn create_stream(&self) -> Result<StreamHandle> {
        self.inner.create_stream()
    }

    unsafe fn release(&self, resource: Resource) {
        if let Resource::Kernel(kernel) = resource {
            self.names.lock().remove(&kernel.0);
        }
        // SAFETY: the caller's promises are the same.
        unsafe { self.inner.release(resource) };
    }

    unsafe fn copy(&self, stream: StreamHandle, transfer: Transfer, bytes: usize) -> Result<()> {
        let name = match transfer {
            Transfer::Upload(..) => "upload",
            Transfer::Download(..) => "download",
            Transfer::Within(..) => "copy",
        };
        let work = ("copy", name.to_owned(), json!({"bytes": bytes}));
        // SAFETY: the caller's promises are the same.
        unsafe { self.timed(stream, work, || self.inner.copy(stream, transfer, bytes)) }
    }

    fn compiler(&self) -> Result<&dyn Compiler> {
        self.inner.compiler().map(|_| self as _)
    }

    unsafe fn load(&self, program: &Program, binary: &[u8]) -> Result<KernelHandle> {
        let _span = Span::start("load", program.entry.clone());
        // SAFETY: the caller's promises are the same.
        let kernel = unsafe { self.inner.load(program, binary) }?;
        self.names.lock().insert(kernel.0, program.entry.clone());
        Ok(kernel)
    }

    unsafe fn launch(
        &self,
        stream: StreamHandle,
        kernel: KernelHandle,
        groups: u32,
        parameters: &[Parameter],
    ) -> Result<()> {
        let work = ("kernel", self.names.lock()[&kernel.0].clone(), json!({"groups": groups}));
        // SAFETY: the caller's promises are the same.
        unsafe {
            self.timed(stream, work, || self.inner.launch(stream, kernel, groups, parameters))
        }
    }

    fn tensor_map(&self, start: Address, tensor: &Tensor) -> Result<Option<[u8; 128]>> {
        self.inner.tensor_map(start, tensor)
    }

    unsafe fn record(&self, stream: StreamHandle, timed: bool) -> Result<EventHandle> {
        // SAFETY: the caller's promises are the same.
        unsafe { self.inner.record(stream, timed) }
    }

    unsafe fn wait_event(&self, stream: StreamHandle, event: EventHandle) -> Result<()> {
        // SAFETY: the caller's promises are the same.
        unsafe { self.inner.wait_event(stream, event) }
    }

    unsafe fn wait_for_stream(&self, stream: StreamHandle) -> Result<()> {
        // SAFETY: the caller's promises are the same.
        self.waiting(|| unsafe { self.inner.wait_for_stream(stream) })
    }

    unsafe fn wait_for_event(&self, event: EventHandle) -> Result<()> {
        // SAFETY: the caller's promises are the same.
        self.waiting(|| unsafe { self.inner.wait_for_event(event) })
    }

    unsafe fn is_complete(&self, event: EventHandle) -> Result<bool> {
        // SAFETY: the caller's promises are the same.
        unsafe { self.inner.is_complete(event) }
    }

    unsafe fn elapsed(&self, start: EventHandle, end: EventHandle) -> Result<Duration> {
        // SAFETY: the caller's promises are the same.
        unsafe { self.inner.elapsed(start, end) }
    }
}
