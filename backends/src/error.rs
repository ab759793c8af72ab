//! The one error type.

use crate::Backend;

/// The result of any omnimath call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. A call refused for its arguments or its device has changed nothing.
///
/// | oneMKL's exception | Here |
/// |---|---|
/// | `invalid_argument`, `unimplemented`, `unsupported_device`, `host_bad_alloc`, `device_bad_alloc` | the variant of that name |
/// | `computation_error`, `batch_error` | [`Error::InvalidData`], [`Error::Computation`] |
/// | `uninitialized` | a compile error: only a committed plan has `forward` and `backward` |
/// | `exception` | the other variants |
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument was refused.
    #[error("{routine}: invalid argument `{argument}`: {reason}")]
    InvalidArgument {
        /// The routine that was called.
        routine: &'static str,
        /// The argument's name.
        argument: &'static str,
        /// What is wrong with it, with its values.
        reason: String,
    },
    /// A valid request that the library lacks.
    #[error("{routine}: not implemented: {what}")]
    Unimplemented {
        /// The routine that was called.
        routine: &'static str,
        /// What is lacking.
        what: String,
    },
    /// The device cannot do this.
    #[error("{routine}: unsupported on {device}: {reason}")]
    UnsupportedDevice {
        /// The routine that was called.
        routine: &'static str,
        /// The device, as it displays.
        device: String,
        /// What it lacks.
        reason: String,
    },
    /// Host memory ran out.
    #[error("cannot allocate {bytes} bytes of host memory")]
    HostBadAlloc {
        /// How much was needed.
        bytes: usize,
    },
    /// Device memory ran out, or one allocation cannot be this large.
    #[error("out of device memory: {reason}")]
    DeviceBadAlloc {
        /// What was asked for, and what refused it.
        reason: String,
    },
    /// Data that only the device could see made a call fail. Its undefined results are NaN, and all
    /// other work and memory are unharmed.
    #[error("{routine}: in item {item}, {reason}")]
    InvalidData {
        /// The routine that was called.
        routine: &'static str,
        /// The item of its batch, or the row-major position in an array of indices.
        item: usize,
        /// The index that is at fault.
        index: i128,
        /// What is wrong, with its values.
        reason: String,
    },
    /// The hardware or a kernel of the program's own failed. Every later wait on that device returns this too.
    #[error("queued work failed on {device}: {reason}")]
    Computation {
        /// The device, as it displays.
        device: String,
        /// What the driver or the kernel reported.
        reason: String,
    },
    /// A backend's driver, compiler, symbol or device is missing.
    #[error("{backend} is unavailable: {missing}")]
    BackendUnavailable {
        /// The backend.
        backend: Backend,
        /// What is missing.
        missing: String,
    },
    /// A device's compiler refused a kernel.
    #[error("kernel `{kernel}` did not compile:\n{log}")]
    Compile {
        /// The kernel's name.
        kernel: String,
        /// The compiler's messages.
        log: String,
    },
    /// A driver call failed.
    #[error("{backend}: {call} failed: {message} ({code})")]
    Driver {
        /// The backend.
        backend: Backend,
        /// The driver's function.
        call: &'static str,
        /// The status that it returned.
        code: i32,
        /// What that status means.
        message: String,
    },
}

impl Error {
    /// An [`Error::InvalidArgument`].
    #[cold]
    pub fn invalid(
        routine: &'static str,
        argument: &'static str,
        reason: impl Into<String>,
    ) -> Self {
        Self::InvalidArgument { routine, argument, reason: reason.into() }
    }

    /// Adds which device a backend's lack concerns.
    #[cfg(any(feature = "cuda", feature = "hip", feature = "opencl"))]
    pub(crate) fn of_device(mut self, info: &crate::DeviceInfo) -> Self {
        if let Self::BackendUnavailable { missing, .. } = &mut self {
            *missing = format!("for {info}, {missing}");
        }
        self
    }

    /// Adds which item of a group a refused argument belongs to.
    #[doc(hidden)]
    #[cold]
    pub fn in_item(mut self, index: usize) -> Self {
        if let Self::InvalidArgument { reason, .. } = &mut self {
            *reason = format!("in item {index}, {reason}");
        }
        self
    }
}
