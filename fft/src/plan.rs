//! Describing, committing and running a transform.

use crate::Direction;
use crate::cpu::CpuTransform;
use crate::stockham::Stockham;
use num_complex::Complex;
use omnimath_backends::routine::{Call, Operand, OperandMut};
use omnimath_backends::{Device, Error, Input, Output, Queue, Real, Result};
use std::fmt;

/// The longest transform.
pub const MAX_LENGTH: usize = 4096;

/// What to transform, before it is committed to a device.
#[derive(Clone, Debug)]
pub struct Descriptor<T> {
    lengths: Vec<usize>,
    /// By [`Direction`].
    scales: [T; 2],
}

impl<T: Real> Descriptor<T> {
    /// A complex transform with one length per transformed axis, and both scales 1.
    pub fn new(lengths: impl AsRef<[usize]>) -> Self {
        Self { lengths: lengths.as_ref().to_vec(), scales: [T::one(); 2] }
    }

    /// Multiplies the forward transform's results by `scale`.
    pub fn forward_scale(mut self, scale: T) -> Self {
        self.scales[Direction::Forward as usize] = scale;
        self
    }

    /// Multiplies the backward transform's results by `scale`.
    pub fn backward_scale(mut self, scale: T) -> Self {
        self.scales[Direction::Backward as usize] = scale;
        self
    }

    /// Prepares it for the queue's device.
    pub fn commit(&self, queue: &Queue) -> Result<Plan<T>> {
        const ROUTINE: &str = "fft::commit";
        let call = Call::computing::<T>(queue, ROUTINE)?;
        let lengths = &self.lengths[..];
        if lengths.is_empty() || lengths.contains(&0) {
            return Err(call.invalid("lengths", format!("{lengths:?} describes no points")));
        }
        let length = lengths[0];
        if lengths.len() > 1 || !length.is_power_of_two() || length > MAX_LENGTH {
            let what = format!(
                "lengths {lengths:?}; there must be one, a power of two up to {MAX_LENGTH}"
            );
            return Err(Error::Unimplemented { routine: ROUTINE, what });
        }
        let method = if call.is_cpu() {
            Method::Cpu(CpuTransform::new(length))
        } else {
            Method::Kernel(Box::new(Stockham::new(call, length)?))
        };
        Ok(Plan { device: queue.device().clone(), length, scales: self.scales, method })
    }
}

enum Method<T: Real> {
    Cpu(CpuTransform<T>),
    Kernel(Box<Stockham<T>>),
}

/// A committed transform. It runs on any queue of its device, from any number of threads at once,
/// on a batch of any size and layout.
pub struct Plan<T: Real> {
    device: Device,
    length: usize,
    scales: [T; 2],
    method: Method<T>,
}

impl<T: Real> Plan<T> {
    /// Transforms `input`, which stays intact, into `output` of the same shape.
    pub fn forward(
        &self,
        queue: &Queue,
        input: impl Input<Complex<T>>,
        mut output: impl Output<Complex<T>>,
    ) -> Result<()> {
        let call = Call::new(queue, "fft::forward");
        self.run(
            call,
            Direction::Forward,
            Some(&call.input("input", &input)?),
            &mut call.output("output", &mut output)?,
        )
    }

    /// The same, backward.
    pub fn backward(
        &self,
        queue: &Queue,
        input: impl Input<Complex<T>>,
        mut output: impl Output<Complex<T>>,
    ) -> Result<()> {
        let call = Call::new(queue, "fft::backward");
        self.run(
            call,
            Direction::Backward,
            Some(&call.input("input", &input)?),
            &mut call.output("output", &mut output)?,
        )
    }

    /// Replaces `data` with its forward transform.
    pub fn forward_in_place(&self, queue: &Queue, mut data: impl Output<Complex<T>>) -> Result<()> {
        let call = Call::new(queue, "fft::forward_in_place");
        self.run(call, Direction::Forward, None, &mut call.output("data", &mut data)?)
    }

    /// Replaces `data` with its backward transform.
    pub fn backward_in_place(
        &self,
        queue: &Queue,
        mut data: impl Output<Complex<T>>,
    ) -> Result<()> {
        let call = Call::new(queue, "fft::backward_in_place");
        self.run(call, Direction::Backward, None, &mut call.output("data", &mut data)?)
    }

    fn run(
        &self,
        call: Call,
        direction: Direction,
        input: Option<&Operand<Complex<T>>>,
        output: &mut OperandMut<Complex<T>>,
    ) -> Result<()> {
        if *call.queue().device() != self.device {
            return Err(call.invalid(
                "queue",
                format!("it is on {}, but the plan was committed to {}", call.info(), self.device),
            ));
        }
        let (name, shape) =
            input.map_or(("data", output.shape()), |input| ("input", input.shape()));
        if shape.last() != Some(&self.length) {
            return Err(call.invalid(
                name,
                format!(
                    "its shape is {shape:?}, but the last axis must have the plan's length, {}",
                    self.length
                ),
            ));
        }
        call.expect_shape("output", output.shape(), shape)?;
        if output.is_empty() {
            return Ok(());
        }
        let (batch_axes, scale) = (shape.len() - 1, self.scales[direction as usize]);
        match (&self.method, input) {
            (Method::Cpu(transform), _) => {
                let input = input.map(Operand::on_host).transpose()?;
                transform.run(
                    direction,
                    scale,
                    input.as_ref().map(|input| input.array()),
                    output.on_host()?.array(),
                );
                Ok(())
            }
            (Method::Kernel(kernel), Some(input)) => {
                let requests =
                    [input.read().batched(batch_axes), output.overwrite().batched(batch_axes)];
                call.with_resident(requests, |[input, output]| {
                    kernel.run(call, direction, scale, input, output)
                })
            }
            (Method::Kernel(kernel), None) => call
                .with_resident([output.update().batched(batch_axes)], |[data]| {
                    kernel.run(call, direction, scale, data, data)
                }),
        }
    }
}

impl<T: Real> fmt::Debug for Plan<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Plan");
        fields
            .field("device", &self.device)
            .field("length", &self.length)
            .field("scales", &self.scales);
        if let Method::Kernel(kernel) = &self.method {
            fields.field("recipe", &kernel.recipe);
        }
        fields.finish()
    }
}
