//! The passes of a problem, and the arrays between them.

use super::array::{Array, Form, Home};
use super::pass::{Filter, FourStepTwiddles, Pass};
use super::routes::{Route, Router, Task};
use crate::problem::{Direction, Kind, Problem, Storage};

/// Axes that one tile holds, or a single axis.
#[derive(Clone)]
struct Group {
    axes: Vec<usize>,
    task: Task,
}

pub(super) struct Sequence<'a> {
    problem: &'a Problem,
    pub router: Router,
    outermost: usize,
    pub passes: Vec<Pass>,
    scratch_used: usize,
    pub scratch_reals: usize,
}

impl<'a> Sequence<'a> {
    /// For a `chunk` of the outermost axis.
    pub fn of(problem: &'a Problem, router: Router, chunk: usize) -> Option<Self> {
        let outermost = problem.axes.len() - 1;
        let mut sequence = Self {
            problem,
            router,
            outermost,
            passes: Vec::new(),
            scratch_used: 0,
            scratch_reals: 0,
        };
        sequence.solve(chunk).map(|()| sequence)
    }

    fn solve(&mut self, chunk: usize) -> Option<()> {
        let problem = self.problem;
        let array = |side: usize, home| {
            let axes = problem.axes.iter().map(|axis| (axis.extents[side], axis.strides[side]));
            let mut array = Array::new(home, problem.storage[side], axes);
            array.steps[self.outermost].extent = chunk;
            Array { has_even_offset: problem.even_offsets[side], ..array }
        };
        let input = array(0, if problem.in_place { Home::Output } else { Home::Input });
        let output = array(1, Home::Output);
        let mut groups = self.groups(&input, &output);
        match problem.kind {
            Kind::Convolution => self.convolve(input, output, groups),
            Kind::Fourier(Direction::Backward) if groups[0].task == Task::Real => {
                let real = groups.remove(0);
                let keeps_input = !problem.in_place && !groups.is_empty();
                let middle = if keeps_input { self.scratch(&input)? } else { input.clone() };
                let spectrum = self.transform_all(input, &groups, &middle, Direction::Backward)?;
                self.transform_all(spectrum, &[real], &output, Direction::Backward).map(drop)
            }
            Kind::Fourier(direction) | Kind::Cosine(direction) => {
                self.transform_all(input, &groups, &output, direction).map(drop)
            }
        }
    }

    fn lengths(&self, axes: &[usize]) -> Vec<usize> {
        axes.iter().map(|&axis| self.problem.axes[axis].length).collect()
    }

    /// Any real axis first, and then the others from the densest, together where that is cheaper.
    fn groups(&mut self, input: &Array, output: &Array) -> Vec<Group> {
        let (problem, real_bytes) = (self.problem, self.problem.precision.bytes());
        let single = |axis, task| Group { axes: vec![axis], task };
        let mut axes: Vec<_> = (0..problem.rank).collect();
        if matches!(problem.kind, Kind::Cosine(_)) {
            return axes.into_iter().map(|axis| single(axis, Task::Real)).collect();
        }
        let is_real = problem.storage.contains(&Storage::Reals);
        let mut groups =
            Vec::from_iter(axes.pop_if(|_| is_real).map(|axis| single(axis, Task::Real)));
        axes.retain(|&axis| problem.axes[axis].length > 1);
        axes.sort_by_key(|&axis| output.steps[axis].stride.unsigned_abs());
        let across = |axes: &[usize]| [input, output].map(|array| array.across(axes, real_bytes));
        let mut last_cost = 0.0;
        for axis in axes {
            let alone =
                self.router.route(problem.axes[axis].length, Task::Complex, across(&[axis]));
            let apart = last_cost + alone.as_ref().map_or(f64::INFINITY, |(_, cost)| *cost);
            if let Some(last) = groups.last_mut().filter(|last| last.task == Task::Complex) {
                let joined = [&last.axes[..], &[axis]].concat();
                let lengths = self.lengths(&joined);
                let tile = self.router.tile(&lengths, Task::Complex, false, across(&joined));
                if let Some(tile) = tile.filter(|tile| tile.cost < apart) {
                    (last.axes, last_cost) = (joined, tile.cost);
                    continue;
                }
            }
            last_cost = apart - last_cost;
            groups.push(single(axis, Task::Complex));
        }
        if groups.is_empty() { vec![single(0, Task::Complex)] } else { groups }
    }

    /// Room for a complex array like `model`, beyond the scratch in use.
    fn scratch(&mut self, model: &Array) -> Option<Array> {
        let (array, reals) = model.packed(self.scratch_used, self.outermost)?;
        self.scratch_used = self.scratch_used.checked_add(reals)?.checked_next_multiple_of(64)?;
        self.scratch_reals = self.scratch_reals.max(self.scratch_used);
        Some(array)
    }

    /// Where `from` goes in `into` once `group` has been transformed.
    fn successor(from: &Array, group: &Group, into: &Array) -> Array {
        into.clone().sized_as(from, (0..from.steps.len()).filter(|axis| !group.axes.contains(axis)))
    }

    fn transform_all(
        &mut self,
        from: Array,
        groups: &[Group],
        into: &Array,
        direction: Direction,
    ) -> Option<Array> {
        groups.iter().try_fold(from, |from, group| {
            let (to, in_use) = (Self::successor(&from, group, into), self.scratch_used);
            let passes = self.transform([from, to.clone()], group, direction)?;
            self.passes.extend(passes);
            self.scratch_used = in_use;
            Some(to)
        })
    }

    fn transform(
        &mut self,
        mut ends: [Array; 2],
        Group { axes, task }: &Group,
        direction: Direction,
    ) -> Option<Vec<Pass>> {
        let (lengths, is_backward) = (self.lengths(axes), direction == Direction::Backward);
        let (axis, length) = (axes[0], lengths[0]);
        let mut forms = match (task, self.problem.kind) {
            (Task::Complex, _) => [Form::Plain; 2],
            (Task::Real, Kind::Cosine(_)) => [Form::Shuffled, Form::Cosines],
            (Task::Real, _) => [Form::Plain, Form::HalfSpectrum],
        };
        // A backward real transform is planned as the forward one, and then mirrored.
        let is_mirrored = is_backward && *task == Task::Real;
        if is_mirrored {
            forms.reverse();
        }
        ends = [0, 1].map(|side| ends[side].clone().along(axis, length, forms[side]));
        let mut across =
            ends.each_ref().map(|end| end.across(axes, self.problem.precision.bytes()));
        if is_mirrored {
            across.reverse();
        }
        let route = match axes.len() {
            1 => self.router.route(length, *task, across)?.0,
            _ => Route::Factors(vec![length]),
        };
        let mut passes = match route {
            Route::Factors(factors) if is_mirrored => {
                ends.reverse();
                let passes = self.forward(ends, axes, &factors, *task, true)?;
                return Some(passes.into_iter().rev().map(Pass::mirrored).collect());
            }
            Route::Factors(factors) => self.forward(ends, axes, &factors, *task, true)?,
            Route::Chirp(factors) => {
                let padded = factors.iter().product();
                let filter_steps =
                    (0..ends[0].steps.len()).map(|other| (padded, (other == axis).into()));
                let filter = Array::new(Home::Filter, Storage::Interleaved, filter_steps);
                let filter =
                    Filter::Chirp(filter.along(axis, padded, Form::Plain), [length, padded]);
                // Points past the chirp's end are padding, whatever the form.
                let ends = ends.map(|end| Array { chirped: true, ..end });
                self.filter(ends, axes, &factors, Task::Complex, filter)?
            }
        };
        let last = passes.len() - 1;
        passes[0].conjugates[0] ^= is_backward;
        passes[last].conjugates[1] ^= is_backward;
        Some(passes)
    }

    /// A pass for each factor. The first reverses the digits, and so the others work in place: in
    /// the second of `ends` if that can be, and else, unless it is to be `finished`, for good in scratch.
    fn forward(
        &mut self,
        [from, to]: [Array; 2],
        axes: &[usize],
        factors: &[usize],
        task: Task,
        finished: bool,
    ) -> Option<Vec<Pass>> {
        let (axis, real) = (axes[0], [task == Task::Real, false]);
        if let [length] = factors {
            let lengths = [&[*length], &self.lengths(&axes[1..])[..]].concat();
            return Some(vec![Pass { real, ..Pass::new([from, to], axes, &lengths) }]);
        }
        let is_free = task == Task::Complex
            && (from.home, from.offset) != (to.home, to.offset)
            && to.whole.limit == to.whole.length
            && !to.chirped;
        let digits: Vec<_> =
            [axis].into_iter().chain(from.steps.len()..).take(factors.len()).collect();
        let (from, mut to) = (from.split(axis, factors, true), to.split(axis, factors, false));
        if task == Task::Real {
            (to.steps[axis].extent, to.whole.fold) = (factors[0] / 2 + 1, factors[0]);
        }
        let work = if is_free && finished { to.clone() } else { self.scratch(&to)? };
        let on_digit = |digit: usize| {
            let is_half = task == Task::Real && digit == 0;
            let form = if is_half { Form::HalfSpectrum } else { Form::Plain };
            work.clone().along(digits[digit], factors[digit], form)
        };
        let pass = |digit: usize| {
            let (own, length) = ([digits[digit]], [factors[digit]]);
            if digit == 0 {
                return Pass { real, ..Pass::new([from.clone(), on_digit(0)], &own, &length) };
            }
            let mut four_step = vec![0; to.steps.len()];
            digits[..digit].iter().for_each(|&done| four_step[done] = to.steps[done].weight);
            let four_step = FourStepTwiddles {
                order: factors[..=digit].iter().product(),
                four_step,
                at: [true, false],
            };
            let target =
                if digit + 1 == factors.len() && finished { to.clone() } else { on_digit(digit) };
            Pass { four_step, ..Pass::new([on_digit(digit), target], &own, &length) }
        };
        Some((0..factors.len()).map(pass).collect())
    }

    /// Forward, times the filter, and back. The last forward pass is also the first backward one.
    fn filter(
        &mut self,
        [from, to]: [Array; 2],
        axes: &[usize],
        factors: &[usize],
        task: Task,
        filter: Filter,
    ) -> Option<Vec<Pass>> {
        let filter = filter.map(|array| array.split(axes[0], factors, false));
        let mut passes = self.forward([from, to.clone()], axes, factors, task, false)?;
        let mut turn = passes.pop()?;
        let mut back = passes.clone();
        if let Some(outermost) = back.first_mut() {
            outermost.ends[0] = to.split(axes[0], factors, true);
        }
        turn.real[1] = turn.real[0];
        turn.four_step.at[1] = turn.four_step.at[0];
        passes.push(Pass { filter: Some(filter), conjugates: [false, true], ..turn });
        passes.extend(back.into_iter().rev().map(Pass::mirrored));
        Some(passes)
    }

    fn convolve(&mut self, input: Array, output: Array, mut groups: Vec<Group>) -> Option<()> {
        let (problem, turn) = (self.problem, groups.pop()?);
        // Spectra are whole along the axes of `groups`; along those of the turn, there are none.
        let mut model = output.clone();
        for group in groups.iter().chain([&turn]) {
            for &axis in &group.axes {
                let crate::problem::Axis { length, extents, .. } = problem.axes[axis];
                model.steps[axis].extent = match group.task {
                    _ if group.axes == turn.axes => extents[0].max(extents[1]),
                    Task::Real => length / 2 + 1,
                    Task::Complex => length,
                };
            }
        }
        let fits =
            |(own, wanted): (&super::array::Step, &super::array::Step)| own.extent == wanted.extent;
        let is_roomy =
            output.storage != Storage::Reals && output.steps.iter().zip(&model.steps).all(fits);
        let middle =
            if is_roomy || groups.is_empty() { output.clone() } else { self.scratch(&model)? };
        let cropped = middle.clone().sized_as(&output, 0..problem.rank);

        let from = self.transform_all(input, &groups, &middle, Direction::Forward)?;
        let mut to = Self::successor(&from, &turn, &cropped);
        let (lengths, in_use) = (self.lengths(&turn.axes), self.scratch_used);
        let (axis, length) = (turn.axes[0], lengths[0]);
        let ends = [from, to.clone()].map(|end| end.along(axis, length, Form::Plain));
        let across = ends.each_ref().map(|end| end.across(&turn.axes, problem.precision.bytes()));
        let factors = match turn.axes.len() {
            1 => self.router.factors(length, turn.task, true, across)?.0,
            _ => vec![length],
        };
        let filter_steps = problem.axes.iter().map(|axis| (axis.length, axis.strides[2]));
        let form = if turn.task == Task::Real { Form::HalfSpectrum } else { Form::Plain };
        let filter =
            Array::new(Home::Filter, Storage::Interleaved, filter_steps).along(axis, length, form);
        let passes = self.filter(ends, &turn.axes, &factors, turn.task, Filter::Given(filter))?;
        self.passes.extend(passes);
        self.scratch_used = in_use;

        for (index, group) in groups.iter().enumerate().rev() {
            let into = if index == 0 { &output } else { &cropped };
            to = self.transform_all(to, std::slice::from_ref(group), into, Direction::Backward)?;
        }
        Some(())
    }
}
