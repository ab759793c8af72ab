//! Vectors of counts.

use super::checks::Checks;
use super::counting::CountDistribution;
use super::integers::Integers;
use super::{Count, Distribution};
use crate::draws::{Lattice, Purpose, Substream};
use crate::elementary::{log_remainder, vectorised};
use crate::fill::fill_on_device;
use crate::fill::{check, count_vectors, overwrite};
use crate::outline::Outline;
use crate::sampler::{Description, Effort, Sampler};
use crate::stream::{Core, Stream};
use crate::table::Table;
use crate::{cpu, device};
use omnimath_backends::Result;
use omnimath_backends::routine::{Call, OperandMut, expect_host_room};
use omnimath_kernels::families::rng as kernels;
use omnimath_kernels::signatures::rng::MultinomialParameters;
use omnimath_kernels::{Precision, tuning};
use rayon::prelude::*;
use std::borrow::Borrow;
use std::marker::PhantomData;

/// How far probabilities that were rounded to `f32` may be from a sum of one.
const SUM_TOLERANCE: f64 = 1e-6;

/// How many of some trials fall in each category. The output's last axis is the categories, or it
/// is flat and holds whole vectors. The device needs `f64`.
#[derive(Clone, Debug)]
pub struct Multinomial<T> {
    trials: u32,
    /// The chance of each category among those from it on, that of the later ones, and the
    /// [`CountDistribution::binomial`] remainder of the lesser.
    chances: Table<f64>,
    count: PhantomData<T>,
}

impl<T: Count> Multinomial<T> {
    /// The probabilities must sum to one, within 10⁻⁶.
    pub fn new(trials: u32, p: impl IntoIterator<Item = impl Borrow<f64>>) -> Result<Self> {
        let checks = Checks("Multinomial::new");
        checks.fits::<T>("trials", trials.into())?;
        let p = p.into_iter();
        expect_host_room::<[f64; 4]>(p.size_hint().0)?;
        let p: Vec<f64> = p.map(|p| *p.borrow()).collect();
        let (mut chances, mut sum) = (vec![[0.0, 1.0, 0.0]; p.len()], 0.0);
        for (&p, chances) in p.iter().zip(&mut chances).rev() {
            checks.probability(p)?;
            let later = sum;
            sum += p;
            if p > 0.0 {
                *chances = [p / sum, later / sum, 0.0];
            }
        }
        checks.expect((sum - 1.0).abs() <= SUM_TOLERANCE, "p", || {
            format!("they sum to {sum}, not to 1")
        })?;
        vectorised!(for [p, q, remainder] in &mut chances {
            *remainder = log_remainder(-p.min(*q));
        });
        Ok(Self { trials, chances: Table::new(chances.into_flattened()), count: PhantomData })
    }

    fn categories(&self) -> usize {
        self.chances.len() / 3
    }

    /// The host's side of kernels/device/rng/multinomial.c.
    #[inline(always)]
    fn count(&self, lattice: Lattice, start: Substream, digits: &mut [u32]) {
        let mut left = self.trials;
        for (category, (value, &[p, q, remainder])) in
            digits.iter_mut().zip(self.chances.as_chunks().0).enumerate()
        {
            let (own, lesser) = (start.after(category * lattice.draw_words(false)), p.min(q));
            let count = match left == 0 || lesser == 0.0 {
                true => 0,
                false => {
                    let [more, second] = own.fractions(Purpose::Digits, 0);
                    CountDistribution::binomial(left, lesser, remainder)
                        .draw([lattice.refined(*value, more), second], own)
                }
            };
            *value = if p > q { left - count } else { count };
            left -= *value;
        }
    }
}

/// What each category draws first.
fn digits() -> Description<'static> {
    Sampler::<u32>::describe(&Integers::DIGITS)
}

/// The same, with what the counting after it needs.
fn whole_distribution() -> Description<'static> {
    Description { effort: Effort::Retrying, precision: Precision::Double, ..digits() }
}

impl<T: Count> Distribution<T> for Multinomial<T> {
    fn sampler(&self, _: &Stream<dyn Core>) -> Option<Box<dyn Sampler<T>>> {
        None
    }

    fn outline(&self, _: &Stream<dyn Core>) -> Outline {
        let parameters = (self.trials, bytemuck::cast_slice::<f64, u8>(&self.chances));
        Outline::of(whole_distribution()).in_vectors(self.categories(), parameters)
    }

    fn fill(
        &self,
        call: Call,
        stream: &mut Stream<dyn Core>,
        output: &mut OperandMut<T>,
    ) -> Result<()> {
        let (lattice, categories) = (stream.core.lattice(), self.categories());
        let (vectors, draw_words) =
            (count_vectors(call, output, categories)?, lattice.draw_words(false));
        check(call, stream, &whole_distribution(), output.len())?;
        let on_host = |stream: &mut _, output: &mut [T]| {
            let output = bytemuck::cast_slice_mut(output);
            let start = cpu::fill(stream, &Integers::DIGITS, output)?;
            let least = crate::draws::BLOCK.div_ceil(categories);
            output.par_chunks_mut(categories).with_min_len(least).enumerate().for_each(
                |(vector, digits)| {
                    vectorised!(self.count(
                        lattice,
                        start.after(vector * categories * draw_words),
                        digits
                    ));
                },
            );
            Ok(())
        };
        overwrite(call, stream, output, on_host, |stream, output| {
            let target = device::Target::of::<T>(output);
            let start = fill_on_device(call, stream, &digits(), target)?.into();
            let group_size = call.info().fitting_group_size(tuning::GROUP_SIZE);
            let kernel = kernels::Multinomial { lattice: lattice as usize, draw_words };
            self.chances.on_device(call, |chances| {
                let parameters = MultinomialParameters {
                    start,
                    vectors,
                    categories,
                    trials: self.trials,
                    chances,
                    counts: target.start.write(),
                    stride: target.stride,
                };
                let variant = kernel.variant(Precision::Double, group_size);
                // SAFETY: the output holds the vectors.
                unsafe { call.launch(&variant, vectors.div_ceil(group_size), &parameters) }
            })
        })
    }
}
