//! Batched complex transforms, out of place.

use super::{Contest, Cost, Source, cpu, spread};
use crate::bounds;
use crate::cases::Case;
use crate::peer::{FftCall, Job, Peer};
use anyhow::Result;
use omnimath::fft::{Descriptor, Plan};
use omnimath::prelude::*;
use omnimath::rng::Sample;
use std::cell::{OnceCell, RefCell};

const DEFAULT_POINTS: usize = 1 << 25;

pub struct Fft<T: Sample> {
    queue: Queue,
    backward: bool,
    /// Committed by the first call, so that timing that call includes it.
    plan: OnceCell<omnimath::Result<Plan<T>>>,
    input: Usm<Complex<T>, 2>,
    output: RefCell<Usm<Complex<T>, 2>>,
}

impl<T: Sample> Fft<T> {
    pub fn new(source: Source, case: &Case) -> Result<Self> {
        case.allow(&["batch", "dir"])?;
        let [length] = case.dimensions()?;
        let batch = case.number("batch", (DEFAULT_POINTS / length).max(1))?;
        let parts = Source::on_host::<T>(2 * batch * length)?;
        let points = View::from(bytemuck::cast_slice::<_, Complex<T>>(&parts)).as_matrix(
            Order::RowMajor,
            [batch, length],
            length,
        );
        let input = Usm::copy_of(&source.queue, points)?;
        let output = RefCell::new(Usm::copy_of(&source.queue, &input)?);
        let backward = case.choice("dir", &["forward", "backward"])? == "backward";
        Ok(Self { queue: source.queue, backward, plan: OnceCell::new(), input, output })
    }
}

impl<T: Sample> Contest for Fft<T> {
    fn run(&self) -> Result<()> {
        let plan =
            self.plan.get_or_init(|| Descriptor::new([self.input.shape()[1]]).commit(&self.queue));
        let (plan, output) = (plan.as_ref().map_err(Clone::clone)?, &mut *self.output.borrow_mut());
        Ok(if self.backward {
            plan.backward(&self.queue, &self.input, output)
        } else {
            plan.forward(&self.queue, &self.input, output)
        }?)
    }

    fn rivals(&self, peer: &dyn Peer) -> Result<Vec<Job<'static>>> {
        let [batch, length] = self.input.shape();
        let (input, output) = (self.input.native_handle(), self.output.borrow().native_handle());
        Ok(vec![peer.fft(FftCall {
            precision: T::PRECISION,
            length,
            batch,
            backward: self.backward,
            input,
            output,
        })?])
    }

    fn check(&self) -> Result<Option<String>> {
        let part_of = |data: &Usm<_, 2>| -> Result<_> {
            Ok(Usm::copy_of(&self.queue, spread(data.view(), 0, 200)?)?.to_array(&self.queue)?)
        };
        let (cpu, length) = (cpu()?, self.input.shape()[1]);
        let (mut expected, plan) =
            (part_of(&self.input)?.mapv(bounds::widen), Descriptor::new([length]).commit(&cpu)?);
        if self.backward {
            plan.backward_in_place(&cpu, &mut expected)
        } else {
            plan.forward_in_place(&cpu, &mut expected)
        }?;
        let error = bounds::relative_error(&part_of(&self.output.borrow())?, &expected);
        Ok((error.is_nan() || error > bounds::transform::<T>(length))
            .then(|| format!("relative error {error:e}")))
    }

    fn cost(&self) -> Cost {
        let [batch, length] = self.input.shape();
        Cost {
            flops: 5.0 * (batch * length) as f64 * (length as f64).log2(),
            ..Cost::moving::<Complex<T>>(2 * batch * length)
        }
    }
}
