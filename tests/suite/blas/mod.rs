//! BLAS. Property tests judge every device, the CPU too, by plain arithmetic on dense matrices of
//! `Complex<f64>`, with NaNs wherever a routine must not read.

#[macro_use]
mod trial;

mod batches;
mod contention;
mod extensions;
mod gemm_corners;
mod huge;
mod level1;
mod level1_corners;
mod level2;
mod level3;
mod long_bands;
mod matrix_corners;
mod modes;
mod narrow;
mod refusals;
mod structures;
mod tiles;

use omnimath::blas::MultipliesInto;
use omnimath::{Floating, Queue, Scalar};
use trial::Trial;

/// The kernels that use collectives.
pub fn sample_reductions<T: Scalar>(q: &Queue) {
    level1::reductions::<T>(&mut Trial::new(q, 1), [100_003, 0, 0]);
    level2::general::<T>(&mut Trial::new(q, 1), [37, 20_000, 0]);
}

/// Products with a whole small tile, ragged large ones, and a split k.
pub fn sample_products<T: Scalar>(q: &Queue) {
    for shape in [[17, 9, 70], [250, 255, 37], [5, 3, 40_000]] {
        level3::general::<T>(&mut Trial::new(q, 2), shape);
    }
}

/// A product of 16-bit floats.
pub fn sample_halves<A: Floating + MultipliesInto<C, Scalar = f32>, C: Floating>(
    q: &Queue,
    shape: [usize; 3],
) {
    narrow::halves::<A, C>(&mut Trial::new(q, 5), shape);
}

/// One product of any layout.
pub fn sample_product<T: Scalar>(q: &Queue, shape: [usize; 3]) {
    level3::general::<T>(&mut Trial::new(q, 6), shape);
}

/// The other kernels that adapt to the device's limits.
pub fn sample_others<T: Scalar>(q: &Queue) {
    level3::triangular::<T>(&mut Trial::new(q, 3), [150, 3, 0]);
    extensions::combinations::<T>(&mut Trial::new(q, 4), [70, 90, 0]);
    level1_corners::sdsdot_keeps_what_f32_would_lose(q);
}
