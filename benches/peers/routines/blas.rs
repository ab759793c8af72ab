//! gemm, axpy, dot and nrm2. Coefficients stay on the device, for us and for the peer.

use super::{Contest, Cost, Source, cpu, order, spread};
use crate::bounds;
use crate::cases::Case;
use crate::peer::{Coefficient, GemmCall, Job, Peer, VectorCall, VectorRoutine};
use anyhow::Result;
use omnimath::ndarray::{Array, Dim, Dimension, arr0};
use omnimath::prelude::*;
use omnimath::rng::Sample;
use std::cell::RefCell;

fn fetch<T: Sample, const N: usize>(
    queue: &Queue,
    view: View<T, N>,
) -> Result<Array<T, Dim<[usize; N]>>>
where
    Dim<[usize; N]>: Dimension,
{
    Ok(Usm::copy_of(queue, view)?.to_array(queue)?)
}

fn for_peer<T: Sample>(scalar: &DeviceScalar<T>) -> Result<Coefficient> {
    Ok(Coefficient { value: scalar.get()?.widen(), on_device: scalar.native_handle() })
}

pub struct Gemm<T> {
    queue: Queue,
    /// Of A, B and C as they are multiplied, with any transposition folded in.
    orders: [Order; 3],
    alpha: DeviceScalar<T>,
    beta: DeviceScalar<T>,
    reads_c: bool,
    a: Usm<T, 2>,
    b: Usm<T, 2>,
    fresh_c: Usm<T, 2>,
    c: RefCell<Usm<T, 2>>,
}

impl<T: Sample> Gemm<T> {
    pub fn new(source: Source, case: &Case) -> Result<Self> {
        case.allow(&["trans", "layout", "beta"])?;
        let [m, n, k] = case.dimensions()?;
        let (order, beta) = (order(case)?, case.number("beta", 0.0)?);
        let trans = case
            .choice("trans", &["nn", "nt", "nc", "tn", "tt", "tc", "cn", "ct", "cc"])?
            .as_bytes();
        let orders = [trans[0], trans[1], b'n']
            .map(|letter| if letter == b'n' { order } else { order.transpose() });
        let fresh_c = source.matrix([m, n], order)?;
        Ok(Self {
            orders,
            alpha: DeviceScalar::new(&source.queue, T::one())?,
            beta: DeviceScalar::new(&source.queue, T::narrow(beta))?,
            reads_c: beta != 0.0,
            a: source.matrix([m, k], orders[0])?,
            b: source.matrix([k, n], orders[1])?,
            c: RefCell::new(Usm::copy_of(&source.queue, &fresh_c)?),
            fresh_c,
            queue: source.queue,
        })
    }

    fn shape(&self) -> [usize; 3] {
        [self.a.shape()[0], self.b.shape()[1], self.a.shape()[1]]
    }
}

impl<T: Sample> Contest for Gemm<T> {
    fn run(&self) -> Result<()> {
        Ok(blas::gemm(
            &self.queue,
            &self.alpha,
            &self.a,
            &self.b,
            &self.beta,
            &mut *self.c.borrow_mut(),
        )?)
    }

    fn rivals(&self, peer: &dyn Peer) -> Result<Vec<Job<'static>>> {
        let [m, n, k] = self.shape();
        // Peers get the column-major form, in which a row-major product is its own transpose.
        let mut factors = [(m, &self.a, self.orders[0]), (n, &self.b, self.orders[1])];
        if self.orders[2].is_row_major() {
            factors.reverse();
        }
        let [(m, a, a_order), (n, b, b_order)] = factors;
        let transposed = [a_order, b_order].map(|order| order != self.orders[2]);
        Ok(vec![peer.gemm(GemmCall {
            precision: T::PRECISION,
            shape: [m, n, k],
            transposed,
            matrices: [a.native_handle(), b.native_handle(), self.c.borrow().native_handle()],
            leading: [if transposed[0] { k } else { m }, if transposed[1] { n } else { k }, m],
            alpha: for_peer(&self.alpha)?,
            beta: for_peer(&self.beta)?,
        })?])
    }

    fn check(&self) -> Result<Option<String>> {
        const LINES: usize = 96;
        let part_of =
            |c: &Usm<T, 2>| fetch(&self.queue, spread(spread(c.view(), 0, LINES)?, 1, LINES)?);
        let a = fetch(&self.queue, spread(self.a.view(), 0, LINES)?)?.mapv(T::widen);
        let b = fetch(&self.queue, spread(self.b.view(), 1, LINES)?)?.mapv(T::widen);
        let (mut expected, beta) =
            (part_of(&self.fresh_c)?.mapv(T::widen), self.beta.get()?.widen());
        let mut size = expected.abs();
        blas::gemm(&cpu()?, 1.0, &a, &b, beta, &mut expected)?;
        blas::gemm(&cpu()?, 1.0, a.abs(), b.abs(), beta.abs(), &mut size)?;
        Ok(bounds::first_mismatch(
            &part_of(&self.c.borrow())?,
            &expected,
            &(size * bounds::product::<T>(a.ncols())),
        ))
    }

    fn cost(&self) -> Cost {
        let [m, n, k] = self.shape();
        Cost {
            flops: 2.0 * (m * n) as f64 * k as f64,
            ..Cost::moving::<T>(m * k + k * n + m * n * (1 + usize::from(self.reads_c)))
        }
    }

    fn restore(&self) -> Result<()> {
        Ok(copy(&self.queue, &self.fresh_c, &mut *self.c.borrow_mut())?)
    }
}

pub struct Axpy<T> {
    queue: Queue,
    alpha: DeviceScalar<T>,
    x: Usm<T, 1>,
    fresh_y: Usm<T, 1>,
    y: RefCell<Usm<T, 1>>,
}

impl<T: Sample> Axpy<T> {
    pub fn new(source: Source, case: &Case) -> Result<Self> {
        case.allow(&[])?;
        let [length] = case.dimensions()?;
        let (x, fresh_y, queue) = (source.vector(length)?, source.vector(length)?, source.queue);
        let (alpha, y) = (
            DeviceScalar::new(&queue, T::narrow(0.3))?,
            RefCell::new(Usm::copy_of(&queue, &fresh_y)?),
        );
        Ok(Self { queue, alpha, x, fresh_y, y })
    }
}

impl<T: Sample> Contest for Axpy<T> {
    fn run(&self) -> Result<()> {
        Ok(blas::axpy(&self.queue, &self.alpha, &self.x, &mut *self.y.borrow_mut())?)
    }

    fn rivals(&self, peer: &dyn Peer) -> Result<Vec<Job<'static>>> {
        let (x, y, scalar) =
            (self.x.native_handle(), self.y.borrow().native_handle(), for_peer(&self.alpha)?);
        let call = VectorCall { precision: T::PRECISION, length: self.x.shape()[0], x, y, scalar };
        Ok(vec![peer.vector(VectorRoutine::Axpy, call)?])
    }

    fn check(&self) -> Result<Option<String>> {
        let part_of = |vector: &Usm<T, 1>| fetch(&self.queue, spread(vector.view(), 0, 1 << 18)?);
        let (scaled, y) = (
            part_of(&self.x)?.mapv(T::widen) * self.alpha.get()?.widen(),
            part_of(&self.fresh_y)?.mapv(T::widen),
        );
        let bound = (scaled.abs() + y.abs()) * bounds::product::<T>(1);
        Ok(bounds::first_mismatch(&part_of(&self.y.borrow())?, &(scaled + y), &bound))
    }

    fn cost(&self) -> Cost {
        Cost::moving::<T>(3 * self.x.shape()[0])
    }

    fn restore(&self) -> Result<()> {
        Ok(copy(&self.queue, &self.fresh_y, &mut *self.y.borrow_mut())?)
    }
}

/// dot, or nrm2 where there is no y.
pub struct Reduction<T> {
    queue: Queue,
    x: Usm<T, 1>,
    y: Option<Usm<T, 1>>,
    result: RefCell<DeviceScalar<T>>,
    peer_result: DeviceScalar<T>,
}

impl<T: Sample> Reduction<T> {
    pub fn new(source: Source, case: &Case) -> Result<Self> {
        case.allow(&[])?;
        let [length] = case.dimensions()?;
        let (x, y) = (
            source.vector(length)?,
            (case.routine == "dot").then(|| source.vector(length)).transpose()?,
        );
        let unset = || DeviceScalar::new(&source.queue, T::nan());
        Ok(Self {
            x,
            y,
            result: RefCell::new(unset()?),
            peer_result: unset()?,
            queue: source.queue,
        })
    }
}

impl<T: Sample> Contest for Reduction<T> {
    fn run(&self) -> Result<()> {
        self.result.replace(match &self.y {
            Some(y) => blas::dot(&self.queue, &self.x, y)?,
            None => blas::nrm2(&self.queue, &self.x)?,
        });
        Ok(())
    }

    fn rivals(&self, peer: &dyn Peer) -> Result<Vec<Job<'static>>> {
        let (routine, y) = self
            .y
            .as_ref()
            .map_or((VectorRoutine::Nrm2, 0), |y| (VectorRoutine::Dot, y.native_handle()));
        let scalar = for_peer(&self.peer_result)?;
        Ok(vec![peer.vector(
            routine,
            VectorCall {
                precision: T::PRECISION,
                length: self.x.shape()[0],
                x: self.x.native_handle(),
                y,
                scalar,
            },
        )?])
    }

    fn check(&self) -> Result<Option<String>> {
        let (cpu, mut x) = (cpu()?, self.x.to_array(&self.queue)?);
        let (expected, size) = match &self.y {
            Some(y) => {
                let mut y = y.to_array(&self.queue)?;
                let expected = blas::dot(&cpu, &x, &y)?.get()?;
                x.par_mapv_inplace(|value| value.abs());
                y.par_mapv_inplace(|value| value.abs());
                (expected, blas::dot(&cpu, &x, &y)?.get()?)
            }
            None => blas::nrm2(&cpu, &x)?.get().map(|norm| (norm, norm))?,
        };
        let bound = size.widen() * bounds::reduction::<T>(x.len());
        Ok(bounds::first_mismatch(
            &arr0(self.result.borrow().get()?),
            &arr0(expected.widen()),
            &arr0(bound),
        ))
    }

    fn cost(&self) -> Cost {
        Cost::moving::<T>(self.x.shape()[0] * (1 + usize::from(self.y.is_some())))
    }

    fn rivals_give_our_result(&self) -> bool {
        false
    }
}
