//! A launch's arguments, and how they reach the device.

use crate::routine::{Argument, Call, Erased, Resident};
use crate::{AnyRank, Element, Input, Output, Result};
use bytemuck::Pod;
use std::marker::PhantomData;

/// What is done with parameters while they are valid.
type Work<'w> = &'w mut dyn FnMut(&[Argument]) -> Result<()>;
type Supply<'a> = Box<dyn FnMut(Call, Work) -> Result<()> + 'a>;

/// An argument of a [`Kernel`](super::Kernel).
///
/// An array is anything that a routine takes. The kernel sees its elements one after the other in row-major
/// order, so any other layout goes through a copy.
pub struct Arg<'a>(Kind<'a>);

enum Kind<'a> {
    Array(Box<dyn Array + 'a>),
    Supplied(Supply<'a>),
}

trait Array {
    fn erased(&mut self, call: Call) -> Result<Erased<'_>>;
}

struct Read<A, T>(A, PhantomData<T>);
struct Updated<A, T>(A, PhantomData<T>);

impl<T, A: Input<T>> Array for Read<A, T> {
    fn erased(&mut self, call: Call) -> Result<Erased<'_>> {
        Ok(call.input::<T, AnyRank>("arguments", &self.0)?.erased())
    }
}

impl<T, A: Output<T>> Array for Updated<A, T> {
    fn erased(&mut self, call: Call) -> Result<Erased<'_>> {
        Ok(call.output::<T, AnyRank>("arguments", &mut self.0)?.erased(true))
    }
}

impl<'a> Arg<'a> {
    /// A number, or a struct of the same layout as the kernel's.
    pub fn value(value: impl Pod) -> Self {
        Self::supplied(move |_, work| work(&[Argument::Bytes(bytemuck::bytes_of(&value))]))
    }

    /// A `MEMORY` or `UNALIASED` parameter that the kernel only reads.
    pub fn read<T: Element>(array: impl Input<T> + 'a) -> Self {
        Self(Kind::Array(Box::new(Read(array, PhantomData))))
    }

    /// One that it may write too. Elements that it leaves alone keep their values.
    pub fn update<T: Element>(array: impl Output<T> + 'a) -> Self {
        Self(Kind::Array(Box::new(Updated(array, PhantomData))))
    }

    /// The `FAULT_WORD` parameter. Once a `device_assert` has failed, every wait on the device says so.
    pub fn fault_word() -> Self {
        Self::supplied(|call, work| call.with_fault_word(|word| work(&[word])))
    }

    /// Parameters that `supply` gives to its second argument, once.
    #[doc(hidden)]
    pub fn supplied(supply: impl FnMut(Call, Work) -> Result<()> + 'a) -> Self {
        Self(Kind::Supplied(Box::new(supply)))
    }

    pub(crate) fn is_array(&self) -> bool {
        matches!(self.0, Kind::Array(_))
    }
}

/// An array's parameter is made once all arrays are resident.
enum Pending<'p, 'a> {
    Array { is_written: bool },
    Supplied(&'p mut Supply<'a>),
}

pub(crate) fn with_arguments(call: Call, arguments: &mut [Arg], work: Work) -> Result<()> {
    let (mut arrays, mut pending) = (Vec::new(), Vec::new());
    for (index, Arg(kind)) in arguments.iter_mut().enumerate() {
        pending.push(match kind {
            Kind::Array(array) => {
                let array =
                    arrays.push_mut(array.erased(call).map_err(|error| error.in_item(index))?);
                Pending::Array { is_written: array.is_written() }
            }
            Kind::Supplied(supply) => Pending::Supplied(supply),
        });
    }
    let requests: Vec<_> = arrays.iter().map(|array| array.request().dense()).collect();
    call.with_all_resident(&requests, |residents| gather(call, &[], &mut pending, residents, work))
}

/// Supplied parameters live only within their supplier's call, so each one nests the rest.
fn gather(
    call: Call,
    done: &[Argument],
    pending: &mut [Pending],
    residents: &[Resident],
    work: Work,
) -> Result<()> {
    match pending {
        [] => work(done),
        [Pending::Array { is_written }, rest @ ..] => {
            let own =
                if *is_written { residents[0].write().into() } else { residents[0].read().into() };
            gather(call, &[done, &[own]].concat(), rest, &residents[1..], work)
        }
        [Pending::Supplied(supply), rest @ ..] => {
            supply(call, &mut |own| gather(call, &[done, own].concat(), rest, residents, work))
        }
    }
}
