//! What a call takes and writes: one operand, or a tuple of them.

use crate::expr::Expr;
use crate::graph::Value;
use crate::trace::{Binder, Extent, Role, Slot};
use omnimath_backends::{Element, Input, Output, Result};
use std::marker::PhantomData;

/// Tells the implementations for arrays apart from the others. It is always inferred.
pub struct ArrayOf<T>(PhantomData<T>);

/// An array, a device scalar, a [`Range`](crate::Range), a [`Random`](crate::Random) stream, a
/// [`Lazy`](crate::Lazy) expression, or a tuple of any of them. `Kind` is always inferred.
pub trait Inputs<Kind> {
    /// What the closure gets: an [`Expr`] for each.
    type Values;

    #[doc(hidden)]
    fn bind<'a>(&'a mut self, binder: &mut Binder<'a>) -> Result<Self::Values>;
}

/// A writable array, or a tuple of them. `Kind` is always inferred.
pub trait Outputs<Kind> {
    /// What the closure returns: an [`Expr`] for each.
    type Values;

    /// Gives their old values, which may be used only if they are to be `updated`.
    #[doc(hidden)]
    fn bind<'a>(&'a mut self, binder: &mut Binder<'a>, updated: bool) -> Result<Self::Values>;

    #[doc(hidden)]
    fn give(values: Self::Values, binder: &mut Binder);
}

pub(crate) fn element_of<T: Element>(slot: usize) -> Expr<T> {
    Expr::from_each_part(|part| Value::input(Expr::<T>::TYPE, slot, part))
}

impl<'a> Binder<'a> {
    /// Each element of an operand.
    pub fn read<T: Element>(
        &mut self,
        name: &'static str,
        operand: omnimath_backends::routine::Operand<'a, T>,
    ) -> Expr<T> {
        element_of(self.add(name, Slot::of::<T>(Role::Read), Extent::Array(operand.erased())))
    }
}

impl<T: Element, A: Input<T>> Inputs<ArrayOf<T>> for A {
    type Values = Expr<T>;

    fn bind<'a>(&'a mut self, binder: &mut Binder<'a>) -> Result<Expr<T>> {
        Ok(binder.read("inputs", binder.call.input("inputs", &*self)?))
    }
}

impl<T: Element, A: Output<T>> Outputs<ArrayOf<T>> for A {
    type Values = Expr<T>;

    fn bind<'a>(&'a mut self, binder: &mut Binder<'a>, updated: bool) -> Result<Expr<T>> {
        let array = Extent::Array(binder.call.output("outputs", self)?.erased(updated));
        let slot = Slot::of::<T>(if updated { Role::Updated } else { Role::Written });
        Ok(element_of(binder.add("outputs", slot, array)))
    }

    fn give(value: Expr<T>, binder: &mut Binder) {
        binder.give(value);
    }
}

impl Inputs<()> for () {
    type Values = ();

    fn bind(&mut self, _: &mut Binder) -> Result<()> {
        Ok(())
    }
}

macro_rules! tuples {
    ([$($known:tt)*] $next:tt $($later:tt)*) => {
        tuples!(@one $($known)* $next);
        tuples!([$($known)* $next] $($later)*);
    };
    ([$($known:tt)*]) => {};
    (@one $(($place:tt $own:ident $kind:ident))*) => {
        impl<$($kind, $own: Inputs<$kind>),*> Inputs<($($kind,)*)> for ($($own,)*) {
            type Values = ($($own::Values,)*);

            fn bind<'a>(&'a mut self, binder: &mut Binder<'a>) -> Result<Self::Values> {
                Ok(($(self.$place.bind(binder)?,)*))
            }
        }

        impl<$($kind, $own: Outputs<$kind>),*> Outputs<($($kind,)*)> for ($($own,)*) {
            type Values = ($($own::Values,)*);

            fn bind<'a>(&'a mut self, binder: &mut Binder<'a>, updated: bool) -> Result<Self::Values> {
                Ok(($(self.$place.bind(binder, updated)?,)*))
            }

            fn give(values: Self::Values, binder: &mut Binder) {
                $($own::give(values.$place, binder);)*
            }
        }
    };
}
tuples!([] (0 A KA) (1 B KB) (2 C KC) (3 D KD) (4 E KE) (5 F KF) (6 G KG) (7 H KH));
