//! An error as text that travels between ranks, and back.

use crate::Error;
use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

const SEPARATOR: &str = "\0";

/// Its variant and its fields, with the rank that met it in the last if that is text.
pub(super) fn encode(error: &Error, rank: usize) -> String {
    let (head, last): (&[&str], &str) = match error {
        Error::InvalidArgument { routine, argument, reason } => {
            (&["invalid", routine, argument], reason)
        }
        Error::Unimplemented { routine, what } => (&["unimplemented", routine], what),
        Error::UnsupportedDevice { routine, device, reason } => {
            (&["unsupported", routine, device], reason)
        }
        Error::HostBadAlloc { bytes } => (&["host", &bytes.to_string()], ""),
        Error::DeviceBadAlloc { reason } => (&["device"], reason),
        Error::InvalidData { routine, item, index, reason } => {
            (&["data", routine, &item.to_string(), &index.to_string()], reason)
        }
        Error::Computation { device, reason } => (&["computation", device], reason),
        Error::BackendUnavailable { backend, missing } => {
            (&["unavailable", &backend.to_string()], missing)
        }
        Error::Compile { kernel, log } => (&["compile", kernel], log),
        Error::Driver { backend, call, code, message } => {
            (&["driver", &backend.to_string(), call, &code.to_string()], message)
        }
        other => (&["other"], &other.to_string()),
    };
    format!("{}{SEPARATOR}on rank {rank}, {}", head.join(SEPARATOR), last.replace(SEPARATOR, " "))
}

/// An error's names are static. A program has few, so each is kept for good.
fn kept(name: &str) -> &'static str {
    static NAMES: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    let name = names.get(name).copied().unwrap_or_else(|| name.to_owned().leak());
    names.insert(name);
    name
}

fn known(text: &str) -> Option<Error> {
    let (head, last) = text.rsplit_once(SEPARATOR)?;
    let reason = last.to_owned();
    Some(match head.split(SEPARATOR).collect::<Vec<_>>()[..] {
        ["invalid", routine, argument] => Error::invalid(kept(routine), kept(argument), reason),
        ["unimplemented", routine] => Error::Unimplemented { routine: kept(routine), what: reason },
        ["unsupported", routine, device] => {
            Error::UnsupportedDevice { routine: kept(routine), device: device.into(), reason }
        }
        ["host", bytes] => Error::HostBadAlloc { bytes: bytes.parse().ok()? },
        ["device"] => Error::DeviceBadAlloc { reason },
        ["data", routine, item, index] => Error::InvalidData {
            routine: kept(routine),
            item: item.parse().ok()?,
            index: index.parse().ok()?,
            reason,
        },
        ["computation", device] => Error::Computation { device: device.into(), reason },
        ["unavailable", backend] => {
            Error::BackendUnavailable { backend: backend.parse().ok()?, missing: reason }
        }
        ["compile", kernel] => Error::Compile { kernel: kernel.into(), log: reason },
        ["driver", backend, call, code] => Error::Driver {
            backend: backend.parse().ok()?,
            call: kept(call),
            code: code.parse().ok()?,
            message: reason,
        },
        _ => return None,
    })
}

pub(super) fn decode(text: &str) -> Error {
    known(text).unwrap_or_else(|| Error::Computation {
        device: "a rank's device".to_owned(),
        reason: text.replace(SEPARATOR, ": "),
    })
}
