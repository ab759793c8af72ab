//! Symbolic values, their comparisons and their casts.

use crate::graph::{Op, Type, Value};
use num_complex::Complex;
use omnimath_backends::{Element, Real, Scalar};
use std::marker::PhantomData;

/// An element of type `T` within an expression: `f32`, `f64`, a complex number of either, or an
/// integer of 32 or 64 bits. It means something only within the closure that it was made in.
///
/// Operators take another of its type, or a number. A complex one takes a real one too.
#[derive(Clone, Copy, Debug)]
pub struct Expr<T> {
    pub(crate) re: Value,
    /// Absent from a complex number that is known to be real, so that it scales infinities rightly.
    pub(crate) im: Option<Value>,
    element: PhantomData<*const T>,
}

/// The outcome of a comparison. It takes `&`, `|`, `^` and `!`.
#[derive(Clone, Copy, Debug)]
pub struct Condition(pub(crate) Expr<u32>);

impl<T: Element> Expr<T> {
    pub(crate) const TYPE: Type = Type::of::<T>();
    pub(crate) const PARTS: usize = 1 + (T::KIND == 'c') as usize;

    pub(crate) fn of(re: Value, im: Option<Value>) -> Self {
        Self { re, im, element: PhantomData }
    }

    pub(crate) fn from_each_part(mut part: impl FnMut(usize) -> Value) -> Self {
        Self::of(part(0), (Self::PARTS == 2).then(|| part(1)))
    }

    pub(crate) fn part(self, part: usize) -> Value {
        [Some(self.re), self.im][part]
            .unwrap_or_else(|| Value::constant(Op::Literal, Self::TYPE, &[]))
    }

    /// An operation on values that are not complex.
    pub(crate) fn apply<const N: usize>(op: Op, operands: [Self; N]) -> Self {
        Self::of(Value::of(op, Self::TYPE, &operands.map(|operand| operand.re)), None)
    }

    fn constant(op: Op, value: T) -> Self {
        let (bytes, size) = (bytemuck::bytes_of(&value), size_of::<T>() / Self::PARTS);
        Self::from_each_part(|part| Value::constant(op, Self::TYPE, &bytes[part * size..][..size]))
    }

    /// A constant that is compiled in.
    pub(crate) fn literal(value: T) -> Self {
        Self::constant(Op::Literal, value)
    }

    /// The same parts, under the name of another type that has them.
    pub(crate) fn renamed<U: Element>(self) -> Expr<U> {
        Expr::of(self.re, self.im)
    }

    /// Converts as Rust's `as` does. A complex number keeps just its real part in any other type.
    pub fn cast<U: Element>(self) -> Expr<U> {
        let cast = |part| Value::of(Op::Cast, Expr::<U>::TYPE, &[part]);
        Expr::of(cast(self.re), self.im.filter(|_| Expr::<U>::PARTS == 2).map(cast))
    }

    /// `==`.
    pub fn eq(self, other: impl Into<Self>) -> Condition {
        let other = other.into();
        let equal = |part| compare(Op::Equal, self.part(part), other.part(part));
        if Self::PARTS == 2 { equal(0) & equal(1) } else { equal(0) }
    }

    /// `!=`.
    pub fn ne(self, other: impl Into<Self>) -> Condition {
        !self.eq(other)
    }

    /// Whether it, or a part of it, is NaN.
    pub fn is_nan(self) -> Condition {
        self.ne(self)
    }
}

fn compare(op: Op, a: Value, b: Value) -> Condition {
    Condition(Expr::of(Value::of(op, Type::U32, &[a, b]), None))
}

impl<T: Element + PartialOrd> Expr<T> {
    /// `<`.
    pub fn lt(self, other: impl Into<Self>) -> Condition {
        compare(Op::Less, self.re, other.into().re)
    }

    /// `<=`.
    pub fn le(self, other: impl Into<Self>) -> Condition {
        compare(Op::LessOrEqual, self.re, other.into().re)
    }

    /// `>`.
    pub fn gt(self, other: impl Into<Self>) -> Condition {
        other.into().lt(self)
    }

    /// `>=`.
    pub fn ge(self, other: impl Into<Self>) -> Condition {
        other.into().le(self)
    }

    /// The smaller, or NaN if either is, as NumPy's `minimum`. [`fmin`](Self::fmin) passes over a NaN.
    pub fn min(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        (self.lt(other) | self.is_nan()).select(self, other)
    }

    /// The larger, or NaN if either is.
    pub fn max(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        (self.gt(other) | self.is_nan()).select(self, other)
    }

    /// Kept within two bounds.
    pub fn clamp(self, lowest: impl Into<Self>, highest: impl Into<Self>) -> Self {
        self.max(lowest).min(highest)
    }
}

impl<T: Scalar> Expr<T> {
    /// Its real part.
    pub fn re(self) -> Expr<T::Real> {
        Expr::of(self.re, None)
    }

    /// Its imaginary part.
    pub fn im(self) -> Expr<T::Real> {
        Expr::of(self.part(1), None)
    }
}

impl<T: Real> Expr<Complex<T>> {
    /// The complex number with these parts.
    pub fn new(re: impl Term<Element = T>, im: impl Term<Element = T>) -> Self {
        Self::of(re.expr().re, Some(im.expr().re))
    }
}

impl Condition {
    /// `yes` where it holds, and `no` elsewhere. Both are worked out.
    pub fn select<T: Element>(
        self,
        yes: impl Term<Element = T>,
        no: impl Term<Element = T>,
    ) -> Expr<T> {
        let (yes, no) = (yes.expr(), no.expr());
        Expr::from_each_part(|part| {
            Value::of(Op::Select, Expr::<T>::TYPE, &[self.0.re, yes.part(part), no.part(part)])
        })
    }

    /// One where it holds, and zero elsewhere.
    pub fn cast<T: Element>(self) -> Expr<T> {
        self.0.cast()
    }
}

/// An [`Expr`] or a number, of just that type.
pub trait Term {
    /// That type.
    type Element;

    /// It as an expression.
    fn expr(self) -> Expr<Self::Element>;
}

impl<T: Element> Term for T {
    type Element = T;

    fn expr(self) -> Expr<T> {
        self.into()
    }
}

impl<T> Term for Expr<T> {
    type Element = T;

    fn expr(self) -> Self {
        self
    }
}

/// The number becomes an argument of the kernel.
impl<T: Element> From<T> for Expr<T> {
    fn from(number: T) -> Self {
        Self::constant(Op::Number, number)
    }
}

impl<T: Real> From<Expr<T>> for Expr<Complex<T>> {
    fn from(real: Expr<T>) -> Self {
        real.renamed()
    }
}

impl<T: Real> From<T> for Expr<Complex<T>> {
    fn from(real: T) -> Self {
        Expr::<T>::from(real).into()
    }
}
