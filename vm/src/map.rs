//! Expressions whose results are written to arrays.

use crate::arguments::{Inputs, Outputs};
use crate::trace::{Shape, Trace};
use crate::{cpu, device};
use omnimath_backends::routine::Call;
use omnimath_backends::{Queue, Result};

/// Sets each element of `outputs` to the expression of the `inputs`, which are broadcast to their shape.
///
/// ```
/// # use omnimath_backends::*;
/// # use omnimath_vm as vm;
/// # use ndarray::{Array2, Axis, array};
/// # let q = Queue::new(&Device::best()?)?;
/// let (mut sums, mut rows) = (Array2::<f32>::zeros((2, 2)), Array2::<i64>::zeros((2, 2)));
/// let (row, column) = ([1.0f32, 2.0], array![[10.0f32], [20.0]]);
/// vm::map(&q, (&row, &column), (&mut sums, &mut rows), |(x, y)| (x + y, vm::index(Axis(0))))?;
/// assert_eq!((sums, rows), (array![[11.0, 12.0], [21.0, 22.0]], array![[0, 0], [1, 1]]));
/// # Ok::<(), Error>(())
/// ```
pub fn map<KI, KO, I: Inputs<KI>, O: Outputs<KO>>(
    queue: &Queue,
    mut inputs: I,
    mut outputs: O,
    expression: impl FnOnce(I::Values) -> O::Values,
) -> Result<()> {
    let (call, _span) = Call::new(queue, "map").traced();
    run(Trace::of(call, |binder| {
        outputs.bind(binder, false)?;
        O::give(expression(inputs.bind(binder)?), binder);
        Ok(())
    })?)
}

/// As [`map`], but the expression gets the outputs' old values first.
///
/// ```
/// # use omnimath_backends::*;
/// # use omnimath_vm as vm;
/// # let q = Queue::new(&Device::best()?)?;
/// let (mut x, v, dt) = ([1.0f32, 2.0], [4.0f32, 8.0], 0.25);
/// vm::update(&q, &v, &mut x, |x, v| x + v * dt)?;
/// vm::update(&q, (), &mut x, |x, ()| -x)?;
/// assert_eq!(x, [-2.0, -4.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn update<KI, KO, I: Inputs<KI>, O: Outputs<KO>>(
    queue: &Queue,
    mut inputs: I,
    mut outputs: O,
    expression: impl FnOnce(O::Values, I::Values) -> O::Values,
) -> Result<()> {
    let (call, _span) = Call::new(queue, "update").traced();
    run(Trace::of(call, |binder| {
        let old = outputs.bind(binder, true)?;
        O::give(expression(old, inputs.bind(binder)?), binder);
        Ok(())
    })?)
}

fn run(trace: Trace) -> Result<()> {
    let shape: Shape = trace.operands[0]
        .layout()
        .expect("an output comes first")
        .shape()
        .iter()
        .copied()
        .collect();
    trace.expect_shape(&shape)?;
    match (shape.contains(&0), trace.call.is_cpu()) {
        (true, _) => Ok(()),
        (_, true) => cpu::map(trace, &shape),
        _ => device::map(trace, &shape),
    }
}
