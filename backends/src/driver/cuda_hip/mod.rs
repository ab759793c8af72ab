//! CUDA and HIP. HIP mirrors CUDA's driver API and NVRTC call for call, so one driver serves both
//! through a table of functions; `cuda` and `hip` hold only what differs.

mod api;
mod compiler;
#[cfg(feature = "cuda")]
pub(crate) mod cuda;
mod driver;
#[cfg(feature = "hip")]
pub(crate) mod hip;
mod library;
#[cfg(feature = "cuda")]
pub(crate) mod nvrtc;
