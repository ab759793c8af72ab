//! Arithmetic on symbolic values.

use crate::expr::{Condition, Expr};
use crate::functions::complex;
use crate::graph::{Op, Type, Value};
use num_complex::Complex;
use num_traits::PrimInt;
use omnimath_backends::Element;
use std::ops::*;

impl<T: Element> Expr<T> {
    fn on_parts(op: Op, parts: &[Value]) -> Value {
        Value::of(op, Self::TYPE, parts)
    }

    fn sum(self, op: Op, other: Self) -> Self {
        let im = match (self.im, other.im) {
            (Some(a), Some(b)) => Some(Self::on_parts(op, &[a, b])),
            (None, Some(b)) if op == Op::Sub => Some(Self::on_parts(Op::Neg, &[b])),
            (a, b) => a.or(b),
        };
        Self::of(Self::on_parts(op, &[self.re, other.re]), im)
    }

    fn product(self, op: Op, other: Self) -> Self {
        if other.im.is_none() {
            let scaled = |part| Self::on_parts(op, &[part, other.re]);
            return Self::of(scaled(self.re), self.im.map(scaled));
        }
        match (op, Self::TYPE) {
            (Op::Mul, _) if self.im.is_none() => other.product(op, self),
            (Op::Mul, Type::F32) => complex::mul::<f32>(self.renamed(), other.renamed()).renamed(),
            (Op::Mul, _) => complex::mul::<f64>(self.renamed(), other.renamed()).renamed(),
            (_, Type::F32) => complex::div::<f32>(self.renamed(), other.renamed()).renamed(),
            _ => complex::div::<f64>(self.renamed(), other.renamed()).renamed(),
        }
    }

    fn plain(self, op: Op, other: Self) -> Self {
        Self::apply(op, [self, other])
    }
}

/// An operator, its assigning form, and its form with a number on the left.
macro_rules! operators {
    ($($op:ident $method:ident, $assign:ident $assign_method:ident: $how:ident [$($bound:tt)*] $numbers:tt;)*) => {$(
        impl<T: Element $($bound)*, R: Into<Self>> $op<R> for Expr<T> {
            type Output = Self;

            fn $method(self, other: R) -> Self {
                self.$how(operators!(@op $op), other.into())
            }
        }

        impl<T: Element $($bound)*, R: Into<Self>> $assign<R> for Expr<T> {
            fn $assign_method(&mut self, other: R) {
                *self = $op::$method(*self, other);
            }
        }

        operators!(@left $op $method $numbers);
    )*};
    (@op BitAnd) => { Op::And };
    (@op BitOr) => { Op::Or };
    (@op BitXor) => { Op::Xor };
    (@op $op:ident) => { Op::$op };
    (@left $op:ident $method:ident integers) => {
        operators!(@left $op $method: i32 => i32, u32 => u32, i64 => i64, u64 => u64);
    };
    (@left $op:ident $method:ident reals) => {
        operators!(@left $op $method integers);
        operators!(@left $op $method: f32 => f32, f64 => f64);
    };
    (@left $op:ident $method:ident all) => {
        operators!(@left $op $method reals);
        operators!(@left $op $method: f32 => Complex<f32>, f64 => Complex<f64>);
        operators!(@left $op $method: Complex<f32> => Complex<f32>, Complex<f64> => Complex<f64>);
    };
    (@left $op:ident $method:ident: $($number:ty => $type:ty),*) => {$(
        impl $op<Expr<$type>> for $number {
            type Output = Expr<$type>;

            fn $method(self, other: Expr<$type>) -> Expr<$type> {
                $op::$method(Expr::<$type>::from(self), other)
            }
        }
    )*};
}

operators! {
    Add add, AddAssign add_assign: sum [] all;
    Sub sub, SubAssign sub_assign: sum [] all;
    Mul mul, MulAssign mul_assign: product [] all;
    Div div, DivAssign div_assign: product [] all;
    Rem rem, RemAssign rem_assign: plain [+ PartialOrd] reals;
    BitAnd bitand, BitAndAssign bitand_assign: plain [+ PrimInt] integers;
    BitOr bitor, BitOrAssign bitor_assign: plain [+ PrimInt] integers;
    BitXor bitxor, BitXorAssign bitxor_assign: plain [+ PrimInt] integers;
    Shl shl, ShlAssign shl_assign: plain [+ PrimInt] integers;
    Shr shr, ShrAssign shr_assign: plain [+ PrimInt] integers;
}

impl<T: Element> std::iter::Sum for Expr<T> {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.reduce(Add::add).unwrap_or_else(|| Self::literal(T::zeroed()))
    }
}

impl<T: Element> Neg for Expr<T> {
    type Output = Self;

    fn neg(self) -> Self {
        let negated = |part| Self::on_parts(Op::Neg, &[part]);
        Self::of(negated(self.re), self.im.map(negated))
    }
}

impl<T: Element + PrimInt> Not for Expr<T> {
    type Output = Self;

    fn not(self) -> Self {
        self ^ Self::literal(!T::zero())
    }
}

impl<T: Element + PrimInt> Expr<T> {
    /// An integer's size, where that of the most negative one is itself.
    pub fn wrapping_abs(self) -> Self {
        self.lt(Self::literal(T::zero())).select(-self, self)
    }
}

macro_rules! logic {
    ($($op:ident $method:ident),*) => {$(
        impl $op for Condition {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self($op::$method(self.0, other.0))
            }
        }
    )*};
}
logic!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ Expr::literal(1u32))
    }
}
