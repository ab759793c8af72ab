//! Statistics. No vendor's library has them, so they are held to the floor.

use super::{Contest, Cost, DataSource, cpu, order, spread};
use crate::bounds;
use crate::cases::Case;
use crate::peer::{Peer, PeerCall};
use anyhow::Result;
use omnimath::prelude::*;
use omnimath::rng::Sample;
use omnimath::stats::Estimate::{self, *};
use std::cell::RefCell;

const SUMMARY: [Estimate; 6] =
    [Mean, CentralMoment(2), CentralMoment(3), CentralMoment(4), Min, Max];

pub struct Statistic<T> {
    queue: Queue,
    routine: String,
    /// Observations by variables.
    data: Usm<T, 2>,
    /// Results by variables.
    output: RefCell<Usm<T, 2>>,
}

fn results(routine: &str, variables: usize) -> [usize; 2] {
    match routine {
        "summary" => [SUMMARY.len(), variables],
        "covariance" => [variables; 2],
        _ => [1, variables],
    }
}

impl<T: Sample> Statistic<T> {
    pub fn new(source: DataSource, case: &Case) -> Result<Self> {
        case.allow(&["layout"])?;
        let shape = case.dimensions()?;
        let output = Usm::copy_of(&source.queue, Array2::zeros(results(&case.routine, shape[1])))?;
        let (data, output) = (source.matrix(shape, order(case)?)?, RefCell::new(output));
        Ok(Self { queue: source.queue, routine: case.routine.clone(), data, output })
    }

    fn estimate(&self, q: &Queue, x: View<T, 2>, output: ViewMut<T, 2>) -> Result<()> {
        Ok(match &*self.routine {
            "mean" => stats::mean(q, x, Axis(0), output.row(0)),
            "variance" => stats::variance(q, x, Axis(0), 1, output.row(0)),
            "median" => stats::median(q, x, Axis(0), output.row(0)),
            "summary" => stats::summary(q, x, Axis(0), &SUMMARY, output),
            _ => stats::covariance(q, x, Axis(0), 1, output),
        }?)
    }
}

impl<T: Sample> Contest for Statistic<T> {
    fn run(&self) -> Result<()> {
        self.estimate(&self.queue, self.data.view(), self.output.borrow_mut().view_mut())
    }

    fn rivals(&self, _: &dyn Peer) -> Result<Vec<PeerCall<'static>>> {
        Ok(Vec::new())
    }

    fn check(&self) -> Result<Option<String>> {
        let (variables, output) = ((self.data.shape()[1] / 8).clamp(2, 500), self.output.borrow());
        let data = Usm::copy_of(&self.queue, spread(self.data.view(), 1, variables)?)?
            .to_array(&self.queue)?;
        let found = spread(output.view(), 1, variables)?;
        let found = if self.routine == "covariance" { spread(found, 0, variables)? } else { found };
        let found = Usm::copy_of(&self.queue, found)?.to_array(&self.queue)?;
        let (mut expected, count) = (found.clone(), data.nrows());
        self.estimate(&cpu()?, Buffer::from(data).view(), ViewMut::from(&mut expected))?;
        // The data are standard normals, so the terms' mean size is below 2, or is the estimate.
        let bound =
            expected.mapv(|estimate| estimate.widen().max(2.0) * bounds::reduction::<T>(count));
        Ok(bounds::first_mismatch(&found, &expected.mapv(T::widen), &bound))
    }

    fn cost(&self) -> Cost {
        let [observations, variables] = self.data.shape();
        let products = if self.routine == "covariance" {
            observations * variables * (variables + 1)
        } else {
            0
        };
        Cost {
            flops: products as f64,
            ..Cost::moving::<T>((observations + self.output.borrow().shape()[0]) * variables)
        }
    }
}
