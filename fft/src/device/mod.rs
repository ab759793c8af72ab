//! Makes a recipe into kernels and tables on a device, and launches them.

mod butterflies;
mod source;
mod tables;

use crate::cache::{Recent, Shared};
use crate::planner::{Array, Home, Method, Pass, Recipe, Tile};
use crate::problem::Problem;
use omnimath_backends::routine::{Argument, Call, Code, OwnedKernel, Place};
use omnimath_backends::{Error, Real, Result, Usm};
use omnimath_kernels::Precision;
use rayon::prelude::*;
use source::{Lowered, Source};
use std::fmt;
use std::sync::Arc;
use tables::Table;

/// What a device keeps of its plans. Schedules that differ only in their batch share all else.
#[derive(Default)]
struct Cache {
    schedules: Recent<Problem, Arc<Schedule>>,
    kernels: Shared<Source, OwnedKernel>,
    tables: Shared<(Table, Precision), Usm<u32, 1>>,
}

struct Launch {
    kernel: Arc<OwnedKernel>,
    tables: [Option<Arc<Usm<u32, 1>>>; 6],
    geometry: Vec<i64>,
    item_lines: usize,
}

/// A problem's passes, ready to run.
pub(crate) struct Schedule {
    pub problem: Problem,
    recipe: Recipe,
    launches: Vec<Launch>,
}

/// The first reals of a call's arrays: real parts, and imaginary ones if they are apart.
#[derive(Clone, Copy)]
pub(crate) struct Places<'a> {
    pub input: [Place<'a>; 2],
    pub output: [Place<'a>; 2],
    pub filter: Option<Place<'a>>,
    pub scratch: Option<Place<'a>>,
}

/// The numbers that `arrays.h` calls `factors`, and that do not follow from the problem.
#[derive(Clone, Copy)]
pub(crate) struct Factors<T> {
    pub scale: T,
    pub conjugates_filter: bool,
    pub alternates: bool,
    pub edge: T,
}

fn read(place: Option<Place>) -> Argument {
    place.map_or(Argument::NULL, |place| place.read())
}

impl Schedule {
    /// From the device's cache if it is there.
    pub fn of(call: Call, problem: &Problem) -> Result<Arc<Self>> {
        let cache = call.cache::<Cache>();
        cache.schedules.get_or_make(problem, || {
            let schedule = Self::build(call, &cache, problem)?;
            let tables = schedule.launches.iter().flat_map(|launch| launch.tables.iter().flatten());
            let bytes = tables.map(|table| table.shape()[0] * size_of::<u32>()).sum();
            Ok((Arc::new(schedule), bytes))
        })
    }

    fn build(call: Call, cache: &Cache, problem: &Problem) -> Result<Self> {
        let (info, precision) = (call.info(), problem.precision);
        let recipe = Recipe::new(problem, info.into()).ok_or_else(|| {
            call.unsupported("its local memory is too small, or the workspace too large to address")
        })?;
        // This refuses a huge length before its tables are worked out.
        let scratch_bytes = recipe.scratch_reals.saturating_mul(precision.bytes());
        if scratch_bytes > info.max_allocation_bytes {
            let limit = info.max_allocation_bytes;
            let reason = format!(
                "the workspace takes {scratch_bytes} bytes, but {info} allocates at most {limit}"
            );
            return Err(Error::DeviceBadAlloc { reason });
        }
        let lowered: Vec<_> = recipe
            .passes
            .iter()
            .map(|(pass, tile)| source::lower(pass, tile, recipe.outermost, precision))
            .collect();
        let kernels = lowered.par_iter().map(|Lowered { source, .. }| {
            cache.kernels.get_or_make(source, || call.build(&source.variant, &source.generated))
        });
        let table = |table: Table| {
            let key = (table, precision);
            cache.tables.get_or_make(&key, || Usm::copy_of(call.queue(), key.0.words(precision)))
        };
        let launches = kernels.collect::<Result<Vec<_>>>()?.into_iter().zip(lowered).map(
            |(kernel, lowered)| {
                let mut tables = [const { None }; 6];
                for (made, wanted) in tables.iter_mut().zip(lowered.tables) {
                    *made = wanted.map(table).transpose()?;
                }
                Ok(Launch {
                    kernel,
                    tables,
                    geometry: lowered.geometry,
                    item_lines: lowered.item_lines,
                })
            },
        );
        Ok(Self { problem: problem.clone(), launches: launches.collect::<Result<_>>()?, recipe })
    }

    pub fn scratch_reals(&self) -> usize {
        self.recipe.scratch_reals
    }

    /// # Safety
    ///
    /// `places` must be those of arrays with the problem's layouts on this schedule's device, with
    /// scratch as large as it needs.
    pub unsafe fn run<T: Real>(
        &self,
        call: Call,
        places: Places,
        factors: Factors<T>,
    ) -> Result<()> {
        let Recipe { passes, outermost, items, chunk, .. } = &self.recipe;
        let sign = |is_negative: bool| if is_negative { -T::one() } else { T::one() };
        for start in (0..*items).step_by(*chunk) {
            let parts = |array: &Array| {
                let (home, first_item) = match array.home {
                    Home::Input => (Some(places.input), start),
                    Home::Output => (Some(places.output), start),
                    Home::Filter => (places.filter.map(|place| [place; 2]), start),
                    Home::Scratch => (places.scratch.map(|place| [place; 2]), 0),
                };
                let elements = first_item as isize * array.steps[*outermost].stride;
                let reals =
                    array.offset as isize + elements * array.storage.reals_per_element() as isize;
                home.map(|parts| parts.map(|part| part.shifted(reals)))
            };
            for (index, ((pass, tile), launch)) in passes.iter().zip(&self.launches).enumerate() {
                let [input, output] =
                    pass.ends.each_ref().map(|end| parts(end).expect("each home has a place"));
                let tables =
                    launch.tables.each_ref().map(|table| table.as_ref().map(|table| table.start()));
                let filter = tables[0].or_else(|| Some(parts(pass.filter.as_ref()?.array())?[0]));
                // Untangling real pairs doubles them.
                let scale = if pass.pairs()[0] { T::narrow(0.5) } else { T::one() }
                    * if index + 1 == passes.len() { factors.scale } else { T::one() };
                let by = [
                    sign(pass.conjugates[0]),
                    sign(pass.conjugates[1]),
                    sign(factors.conjugates_filter),
                    sign(factors.alternates),
                    factors.edge,
                    scale,
                ];
                let lines = launch.item_lines * (items - start).min(*chunk);
                #[rustfmt::skip]
                let arguments = [
                    Argument::size(lines), Argument::fields(&launch.geometry), Argument::fields(&by),
                    input[0].read(), input[1].read(), read(filter), output[0].write(), output[1].write(),
                    read(tables[1]), read(tables[2]), read(tables[3]), read(tables[4]), read(tables[5]),
                ];
                // SAFETY: these are the parameters of pass.c, which keeps to the arrays of its pass.
                unsafe {
                    call.launch(Code::Owned(&launch.kernel), lines.div_ceil(tile.lines), &arguments)
                }?;
            }
        }
        Ok(())
    }
}

fn describe(f: &mut fmt::Formatter<'_>, pass: &Pass, tile: &Tile) -> fmt::Result {
    let joined = |numbers: Vec<usize>, sign| {
        numbers.iter().map(usize::to_string).collect::<Vec<_>>().join(sign)
    };
    let radices = tile.stages.iter().filter_map(|stage| Some(tile.digits[stage.digit?].extent));
    write!(
        f,
        "{:?} to {:?}: {} points",
        pass.ends[0].home,
        pass.ends[1].home,
        joined(pass.lengths.clone(), "×")
    )?;
    for (applies, remark) in [
        (pass.pairs().contains(&true), " as real pairs"),
        (pass.ends.iter().any(|end| end.chirped), " with a chirp"),
        (pass.filter.is_some(), ", filtered"),
        (tile.method == Method::Rader, ", by Rader's method"),
        (tile.method == Method::Bluestein, ", by Bluestein's method"),
    ] {
        f.write_str(if applies { remark } else { "" })?;
    }
    write!(
        f,
        "; radices {}; {} lines for {} work-items",
        joined(radices.collect(), ", "),
        tile.lines,
        tile.group_size
    )
}

/// A line for each pass.
impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (number, (pass, tile)) in (1..).zip(&self.recipe.passes) {
            write!(f, "\n  {number}. ")?;
            describe(f, pass, tile)?;
        }
        Ok(())
    }
}
