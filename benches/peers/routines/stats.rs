//! Means and variances. No vendor's library has them, so they are held to the floor.

use super::{Contest, Cost, Source, cpu, order, spread};
use crate::bounds;
use crate::cases::Case;
use crate::peer::{Job, Peer};
use anyhow::Result;
use omnimath::prelude::*;
use omnimath::rng::Sample;
use omnimath::{Input, Output};
use std::cell::RefCell;

pub struct Moment<T> {
    queue: Queue,
    variance: bool,
    /// Observations by variables.
    data: Usm<T, 2>,
    output: RefCell<Usm<T, 1>>,
}

impl<T: Sample> Moment<T> {
    pub fn new(source: Source, case: &Case) -> Result<Self> {
        case.allow(&["layout"])?;
        let shape = case.dimensions()?;
        let (data, output) =
            (source.matrix(shape, order(case)?)?, RefCell::new(source.vector(shape[1])?));
        Ok(Self { queue: source.queue, variance: case.routine == "variance", data, output })
    }

    fn estimate(&self, queue: &Queue, data: impl Input<T>, output: impl Output<T>) -> Result<()> {
        Ok(if self.variance {
            stats::variance(queue, data, Axis(0), 1, output)
        } else {
            stats::mean(queue, data, Axis(0), output)
        }?)
    }
}

impl<T: Sample> Contest for Moment<T> {
    fn run(&self) -> Result<()> {
        self.estimate(&self.queue, &self.data, &mut *self.output.borrow_mut())
    }

    fn rivals(&self, _: &dyn Peer) -> Result<Vec<Job<'static>>> {
        Ok(Vec::new())
    }

    fn check(&self) -> Result<Option<String>> {
        let variables = (self.data.shape()[1] / 8).clamp(2, 500);
        let data = Usm::copy_of(&self.queue, spread(self.data.view(), 1, variables)?)?
            .to_array(&self.queue)?;
        let found = Usm::copy_of(&self.queue, spread(self.output.borrow().view(), 0, variables)?)?
            .to_array(&self.queue)?;
        let mut expected = found.clone();
        self.estimate(&cpu()?, &data, &mut expected)?;
        // The data are standard normals, so the terms' mean size is below 1 for either estimate.
        let bound = expected
            .mapv(|estimate| estimate.widen().max(1.0) * bounds::reduction::<T>(data.nrows()));
        Ok(bounds::first_mismatch(&found, &expected.mapv(T::widen), &bound))
    }

    fn cost(&self) -> Cost {
        let [observations, variables] = self.data.shape();
        Cost::moving::<T>((observations + 1) * variables)
    }
}
