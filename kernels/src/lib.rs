//! omnimath's device kernels as text, and the data that specialises them. Knows no driver.
//!
//! A [`Family`] is a kernel's source; a [`Variant`] fixes its constants; [`Variant::program`] puts
//! the prelude of a [`Target`] in front of it. `docs/kernels.md` describes the dialect.

#![forbid(unsafe_code)]

pub mod families;
pub mod parameter;
pub mod polynomials;
mod profile;
mod program;
pub mod signatures;
pub mod tuning;
mod types;
mod variant;

pub use profile::{F64Mma, Profile, Rates};
pub use program::{Dialect, Program, Target, under_name};
pub use tuning::matrix_cores::MatrixCores;
pub use types::{Format, Precision, Types};
pub use variant::{Entry, Family, Kernel, Operation, SourceFile, Variant};
