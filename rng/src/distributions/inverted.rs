//! The host's side of kernels/device/rng/distributions/inverted.h, and its tables. They are made with
//! arithmetic alone, so every host makes the same.

use super::Count;
use crate::draws::{Draws, Purpose, high_product};
use crate::elementary::vectorised;
use crate::sampler::{Description, Effort, Sampler, Usage};
use crate::table::Table;
use omnimath_kernels::Precision;
use omnimath_kernels::families::rng::INVERTED;
use std::ops::RangeInclusive;

const ONE: f64 = (1u128 << 64) as f64;
/// A count is left out of a table if it is this much rarer than the mode.
const NEGLIGIBLE: f64 = 1.0 / (1u128 << 66) as f64;
/// The guide has at least so many entries, so that few cells hold more than two counts.
const LEAST_GUIDE: usize = 1024;
/// The mark of such a cell.
const CROWDED: u32 = 1 << 31;

#[derive(Clone, Copy, Debug)]
enum Variate {
    Tabulated,
    Geometric,
    Bernoulli,
}

#[derive(Clone, Debug)]
pub(super) struct Inverted {
    dist: Variate,
    /// `first`, `size` and `guide_shift`.
    parameters: [u64; 3],
    table: Option<Table<u64>>,
}

impl Inverted {
    pub fn bernoulli(p: f64) -> Self {
        let parameters = if p < 1.0 { [1, (p * ONE) as u64, 0] } else { [0; 3] };
        Self { dist: Variate::Bernoulli, parameters, table: None }
    }

    /// Also gives the largest count.
    pub fn geometric(p: f64) -> (Self, f64) {
        // The chance of a success within 2^bit trials, and of none. The smaller one is the accurate one.
        let doubled = |&(some, none): &(f64, f64)| {
            let twice = some * (2.0 - some);
            Some((twice, if twice < 0.5 { 1.0 - twice } else { none * none }))
        };
        let table: Vec<u64> = std::iter::successors(Some((p, 1.0 - p)), doubled)
            .map(
                |(some, none)| {
                    if some < 0.5 { !((some * ONE) as u64) } else { (none * ONE) as u64 }
                },
            )
            .take_while(|&chance| chance > 0)
            .collect();
        let (parameters, largest) =
            ([0, table.len() as u64, 0], 2f64.powi(table.len() as i32) - 1.0);
        (Self { dist: Variate::Geometric, parameters, table: Some(Table::new(table)) }, largest)
    }

    /// A distribution with one peak, near `mode`. `ratio` gives the chance of k + 1 over that of k.
    pub fn tabulated(support: RangeInclusive<u32>, mode: f64, ratio: impl Fn(f64) -> f64) -> Self {
        let mode = (mode as u32).clamp(*support.start(), *support.end());
        let fixed = |weight: &mut f64, next: f64| {
            *weight = next;
            (next >= NEGLIGIBLE).then_some((next * (1u128 << 100) as f64) as u128)
        };
        let below = (*support.start()..mode).rev().scan(1.0, |w, k| fixed(w, *w / ratio(k.into())));
        let mut sums: Vec<u128> = below.collect();
        let mut first = mode - sums.len() as u32;
        sums.reverse();
        sums.push(1 << 100);
        sums.extend((mode..*support.end()).scan(1.0, |w, k| fixed(w, *w * ratio(k.into()))));
        let total = sums.iter_mut().fold(0, |sum, weight| {
            *weight += sum;
            *weight
        });

        // Each tail is summed from its own end, so it keeps its relative accuracy.
        let unit = ONE / total as f64;
        let last_fraction = |&sum: &u128| match sum < total / 2 {
            true => ((sum as f64 * unit) as u64).checked_sub(1),
            false => Some(!(((total - sum) as f64 * unit) as u64)),
        };
        let mut table: Vec<u64> = sums.iter().filter_map(last_fraction).collect();
        first += (sums.len() - table.len()) as u32;

        let (size, entries) = (table.len(), table.len().next_power_of_two().max(LEAST_GUIDE));
        let (shift, mut at) = (31 - entries.ilog2(), 0);
        let mut entry = |cell: u32| {
            let [start, last] = [u64::from(cell) << (33 + shift), u64::MAX >> (31 - shift)];
            while table[at] < start {
                at += 1;
            }
            let place = ((table[at] - start).min(last) >> 33) as u32;
            let own = match table[at..].iter().take(2).any(|&end| end >= start + last) {
                true => (1 << shift) - 1 - place,
                false => CROWDED,
            };
            u64::from((((at as u32) << shift) + own).wrapping_sub(cell << shift))
        };
        let guide: Vec<u64> = (0..entries as u32 / 2)
            .map(|pair| entry(2 * pair) | entry(2 * pair + 1) << 32)
            .collect();
        table.extend(guide);
        let parameters = [first.into(), size as u64, shift.into()];
        Self { dist: Variate::Tabulated, parameters, table: Some(Table::new(table)) }
    }

    /// The count of a fraction, and the last fraction that gives it.
    #[inline(always)]
    fn invert(
        dist: Variate,
        [first, size, guide_shift]: [u64; 3],
        table: &[u64],
        fraction: u64,
    ) -> (u64, u64) {
        match dist {
            Variate::Tabulated => {
                let (short, cell) =
                    ((fraction >> 33) as u32, (fraction >> 33 >> guide_shift) as usize);
                let entry = (table[size as usize + cell / 2] >> (cell % 2 * 32)) as u32;
                let mut at = ((entry.wrapping_add(short) & !CROWDED) >> guide_shift) as usize;
                while table[at] < fraction {
                    at += 1;
                }
                (first + at as u64, table[at])
            }
            Variate::Geometric => {
                let (mut count, mut beyond, mut last) = (0, u64::MAX, u64::MAX);
                for &chance in table.iter().rev() {
                    let further = high_product(beyond, chance);
                    let passes = !fraction < further;
                    count = 2 * count + u64::from(passes);
                    (beyond, last) = std::hint::select_unpredictable(
                        passes,
                        (further, last),
                        (beyond, !further),
                    );
                }
                (count, last)
            }
            Variate::Bernoulli => std::hint::select_unpredictable(
                fraction < size,
                (first, size.wrapping_sub(1)),
                (1 - first, u64::MAX),
            ),
        }
    }

    #[inline(always)]
    fn sample_as<T: Count>(&self, dist: Variate, draws: &Draws, output: &mut [T]) {
        let (table, cell) = (self.table.as_deref().unwrap_or_default(), draws.lattice.cell());
        let (parameters, room) = (self.parameters, &mut Default::default());
        let (digits, mut are_decided) = (draws.digits(room), true);
        for (value, &digit) in output.iter_mut().zip(digits) {
            let (count, last) = Self::invert(dist, parameters, table, u64::from(digit) * cell);
            *value = T::wrapped(count);
            are_decided &= last >= u64::from(digit) * cell + (cell - 1);
        }
        if are_decided {
            return;
        }
        for ((value, &digit), [more, _]) in
            output.iter_mut().zip(digits).zip(draws.first_attempts(Purpose::Digits, 1))
        {
            *value = T::wrapped(
                Self::invert(dist, parameters, table, draws.lattice.refined(digit, more)).0,
            );
        }
    }
}

impl<T: Count> Sampler<T> for Inverted {
    fn describe(&self) -> Description<'_> {
        Description {
            usage: Usage::Narrow(1),
            paired: false,
            effort: Effort::Branching,
            source: &INVERTED,
            variate: self.dist as usize,
            precision: Precision::Single,
            guarded: false,
            parameters: bytemuck::bytes_of(&self.parameters),
            table: self.table.as_ref(),
            length: None,
        }
    }

    fn sample(&self, draws: &Draws, _: usize, output: &mut [T]) {
        match self.dist {
            Variate::Tabulated => self.sample_as(Variate::Tabulated, draws, output),
            Variate::Geometric => self.sample_as(Variate::Geometric, draws, output),
            Variate::Bernoulli => vectorised!(self.sample_as(Variate::Bernoulli, draws, output)),
        }
    }
}
