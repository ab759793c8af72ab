//! Dense linear algebra in `f32` and `f64`, under oneMKL's names.
//!
//! Sizes, increments, leading dimensions, layout and transposition all come from the arguments'
//! views. A zero alpha or beta means that the operand which it scales is not read.

mod cpu;
mod gemm;
mod level1;
mod map;
#[doc(hidden)]
pub mod pairwise;
#[doc(hidden)]
pub mod reduce;

pub use gemm::gemm;
pub use level1::{axpy, dot, nrm2};
