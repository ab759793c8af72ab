//! Routines on a matrix and vectors.

mod products;
mod triangular;
mod updates;

pub use products::*;
pub use triangular::*;
pub use updates::*;
