//! Random fills.

use super::{Contest, Cost, Source, cpu};
use crate::cases::Case;
use crate::peer::{Job, Peer, RandomCall};
use anyhow::Result;
use omnimath::Output;
use omnimath::prelude::*;
use omnimath::rng::Sample;
use std::cell::RefCell;

const SEED: u64 = 7;

pub struct Fill<T> {
    queue: Queue,
    gaussian: bool,
    /// Runs on from call to call, as in a program.
    engine: RefCell<Philox4x32x10>,
    output: RefCell<Usm<T, 1>>,
}

impl<T: Sample> Fill<T> {
    pub fn new(source: Source, case: &Case) -> Result<Self> {
        case.allow(&["engine"])?;
        case.choice("engine", &["philox4x32x10"])?;
        let [length] = case.dimensions()?;
        let (engine, output) =
            (RefCell::new(Philox4x32x10::new(SEED)), RefCell::new(source.vector(length)?));
        Ok(Self { queue: source.queue, gaussian: case.routine == "gaussian", engine, output })
    }

    fn generate(
        &self,
        queue: &Queue,
        engine: &mut Philox4x32x10,
        output: impl Output<T>,
    ) -> Result<()> {
        Ok(if self.gaussian {
            rng::generate(queue, Gaussian::new(T::zero(), T::one())?, engine, output)
        } else {
            rng::generate(queue, Uniform::new(T::zero(), T::one())?, engine, output)
        }?)
    }
}

impl<T: Sample> Contest for Fill<T> {
    fn run(&self) -> Result<()> {
        self.generate(&self.queue, &mut self.engine.borrow_mut(), &mut *self.output.borrow_mut())
    }

    fn rivals(&self, peer: &dyn Peer) -> Result<Vec<Job<'static>>> {
        let output = self.output.borrow();
        peer.random(RandomCall {
            precision: T::PRECISION,
            gaussian: self.gaussian,
            length: output.shape()[0],
            output: output.native_handle(),
        })
    }

    fn check(&self) -> Result<Option<String>> {
        const WINDOW: usize = 1 << 16;
        let output = self.output.borrow();
        let length = output.shape()[0];
        // Windows start on a pair, since a skip lands between pairs.
        for start in [0, length / 2, length.saturating_sub(WINDOW - 2)].map(|start| start / 2 * 2) {
            let found = Usm::copy_of(
                &self.queue,
                output.view().slice(Axis(0), start..length.min(start + WINDOW)),
            )?
            .to_vec(&self.queue)?;
            let (mut engine, mut expected) =
                (Philox4x32x10::new(SEED), vec![T::zero(); found.len()]);
            engine.skip_ahead((start * size_of::<T>() / size_of::<u32>()) as u128);
            self.generate(&cpu()?, &mut engine, &mut expected)?;
            if found != expected {
                return Ok(Some(format!("the samples from {start} on differ from the CPU's")));
            }
        }
        Ok(None)
    }

    fn cost(&self) -> Cost {
        Cost::moving::<T>(self.output.borrow().shape()[0])
    }

    fn rivals_give_our_result(&self) -> bool {
        false
    }
}
