//! Judges a sample of the output by its definition, in `f64`.

use super::table::{Structure, Work};
use super::{Answer, Blas, Layout, Value};
use crate::bounds;
use anyhow::{Context, Result};
use omnimath::blas::Side;
use omnimath::num_complex::Complex64;
use omnimath::{ComputeMode, Scalar};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

/// Samples are added until they cost about this many terms, or there are enough.
const TERMS: usize = 1 << 23;
const SAMPLES: std::ops::RangeInclusive<usize> = 4..=200;

/// A sum, in pieces that keep it accurate, and the sum of its terms' magnitudes.
pub fn total(length: usize, term: impl Fn(usize) -> Complex64 + Sync) -> (Complex64, f64) {
    let add = |a: (Complex64, f64), b: (Complex64, f64)| (a.0 + b.0, a.1 + b.1);
    if length <= 256 {
        return (0..length)
            .map(term)
            .map(|term| (term, term.l1_norm()))
            .fold(Default::default(), add);
    }
    let piece = length.isqrt();
    let part = |start: usize| {
        total(
            piece.min(length - start),
            &(|at| term(start + at)) as &(dyn Fn(usize) -> Complex64 + Sync),
        )
    };
    (0..length).into_par_iter().step_by(piece).map(part).reduce(Default::default, add)
}

/// A sample of the stored elements of an output, with their positions. The last one is the first.
pub fn places(layout: &Layout, depth: usize) -> impl Iterator<Item = ([usize; 3], usize)> {
    let (mut rng, lengths) =
        (StdRng::seed_from_u64(0), [layout.items, layout.shape[0], layout.shape[1]]);
    let places = (0..).map(move |turn| {
        lengths.map(|length| if turn == 0 { length - 1 } else { rng.random_range(0..length) })
    });
    let stored =
        places.filter_map(|place @ [item, i, j]| Some((place, layout.position(item, i, j)?)));
    stored.take((TERMS / depth).clamp(*SAMPLES.start(), *SAMPLES.end()))
}

pub fn mismatch(
    place: impl std::fmt::Debug,
    found: Complex64,
    expected: Complex64,
    bound: f64,
) -> Option<String> {
    let is_close = (found - expected).norm() <= bound;
    (!is_close).then(|| format!("at {place:?}: {found:e}, not {expected:e} ± {bound:e}"))
}

impl<T: Scalar + Value> Blas<T> {
    pub(super) fn check_answer(&self) -> Result<Option<String>> {
        let (a, b) = (&self.a, &self.b);
        let (length, x) = (a.shape()[0], |at| a.entry(0, at, 0));
        let (found, (expected, size)) =
            match self.answer.borrow().as_ref().context("there is no result")? {
                Answer::Sum(sum) => {
                    (sum.get()?.to_c64(), total(length, |at| x(at) * b.entry(0, at, 0)))
                }
                Answer::Norm(norm) if self.routine.name == "asum" => (
                    omnimath::Floating::to_c64(norm.get()?),
                    total(length, |at| x(at).l1_norm().into()),
                ),
                Answer::Norm(norm) => {
                    let expected = total(length, |at| x(at).norm_sqr().into()).1.sqrt();
                    (omnimath::Floating::to_c64(norm.get()?), (expected.into(), expected))
                }
                Answer::Position(position) => {
                    let size = |at: &usize| T::from_c64(x(*at).l1_norm().into()).to_c64().re;
                    let first = (0..length)
                        .into_par_iter()
                        .min_by(|a, b| size(b).total_cmp(&size(a)).then(a.cmp(b)));
                    ((position.get()? as f64).into(), ((first.unwrap_or(0) as f64).into(), 0.0))
                }
            };
        Ok(mismatch("the result", found, expected, size * bounds::reduction::<T::Real>(length)))
    }

    pub(super) fn check_output(&self) -> Result<Option<String>> {
        let (a, b, c) = (&self.a, &self.b, &*self.c.borrow());
        let (alpha, beta, depth) =
            (self.alpha.get()?.to_c64(), self.beta.get()?.to_c64(), self.depth());
        let (is_left, is_hermitian) =
            (self.side == Side::Left, self.routine.structure == Structure::Hermitian);
        // What the mode may round off each factor.
        let allowed = [(ComputeMode::BF16, 8), (ComputeMode::TF32, 11), (ComputeMode::FAST, 22)];
        let lost = allowed
            .iter()
            .find(|(mode, _)| self.queue.compute_mode().contains(*mode))
            .map_or(0.0, |(_, bits)| 0.5f64.powi(*bits));
        for (place @ [item, i, j], position) in places(&c.layout, depth) {
            let (mut found, mut old) = (c.fetch(position, 1, 1)?[0], beta * c.entry(item, i, j));
            // The square factor's term, and where the other factor's lies.
            let sided = |l| {
                if is_left { (a.entry(item, i, l), [l, j]) } else { (a.entry(item, l, j), [i, l]) }
            };
            let times = |other: &super::Operand<T>, (factor, [i, j]): (Complex64, [usize; 2])| {
                alpha * factor * other.entry(item, i, j)
            };
            let outer = |x: &super::Operand<T>, y: &super::Operand<T>, l| {
                alpha * x.entry(item, i, l) * y.entry(item, j, l).conjugated_if(is_hermitian)
            };
            let (sum, size) = match self.routine.work {
                Work::Scale | Work::Reduce => total(1, |_| alpha * a.entry(item, i, j)),
                Work::Product => total(depth, |l| times(b, sided(l))),
                Work::Multiply => total(depth, |l| times(c, sided(l))),
                Work::Update if !self.routine.takes("B") => total(depth, |l| outer(a, a, l)),
                Work::Update if self.routine.structure == Structure::General => {
                    total(depth, |l| outer(a, b, l))
                }
                Work::Update => total(2 * depth, |l| {
                    if l < depth { outer(a, b, l) } else { outer(b, a, l - depth) }
                }),
                Work::Solve => {
                    let at = |l| {
                        c.layout.position(item, sided(l).1[0], sided(l).1[1]).expect("C is general")
                    };
                    let solution = c.fetch(at(0), depth, at(1.min(depth - 1)) - at(0))?;
                    (found, old) = (Complex64::ZERO, -alpha * c.entry(item, i, j));
                    total(depth, |l| sided(l).0 * solution[l])
                }
            };
            // The classical bound says little of a long sum, whose errors mostly cancel.
            let roundings = (depth + 4).min(8 * (depth + 4).isqrt());
            if let Some(mismatch) = mismatch(
                place,
                found,
                sum + old,
                (size + old.norm()) * (bounds::product::<T::Real>(roundings) + 2.0 * lost),
            ) {
                return Ok(Some(mismatch));
            }
        }
        Ok(None)
    }
}
