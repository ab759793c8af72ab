//! Sums and extremes.

use crate::arguments::Inputs;
use crate::cpu::Part;
use crate::expr::Expr;
use crate::graph::with_type;
use crate::reduce::{Over, Reducer, Reduction};
use num_complex::{Complex32, Complex64};
use omnimath_backends::routine::{Call, OperandMut};
use omnimath_backends::{Element, Output, Queue, Result, precompiled, vectorised};
use omnimath_kernels::{Precision, Variant, families};
use std::marker::PhantomData;

/// As totals.h numbers them.
const SUM: usize = 0;
const MINIMUM: usize = 1;
const MAXIMUM: usize = 2;

/// Independent running totals, which the compiler turns into vector instructions.
const LANES: usize = 32;

struct Totals<V, const KIND: usize>(PhantomData<V>);

impl<V: Part, const KIND: usize> Totals<V, KIND> {
    #[inline(always)]
    fn combined(a: V, b: V) -> V {
        let is_nan = a.partial_cmp(&a).is_none();
        match KIND {
            SUM => a.plus(b),
            _ if is_nan | if KIND == MINIMUM { a < b } else { a > b } => a,
            _ => b,
        }
    }

    #[inline(always)]
    fn of(values: &[V]) -> V {
        let (rows, rest) = values.as_chunks::<LANES>();
        let columns = rows.split_first().map(|(&(mut totals), later)| {
            for row in later {
                totals
                    .iter_mut()
                    .zip(row)
                    .for_each(|(total, &value)| *total = Self::combined(*total, value));
            }
            for width in [16, 8, 4, 2, 1] {
                (0..width).for_each(|lane| {
                    totals[lane] = Self::combined(totals[lane], totals[lane + width])
                });
            }
            totals[0]
        });
        // Short runs keep the rounding errors within their bound.
        let runs =
            rest.chunks(LANES / 4).flat_map(|run| run.iter().copied().reduce(Self::combined));
        runs.chain(columns).reduce(Self::combined).expect("there is an element")
    }
}

impl<V: Part, const KIND: usize> Reducer for Totals<V, KIND> {
    type Value = V;
    type Partial = [V; 2];

    #[inline]
    fn summarise(&self, channels: &[&[V]]) -> [V; 2] {
        let mut totals = [V::zeroed(); 2];
        vectorised!(for (total, values) in totals.iter_mut().zip(channels) {
            *total = Self::of(values);
        });
        totals
    }

    fn merge(&self, first: [V; 2], second: [V; 2]) -> [V; 2] {
        [0, 1].map(|part| Self::combined(first[part], second[part]))
    }

    fn finish(&self, total: &[V; 2], _: usize, part: usize) -> V {
        total[part]
    }

    fn of_no_elements(&self, _: usize) -> Option<V> {
        (KIND == SUM).then(V::zeroed)
    }

    fn on_device(&self) -> (Variant, usize) {
        (families::vm::Totals { kind: KIND }.variant(Precision::Single, 0), 5)
    }
}

fn total<K, T: Element>(
    call: Call,
    kind: usize,
    mut x: impl Inputs<K, Values = Expr<T>>,
    over: Over,
    mut output: impl Output<T>,
) -> Result<()> {
    let reduction =
        Reduction::of(call, over, |binder| x.bind(binder).map(|values| binder.give(values)))?;
    run(kind, reduction, call.output("output", &mut output)?)
}

precompiled! {
    fn run<'a, T: Element in [f32, f64, Complex32, Complex64, i32, i64, u32, u64]>(
        kind: usize,
        reduction: Reduction<'a>,
        output: OperandMut<'a, T>,
    ) -> Result<()> = run_kind;
}

fn run_kind<'a, T: Element>(
    kind: usize,
    reduction: Reduction<'a>,
    output: OperandMut<'a, T>,
) -> Result<()> {
    let parts = &[0, 1][..Expr::<T>::PARTS];
    with_type!(const { Expr::<T>::TYPE }, V => match kind {
        SUM => reduction.run(&Totals::<V, SUM>(PhantomData), parts, false, output),
        MINIMUM => reduction.run(&Totals::<V, MINIMUM>(PhantomData), parts, false, output),
        _ => reduction.run(&Totals::<V, MAXIMUM>(PhantomData), parts, false, output),
    })
}

/// The sum of an array or of a [`lazy`](crate::lazy) expression, whole or along an axis. Floats are
/// added as a tree, in an order that repeats, and integers wrap. An empty sum is zero.
///
/// ```
/// # use omnimath_backends::*;
/// # use omnimath_vm::{self as vm, Over};
/// # let q = Queue::new(&Device::best()?)?;
/// let (x, y, mut distance) = ([1.0f32, 5.0], [2.0f32, 3.0], 0.0);
/// vm::sum(&q, vm::lazy((&x, &y), |(x, y)| (x - y).abs()), Over::All, &mut distance)?;
/// assert_eq!(distance, 3.0);
/// # Ok::<(), Error>(())
/// ```
pub fn sum<K, T: Element>(
    queue: &Queue,
    x: impl Inputs<K, Values = Expr<T>>,
    over: impl Into<Over>,
    output: impl Output<T>,
) -> Result<()> {
    let (call, _span) = Call::new(queue, "sum").traced();
    total(call, SUM, x, over.into(), output)
}

/// The least element, or NaN if there is one. There must be an element.
pub fn minimum<K, T: Element + PartialOrd>(
    queue: &Queue,
    x: impl Inputs<K, Values = Expr<T>>,
    over: impl Into<Over>,
    output: impl Output<T>,
) -> Result<()> {
    let (call, _span) = Call::new(queue, "minimum").traced();
    total(call, MINIMUM, x, over.into(), output)
}

/// The greatest element, or NaN if there is one. There must be an element.
pub fn maximum<K, T: Element + PartialOrd>(
    queue: &Queue,
    x: impl Inputs<K, Values = Expr<T>>,
    over: impl Into<Over>,
    output: impl Output<T>,
) -> Result<()> {
    let (call, _span) = Call::new(queue, "maximum").traced();
    total(call, MAXIMUM, x, over.into(), output)
}
