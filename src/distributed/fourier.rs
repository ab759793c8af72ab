//! Fourier transforms of three axes: two on each rank's planes, an exchange, and then the third.

use super::agreement::{Term, terms};
use super::collective::Collective;
use super::slabs::Slab;
use super::{Block, Group};
use crate::fft::{self, Norm};
use crate::{Input, Output, Queue, Rank, Real, Result, Usm, copy};
use ndarray::{Axis, Order};
use num_complex::Complex;
use omnimath_backends::routine::{Layout, Operand, OperandMut};
use std::any::type_name;
use std::fmt;

const PLANE_AXES: [usize; 2] = [1, 2];
const LINE_AXIS: [usize; 1] = [0];

type Bins<T> = Usm<Complex<T>, 3>;

/// What complex and real plans share. Each stage is scaled by the norm of its own axes.
struct Stages<T> {
    group: Group,
    signal: Block<3>,
    spectrum: Block<3>,
    spectrum_axis: Axis,
    /// The bins, cut along the first axis and along the second.
    planes: Slab<Complex<T>>,
    lines: Slab<Complex<T>>,
}

fn plan_terms<T>(shape: [usize; 3], spectrum_axis: Axis) -> Vec<Term> {
    terms!["T": type_name::<T>(), "shape": shape, "spectrum_axis": spectrum_axis]
}

impl<T: Real> Stages<T> {
    fn new(
        group: &Group,
        routine: &'static str,
        [shape, bins]: [[usize; 3]; 2],
        spectrum_axis: Axis,
    ) -> Result<Self> {
        let collective = Collective::new(group, routine);
        let call = collective.call;
        collective.open(|| {
            collective.expect_arithmetic::<T>()?;
            if shape.contains(&0) {
                return Err(call.invalid("shape", format!("{shape:?} describes no points")));
            }
            Layout::dense(&shape, Order::RowMajor)
                .map_err(|reason| call.invalid("shape", reason))?;
            if spectrum_axis.0 > 1 {
                let reason = format!("it is {}, but must be 0 or 1", spectrum_axis.0);
                return Err(call.invalid("spectrum_axis", reason));
            }
            let stages = Self {
                group: group.clone(),
                signal: group.slab(shape, Axis(0))?,
                spectrum: group.slab(bins, spectrum_axis)?,
                spectrum_axis,
                planes: Slab::new(group, bins, 0)?,
                lines: Slab::new(group, bins, 1)?,
            };
            Ok((stages, plan_terms::<T>(shape, spectrum_axis)))
        })
    }

    fn open<'a, A, B>(
        &self,
        collective: &Collective,
        (input, from): (&'a impl Input<A, Rank<3>>, &Block<3>),
        norm: Norm,
        (output, to): (&'a mut impl Output<B, Rank<3>>, &Block<3>),
    ) -> Result<(Operand<'a, A>, OperandMut<'a, B>)> {
        let call = collective.call;
        collective.open(|| {
            let (input, output) = (call.input("input", input)?, call.output("output", output)?);
            call.expect_shape("input", input.shape(), &from.shape())?;
            call.expect_shape("output", output.shape(), &to.shape())?;
            let terms =
                [plan_terms::<T>(self.signal.whole, self.spectrum_axis), terms!["norm": norm]];
            Ok(((input, output), terms.concat()))
        })
    }

    fn forward<S>(
        &mut self,
        routine: &'static str,
        input: impl Input<S, Rank<3>>,
        norm: Norm,
        mut output: impl Output<Complex<T>, Rank<3>>,
        of_planes: impl FnOnce(&Queue, Operand<S>, &mut Bins<T>) -> Result<()>,
    ) -> Result<()> {
        let (collective, queue) = (Collective::new(&self.group, routine), self.group.queue());
        let (input, output) =
            self.open(&collective, (&input, &self.signal), norm, (&mut output, &self.spectrum))?;
        let (planes, lines) = (&mut self.planes, &mut self.lines);
        planes.write_and_move(&collective, |planes| of_planes(queue, input, planes), lines)?;
        if self.spectrum_axis == Axis(1) {
            return collective.close(fft::fft(queue, &lines.array, LINE_AXIS, norm, output));
        }
        let of_lines = |lines: &mut Bins<T>| fft::fft_in_place(queue, lines, LINE_AXIS, norm);
        lines.write_and_move(&collective, of_lines, planes)?;
        collective.close(copy(queue, &planes.array, output))
    }

    fn backward<S>(
        &mut self,
        routine: &'static str,
        input: impl Input<Complex<T>, Rank<3>>,
        norm: Norm,
        mut output: impl Output<S, Rank<3>>,
        of_planes: impl FnOnce(&Queue, &Bins<T>, OperandMut<S>) -> Result<()>,
    ) -> Result<()> {
        let (collective, queue) = (Collective::new(&self.group, routine), self.group.queue());
        let (input, output) =
            self.open(&collective, (&input, &self.spectrum), norm, (&mut output, &self.signal))?;
        let (planes, lines) = (&mut self.planes, &mut self.lines);
        let is_in_lines = self.spectrum_axis == Axis(1);
        if !is_in_lines {
            planes.write_and_move(&collective, |planes| copy(queue, input, planes), lines)?;
        }
        let of_lines = |lines: &mut Bins<T>| match is_in_lines {
            true => fft::ifft(queue, input, LINE_AXIS, norm, lines),
            false => fft::ifft_in_place(queue, lines, LINE_AXIS, norm),
        };
        lines.write_and_move(&collective, of_lines, planes)?;
        collective.close(of_planes(queue, &planes.array, output))
    }
}

/// Each is `Name(signal's element, forward and backward transforms of planes, last axis's bins)`.
macro_rules! plans {
    ($($(#[$doc:meta])* $name:ident($signal:ty, $forward:ident, $backward:ident, $bins:expr);)*) => {$(
        $(#[$doc])*
        pub struct $name<T>(Stages<T>);

        impl<T: Real> $name<T> {
            /// For a whole signal of this `shape`, which is cut along its first axis. The spectrum is
            /// cut along `spectrum_axis`: `Axis(1)` takes one exchange for each transform, and
            /// `Axis(0)` two. Its axes are in the signal's order either way.
            pub fn new(group: &Group, shape: [usize; 3], spectrum_axis: Axis) -> Result<Self> {
                let shapes = [shape, [shape[0], shape[1], $bins(shape[2])]];
                Stages::new(group, concat!(stringify!($name), "::new"), shapes, spectrum_axis).map(Self)
            }

            /// This rank's part of the signal.
            pub fn signal_block(&self) -> Block<3> {
                self.0.signal.clone()
            }

            /// This rank's part of the spectrum.
            pub fn spectrum_block(&self) -> Block<3> {
                self.0.spectrum.clone()
            }

            #[doc = concat!("[`fft::", stringify!($forward), "()`] of the whole signal, whose blocks stay intact.")]
            pub fn forward(
                &mut self,
                input: impl Input<$signal, Rank<3>>,
                norm: Norm,
                output: impl Output<Complex<T>, Rank<3>>,
            ) -> Result<()> {
                self.0.forward(concat!(stringify!($name), "::forward"), input, norm, output, |queue, input, planes| {
                    fft::$forward(queue, input, PLANE_AXES, norm, planes)
                })
            }

            #[doc = concat!("[`fft::", stringify!($backward), "()`] of the whole spectrum, whose blocks stay intact.")]
            pub fn backward(
                &mut self,
                input: impl Input<Complex<T>, Rank<3>>,
                norm: Norm,
                output: impl Output<$signal, Rank<3>>,
            ) -> Result<()> {
                self.0.backward(concat!(stringify!($name), "::backward"), input, norm, output, |queue, planes, output| {
                    fft::$backward(queue, planes, PLANE_AXES, norm, output)
                })
            }
        }

        impl<T> fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let Stages { signal, spectrum, .. } = &self.0;
                f.debug_struct(stringify!($name)).field("signal", signal).field("spectrum", spectrum).finish()
            }
        }
    )*};
}

plans! {
    /// A complex transform of all three axes of an array that lies in slabs on a group's ranks. It
    /// keeps its buffers from call to call.
    Fft(Complex<T>, fft, ifft, |length| length);
    /// An [`Fft`] of reals. Of a last axis of n, the spectrum has n / 2 + 1 bins.
    RealFft(T, rfft, irfft, |length| length / 2 + 1);
}
