//! Elementwise expressions, written as closures and run as one kernel. `docs/vm.md` lists the functions.
//!
//! A closure is called once, on symbolic values, and what it does to them is compiled and cached.
//! Numbers that it captures are arguments, so changing one compiles nothing.
//!
//! ```
//! # use omnimath_backends::*;
//! # use omnimath_vm as vm;
//! # let q = Queue::new(&Device::best()?)?;
//! let (x, y, mut z) = ([0.0f32, 2.0], [5.0f32, 0.0], [0.0f32; 2]);
//! vm::map(&q, (&x, &y), &mut z, |(x, y)| (x * y).exp() + 1.0)?;
//! assert_eq!(z, [2.0, 2.0]);
//! # Ok::<(), Error>(())
//! ```

mod arguments;
mod cpu;
mod device;
mod expr;
mod functions;
mod gather;
mod geometry;
mod graph;
mod map;
mod operators;
mod reduce;
mod scan;
mod sources;
mod totals;
mod trace;

pub use arguments::{Inputs, Outputs};
pub use expr::{Condition, Expr, Term};
pub use gather::{Index, gather};
pub use map::{map, update};
pub use reduce::Over;
pub use scan::cumsum;
pub use sources::{Lazy, Random, Range, Several, index, lazy, random, range};
pub use totals::{maximum, minimum, sum};

/// What the other crates of omnimath build on. It is not part of the stable API.
#[doc(hidden)]
pub mod internal {
    pub use crate::reduce::{Reducer, Reduction};
    pub use crate::trace::Binder;
}
