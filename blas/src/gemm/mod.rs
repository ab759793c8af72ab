//! The general matrix product.

mod lower;
mod tiling;

use crate::cpu;
use omnimath_backends::routine::{Call, Operand, OperandMut};
use omnimath_backends::{Coefficient, Input, Matrix, Output, Queue, Real, Result};

/// C = αAB + βC, for an m×k `a`, a k×n `b` and an m×n `c` of any strides.
///
/// With β = 0, `c` is not read, so NaNs in it do not spread. With α = 0 or k = 0, C = βC.
///
/// ```
/// # use omnimath_backends::*;
/// # use omnimath_blas as blas;
/// # use ndarray::array;
/// # let q = Queue::new(&Device::best()?)?;
/// let a = array![[1.0f32, 2.0], [3.0, 4.0]];
/// let mut c = array![[1.0, 0.0], [0.0, 1.0]];
/// blas::gemm(&q, 1.0, a.t(), &a, 100.0, &mut c)?;
/// assert_eq!(c, array![[110.0, 14.0], [14.0, 120.0]]);
/// # Ok::<(), Error>(())
/// ```
///
/// The output cannot also be an input:
///
/// ```compile_fail,E0502
/// # use omnimath_backends::*;
/// # use omnimath_blas as blas;
/// # let q = Queue::new(&Device::cpu()).unwrap();
/// let mut a = Usm::<f32, 2>::zeros(&q, [4, 4]).unwrap();
/// blas::gemm(&q, 1.0, &a, &a, 0.0, &mut a);
/// ```
pub fn gemm<'a, T: Real>(
    queue: &Queue,
    alpha: impl Into<Coefficient<'a, T>>,
    a: impl Input<T, Matrix>,
    b: impl Input<T, Matrix>,
    beta: impl Into<Coefficient<'a, T>>,
    mut c: impl Output<T, Matrix>,
) -> Result<()> {
    let call = Call::computing::<T>(queue, "gemm")?;
    let coefficients = [call.coefficient("alpha", alpha)?, call.coefficient("beta", beta)?];
    gemm_operands(
        call,
        coefficients,
        &call.input("a", &a)?,
        &call.input("b", &b)?,
        &mut call.output("c", &mut c)?,
    )
}

fn gemm_operands<T: Real>(
    call: Call,
    [alpha, beta]: [Coefficient<T>; 2],
    a: &Operand<T>,
    b: &Operand<T>,
    c: &mut OperandMut<T>,
) -> Result<()> {
    if b.shape()[0] != a.shape()[1] {
        return Err(call.invalid(
            "b",
            format!("its shape is {:?}, but `a` has {} columns", b.shape(), a.shape()[1]),
        ));
    }
    call.expect_shape("c", c.shape(), &[a.shape()[0], b.shape()[1]])?;
    if c.is_empty() {
        return Ok(());
    }
    if call.is_cpu() {
        cpu::gemm(
            alpha.get()?,
            a.on_host()?.array(),
            b.on_host()?.array(),
            beta.get()?,
            c.on_host()?.array(),
        );
        return Ok(());
    }
    let c = if matches!(beta, Coefficient::Value(beta) if beta.is_zero()) {
        c.overwrite()
    } else {
        c.update()
    };
    call.with_resident([a.read(), b.read(), c], |[a, b, c]| {
        lower::gemm(call, [alpha, beta], a, b, c)
    })
}
