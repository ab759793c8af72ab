//! The largest error of an `f32` product on hard data, beside the peer's.

use super::table::Routine;
use super::{Contest, Cost, compute_mode};
use crate::cases::Case;
use crate::hard_products::{HardProduct, KINDS};
use crate::peer::{Array, BlasCall, Coefficient, Peer, PeerCall};
use anyhow::{Context, Result};
use omnimath::Floating;
use omnimath::blas::{Side, Transpose, Uplo};
use omnimath::prelude::*;
use std::cell::RefCell;

pub struct Accuracy {
    queue: Queue,
    hard: HardProduct,
    weights: [DeviceScalar<f32>; 2],
    factors: [Usm<f32, 2>; 2],
    c: RefCell<Usm<f32, 2>>,
}

impl Accuracy {
    pub fn new(queue: &Queue, case: &Case) -> Result<Self> {
        case.allow(&["data", "mode"])?;
        let shape @ [m, n, _] = case.dimensions()?;
        let hard = HardProduct::new(case.choice("data", &KINDS)?, shape)?;
        Ok(Self {
            queue: queue.with_compute_mode(compute_mode(case)?),
            weights: [DeviceScalar::new(queue, 1.0)?, DeviceScalar::new(queue, 0.0)?],
            factors: [Usm::copy_of(queue, &hard.a)?, Usm::copy_of(queue, &hard.b)?],
            c: RefCell::new(Usm::zeros(queue, [m, n])?),
            hard,
        })
    }

    fn sizes(&self) -> [usize; 3] {
        [self.hard.a.nrows(), self.hard.b.ncols(), self.hard.a.ncols()]
    }
}

impl Contest for Accuracy {
    fn run(&self) -> Result<()> {
        let ([alpha, beta], [a, b]) = (&self.weights, &self.factors);
        Ok(blas::gemm(&self.queue, alpha, a, b, beta, &mut *self.c.borrow_mut())?)
    }

    fn rivals(&self, peer: &dyn Peer) -> Result<Vec<PeerCall<'static>>> {
        let array = |matrix: &Usm<f32, 2>| Array {
            handle: matrix.native_handle(),
            offset: 0,
            leading: matrix.shape()[1],
            item_stride: 0,
        };
        let [alpha, beta] = [0, 1].map(|index| Coefficient {
            value: 1.0 - index as f64,
            on_device: self.weights[index].native_handle(),
        });
        let call = BlasCall {
            routine: Routine::named("gemm").context("the table has no gemm")?,
            format: f32::FORMAT,
            mode: self.queue.compute_mode(),
            sizes: self.sizes(),
            items: None,
            trans: [Transpose::NonTrans; 2],
            uplo: Uplo::Lower,
            side: Side::Left,
            alpha,
            beta,
            arrays: [array(&self.factors[0]), array(&self.factors[1]), array(&self.c.borrow())],
            result: 0,
        };
        Ok(vec![peer.blas(call.transposed())?])
    }

    /// The error is reported instead.
    fn check(&self) -> Result<Option<String>> {
        Ok(self.error()?.filter(|error| error.is_nan()).map(|_| "there is a NaN".to_owned()))
    }

    fn error(&self) -> Result<Option<f64>> {
        Ok(Some(self.hard.error(&self.c.borrow().to_array(&self.queue)?)))
    }

    fn cost(&self) -> Cost {
        let [m, n, k] = self.sizes();
        Cost {
            flops: 2.0 * (m * n) as f64 * k as f64,
            ..Cost::moving::<f32>(m * k + k * n + m * n)
        }
    }
}
