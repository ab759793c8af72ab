//! Expressions, their reductions, cumulative sums and gathering.

mod functions;
mod maps;
mod multiprecision;
mod reductions;
mod streams;

use omnimath::Result;
use omnimath::prelude::*;

/// A sample of the kernels, for devices with less than usual.
pub fn sample(q: &Queue) {
    maps::arrays_broadcast(q);
    reductions::long_cumulative_sums(q);
    // Its elements have the size of an `f64`, which the device may lack.
    let mut sums = [Complex::ZERO; 2];
    vm::cumsum(q, [Complex::new(1f32, 2.0); 2], Axis(0), &mut sums).unwrap();
    assert_eq!(sums[1], Complex::new(2.0, 4.0));
}

/// Launches each source file of these kernels once, and calls each of C's functions.
pub fn launch_each_source(q: &Queue) -> Result<()> {
    let (x, mut y) = (Usm::<f32, 1>::zeros(q, [1 << 20])?, Usm::<f32, 1>::zeros(q, [1 << 20])?);
    vm::map(q, &x, &mut y, |x| {
        functions::all_at_once(x, x + 1.0)
            + functions::all_at_once(x.cast::<f64>(), 1.0.into()).cast()
    })?;
    vm::cumsum(q, &x, Axis(0), &mut y)?;
    vm::gather(q, &x, Axis(0), &Usm::<i64, 1>::zeros(q, [1 << 20])?, &mut y)?;
    let engines: [&mut dyn rng::Seekable; 3] =
        [&mut Philox4x32x10::new(1), &mut rng::Mrg32k3a::new(1), &mut rng::Sobol::new(2)?];
    engines.into_iter().try_for_each(|engine| {
        vm::sum(
            q,
            vm::random(Gaussian::<f32>::default(), engine, 1 << 20),
            vm::Over::All,
            &mut DeviceScalar::new(q, 0.0)?,
        )
    })
}
