//! Which passes an axis takes: the cheapest by the costs in `tuning::fft`.

use super::methods::{Method, Methods, Way};
use omnimath_backends::{DeviceInfo, DeviceKind};
use omnimath_kernels::Precision;
use omnimath_kernels::tuning::fft as tuning;
use rustc_hash::FxHashMap;

/// What the planner knows of a device.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Machine {
    pub local_bytes: usize,
    pub max_group_size: usize,
    pub sub_group_size: usize,
    pub compute_units: usize,
    pub workspace_bytes: usize,
    pub l2_bytes: usize,
    /// Whether a launch for each part of a batch costs less than the cache saves.
    pub has_cheap_launches: bool,
}

impl From<&DeviceInfo> for Machine {
    fn from(info: &DeviceInfo) -> Self {
        Self {
            local_bytes: info.local_memory_bytes,
            max_group_size: info.max_group_size,
            sub_group_size: info.sub_group_size,
            compute_units: info.compute_units,
            workspace_bytes: info.workspace_bytes,
            l2_bytes: info.profile.l2_bytes,
            has_cheap_launches: info.kind == DeviceKind::Cpu || info.profile.has_dependent_launch,
        }
    }
}

/// For the input and the output: the size of an element if lines lie side by side there, so that
/// a tile must take several to use whole sectors.
pub(super) type Across = [Option<usize>; 2];

/// A tile's method and its fewest lines, and the trips that its pass costs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Choice {
    pub way: Way,
    pub lines: usize,
    pub cost: f64,
}

/// What a pass does along its first axis.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Task {
    Complex,
    /// Real lines, as complex ones of half their length if that is even.
    Real,
}

impl Task {
    pub fn takes_pairs(self, length: usize) -> bool {
        self == Self::Real && length.is_multiple_of(2)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Route {
    /// A pass for each of these factors of the length.
    Factors(Vec<usize>),
    /// Bluestein's method on an array in global memory, whose length has these factors.
    Chirp(Vec<usize>),
}

pub(super) struct Router {
    pub machine: Machine,
    pub precision: Precision,
    pub methods: Methods,
    /// Whether there are too few points to give every compute unit a large tile.
    is_sparse: bool,
    /// For a length, the cost of its passes as columns, and the first of their factors.
    splits: FxHashMap<usize, Option<(f64, usize)>>,
    columns: FxHashMap<usize, Option<f64>>,
}

fn cheapest<V>(options: impl IntoIterator<Item = V>, cost: impl Fn(&V) -> f64) -> Option<V> {
    options.into_iter().min_by(|a, b| cost(a).total_cmp(&cost(b)))
}

impl Router {
    pub fn new(machine: Machine, precision: Precision, points: usize) -> Self {
        Self {
            machine,
            precision,
            methods: Methods::new(precision),
            is_sparse: points < machine.compute_units * tuning::BUSY_POINTS,
            splits: FxHashMap::from_iter([(1, Some((0.0, 1)))]),
            columns: FxHashMap::default(),
        }
    }

    pub fn point_bytes(&self) -> usize {
        2 * self.precision.bytes()
    }

    /// Tiles of so many points that a compute unit holds, with room for their padding.
    pub fn resident_tiles(&self, points: usize) -> usize {
        self.machine.local_bytes / (points + points / 16 + 1).saturating_mul(self.point_bytes())
    }

    /// The cheapest of `ways` that fits, for lines that also run along the smooth lengths `others`.
    fn choose(&mut self, ways: Vec<Way>, others: &[usize], across: Across) -> Option<Choice> {
        let other_work: Option<f64> =
            others.iter().map(|&length| Some(self.methods.direct(length)?.work)).sum();
        let (other_work, other_points) = (other_work?, others.iter().product::<usize>());
        let weigh = |way: Way, lines: usize| {
            let width = way.width + usize::from(way.method == Method::Rader);
            let points = width.checked_mul(other_points)?.checked_mul(lines)?;
            let tiles = Some(self.resident_tiles(points)).filter(|&tiles| tiles > 0)?;
            let penalty = |side: Option<usize>| {
                side.map_or(1.0, |element_bytes| tuning::run_penalty(lines * element_bytes))
            };
            let traffic = (penalty(across[0]) + penalty(across[1])) / 2.0;
            let arithmetic = (way.work + other_work) / tuning::TRIP_INSTRUCTIONS;
            let idleness =
                if self.is_sparse { points as f64 / tuning::BUSY_POINTS as f64 } else { 1.0 };
            let cost = (traffic.max(arithmetic) + tuning::UNHIDDEN_SHARE * traffic.min(arithmetic))
                * tuning::crowding_penalty(tiles)
                * idleness.max(1.0);
            Some(Choice { way, lines, cost })
        };
        let options = ways.into_iter().flat_map(|way| (0..6).map(move |power| (way, 1 << power)));
        cheapest(options.filter_map(|(way, lines)| weigh(way, lines)), |choice| choice.cost)
    }

    /// One pass over `lengths`, if they fit a tile. Its cost is per point of a complex line.
    pub fn tile(
        &mut self,
        lengths: &[usize],
        task: Task,
        convolves: bool,
        across: Across,
    ) -> Option<Choice> {
        let takes_pairs = task.takes_pairs(lengths[0]);
        let length = if takes_pairs { lengths[0] / 2 } else { lengths[0] };
        if self.resident_tiles(length) == 0 {
            return None;
        }
        let mut ways = if convolves || lengths.len() > 1 {
            Vec::from_iter(self.methods.direct(length))
        } else {
            self.methods.ways(length)
        };
        for way in &mut ways {
            way.work *= if convolves { 2.0 } else { 1.0 };
            way.work += if takes_pairs { tuning::SWEEP_INSTRUCTIONS } else { 0.0 };
        }
        let share = match task {
            Task::Complex => 1.0,
            Task::Real if takes_pairs => 0.5,
            Task::Real => 0.75,
        };
        let choice = self.choose(ways, &lengths[1..], across)?;
        Some(Choice { cost: choice.cost * share, ..choice })
    }

    /// One pass down columns of `length`.
    fn column(&mut self, length: usize) -> Option<f64> {
        if let Some(&known) = self.columns.get(&length) {
            return known;
        }
        let choice = self.tile(&[length], Task::Complex, false, [Some(self.point_bytes()); 2]);
        *self.columns.entry(length).or_insert(choice.map(|choice| choice.cost))
    }

    /// Rows that are not whole sectors make every run straddle one more.
    fn misalignment(&self, row: usize) -> f64 {
        if row == 1 || (row * self.point_bytes()).is_multiple_of(tuning::SECTOR_BYTES) {
            1.0
        } else {
            1.05
        }
    }

    fn split(&mut self, length: usize, divisors: &[usize]) -> Option<(f64, usize)> {
        if let Some(&known) = self.splits.get(&length) {
            return known;
        }
        let options = divisors.iter().filter(|&&factor| length.is_multiple_of(factor));
        let best = cheapest(
            options.filter_map(|&factor| {
                let own = self.column(factor)? * self.misalignment(length / factor);
                Some((own + self.split(length / factor, divisors)?.0, factor))
            }),
            |option| option.0,
        );
        *self.splits.entry(length).or_insert(best)
    }

    /// The factors of the cheapest passes, and their cost.
    pub fn factors(
        &mut self,
        length: usize,
        task: Task,
        convolves: bool,
        across: Across,
    ) -> Option<(Vec<usize>, f64)> {
        let whole = self.tile(&[length], task, convolves, across).map(|choice| choice.cost);
        let later_share = if task == Task::Real { 0.5 } else { 1.0 };
        if let Some(cost) = whole.filter(|&cost| cost <= 2.0 * later_share) {
            return Some((vec![length], cost));
        }
        let longest = (length / 2).min(2 * self.machine.local_bytes / self.point_bytes());
        let divisors: Vec<_> = (2..=longest).filter(|&d| length.is_multiple_of(d)).collect();
        let element_bytes = self.point_bytes() / if task == Task::Real { 2 } else { 1 };
        let first_across = [across[0].or(Some(element_bytes)), across[1]];
        let options = divisors.iter().filter_map(|&first| {
            let own = self.tile(&[first], task, false, first_across)?.cost;
            let cost = own * self.misalignment(length / first) * self.misalignment(first)
                + later_share * self.split(length / first, &divisors)?.0;
            // All passes but the last are made twice.
            Some((if convolves { 2.0 * cost - later_share } else { cost }, first))
        });
        let options: Vec<_> = whole.map(|cost| (cost, length)).into_iter().chain(options).collect();
        let (cost, first) = cheapest(options, |option| option.0)?;
        let (mut factors, mut rest) = (vec![first], length / first);
        while rest > 1 {
            factors.push(self.split(rest, &divisors)?.1);
            rest /= factors[factors.len() - 1];
        }
        Some((factors, cost))
    }

    /// `None` only if local memory holds next to nothing.
    pub fn route(&mut self, length: usize, task: Task, across: Across) -> Option<(Route, f64)> {
        let direct = self.factors(length, task, false, across);
        let direct = direct.map(|(factors, cost)| (Route::Factors(factors), cost));
        // A chirp moves twice the points, in three passes or more.
        if direct.as_ref().is_some_and(|(_, cost)| *cost <= 5.0) || length == 1 {
            return direct;
        }
        let padded = self.methods.fast_length(2 * length - 2);
        let chirp = self.factors(padded, Task::Complex, true, across);
        let chirp = chirp
            .map(|(factors, cost)| (Route::Chirp(factors), cost * padded as f64 / length as f64));
        cheapest(direct.into_iter().chain(chirp), |option| option.1)
    }
}
