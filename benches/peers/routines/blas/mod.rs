//! BLAS. Coefficients stay on the device, for us and for the peer.

mod accuracy;
mod calls;
mod check;
mod narrow;
mod operand;
pub mod table;

pub use accuracy::Accuracy;
pub use narrow::NarrowGemm;

use super::{Contest, Cost, order};
use crate::cases::{Case, Timing};
use crate::peer::{BlasCall, Coefficient, Peer, PeerCall};
use anyhow::{Context, Result, ensure};
use omnimath::blas::{Side, Transpose, Uplo};
use omnimath::prelude::*;
use omnimath::{ComputeMode, Scalar};
use operand::{Layout, Operand, Value};
use std::cell::RefCell;
use table::{Routine, Storage, Structure, Work};

/// A batch has this many elements in its largest operand, unless its case says otherwise.
const BATCH_ELEMENTS: usize = 1 << 25;

enum Answer<T: Scalar> {
    Sum(DeviceScalar<T>),
    Norm(DeviceScalar<T::Real>),
    Position(DeviceScalar<i64>),
}

pub struct Blas<T: Scalar> {
    queue: Queue,
    routine: Routine,
    is_batch: bool,
    is_in_usm: bool,
    order: Order,
    side: Side,
    /// m, n and k, as BLAS counts them.
    sizes: [usize; 3],
    alpha: DeviceScalar<T>,
    beta: DeviceScalar<T>,
    real_alpha: DeviceScalar<T::Real>,
    real_beta: DeviceScalar<T::Real>,
    a: Operand<T>,
    b: Operand<T>,
    c: RefCell<Operand<T>>,
    answer: RefCell<Option<Answer<T>>>,
    peer_answer: DeviceScalar<Complex<f64>>,
}

fn compute_mode(case: &Case) -> Result<ComputeMode> {
    let name = case.choice("mode", &["default", "plain", "fast", "tf32", "bf16", "3m"])?;
    Ok(ComputeMode::from_name(&name.replace("3m", "complex_3m").to_uppercase()).unwrap_or_default())
}

fn transpositions(case: &Case, routine: &Routine) -> Result<[Transpose; 2]> {
    let pairs = ["nn", "nt", "nc", "tn", "tt", "tc", "cn", "ct", "cc"];
    let choices = if routine.takes("transb") {
        &pairs[..]
    } else {
        &["n", "t", "c"][..1 + 2 * usize::from(routine.takes("transa"))]
    };
    let letters = case.choice("trans", choices)?.as_bytes();
    let second = if routine.takes("transb") {
        letters[1]
    } else if routine.work == Work::Update {
        letters[0]
    } else {
        b'n'
    };
    Ok([letters[0], second].map(|letter| match letter {
        b'n' => Transpose::NonTrans,
        b't' => Transpose::Trans,
        _ => Transpose::ConjTrans,
    }))
}

/// m, n and k, and the shapes of op(A), op(B) and C.
fn shapes(
    case: &Case,
    routine: &Routine,
    side: Side,
    transposed: bool,
) -> Result<([usize; 3], [[usize; 2]; 3])> {
    let (is_band, width) = (routine.storage == Storage::Band, case.number("k", 8)?);
    let [m, n, k] = match (routine.takes("m"), routine.takes("k") && !is_band) {
        (true, true) => case.dimensions()?,
        (false, true) => case.dimensions().map(|[n, k]| [n, n, k])?,
        (true, false) if !is_band || case.shape.len() > 1 => {
            case.dimensions().map(|[m, n]| [m, n, width])?
        }
        _ => case.dimensions().map(|[n]| [n, n, width])?,
    };
    let (meant @ [rows, columns], order) =
        (if transposed { [n, m] } else { [m, n] }, if side == Side::Left { m } else { n });
    let shapes = match routine.work {
        Work::Scale if routine.takes("m") => [meant, [1, 1], meant],
        Work::Scale => [[n, 1], [1, 1], [n, 1]],
        Work::Reduce => [[n, 1], [n, 1], [1, 1]],
        Work::Update => [m, n]
            .map(|rows| [rows, if routine.takes("k") { k } else { 1 }])
            .into_iter()
            .chain([[m, n]])
            .collect::<Vec<_>>()[..]
            .try_into()?,
        _ if routine.takes("transb") => [[m, k], [k, n], [m, n]],
        _ if routine.takes("side") => [[order; 2], [m, n], [m, n]],
        _ => [meant, [columns, 1], [rows, 1]],
    };
    Ok(([m, n, k], shapes))
}

impl<T: Scalar + Value> Blas<T> {
    pub fn new(queue: &Queue, case: &Case) -> Result<Self> {
        let name = case.routine.trim_end_matches("_batch");
        let (routine, is_batch) = (
            Routine::named(name).with_context(|| format!("{name} is not built"))?,
            name != case.routine,
        );
        let optional = ["uplo", "side", "beta"].into_iter().filter(|option| routine.takes(option));
        let conditional =
            [(routine.storage == Storage::Band).then_some("k"), is_batch.then_some("batch")];
        case.allow(
            &optional
                .chain(conditional.into_iter().flatten())
                .chain(["trans", "layout", "padding", "memory", "mode"])
                .collect::<Vec<_>>(),
        )?;
        let side = if case.choice("side", &["left", "right"])? == "left" {
            Side::Left
        } else {
            Side::Right
        };
        let uplo = if case.choice("uplo", &["lower", "upper"])? == "lower" {
            Uplo::Lower
        } else {
            Uplo::Upper
        };
        let ([trans_a, trans_b], memory) =
            (transpositions(case, &routine)?, case.choice("memory", &["usm", "buffer", "host"])?);
        let (sizes, mut shapes) = shapes(case, &routine, side, trans_a != Transpose::NonTrans)?;
        if !routine.takes("B") {
            shapes[1] = [1, 1];
        }
        let largest = shapes.iter().map(|[rows, columns]| rows * columns).max().unwrap_or(1);
        let items =
            if is_batch { case.number("batch", (BATCH_ELEMENTS / largest).max(1))? } else { 1 };
        ensure!(items > 0, "the batch is empty");

        let operand = |index: usize, trans| {
            let ([rows, columns], is_special) =
                (shapes[index], index == if routine.work == Work::Update { 2 } else { 0 });
            let is_matrix = routine.takes(["lda", "ldb", "ldc"][index])
                || (is_special && routine.storage == Storage::Packed);
            let layout = Layout {
                shape: if trans == Transpose::NonTrans { [rows, columns] } else { [columns, rows] },
                items,
                order: if is_matrix { order(case)? } else { Order::ColumnMajor },
                trans,
                structure: if is_special { routine.structure } else { Structure::General },
                storage: if is_special { routine.storage } else { Storage::Dense },
                uplo,
                width: sizes[2],
                padding: case.number("padding", 0)?,
            };
            Operand::new(
                queue,
                layout,
                memory,
                index,
                matches!(case.timing, Timing::FirstCall { .. }),
            )
        };
        let accumulates =
            routine.name == "axpy" || (routine.work == Work::Update && !routine.takes("beta"));
        let (alpha, beta) = (
            if routine.name == "axpy" { 0.3 } else { 1.0 },
            case.number("beta", f64::from(u8::from(accumulates)))?,
        );
        let [alpha, beta] = [alpha, beta].map(|value: f64| T::from_c64(value.into()));
        Ok(Self {
            queue: queue.with_compute_mode(compute_mode(case)?),
            routine,
            is_batch,
            is_in_usm: memory == "usm",
            order: order(case)?,
            side,
            sizes,
            alpha: DeviceScalar::new(queue, alpha)?,
            beta: DeviceScalar::new(queue, beta)?,
            real_alpha: DeviceScalar::new(queue, alpha.parts().re)?,
            real_beta: DeviceScalar::new(queue, beta.parts().re)?,
            a: operand(0, trans_a)?,
            b: operand(1, trans_b)?,
            c: RefCell::new(operand(2, Transpose::NonTrans)?),
            answer: RefCell::new(None),
            peer_answer: DeviceScalar::new(queue, Complex::ZERO)?,
        })
    }

    /// The terms in each element of the output.
    fn depth(&self) -> usize {
        if self.routine.work == Work::Scale { 1 } else { self.a.shape()[1] }
    }
}

impl<T: Scalar + Value> Contest for Blas<T> {
    fn repeat(&self, calls: u32) -> Result<()> {
        let (mut c, mut answer) = (self.c.borrow_mut(), self.answer.borrow_mut());
        let mut call = self.call(c.view_mut()?, &mut answer)?;
        Ok((0..calls).try_for_each(|_| call())?)
    }

    fn run(&self) -> Result<()> {
        self.repeat(1)
    }

    fn rivals(&self, peer: &dyn Peer) -> Result<Vec<PeerCall<'static>>> {
        let for_peer = |scalar: &DeviceScalar<T>| {
            anyhow::Ok(Coefficient {
                value: scalar.get()?.to_c64().re,
                on_device: scalar.native_handle(),
            })
        };
        let (routine, c) = (self.routine, self.c.borrow());
        let mut call = BlasCall {
            routine,
            format: <T as Value>::FORMAT,
            mode: self.queue.compute_mode(),
            sizes: self.sizes,
            items: self.is_batch.then_some(c.layout.items),
            trans: [self.a.layout.trans, self.b.layout.trans],
            uplo: c.layout.uplo,
            side: self.side,
            alpha: for_peer(&self.alpha)?,
            beta: for_peer(&self.beta)?,
            arrays: [self.a.for_peer(), self.b.for_peer(), c.for_peer()],
            result: self.peer_answer.native_handle(),
        };
        if self.order.is_row_major() {
            call = call.transposed();
        }
        Ok(vec![peer.blas(call)?])
    }

    fn check(&self) -> Result<Option<String>> {
        if self.routine.work == Work::Reduce { self.check_answer() } else { self.check_output() }
    }

    fn cost(&self) -> Cost {
        let (c, routine) = (self.c.borrow().layout, self.routine);
        let reads_c = matches!(routine.work, Work::Multiply | Work::Solve)
            || self.beta.get().is_ok_and(|beta| !beta.is_zero());
        let inputs =
            self.a.layout.stored() + if routine.takes("B") { self.b.layout.stored() } else { 0 };
        let terms = match routine.structure {
            _ if routine.storage == Storage::Band => self.a.layout.stored() as f64,
            Structure::Triangular => c.stored() as f64 * self.depth() as f64 / 2.0,
            _ if routine.work == Work::Update && routine.takes("uplo") && routine.takes("B") => {
                c.stored() as f64 * self.depth() as f64 * 2.0
            }
            _ => c.stored() as f64 * self.depth() as f64,
        };
        Cost {
            flops: terms * if <T as Value>::FORMAT.is_complex() { 8.0 } else { 2.0 },
            ..Cost::moving::<T>(inputs + c.stored() * (1 + usize::from(reads_c)))
        }
    }

    fn restore(&self) -> Result<()> {
        self.c.borrow_mut().restore()
    }

    /// A row-major Hermitian or adjoint matrix is the peer's conjugate.
    fn rivals_give_our_result(&self) -> bool {
        let is_conjugate = self.routine.structure == Structure::Hermitian
            || self.a.layout.trans == Transpose::ConjTrans;
        self.is_in_usm
            && self.routine.work != Work::Reduce
            && !(is_conjugate && self.order.is_row_major())
    }
}
