//! How one work-group does its part of a pass: the constants of `pass.c`.

use super::banks;
use super::methods::Method;
use super::pass::Pass;
use super::routes::{Router, Task};
use crate::factors::prime_factors;
use omnimath_kernels::tuning::fft as tuning;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Digit {
    pub extent: usize,
    /// In slots of local memory.
    pub pitch: usize,
    /// Of the tile. One past the last stands for its lines.
    pub axis: usize,
    /// In points along the axis, in natural and in reversed order.
    pub weights: [usize; 2],
}

/// As in `pass.c`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StageKind {
    Fill,
    Forward,
    Filter,
    Mirror,
    Backward,
    Drain,
}

#[derive(Clone, Debug)]
pub(crate) struct Stage {
    pub kind: StageKind,
    /// That of its butterflies, if it has any.
    pub digit: Option<usize>,
    pub lines_first: bool,
    /// The digits that its work-items run through, the fastest first.
    pub order: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Tile {
    pub method: Method,
    /// Complex points along each axis.
    pub lengths: Vec<usize>,
    /// Points along the first axis that the butterflies see.
    pub width: usize,
    pub lines: usize,
    /// In the order of local memory, the densest first.
    pub digits: Vec<Digit>,
    pub stages: Vec<Stage>,
    pub slots: usize,
    pub group_size: usize,
    pub occupancy: usize,
}

impl Tile {
    pub(super) fn new(pass: &Pass, router: &mut Router) -> Option<Self> {
        let (real_bytes, pairs) = (router.precision.bytes(), pass.pairs());
        let task = if pass.real.contains(&true) { Task::Real } else { Task::Complex };
        let across = pass.across(real_bytes);
        let choice = router.tile(&pass.lengths, task, pass.filter.is_some(), across)?;
        let mut lengths = pass.lengths.clone();
        lengths[0] /= if pairs.contains(&true) { 2 } else { 1 };

        let widths = [choice.way.width].into_iter().chain(lengths[1..].iter().copied());
        let radices: Vec<_> = widths.map(|width| router.methods.radices(width)).collect();
        let mut tile = Self {
            method: choice.way.method,
            lengths,
            width: choice.way.width,
            lines: choice.lines,
            digits: Vec::new(),
            stages: Vec::new(),
            slots: 0,
            group_size: 0,
            occupancy: 0,
        };
        tile.share_out(router, &radices.concat(), across.iter().any(Option::is_some));
        let lines_first = across.map(|side| side.is_some());
        tile.lay_digits(&radices, lines_first[0]);
        let filter =
            pass.filter.as_ref().map(|filter| filter.array().across(&pass.axes, real_bytes));
        let filter_lines_first = filter.map(|side| side.is_some());
        tile.lay_stages(lines_first, filter_lines_first, pairs, router.point_bytes());
        if tile.stages.len() > 1 {
            let room = router.machine.local_bytes / tile.occupancy / router.point_bytes();
            banks::pad(&mut tile, tuning::BANK_ROW_BYTES / router.point_bytes(), room);
        }
        Some(tile)
    }

    pub fn points(&self) -> usize {
        self.lines * self.width * self.lengths[1..].iter().product::<usize>()
    }

    pub fn line_digit(&self) -> usize {
        let is_lines = |digit: &Digit| digit.axis == self.lengths.len();
        self.digits.iter().position(is_lines).expect("lines have a digit")
    }

    /// Where Rader's method keeps the first point of the first line: just past the others.
    pub fn spare_slot(&self) -> usize {
        let top = self.digits.iter().rfind(|digit| digit.axis == 0).expect("an axis has a digit");
        top.pitch * top.extent
    }

    /// The slot of point `index` of the first line, in natural order.
    pub fn slot_of(&self, index: usize) -> usize {
        let own = self.digits.iter().filter(|digit| digit.axis == 0);
        own.map(|digit| index / digit.weights[0] % digit.extent * digit.pitch).sum()
    }

    /// Chooses the lines and the group size that keep the most work-items of a compute unit busy.
    fn share_out(&mut self, router: &Router, radices: &[usize], is_across: bool) {
        let (machine, point_bytes) = (router.machine, router.point_bytes());
        let line_points = self.points() / self.lines;
        let is_dear =
            |&radix: &usize| radix >= tuning::DEAR_PRIME && prime_factors(radix).len() == 1;
        let round_penalty =
            tuning::round_penalty(self.method != Method::Direct || radices.iter().any(is_dear));
        let spare = usize::from(self.method == Method::Rader);
        let capacity =
            tuning::resident_work_items(radices.iter().max().unwrap_or(&1) * point_bytes);
        let score = |lines: usize, group_size: usize| {
            let points = lines * line_points;
            let rounds = |radix: &usize| (points / radix).div_ceil(group_size);
            let slots: usize = radices.iter().map(|radix| rounds(radix) * group_size * radix).sum();
            let tiles =
                router.resident_tiles(points + spare * lines).min(capacity / group_size).min(16);
            let busy = (points * radices.len()) as f64 / slots as f64;
            let occupancy = (tiles * group_size) as f64 / capacity as f64;
            // More groups hide each other's barriers, but each takes time to start.
            let overheads = 0.15 / tiles.max(1) as f64
                + 256.0 / (points * point_bytes) as f64
                + round_penalty * radices.iter().map(rounds).max().unwrap_or(1) as f64;
            (busy * occupancy.sqrt() / (1.0 + overheads), tiles)
        };
        let most_lines = (tuning::TILE_BYTES / (line_points * point_bytes)).max(self.lines);
        let lines = (self.lines..=most_lines).filter(|lines| !is_across || lines.is_power_of_two());
        let smallest = machine.sub_group_size.max(64).min(machine.max_group_size);
        let sizes =
            (smallest..=machine.max_group_size.min(capacity)).step_by(machine.sub_group_size);
        let options = lines
            .flat_map(|lines| sizes.clone().map(move |size| (score(lines, size), lines, size)));
        let best = options.max_by(|a, b| a.0.0.total_cmp(&b.0.0)).expect("the least lines fit");
        ((_, self.occupancy), self.lines, self.group_size) = best;
    }

    fn lay_digits(&mut self, radices: &[Vec<usize>], lines_first: bool) {
        for (axis, radices) in radices.iter().enumerate() {
            self.digits.extend(radices.iter().enumerate().rev().map(|(stage, &extent)| {
                let weights = [&radices[stage + 1..], &radices[..stage]];
                Digit {
                    extent,
                    pitch: 0,
                    axis,
                    weights: weights.map(|radices| radices.iter().product()),
                }
            }));
        }
        let lines = Digit { extent: self.lines, pitch: 0, axis: radices.len(), weights: [1; 2] };
        self.digits.insert(if lines_first { 0 } else { self.digits.len() }, lines);
    }

    /// A stage whose work-items follow an array in global memory, in natural or `reversed` order.
    fn stage(
        &self,
        kind: StageKind,
        digit: Option<usize>,
        lines_first: bool,
        reversed: bool,
    ) -> Stage {
        let mut order: Vec<_> =
            (0..self.digits.len()).filter(|&other| Some(other) != digit).collect();
        order.sort_by_key(|&other| {
            let Digit { axis, weights, .. } = self.digits[other];
            (!(lines_first && axis == self.lengths.len()), axis, weights[usize::from(reversed)])
        });
        Stage { kind, digit, lines_first, order }
    }

    /// The digits in the order of their forward stages. The last axis goes first and last, so that
    /// work-items there run along whole rows.
    fn forward_order(&self) -> Vec<usize> {
        let last_axis = self.lengths.len() - 1;
        let mut order: Vec<_> =
            (0..self.digits.len()).rev().filter(|&digit| digit != self.line_digit()).collect();
        let own = order.iter().filter(|&&digit| self.digits[digit].axis == last_axis).count();
        if own > 1 {
            order[own - 1..].rotate_left(1);
        }
        order
    }

    fn lay_stages(
        &mut self,
        lines_first: [bool; 2],
        filter_lines_first: Option<bool>,
        pairs: [bool; 2],
        point_bytes: usize,
    ) {
        let order = self.forward_order();
        let (first, last) = (order[0], order[order.len() - 1]);
        let convolves = filter_lines_first.is_some() || self.method != Method::Direct;
        let filter_lines_first = filter_lines_first.unwrap_or(lines_first[0]);
        let local = |kind, digit: &usize| self.stage(kind, Some(*digit), lines_first[0], false);
        let mut stages: Vec<_> =
            order.iter().map(|digit| local(StageKind::Forward, digit)).collect();
        let backward = order.iter().rev().map(|digit| local(StageKind::Backward, digit));
        if pairs == [true; 2] {
            stages.push(self.stage(StageKind::Mirror, None, filter_lines_first, true));
            stages.extend(backward);
        } else if convolves {
            stages.pop();
            stages.push(self.stage(StageKind::Filter, Some(last), filter_lines_first, true));
            stages.extend(backward.skip(1));
        }

        // The bytes that neighbouring work-items reach together when they run a digit's butterflies.
        let run = |digit: usize| {
            let Digit { axis, extent, .. } = self.digits[digit];
            point_bytes * self.width / if axis == 0 { extent } else { 1 }
        };
        let is_tiny = self.points() / self.lines * point_bytes < tuning::SECTOR_BYTES;
        let is_rader = self.method == Method::Rader;
        if is_rader || !(lines_first[0] || is_tiny || run(first) >= tuning::SECTOR_BYTES) {
            stages.insert(0, self.stage(StageKind::Fill, None, lines_first[0], false));
        }
        // A store of part of a sector costs as much as one of all of it.
        let final_digit = if convolves { first } else { last };
        let stores_well = run(final_digit) >= 2 * tuning::SECTOR_BYTES
            || run(final_digit).is_multiple_of(tuning::SECTOR_BYTES);
        if is_rader || pairs == [true, false] || !(lines_first[1] || is_tiny || stores_well) {
            stages.push(self.stage(StageKind::Drain, None, lines_first[1], !convolves));
        } else if let Some(Stage { kind, .. }) = stages.pop() {
            stages.push(self.stage(kind, Some(final_digit), lines_first[1], !convolves));
        }
        self.stages = stages;
    }
}
