//! Quasi-random engines: digital sequences in base two, in Gray-code order.

use super::directions::{self, Directions};
use super::{after, engine, two_limbs};
use crate::device::{EngineSource, Exposed, FillLaunch};
use crate::draws::Lattice;
use crate::stream::{Core, Deterministic, Stream};
use crate::table::Table;
use omnimath_backends::Error;
use omnimath_backends::routine::Call;
use omnimath_kernels::families::rng::{QUASI_RANDOM, QUASI_RANDOM_FILL};
use omnimath_kernels::tuning;

/// The most dimensions of a quasi-random engine.
pub const MAX_DIMENSIONS: usize = 21201;

const POINTS: u64 = 1 << 32;
/// A row of directions for each bit, and one of shifts.
const ROWS: usize = 33;

fn expect_dimensions(
    routine: &'static str,
    argument: &'static str,
    count: usize,
) -> Result<(), Error> {
    if (1..=MAX_DIMENSIONS).contains(&count) {
        return Ok(());
    }
    let reason = format!("{count} dimensions are not within 1 to {MAX_DIMENSIONS}");
    Err(Error::invalid(routine, argument, reason))
}

macro_rules! quasi_random_engine {
    ($(#[$doc:meta])* $name:ident, $is_sobol:literal) => {
        engine! {
            $(#[$doc])*
            ///
            /// Its outputs are the coordinates of one point after another, so an array whose last axis is
            /// the dimension gets a point in each row. It leaves out the point at zero, and ends after
            /// 2³² points.
            $name(QuasiRandom<$is_sobol>)
        }

        impl $name {
            /// The start of the same sequence with a random linear scramble and digital shift. It
            /// keeps its first point, so each 2ᵏ points stay balanced.
            #[must_use]
            pub fn scrambled(&self, seed: u64) -> Self {
                Self(Stream::new(self.0.core.scrambled(seed)))
            }

            /// Coordinates in a point.
            pub fn dimensions(&self) -> usize {
                self.0.core.dimensions()
            }

            fn of(directions: impl IntoIterator<Item = Directions>) -> Self {
                let columns: Vec<_> = directions.into_iter().map(|directions| (directions, 0)).collect();
                Self(Stream::new(QuasiRandom::new(&columns, columns.len() as u64)))
            }
        }
    };
}

quasi_random_engine! {
    /// Sobol's sequence.
    Sobol, true
}

impl Sobol {
    /// With Joe and Kuo's direction numbers, as in SciPy.
    pub fn new(dimensions: usize) -> Result<Self, Error> {
        expect_dimensions("Sobol::new", "dimensions", dimensions)?;
        Ok(Self::of(directions::sobol(dimensions)))
    }

    /// With 32 direction numbers for each dimension, as fractions of 2³².
    pub fn with_direction_numbers(numbers: &[[u32; 32]]) -> Result<Self, Error> {
        const ROUTINE: &str = "Sobol::with_direction_numbers";
        expect_dimensions(ROUTINE, "numbers", numbers.len())?;
        let is_singular = |numbers: &Directions| {
            let mut basis = Vec::new();
            for &number in numbers {
                basis.push(basis.iter().fold(number, |rest: u32, known| rest.min(rest ^ known)));
            }
            basis.contains(&0)
        };
        if let Some(dimension) = numbers.iter().position(is_singular) {
            let reason =
                format!("those of dimension {dimension} are dependent, so its values would repeat");
            return Err(Error::invalid(ROUTINE, "numbers", reason));
        }
        Ok(Self::of(numbers.iter().copied()))
    }
}

quasi_random_engine! {
    /// Niederreiter's sequence in base two.
    Niederreiter, false
}

impl Niederreiter {
    /// With the irreducible polynomials in increasing order.
    pub fn new(dimensions: usize) -> Result<Self, Error> {
        expect_dimensions("Niederreiter::new", "dimensions", dimensions)?;
        let polynomials =
            (2..u32::MAX).filter(|&polynomial| directions::is_irreducible(polynomial));
        Ok(Self::of(polynomials.take(dimensions).map(directions::niederreiter)))
    }

    /// With a different irreducible polynomial for each dimension. Bit i is the term of degree i.
    pub fn with_polynomials(polynomials: &[u32]) -> Result<Self, Error> {
        const ROUTINE: &str = "Niederreiter::with_polynomials";
        expect_dimensions(ROUTINE, "polynomials", polynomials.len())?;
        let mut seen = std::collections::HashSet::new();
        match polynomials.iter().find(|&&p| !directions::is_irreducible(p) || !seen.insert(p)) {
            Some(bad) => Err(Error::invalid(
                ROUTINE,
                "polynomials",
                format!("{bad:#b} is reducible or repeated"),
            )),
            None => Ok(Self::of(polynomials.iter().copied().map(directions::niederreiter))),
        }
    }
}

/// Words by which a row starts over, as in digital.h.
const WRAPPED: usize = 7;

#[derive(Clone)]
pub struct QuasiRandom<const IS_SOBOL: bool> {
    rows: Table<u32>,
    /// Coordinates from the start of point zero.
    position: u64,
    /// The next value of each dimension, or nothing after a skip.
    upcoming: Vec<u32>,
}

impl<const IS_SOBOL: bool> QuasiRandom<IS_SOBOL> {
    fn new(columns: &[(Directions, u32)], position: u64) -> Self {
        let row = |bit: usize| columns.iter().map(move |(v, shift)| *v.get(bit).unwrap_or(shift));
        Self::of_rows(&(0..ROWS).flat_map(row).collect::<Vec<_>>(), position)
    }

    fn of_rows(words: &[u32], position: u64) -> Self {
        let dimensions = words.len() / ROWS;
        let rows =
            words.chunks(dimensions).flat_map(|row| row.iter().cycle().take(dimensions + WRAPPED));
        Self { rows: Table::new(rows.copied().collect()), position, upcoming: Vec::new() }
    }

    fn column(&self, dimension: usize) -> impl Iterator<Item = u32> {
        self.rows[dimension..].iter().step_by(self.dimensions() + WRAPPED).copied()
    }

    fn dimensions(&self) -> usize {
        self.rows.len() / ROWS - WRAPPED
    }

    fn end(&self) -> u64 {
        POINTS * self.dimensions() as u64
    }

    /// The next coordinate's point and dimension.
    fn place(&self) -> (u64, usize) {
        let dimensions = self.dimensions() as u64;
        (self.position / dimensions, (self.position % dimensions) as usize)
    }

    fn scrambled(&self, seed: u64) -> Self {
        let column = |dimension: usize| {
            let own = std::array::from_fn(|bit| {
                self.rows[bit * (self.dimensions() + WRAPPED) + dimension]
            });
            directions::scrambled(own, seed, dimension as u32)
        };
        Self::new(&(0..self.dimensions()).map(column).collect::<Vec<_>>(), 0)
    }

    fn expose_stepping(
        &self,
        call: Call,
        log_points: u32,
        work: &mut dyn FnMut(Exposed) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (point, dimension) = self.place();
        let state = [point as u32, dimension as u32, self.dimensions() as u32, log_points];
        self.rows.on_device(call, |rows| {
            work(Exposed::new(
                EngineSource { files: &QUASI_RANDOM, phase: 0, span: 0 },
                &state,
                rows,
            ))
        })
    }

    fn coordinate(&self, point: u64, dimension: usize) -> u32 {
        let rows = (point ^ point >> 1) | POINTS;
        let column = self.column(dimension).enumerate();
        column.fold(0, |sum, (bit, word)| sum ^ (word * (rows >> bit & 1) as u32))
    }
}

impl<const IS_SOBOL: bool> Core for QuasiRandom<IS_SOBOL> {
    fn lattice(&self) -> Lattice {
        Lattice::Plain
    }

    fn fork(&self) -> Box<dyn Core> {
        Box::new(self.clone())
    }

    fn advance(&mut self, words: u64) {
        self.position = self.position.saturating_add(words).min(self.end());
        self.upcoming.clear();
    }

    fn fill(&mut self, words: &mut [u32]) -> Result<(), Error> {
        let ((mut point, mut dimension), dimensions) = (self.place(), self.dimensions());
        if self.upcoming.is_empty() {
            let next_value = |own| self.coordinate(point + u64::from(own < dimension), own);
            self.upcoming = (0..dimensions).map(next_value).collect();
        }
        let (rows, upcoming) = (&self.rows[..], &mut self.upcoming[..]);
        for word in &mut *words {
            *word = upcoming[dimension];
            upcoming[dimension] ^=
                rows[point.trailing_ones() as usize * (dimensions + WRAPPED) + dimension];
            dimension += 1;
            if dimension == dimensions {
                (point, dimension) = (point + 1, 0);
            }
        }
        self.position += words.len() as u64;
        Ok(())
    }

    fn words_left(&self) -> Option<u64> {
        Some(self.end() - self.position)
    }

    fn launch(&mut self, fill: &FillLaunch) -> Result<(), Error> {
        let (info, batches, dimensions) = (fill.call.info(), fill.batches(1), self.dimensions());
        let step_words =
            tuning::rng::quasi_random_items(batches.count, info.compute_units) * batches.words;
        let log_points =
            step_words.div_ceil(dimensions).max(batches.words).max(2).next_power_of_two().ilog2();
        let group_size = info.fitting_group_size(tuning::rng::QUASI_RANDOM_GROUP_SIZE);
        let items = ((dimensions << log_points) / batches.words).min(batches.count);
        let groups = items.div_ceil(group_size);
        self.expose_stepping(fill.call, log_points, &mut |engine| {
            // SAFETY: the state is the engine's, and a step is whole batches.
            unsafe { fill.launch_seekable(engine, &QUASI_RANDOM_FILL, batches, group_size, groups) }
        })?;
        self.advance(fill.spent());
        Ok(())
    }

    fn expose(
        &self,
        call: Call,
        work: &mut dyn FnMut(Exposed) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.expose_stepping(call, 0, work)
    }
}

impl<const IS_SOBOL: bool> Deterministic for QuasiRandom<IS_SOBOL> {
    const NAME: &'static str = if IS_SOBOL { "sobol" } else { "niederreiter" };

    fn skip(&mut self, outputs: &[u64]) {
        let is_huge = after(outputs, 1).iter().any(|&limb| limb != 0);
        self.advance(if is_huge { u64::MAX } else { two_limbs(outputs) as u64 });
    }

    fn save(&self) -> Vec<u32> {
        let rows =
            self.rows.chunks(self.dimensions() + WRAPPED).flat_map(|row| &row[..self.dimensions()]);
        rows.copied().chain([self.position as u32, (self.position >> 32) as u32]).collect()
    }

    fn restore(words: &[u32]) -> Option<Self> {
        let (rows, &[low, high]) = words.split_last_chunk()?;
        let position = crate::draws::joined(high, low);
        let fits = rows.len() % ROWS == 0 && (1..=MAX_DIMENSIONS).contains(&(rows.len() / ROWS));
        fits.then(|| Self::of_rows(rows, position)).filter(|core| position <= core.end())
    }
}
