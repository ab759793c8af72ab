//! Queued commands whose outcome is not known yet. `clFinish` only says that commands are over; that
//! one has failed shows in its event alone.

use super::driver::failed;
use crate::Result;
use opencl3::event::{CL_COMPLETE, Event};
use parking_lot::Mutex;
use std::collections::VecDeque;

#[derive(Default)]
pub(super) struct Commands(Mutex<State>);

#[derive(Default)]
struct State {
    pending: VecDeque<Event>,
    failure: Option<crate::Error>,
}

/// Whether its command has succeeded, or else is still to run.
pub(super) fn is_complete(event: &Event) -> Result<bool> {
    match event.command_execution_status().map_err(failed("clGetEventInfo"))?.0 {
        code if code < 0 => Err(failed("a queued command")(code)),
        status => Ok(status == CL_COMPLETE),
    }
}

/// Whether its command is over. The first failure is kept.
fn is_over(event: &Event, failure: &mut Option<crate::Error>) -> bool {
    is_complete(event).unwrap_or_else(|error| {
        failure.get_or_insert(error);
        true
    })
}

impl Commands {
    pub fn push(&self, event: Event) {
        let State { pending, failure } = &mut *self.0.lock();
        while pending.pop_front_if(|oldest| is_over(oldest, failure)).is_some() {}
        pending.push_back(event);
    }

    /// The first failure among the commands that are over.
    pub fn check(&self) -> Result<()> {
        let State { pending, failure } = &mut *self.0.lock();
        pending.retain(|event| !is_over(event, failure));
        failure.clone().map_or(Ok(()), Err)
    }
}

#[test]
fn a_failed_command_is_reported_and_a_pending_one_is_not() {
    use opencl3::event::{create_user_event, set_user_event_status};
    let processors = opencl3::device::get_all_devices(opencl3::device::CL_DEVICE_TYPE_CPU);
    let Some(&id) = processors.iter().flatten().next() else {
        return eprintln!("NOT TESTED: failed OpenCL commands: there is no OpenCL processor");
    };
    let context = opencl3::context::Context::from_device(&id.into()).unwrap();
    let [first, second] = [(); 2].map(|()| create_user_event(context.get()).unwrap());
    let commands = Commands::default();
    [first, second].into_iter().for_each(|event| commands.push(Event::new(event)));
    set_user_event_status(first, CL_COMPLETE).unwrap();
    commands.check().unwrap();
    set_user_event_status(second, opencl3::error_codes::CL_OUT_OF_RESOURCES).unwrap();
    assert!(commands.check().unwrap_err().to_string().contains("CL_OUT_OF_RESOURCES"));
}
