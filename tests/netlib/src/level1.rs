//! Level 1, where a negative length means none.

use crate::{Arguments, Outcome};
use omnimath::prelude::*;
use omnimath::{Real, Scalar};

fn vector<'a, T: Scalar>(args: &Arguments<'a, T>, name: &str) -> Outcome<ViewMut<'a, T, 1>> {
    args.vector(name, args.size("n").unwrap_or(0))
}

/// Some routines ignore a vector that does not run forwards.
fn forward_x<'a, T: Scalar>(args: &Arguments<'a, T>) -> Outcome<ViewMut<'a, T, 1>> {
    if args.integer("incx") > 0 { vector(args, "x") } else { Ok(args.array("x", 0).into()) }
}

pub fn asum<T: Scalar>(args: &Arguments<T>) -> Outcome<T::Real> {
    Ok(blas::asum(args.q, forward_x(args)?)?.get()?)
}

pub fn nrm2<T: Scalar>(args: &Arguments<T>) -> Outcome<T::Real> {
    Ok(blas::nrm2(args.q, vector(args, "x")?)?.get()?)
}

pub fn iamax<T: Scalar>(args: &Arguments<T>) -> Outcome<i32> {
    Ok(blas::iamax_with_base(args.q, forward_x(args)?, blas::IndexBase::One)?.get()? as i32)
}

pub fn dotu<T: Scalar>(args: &Arguments<T>) -> Outcome<T> {
    Ok(blas::dotu(args.q, vector(args, "x")?, vector(args, "y")?)?.get()?)
}

pub fn dotc<T: Scalar>(args: &Arguments<T>) -> Outcome<T> {
    Ok(blas::dotc(args.q, vector(args, "x")?, vector(args, "y")?)?.get()?)
}

pub fn dsdot(args: &Arguments<f32>) -> Outcome<f64> {
    Ok(blas::dsdot(args.q, vector(args, "x")?, vector(args, "y")?)?.get()?)
}

pub fn sdsdot(args: &Arguments<f32>) -> Outcome<f32> {
    Ok(blas::sdsdot(args.q, args.scalar("sb"), vector(args, "x")?, vector(args, "y")?)?.get()?)
}

pub fn axpy<T: Scalar>(args: &Arguments<T>) -> Outcome {
    Ok(blas::axpy(args.q, args.scalar("alpha"), vector(args, "x")?, vector(args, "y")?)?)
}

pub fn copy<T: Scalar>(args: &Arguments<T>) -> Outcome {
    let n = args.size("n").unwrap_or(0);
    // With a zero increment, the one element is used again and again.
    let [x, y] =
        [("x", "incx"), ("y", "incy")].map(|(name, increment)| match args.integer(increment) {
            0 => Ok(args.array(name, n.min(1)).into()),
            _ => vector(args, name),
        });
    let (x, y) = (x?, y?);
    Ok(blas::copy(args.q, x.view().broadcast([n])?.slice(Axis(0), n - y.shape()[0]..), y)?)
}

pub fn swap<T: Scalar>(args: &Arguments<T>) -> Outcome {
    Ok(blas::swap(args.q, vector(args, "x")?, vector(args, "y")?)?)
}

pub fn scal<T: Scalar>(args: &Arguments<T>) -> Outcome {
    Ok(blas::scal(args.q, args.scalar("alpha"), forward_x(args)?)?)
}

pub fn rot<T: Real>(args: &Arguments<T>) -> Outcome {
    Ok(blas::rot(
        args.q,
        vector(args, "x")?,
        vector(args, "y")?,
        args.scalar("c"),
        args.scalar("s"),
    )?)
}

pub fn rotg<T: Real>(args: &Arguments<T>) -> Outcome {
    let [a, b, c, s] = ["a", "b", "c", "s"].map(|name| args.place::<T>(name));
    Ok(blas::rotg::<T>(args.q, a, b, c, s)?)
}

pub fn rotm<T: Real>(args: &Arguments<T>) -> Outcome {
    Ok(blas::rotm(args.q, vector(args, "x")?, vector(args, "y")?, args.array::<T>("param", 5))?)
}

pub fn rotmg<T: Real>(args: &Arguments<T>) -> Outcome {
    let [d1, d2, x1] = ["d1", "d2", "x1"].map(|name| args.place::<T>(name));
    Ok(blas::rotmg::<T>(args.q, d1, d2, x1, args.scalar("y1"), args.array::<T>("param", 5))?)
}
