//! Routines on several matrices.

mod bias;
mod products;
mod triangular;
mod updates;

pub use bias::gemm_bias;
pub use products::*;
pub use triangular::*;
pub use updates::*;
