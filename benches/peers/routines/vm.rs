//! Expressions. A device holds them to the floor, and on the CPU the peer is ndarray's `Zip`, on all cores.

use super::{Contest, Cost, DataSource, cpu, spread};
use crate::bounds;
use crate::cases::Case;
use crate::peer::{Peer, PeerCall, RandomCall};
use anyhow::{Result, bail};
use omnimath::ndarray::Zip;
use omnimath::prelude::*;
use omnimath::rng::Sample;
use omnimath::vm::{Expr, Over};
use omnimath::{Backend, Scalar};
use std::cell::RefCell;

pub const FUNCTIONS: [&str; 8] = ["add", "mul", "exp", "ln", "sin", "sqrt", "erf", "horner"];

/// Below this, a loop is faster on one thread.
const PARALLEL_ELEMENTS: usize = 1 << 16;

struct Map<T, E, F> {
    queue: Queue,
    /// The second is absent for a function of one argument.
    inputs: (Usm<T, 1>, Option<Usm<T, 1>>),
    output: RefCell<Usm<T, 1>>,
    expression: E,
    plain: F,
}

/// The function's expression, and the same as plain Rust.
fn contest<T: Scalar<Real: Sample>>(
    source: DataSource,
    case: &Case,
    arity: usize,
    expression: impl Fn(Expr<T>, Expr<T>) -> Expr<T> + 'static,
    plain: impl Fn(T, T) -> T + Copy + Send + Sync + 'static,
) -> Result<Box<dyn Contest>> {
    case.allow(&[])?;
    let [length] = case.dimensions()?;
    let input = || -> Result<Usm<T, 1>> {
        let mut reals = source.vector::<T::Real>(length * size_of::<T>() / size_of::<T::Real>())?;
        if matches!(&*case.routine, "ln" | "sqrt") {
            vm::update(&source.queue, (), &mut reals, |x, ()| x.abs())?;
        }
        Ok(Usm::copy_of(&source.queue, bytemuck::cast_slice(&reals.to_vec(&source.queue)?))?)
    };
    let (inputs, output) = (
        (input()?, (arity == 2).then(input).transpose()?),
        RefCell::new(Usm::zeros(&source.queue, [length])?),
    );
    Ok(Box::new(Map { queue: source.queue, inputs, output, expression, plain }))
}

pub fn real<T: Sample>(source: DataSource, case: &Case) -> Result<Box<dyn Contest>> {
    let [a, b, c] = [0.5, 1.5, 2.5].map(T::narrow);
    match &*case.routine {
        "add" => contest::<T>(source, case, 2, |x, y| x + y, |x, y| x + y),
        "mul" => contest::<T>(source, case, 2, |x, y| x * y, |x, y| x * y),
        "exp" => contest::<T>(source, case, 1, |x, _| x.exp(), |x, _| x.exp()),
        "ln" => contest::<T>(source, case, 1, |x, _| x.ln(), |x, _| x.ln()),
        "sin" => contest::<T>(source, case, 1, |x, _| x.sin(), |x, _| x.sin()),
        "sqrt" => contest::<T>(source, case, 1, |x, _| x.sqrt(), |x, _| x.sqrt()),
        "erf" => {
            contest::<T>(source, case, 1, |x, _| x.erf(), |x, _| T::narrow(libm::erf(x.widen())))
        }
        _ => contest::<T>(
            source,
            case,
            2,
            move |x, y| ((x * a + b) * x + c) * x + y,
            move |x, y| ((x * a + b) * x + c) * x + y,
        ),
    }
}

pub fn complex<T: Sample>(source: DataSource, case: &Case) -> Result<Box<dyn Contest>> {
    match &*case.routine {
        "add" => contest::<Complex<T>>(source, case, 2, |x, y| x + y, |x, y| x + y),
        "mul" => contest::<Complex<T>>(source, case, 2, |x, y| x * y, |x, y| x * y),
        "exp" => contest::<Complex<T>>(source, case, 1, |x, _| x.exp(), |x, _| x.exp()),
        other => bail!("{other} is not built for complex types"),
    }
}

impl<T: Scalar, E, F> Map<T, E, F> {
    fn both(&self) -> [&Usm<T, 1>; 2] {
        [&self.inputs.0, self.inputs.1.as_ref().unwrap_or(&self.inputs.0)]
    }
}

impl<T: Scalar, E: Fn(Expr<T>, Expr<T>) -> Expr<T>, F: Fn(T, T) -> T + Copy + Send + Sync + 'static>
    Contest for Map<T, E, F>
{
    fn run(&self) -> Result<()> {
        let (q, output) = (&self.queue, &mut *self.output.borrow_mut());
        Ok(match &self.inputs {
            (x, Some(y)) => vm::map(q, (x, y), output, |(x, y)| (self.expression)(x, y)),
            (x, None) => vm::map(q, x, output, |x| (self.expression)(x, x)),
        }?)
    }

    fn rivals(&self, _: &dyn Peer) -> Result<Vec<PeerCall<'static>>> {
        if self.queue.device().info().backend != Backend::Cpu {
            return Ok(Vec::new());
        }
        let ([x, y], plain) = (self.both().map(|input| input.to_array(&self.queue)), self.plain);
        let (x, y) = (x?, y?);
        let output = RefCell::new(x.clone());
        Ok(vec![Box::new(move || {
            let mut output = output.borrow_mut();
            let (triples, set) =
                (Zip::from(&mut *output).and(&x).and(&y), |z: &mut T, &x: &T, &y: &T| {
                    *z = plain(x, y)
                });
            if x.len() > PARALLEL_ELEMENTS {
                triples.par_for_each(set)
            } else {
                triples.for_each(set)
            }
            Ok(())
        })])
    }

    fn check(&self) -> Result<Option<String>> {
        let sample = |array: &Usm<T, 1>| {
            Ok::<_, anyhow::Error>(
                Usm::copy_of(&self.queue, spread(array.view(), 0, 10_000)?)?
                    .to_array(&self.queue)?,
            )
        };
        let ([x, y], found) = (self.both().map(sample), sample(&self.output.borrow())?);
        let expected = Zip::from(&x?).and(&y?).map_collect(|&x, &y| (self.plain)(x, y).to_c64());
        let errors = Zip::from(&found)
            .and(&expected)
            .map_collect(|found, exact| (found.to_c64() - exact).norm());
        let bound = expected.mapv(|exact| exact.norm() * bounds::product::<T::Real>(6));
        Ok(bounds::first_mismatch(&errors, &Array1::zeros(errors.len()), &bound))
    }

    fn cost(&self) -> Cost {
        Cost::moving::<T>(self.inputs.0.shape()[0] * (2 + usize::from(self.inputs.1.is_some())))
    }

    fn rivals_give_our_result(&self) -> bool {
        false
    }
}

/// The mean payoff of a call over Gaussians. Its peer is a fill, and one read at the floor.
pub struct CallOption<T> {
    queue: Queue,
    engine: RefCell<Philox4x32x10>,
    price: RefCell<DeviceScalar<T>>,
    /// For the peer's samples.
    room: Usm<T, 1>,
}

impl<T: Sample> CallOption<T> {
    pub fn new(source: DataSource, case: &Case) -> Result<Self> {
        case.allow(&[])?;
        let (room, price) = (
            Usm::zeros(&source.queue, case.dimensions()?)?,
            DeviceScalar::new(&source.queue, T::zero())?,
        );
        Ok(Self {
            queue: source.queue,
            engine: RefCell::default(),
            price: RefCell::new(price),
            room,
        })
    }

    fn price(
        &self,
        q: &Queue,
        engine: &mut Philox4x32x10,
        price: &mut DeviceScalar<T>,
    ) -> Result<()> {
        let normals = vm::random(Gaussian::<T>::default(), engine, self.room.shape());
        let payoffs = vm::lazy(normals, |z| {
            (z.mul_add(T::narrow(0.2), T::narrow(0.03)).exp() - T::one()).fmax(T::zero())
        });
        Ok(stats::mean(q, payoffs, Over::All, price)?)
    }
}

impl<T: Sample> Contest for CallOption<T> {
    fn run(&self) -> Result<()> {
        self.price(&self.queue, &mut self.engine.borrow_mut(), &mut self.price.borrow_mut())
    }

    fn rivals(&self, peer: &dyn Peer) -> Result<Vec<PeerCall<'static>>> {
        let ([length], output, routine) =
            (self.room.shape(), self.room.native_handle(), "gaussian".to_owned());
        peer.random(RandomCall {
            precision: T::PRECISION,
            routine,
            engine: "philox4x32x10",
            lambda: 0.0,
            dimensions: 1,
            length,
            output,
        })
    }

    fn peer_also_reads(&self) -> f64 {
        self.cost().bytes
    }

    fn check(&self) -> Result<Option<String>> {
        let mut expected = DeviceScalar::new(&cpu()?, T::zero())?;
        self.price(&cpu()?, &mut Philox4x32x10::default(), &mut expected)?;
        let (found, expected) = (self.price.borrow().get()?.widen(), expected.get()?.widen());
        let is_right = (found - expected).abs() <= bounds::reduction::<T>(self.room.shape()[0]);
        Ok((!is_right).then(|| format!("the price is {found}, not {expected}")))
    }

    fn cost(&self) -> Cost {
        Cost::moving::<T>(self.room.shape()[0])
    }

    fn rivals_give_our_result(&self) -> bool {
        false
    }
}
