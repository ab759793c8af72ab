//! gemm on 16-bit floats and on bytes.

use super::operand::{Layout, Operand, Value};
use super::table::{Routine, Storage, Structure};
use super::{Contest, Cost, check, order, transpositions};
use crate::bounds;
use crate::cases::Case;
use crate::peer::{BlasCall, Coefficient, Peer, PeerCall};
use anyhow::{Context, Result};
use omnimath::blas::{MultipliesInto, Side, Transpose, Uplo};
use omnimath::prelude::*;
use std::cell::RefCell;

pub struct NarrowGemm<A, C> {
    queue: Queue,
    /// α and β, and as integers for a peer whose product is of those.
    weights: [(DeviceScalar<f32>, DeviceScalar<i32>); 2],
    a: Operand<A>,
    b: Operand<A>,
    c: RefCell<Operand<C>>,
}

fn gemm() -> Result<Routine> {
    Routine::named("gemm").context("the table has no gemm")
}

impl<A: Value + MultipliesInto<C, Scalar = f32>, C: Value> NarrowGemm<A, C> {
    pub fn new(queue: &Queue, case: &Case) -> Result<Self> {
        case.allow(&["trans", "layout", "padding"])?;
        let ([m, n, k], [trans_a, trans_b], order, padding) = (
            case.dimensions()?,
            transpositions(case, &gemm()?)?,
            order(case)?,
            case.number("padding", 0)?,
        );
        let layout = |[rows, columns]: [usize; 2], trans| Layout {
            shape: if trans == Transpose::NonTrans { [rows, columns] } else { [columns, rows] },
            items: 1,
            order,
            trans,
            structure: Structure::General,
            storage: Storage::Dense,
            uplo: Uplo::Lower,
            width: 0,
            padding,
        };
        let weight = |value: u8| {
            anyhow::Ok((
                DeviceScalar::new(queue, value.into())?,
                DeviceScalar::new(queue, value.into())?,
            ))
        };
        Ok(Self {
            queue: queue.clone(),
            weights: [weight(1)?, weight(0)?],
            a: Operand::new(queue, layout([m, k], trans_a), "usm", 0, false)?,
            b: Operand::new(queue, layout([k, n], trans_b), "usm", 1, false)?,
            c: RefCell::new(Operand::new(
                queue,
                layout([m, n], Transpose::NonTrans),
                "usm",
                2,
                false,
            )?),
        })
    }

    fn sizes(&self) -> [usize; 3] {
        [self.a.shape()[0], self.b.shape()[1], self.a.shape()[1]]
    }
}

impl<A: Value + MultipliesInto<C, Scalar = f32>, C: Value> Contest for NarrowGemm<A, C> {
    fn run(&self) -> Result<()> {
        let [a, b] = [&self.a, &self.b].map(|factor| {
            factor.view().map(|view| {
                if factor.layout.trans == Transpose::NonTrans {
                    view
                } else {
                    view.transpose_each()
                }
            })
        });
        let [(alpha, _), (beta, _)] = &self.weights;
        Ok(blas::gemm_batch(&self.queue, alpha, a?, b?, beta, self.c.borrow_mut().view_mut()?)?)
    }

    fn rivals(&self, peer: &dyn Peer) -> Result<Vec<PeerCall<'static>>> {
        let [alpha, beta] = [0, 1].map(|index| {
            let (real, integer) = &self.weights[index];
            Coefficient {
                value: 1.0 - index as f64,
                on_device: if C::FORMAT.is_integer() {
                    integer.native_handle()
                } else {
                    real.native_handle()
                },
            }
        });
        let call = BlasCall {
            routine: gemm()?,
            format: A::FORMAT,
            mode: self.queue.compute_mode(),
            sizes: self.sizes(),
            items: None,
            trans: [self.a.layout.trans, self.b.layout.trans],
            uplo: Uplo::Lower,
            side: Side::Left,
            alpha,
            beta,
            arrays: [self.a.for_peer(), self.b.for_peer(), self.c.borrow().for_peer()],
            result: 0,
        };
        Ok(vec![peer.narrow_gemm(if self.a.layout.order.is_row_major() {
            call.transposed()
        } else {
            call
        })?])
    }

    fn check(&self) -> Result<Option<String>> {
        let (a, b, c, depth) = (&self.a, &self.b, self.c.borrow(), self.sizes()[2]);
        for (place @ [_, i, j], position) in check::places(&c.layout, depth) {
            let (sum, size) = check::total(depth, |l| a.entry(0, i, l) * b.entry(0, l, j));
            let rounding = (C::nearest(sum).exact() - sum).norm().max(C::EPSILON * sum.norm());
            let bound = if C::FORMAT.is_integer() {
                0.0
            } else {
                rounding + size * bounds::product::<f32>(8 * depth.isqrt())
            };
            if let Some(mismatch) = check::mismatch(place, c.fetch(position, 1, 1)?[0], sum, bound)
            {
                return Ok(Some(mismatch));
            }
        }
        Ok(None)
    }

    /// Their unit is 12 or 24 times as fast as that of `f32`.
    fn cost(&self) -> Cost {
        let [m, n, k] = self.sizes();
        let flops = 2.0 * (m * n) as f64 * k as f64 * size_of::<A>() as f64 / 24.0;
        Cost { bytes: ((m + n) * k * size_of::<A>() + m * n * size_of::<C>()) as f64, flops }
    }

    fn restore(&self) -> Result<()> {
        self.c.borrow_mut().restore()
    }
}
