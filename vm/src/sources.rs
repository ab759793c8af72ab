//! Inputs that are not stored anywhere.

use crate::arguments::{Inputs, element_of};
use crate::expr::Expr;
use crate::graph::{Type, Value};
use crate::trace::{AXIS_SLOTS, Binder, Extent, Role, Slot};
use ndarray::{Axis, Dimension, IntoDimension, IxDyn, Order};
use omnimath_backends::routine::Layout;
use omnimath_backends::{Element, MAX_RANK, Result};
use omnimath_rng::internal::Samples;
use omnimath_rng::{Distribution, Seekable};
use std::marker::PhantomData;

/// The most samples that an element can take.
const MOST_SAMPLES: usize = 64;

/// Within a closure, the element's index along an axis of the call's shape.
pub fn index(axis: Axis) -> Expr<i64> {
    Expr::of(Value::input(Type::I64, AXIS_SLOTS + axis.0.min(MAX_RANK), 0), None)
}

/// See [`range`].
#[derive(Clone, Copy, Debug)]
pub struct Range(usize);

/// An input that is the vector 0, 1, … `length` − 1.
pub fn range(length: usize) -> Range {
    Range(length)
}

fn row_major(binder: &Binder, argument: &'static str, shape: &[usize]) -> Result<Layout> {
    Layout::dense(shape, Order::RowMajor).map_err(|reason| binder.call.invalid(argument, reason))
}

impl Inputs<Range> for Range {
    type Values = Expr<i64>;

    fn bind(&mut self, binder: &mut Binder) -> Result<Expr<i64>> {
        let layout = row_major(binder, "length", &[self.0])?;
        Ok(element_of(binder.add("inputs", Slot::of::<i64>(Role::Index), Extent::Virtual(layout))))
    }
}

/// See [`random`].
pub struct Random<'e, T, D> {
    distribution: D,
    engine: &'e mut dyn Seekable,
    shape: IxDyn,
    sample: PhantomData<T>,
}

/// An input that is the array that `rng::generate` would fill, which advances the engine alike. It is
/// never stored. A call takes one such input; [`several`](Random::several) gives an element more samples.
///
/// ```
/// # use omnimath_backends::*;
/// # use omnimath_rng::*;
/// # use omnimath_vm::{self as vm, Over};
/// # let q = Queue::new(&Device::best()?)?;
/// let (mut engine, mut hits) = (Philox4x32x10::new(1), 0u32);
/// let points = vm::random(Uniform::<f32>::default(), &mut engine, 1_000_000).several();
/// let is_inside = vm::lazy(points, |[x, y]| (x * x + y * y).lt(1.0).cast());
/// vm::sum(&q, is_inside, Over::All, &mut hits)?;
/// assert!((4e-6 * f64::from(hits) - std::f64::consts::PI).abs() < 0.01);
/// # Ok::<(), Error>(())
/// ```
pub fn random<T: Element, D: Distribution<T>>(
    distribution: D,
    engine: &mut dyn Seekable,
    shape: impl IntoDimension,
) -> Random<'_, T, D> {
    Random { distribution, engine, shape: shape.into_dimension().into_dyn(), sample: PhantomData }
}

/// See [`Random::several`].
pub struct Several<R, const N: usize>(R);

impl<T: Element, D: Distribution<T>> Random<'_, T, D> {
    /// Gives each element `N` samples, up to 64, as if the array had a last axis of that length.
    pub fn several<const N: usize>(self) -> Several<Self, N> {
        const { assert!(N >= 1 && N <= MOST_SAMPLES) };
        Several(self)
    }

    fn bind_samples<'a, const N: usize>(
        &'a mut self,
        binder: &mut Binder<'a>,
    ) -> Result<[Expr<T>; N]> {
        let (call, layout) = (binder.call, row_major(binder, "shape", self.shape.slice())?);
        if binder.samples.is_some() {
            return Err(call.invalid(
                "inputs",
                "there are two random streams; use `several`, or `generate` one of them",
            ));
        }
        let count = row_major(binder, "shape", &[layout.len(), N, 64])?.len() / 64;
        binder.samples = Some(Samples::new(call, &self.distribution, self.engine, count)?);
        let part = Expr::<T>::TYPE;
        let slot = binder.add(
            "inputs",
            Slot { role: Role::Random, part, parts: N },
            Extent::Virtual(layout),
        );
        Ok(std::array::from_fn(|sample| Expr::of(Value::input(part, slot, sample), None)))
    }
}

impl<T: Element, D: Distribution<T>> Inputs<Range> for Random<'_, T, D> {
    type Values = Expr<T>;

    fn bind<'a>(&'a mut self, binder: &mut Binder<'a>) -> Result<Expr<T>> {
        self.bind_samples(binder).map(|[sample]| sample)
    }
}

impl<T: Element, D: Distribution<T>, const N: usize> Inputs<Range>
    for Several<Random<'_, T, D>, N>
{
    type Values = [Expr<T>; N];

    fn bind<'a>(&'a mut self, binder: &mut Binder<'a>) -> Result<[Expr<T>; N]> {
        self.0.bind_samples(binder)
    }
}

/// See [`lazy`].
#[derive(Clone, Copy)]
pub struct Lazy<I, F> {
    inputs: I,
    expression: F,
}

/// An input that is an expression of other inputs. It is how an expression feeds a reduction.
pub fn lazy<K, I: Inputs<K>, V, F: FnMut(I::Values) -> V>(inputs: I, expression: F) -> Lazy<I, F> {
    Lazy { inputs, expression }
}

impl<K, I: Inputs<K>, V, F: FnMut(I::Values) -> V> Inputs<Lazy<K, ()>> for Lazy<I, F> {
    type Values = V;

    fn bind<'a>(&'a mut self, binder: &mut Binder<'a>) -> Result<V> {
        self.inputs.bind(binder).map(&mut self.expression)
    }
}
