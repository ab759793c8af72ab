//! Small calls of every domain on every sort of memory, each of which feeds the next.

use crate::harness::*;
use omnimath::Result;
use omnimath::prelude::*;

const LENGTH: usize = 16;

/// What any number of workloads on one device may share.
pub struct Common {
    plan: fft::Plan<f32>,
    ones: Buffer<f32, 1>,
}

impl Common {
    pub fn new(q: &Queue) -> Result<Self> {
        let plan = fft::Descriptor::new([LENGTH / 2]).in_place().commit(q)?;
        Ok(Self { plan, ones: Buffer::from(vec![1.0; LENGTH]) })
    }
}

pub struct Workload<'a> {
    common: &'a Common,
    engine: Philox4x32x10,
    x: Usm<f32, 1>,
    rounds: usize,
}

impl<'a> Workload<'a> {
    /// The calls in a round.
    pub const CALLS: usize = 8;

    pub fn new(q: &Queue, common: &'a Common, seed: u64) -> Result<Self> {
        let x = Usm::copy_of(q, [0.0; LENGTH])?;
        Ok(Self { common, engine: Philox4x32x10::new(seed), x, rounds: 0 })
    }

    /// Waits for nothing, unless it `is_checked`.
    pub fn round(&mut self, q: &Queue, is_checked: bool) -> Result<()> {
        let (Common { plan, ones }, x) = (self.common, &mut self.x);
        let (mut engine_before, scale) = (self.engine.clone(), (self.rounds % 7) as f32);
        self.rounds += 1;

        rng::generate(q, Uniform::default(), &mut self.engine, &mut *x)?;
        let sum = blas::dot(q, &*x, ones)?;
        let mut y = Usm::copy_of(q, &*x)?;
        vm::update(q, ones, &mut y, |y, one| y * scale + one)?;
        blas::axpy(q, &sum, ones, &mut y)?;
        plan.forward_in_place(q, y.view_mut().as_complex())?;
        let mut mean = Buffer::<f32, 0>::zeros([])?;
        stats::mean(q, &y, Axis(0), &mut mean)?;
        let done = q.record()?;

        if is_checked {
            done.wait()?;
            let mut x = [0.0f32; LENGTH];
            rng::generate(&cpu(), Uniform::default(), &mut engine_before, &mut x)?;
            // The mean of the bins is the first point.
            let expected = (x[0] + x[1]) / 2.0 * scale + 1.0 + x.iter().sum::<f32>();
            approx::assert_relative_eq!(mean.as_array()?[()], expected, max_relative = 1e-5);
        }
        Ok(())
    }
}

/// Every domain gives the right answer on this queue.
pub fn assert_works(q: &Queue) {
    let common = Common::new(q).unwrap();
    let mut workload = Workload::new(q, &common, 1).unwrap();
    (0..2).for_each(|_| workload.round(q, true).unwrap());
}
