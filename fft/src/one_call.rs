//! Transforms over chosen axes in one call. Each device keeps the plans that it used last.

use crate::execution::{Execution, PerAxis, halved};
use crate::problem::Direction;
use num_complex::Complex;
use omnimath_backends::routine::{Call, Operand, OperandMut};
use omnimath_backends::{Input, Output, Queue, Real, Result, copy};

/// Which direction is divided by the number of points, as in NumPy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Norm {
    /// The inverse.
    #[default]
    Backward,
    /// Both, by its square root, which keeps the norm.
    Ortho,
    /// The forward one.
    Forward,
}

impl Norm {
    pub(crate) fn scale(self, is_inverse: bool, points: f64) -> f64 {
        match (self, is_inverse) {
            (Self::Ortho, _) => points.sqrt().recip(),
            (Self::Backward, true) | (Self::Forward, false) => points.recip(),
            _ => 1.0,
        }
    }
}

/// Refuses axes that `shape` lacks, or that are named twice.
pub(crate) fn check_axes(call: Call, axes: &[usize], shape: &[usize]) -> Result<()> {
    match (0..axes.len()).find(|&at| axes[at] >= shape.len() || axes[..at].contains(&axes[at])) {
        Some(at) if axes[at] >= shape.len() => {
            Err(call.invalid("axes", format!("there is no axis {} in shape {shape:?}", axes[at])))
        }
        Some(at) => Err(call.invalid("axes", format!("{axes:?} names axis {} twice", axes[at]))),
        None => Ok(()),
    }
}

/// Those of `axes` in the shape of the argument `name`.
pub(crate) fn lengths_along(
    call: Call,
    axes: &[usize],
    name: &'static str,
    shape: &[usize],
) -> Result<PerAxis<usize>> {
    check_axes(call, axes, shape)?;
    let lengths: PerAxis<_> = axes.iter().map(|&axis| shape[axis]).collect();
    if axes.is_empty() {
        Err(call.invalid("axes", "there are none, but a real transform halves the last"))
    } else if lengths.contains(&0) {
        Err(call.invalid(
            name,
            format!("its shape is {shape:?}, which has no points along axes {axes:?}"),
        ))
    } else {
        Ok(lengths)
    }
}

fn execution<'a, T: Real>(
    call: Call<'a>,
    axes: &'a [usize],
    lengths: &'a [usize],
    direction: Direction,
    norm: Norm,
) -> Execution<'a, T> {
    let points = lengths.iter().map(|&length| length as f64).product();
    Execution::new(
        call,
        axes,
        lengths,
        direction,
        T::narrow(norm.scale(direction == Direction::Backward, points)),
    )
}

fn complex<T: Real>(
    call: Call,
    direction: Direction,
    input: Option<Operand<Complex<T>>>,
    axes: &[usize],
    norm: Norm,
    mut output: OperandMut<Complex<T>>,
) -> Result<()> {
    let (name, shape) =
        input.as_ref().map_or(("data", output.shape()), |input| ("input", input.shape()));
    call.expect_shape("output", output.shape(), shape)?;
    if axes.is_empty() {
        return input.map_or(Ok(()), |input| copy(call.queue(), input, output));
    }
    let lengths = lengths_along(call, axes, name, shape)?;
    execution(call, axes, &lengths, direction, norm).complex(input.as_ref(), &mut output)
}

macro_rules! complex_forms {
    ($($(#[$doc:meta])* $name:ident, $in_place:ident: $direction:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name<T: Real>(
            queue: &Queue,
            input: impl Input<Complex<T>>,
            axes: impl AsRef<[usize]>,
            norm: Norm,
            mut output: impl Output<Complex<T>>,
        ) -> Result<()> {
            let (call, _span) = Call::computing::<T>(queue, concat!("fft::", stringify!($name)))?.traced();
            let (input, output) = (call.input("input", &input)?, call.output("output", &mut output)?);
            complex(call, Direction::$direction, Some(input), axes.as_ref(), norm, output)
        }

        #[doc = concat!("[`", stringify!($name), "()`] in place.")]
        pub fn $in_place<T: Real>(
            queue: &Queue,
            mut data: impl Output<Complex<T>>,
            axes: impl AsRef<[usize]>,
            norm: Norm,
        ) -> Result<()> {
            let (call, _span) = Call::computing::<T>(queue, concat!("fft::", stringify!($in_place)))?.traced();
            complex(call, Direction::$direction, None, axes.as_ref(), norm, call.output("data", &mut data)?)
        }
    )*};
}

complex_forms! {
    /// The forward transform along `axes`, into an `output` of the same shape.
    fft, fft_in_place: Forward;
    /// The inverse of [`fft()`].
    ifft, ifft_in_place: Backward;
}

/// The forward transform of reals along `axes`. The last of those, of length n, has n / 2 + 1 bins
/// in the `output`; the others are their conjugates.
pub fn rfft<T: Real>(
    queue: &Queue,
    input: impl Input<T>,
    axes: impl AsRef<[usize]>,
    norm: Norm,
    mut output: impl Output<Complex<T>>,
) -> Result<()> {
    let ((call, _span), axes) = (Call::computing::<T>(queue, "fft::rfft")?.traced(), axes.as_ref());
    let (input, mut output) = (call.input("input", &input)?, call.output("output", &mut output)?);
    let lengths = lengths_along(call, axes, "input", input.shape())?;
    call.expect_shape("output", output.shape(), &halved(input.shape(), axes[axes.len() - 1]))?;
    execution(call, axes, &lengths, Direction::Forward, norm).real_forward(&input, &mut output)
}

/// The inverse of [`rfft`], whose lengths are the `output`'s. It ignores the imaginary parts of
/// bins that are their own conjugates along the last of `axes`.
pub fn irfft<T: Real>(
    queue: &Queue,
    input: impl Input<Complex<T>>,
    axes: impl AsRef<[usize]>,
    norm: Norm,
    mut output: impl Output<T>,
) -> Result<()> {
    let ((call, _span), axes) =
        (Call::computing::<T>(queue, "fft::irfft")?.traced(), axes.as_ref());
    let (input, mut output) = (call.input("input", &input)?, call.output("output", &mut output)?);
    let lengths = lengths_along(call, axes, "output", output.shape())?;
    call.expect_shape("input", input.shape(), &halved(output.shape(), axes[axes.len() - 1]))?;
    execution(call, axes, &lengths, Direction::Backward, norm).real_backward(&input, &mut output)
}
