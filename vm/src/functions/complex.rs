//! Complex functions as expressions of their parts, with C's branch cuts and special values. The
//! inverse ones follow Kahan.

use super::c;
use crate::expr::{Condition, Expr};
use num_complex::Complex;
use omnimath_backends::Real;
use std::f64::consts::{FRAC_PI_2, LN_2, LOG10_E};

type Z<T> = Expr<Complex<T>>;

fn parts<T: Real>(z: Z<T>) -> (Expr<T>, Expr<T>) {
    (z.re(), z.im())
}

fn join<T: Real>(re: Expr<T>, im: Expr<T>) -> Z<T> {
    Z::new(re, im)
}

fn is_zero<T: Real>(x: Expr<T>) -> Condition {
    x.eq(c::<T>(0.0))
}

fn larger_part<T: Real>(z: Z<T>) -> Expr<T> {
    z.re().abs().fmax(z.im().abs())
}

/// `f` of iz, over i.
fn turned<T: Real>(z: Z<T>, f: fn(Z<T>) -> Z<T>) -> Z<T> {
    let (re, im) = parts(f(join(-z.im(), z.re())));
    join(im, -re)
}

pub(crate) fn mul<T: Real>(x: Z<T>, y: Z<T>) -> Z<T> {
    let ((a, b), (p, q)) = (parts(x), parts(y));
    join(a.mul_add(p, -(b * q)), a.mul_add(q, b * p))
}

/// Smith's method, on operands that are kept clear of both ends of the range.
pub(crate) fn div<T: Real>(x: Z<T>, y: Z<T>) -> Z<T> {
    let c = c::<T>;
    let (largest, is_tiny) =
        (larger_part(x).fmax(larger_part(y)), larger_part(y).lt(c(tiny::<T>())));
    let is_huge = largest.gt(c(huge::<T>())) & larger_part(y).gt(c(tiny::<T>()));
    let scale = is_huge.select(
        c(0.5),
        (is_tiny & largest.lt(c(huge::<T>() / raise::<T>()))).select(c(raise::<T>()), c(1.0)),
    );
    let ((a, b), (p, q)) = (parts(x * scale), parts(y * scale));
    let is_wide = p.abs().ge(q.abs());
    let (major, minor) = (is_wide.select(p, q), is_wide.select(q, p));
    let ratio =
        minor.is_infinite().select(c(1.0).copysign(minor) * c(1.0).copysign(major), minor / major);
    let ratio = (is_zero(major) & is_zero(minor)).select(c(0.0), ratio);
    let divisor = is_zero(minor).select(major, minor.mul_add(ratio, major));
    let (first, second) = (is_wide.select(a, b), is_wide.select(b, a));
    let im = (-first).mul_add(ratio, second) / divisor;
    join(second.mul_add(ratio, first) / divisor, is_wide.select(im, -im))
}

/// A sum of a few numbers below this does not overflow.
fn huge<T: Real>() -> f64 {
    T::max_value().widen() / 4.0
}

/// Arithmetic on numbers above this loses nothing to underflow.
fn tiny<T: Real>() -> f64 {
    (T::min_positive_value() / T::epsilon()).widen()
}

/// An even power of two that takes any number above that.
fn raise<T: Real>() -> f64 {
    T::epsilon().widen().powi(-2)
}

/// z times a power of four that keeps it clear of both ends of the range, and `f` of that power.
fn moderated<T: Real>(z: Z<T>, f: fn(f64) -> f64) -> (Z<T>, Expr<T>) {
    let (is_huge, is_tiny) =
        (larger_part(z).gt(c::<T>(huge::<T>())), larger_part(z).lt(c::<T>(tiny::<T>())));
    let of_power = |f: fn(f64) -> f64| {
        is_huge.select(c::<T>(f(0.25)), is_tiny.select(c(f(raise::<T>())), c(f(1.0))))
    };
    (z * of_power(|power| power), of_power(f))
}

pub(super) fn conj<T: Real>(z: Z<T>) -> Z<T> {
    join(z.re(), -z.im())
}

pub(super) fn sqrt<T: Real>(z: Z<T>) -> Z<T> {
    let (c, (scaled, undo)) = (c::<T>, moderated(z, |power| power.sqrt().recip()));
    let (a, b) = parts(scaled);
    let major = ((a.abs() + scaled.abs()) * c(0.5)).sqrt();
    let minor = is_zero(major).select(c(0.0), b.abs() / (major + major));
    let (is_left, infinite) = (a.lt(c(0.0)), b.is_infinite());
    let (re, im) = (is_left.select(minor, major) * undo, is_left.select(major, minor) * undo);
    join(infinite.select(b.abs(), re), infinite.select(b, im.copysign(z.im())))
}

pub(super) fn ln<T: Real>(z: Z<T>) -> Z<T> {
    let (c, (scaled, shift)) = (c::<T>, moderated(z, f64::ln));
    // Near the unit circle, ln |z| comes from |z|² − 1.
    let (major, minor) = (larger_part(z), z.re().abs().min(z.im().abs()));
    let near = minor.mul_add(minor, (major - c(1.0)) * (major + c(1.0))).log1p() * c(0.5);
    join((major.gt(c(0.5)) & major.lt(c(2.0))).select(near, scaled.abs().ln() - shift), z.arg())
}

pub(super) fn log10<T: Real>(z: Z<T>) -> Z<T> {
    ln(z) * c::<T>(LOG10_E)
}

/// What an exponential of a reduced argument lacks, as two factors.
struct Excess<T>([Expr<T>; 2]);

impl<T: Real> Excess<T> {
    /// The whole exponential times `factor`, in an order that overflows only if the result does.
    fn product(&self, growth: Expr<T>, factor: Expr<T>) -> Expr<T> {
        factor * self.0[0] * growth * self.0[1]
    }
}

/// An argument at which an exponential does not overflow.
fn reduced_growth<T: Real>(a: Expr<T>) -> (Expr<T>, Excess<T>) {
    let (c, limit) = (c::<T>, huge::<T>().ln().floor());
    // What is left stays where cosh and sinh are exponentials. Two steps outgrow any subnormal factor.
    let step = (limit + T::epsilon().widen().ln()).floor();
    let reduce = |a: Expr<T>| {
        let is_large = a.gt(c(limit));
        (is_large.select(a - c(step), a), is_large.select(c(step.exp()), c(1.0)))
    };
    let (once, first) = reduce(a);
    let (twice, second) = reduce(once);
    (twice, Excess([first, second]))
}

pub(super) fn exp<T: Real>(z: Z<T>) -> Z<T> {
    let ((a, b), zero) = (parts(z), c::<T>(0.0));
    let (reduced, excess) = reduced_growth(a);
    let growth = reduced.exp();
    let (re, im) = (excess.product(growth, b.cos()), excess.product(growth, b.sin()));
    let has_no_angle = a.is_infinite() & !b.is_finite();
    join(
        has_no_angle.select(a.max(zero), re),
        (is_zero(b) | has_no_angle & a.lt(zero)).select(zero.copysign(b), im),
    )
}

/// cosh a times `even`, and sinh a times `odd`. An exact zero in either factor wins.
fn hyperbolic<T: Real>(z: Z<T>, even: Expr<T>, odd: Expr<T>) -> (Expr<T>, Expr<T>) {
    let (a, sign) = (z.re(), c::<T>(1.0).copysign(z.re()));
    let (reduced, excess) = reduced_growth(a.abs());
    let (with_cosh, with_sinh) =
        (excess.product(reduced.cosh(), even), excess.product(reduced.sinh(), sign * odd));
    (
        is_zero(even).select(even, with_cosh),
        is_zero(odd).select(sign * odd, (is_zero(a) & odd.is_nan()).select(a, with_sinh)),
    )
}

/// An infinite real part stays so where the imaginary one gives no angle.
fn with_infinite_re<T: Real>(z: Z<T>, re: Expr<T>, im: Expr<T>) -> Z<T> {
    join((z.re().is_infinite() & !z.im().is_finite()).select(z.re().abs(), re), im)
}

pub(super) fn sinh<T: Real>(z: Z<T>) -> Z<T> {
    let (im, re) = hyperbolic(z, z.im().sin(), z.im().cos());
    with_infinite_re(z, re, im)
}

pub(super) fn cosh<T: Real>(z: Z<T>) -> Z<T> {
    let (re, im) = hyperbolic(z, z.im().cos(), z.im().sin());
    with_infinite_re(z, re, im)
}

pub(super) fn tanh<T: Real>(z: Z<T>) -> Z<T> {
    let (c, (a, b)) = (c::<T>, parts(z));
    let (sinh, sine, cosine) = (a.sinh(), b.sin(), b.cos());
    let (divisor, product) = (sinh.mul_add(sinh, cosine.sqr()), sine * cosine);
    let is_flat = a.abs().gt(c(-T::epsilon().widen().ln()));
    let faded = (a.is_infinite() & !b.is_finite())
        .select(c(0.0), c(4.0) * product * (a.abs() * c(-2.0)).exp());
    let re = is_flat.select(c(1.0).copysign(a), sinh * a.cosh() / divisor);
    join(is_zero(a).select(a, re), is_zero(b).select(b, is_flat.select(faded, product / divisor)))
}

pub(super) fn sin<T: Real>(z: Z<T>) -> Z<T> {
    turned(z, sinh)
}

pub(super) fn cos<T: Real>(z: Z<T>) -> Z<T> {
    cosh(join(-z.im(), z.re()))
}

pub(super) fn tan<T: Real>(z: Z<T>) -> Z<T> {
    turned(z, tanh)
}

/// Whether 1 is nothing beside z, and ln 2|z|.
fn far_out<T: Real>(z: Z<T>) -> (Condition, Expr<T>) {
    (larger_part(z).gt(c::<T>(T::epsilon().widen().recip())), ln(z).re() + c::<T>(LN_2))
}

/// √(1 − z) and √(1 + z).
fn roots<T: Real>(z: Z<T>) -> [(Expr<T>, Expr<T>); 2] {
    let one = c::<T>(1.0);
    [join(one - z.re(), -z.im()), join(one + z.re(), z.im())].map(|side| parts(sqrt(side)))
}

/// The imaginary part of the inverse sine.
fn height<T: Real>(z: Z<T>) -> Expr<T> {
    let ((is_far, log), [(p, q), (r, s)]) = (far_out(z), roots(z));
    is_far.select(log, p.mul_add(s, -(q * r)).asinh()).copysign(z.im())
}

pub(super) fn asin<T: Real>(z: Z<T>) -> Z<T> {
    let ((a, b), [(p, q), (r, s)]) = (parts(z), roots(z));
    let across = far_out(z).0.select(b.abs(), p.mul_add(r, -(q * s)));
    join(is_zero(a).select(a, a.atan2(across)), height(z))
}

pub(super) fn acos<T: Real>(z: Z<T>) -> Z<T> {
    let ((a, b), [(p, _), (r, _)]) = (parts(z), roots(z));
    let angle = far_out(z).0.select(b.abs().atan2(a), p.atan2(r) * c::<T>(2.0));
    join(is_zero(a).select(c(FRAC_PI_2), angle), -height(z))
}

pub(super) fn asinh<T: Real>(z: Z<T>) -> Z<T> {
    turned(z, asin)
}

pub(super) fn acosh<T: Real>(z: Z<T>) -> Z<T> {
    let (angle, height) = parts(acos(z));
    join(height.abs(), angle.copysign(z.im()))
}

pub(super) fn atanh<T: Real>(z: Z<T>) -> Z<T> {
    let (c, (a, b)) = (c::<T>, parts(z));
    let (x, is_far) = (a.abs(), larger_part(z).gt(c(T::epsilon().widen().recip())));
    let (gap, inverse) = (c(1.0) - x, z.inv().re());
    let distance = gap.hypot(b);
    let beside_pole = (c(LN_2) - distance.ln()) * c(0.5);
    let near = distance
        .lt(c(T::epsilon().widen()))
        .select(beside_pole, (c(4.0) * x / distance / distance).log1p() * c(0.25));
    let re = (a.is_infinite() | b.is_infinite() | is_zero(a))
        .select(c(0.0), is_far.select(inverse, near));
    let angle = (b + b).atan2((-b).mul_add(b, gap * (c(1.0) + x))) * c(0.5);
    let is_upright = is_far & (b.is_infinite() | !z.is_nan());
    join(re.copysign(a), is_upright.select(c(FRAC_PI_2).copysign(b), angle))
}

pub(super) fn atan<T: Real>(z: Z<T>) -> Z<T> {
    turned(z, atanh)
}

pub(super) fn pow<T: Real>(z: Z<T>, w: Z<T>) -> Z<T> {
    let [zero, one] = [0.0, 1.0].map(|value| Z::from(c::<T>(value)));
    let vanishes = z.eq(zero) & w.re().gt(c::<T>(0.0));
    w.eq(zero).select(one, vanishes.select(zero, exp(w * ln(z))))
}
