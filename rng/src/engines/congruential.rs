//! Engines with a small state that steps by a linear map, so that any number of steps is one leap.

use super::bits_downwards;
use crate::device::{EngineSource, Exposed, FillLaunch};
use crate::draws::{Lattice, joined};
use crate::stream::{Core, Deterministic, PseudoRandom};
use crate::table::shared_table;
use bytemuck::Pod;
use omnimath_backends::Result;
use omnimath_backends::routine::{Call, Constant};
use omnimath_kernels::Operation;
use omnimath_kernels::families::rng::CONGRUENTIAL_FILL;
use omnimath_kernels::tuning::rng::{RUN_GROUP_SIZE, RUN_GROUPS_PER_UNIT, RUN_WORDS, run_words};

/// A state, laid out as its kernel's `engine_state`.
pub trait Step: Pod + Send + Sync {
    const NAME: &'static str;
    const LATTICE: Lattice;
    const SOURCE: &'static Operation;

    /// The map of some steps, laid out as its kernel's.
    type Leap: Pod + Send + Sync;
    const STAY: Self::Leap;

    fn one_step(&self) -> Self::Leap;
    fn compose(first: &Self::Leap, second: &Self::Leap) -> Self::Leap;
    fn leap(&mut self, by: &Self::Leap);
    fn next_output(&mut self) -> u64;
    fn is_valid(&self) -> bool;

    fn steps(&self, count: &[u64]) -> Self::Leap {
        let one = self.one_step();
        bits_downwards(count).fold(Self::STAY, |half, is_odd| {
            let even = Self::compose(&half, &half);
            if is_odd { Self::compose(&even, &one) } else { even }
        })
    }
}

/// Hexadecimal digits of a run's number.
const LEAP_PLACES: usize = 16;
/// The host interleaves so many runs of so many outputs, since each step waits for the one before.
const LANES: usize = 4;
const LANE_OUTPUTS: usize = 32;

#[derive(Clone)]
pub struct Congruential<S: Step> {
    state: S,
    /// Whether the lower half of the next output is spent.
    is_halfway: bool,
    /// The leap over a lane, once it has been needed.
    lane_leap: Option<S::Leap>,
}

impl<S: Step> Congruential<S> {
    const WORDS: usize = S::LATTICE.output_words();

    pub fn new(state: S) -> Self {
        Self { state, is_halfway: false, lane_leap: None }
    }

    pub fn state(&self) -> S {
        self.state
    }

    /// Entry 16p + d passes d · 16^p runs.
    fn leaps(&self, run: usize) -> Vec<u32> {
        let mut unit = self.state.steps(&[(run / Self::WORDS) as u64]);
        let mut table = Vec::new();
        for _ in 0..LEAP_PLACES {
            unit = (0..16).fold(S::STAY, |leap, _| {
                table.extend_from_slice(bytemuck::cast_slice(&[leap]));
                S::compose(&leap, &unit)
            });
        }
        table
    }

    fn expose_in_runs(
        &self,
        call: Call,
        run: usize,
        work: &mut dyn FnMut(Exposed) -> Result<()>,
    ) -> Result<()> {
        // Only a multiplier can change the step, and it comes first.
        let step = [self.state.one_step()];
        let words: &[u32] = bytemuck::cast_slice(&step);
        let multiplier = joined(words.get(1).copied().unwrap_or(0), words[0]);
        let leaps = shared_table(call, (S::NAME, [multiplier, run as u64]), || self.leaps(run))?;
        let source = EngineSource { files: S::SOURCE, phase: self.is_halfway.into(), span: run };
        work(Exposed::new(source, &self.state, Constant(leaps.start().read())))
    }

    fn fill_lanes(&mut self, words: &mut [u32]) {
        let by = *self.lane_leap.get_or_insert_with(|| self.state.steps(&[LANE_OUTPUTS as u64]));
        let mut lanes = [self.state; LANES];
        for lane in 1..LANES {
            lanes[lane] = lanes[lane - 1];
            lanes[lane].leap(&by);
        }
        let words = &mut words[..LANES * LANE_OUTPUTS * Self::WORDS];
        for step in 0..LANE_OUTPUTS {
            for (lane, state) in lanes.iter_mut().enumerate() {
                let (output, at) =
                    (state.next_output(), (lane * LANE_OUTPUTS + step) * Self::WORDS);
                let halves = [output as u32, (output >> 32) as u32];
                words[at..at + Self::WORDS].copy_from_slice(&halves[..Self::WORDS]);
            }
        }
        self.state = lanes[LANES - 1];
    }
}

impl<S: Step> Core for Congruential<S> {
    #[inline]
    fn lattice(&self) -> Lattice {
        S::LATTICE
    }

    fn fork(&self) -> Box<dyn Core> {
        Box::new(self.clone())
    }

    fn advance(&mut self, words: u64) {
        let (words, per_output) =
            (u128::from(words) + u128::from(self.is_halfway), Self::WORDS as u128);
        self.skip(&[(words / per_output) as u64]);
        self.is_halfway = words % per_output == 1;
    }

    fn fill(&mut self, words: &mut [u32]) -> Result<()> {
        let (head, rest) = words.split_at_mut(words.len().min(self.is_halfway.into()));
        head.fill_with(|| self.next_word());
        let mut tiles = rest.chunks_exact_mut(LANES * LANE_OUTPUTS * Self::WORDS);
        tiles.by_ref().for_each(|tile| self.fill_lanes(tile));
        tiles.into_remainder().fill_with(|| self.next_word());
        Ok(())
    }

    fn launch(&mut self, fill: &FillLaunch) -> Result<()> {
        let (info, batches) = (fill.call.info(), fill.batches(1));
        let run = run_words(batches.count * batches.words, info.compute_units);
        let fitting = info.local_memory_bytes / size_of::<u32>() / (run + 4);
        let group_size = info.fitting_group_size(RUN_GROUP_SIZE.min(fitting));
        let tiles = batches.count.div_ceil(group_size * run / batches.words);
        let groups = tiles.min(info.compute_units * RUN_GROUPS_PER_UNIT).next_power_of_two();
        self.expose_in_runs(fill.call, run, &mut |engine| {
            // SAFETY: the state is the engine's, and its leaps are for runs of this length.
            unsafe { fill.launch_seekable(engine, &CONGRUENTIAL_FILL, batches, group_size, groups) }
        })?;
        self.advance(fill.spent());
        Ok(())
    }

    fn expose(&self, call: Call, work: &mut dyn FnMut(Exposed) -> Result<()>) -> Result<()> {
        self.expose_in_runs(call, RUN_WORDS, work)
    }
}

impl<S: Step> Deterministic for Congruential<S> {
    const NAME: &'static str = S::NAME;

    fn skip(&mut self, outputs: &[u64]) {
        self.state.leap(&self.state.steps(outputs));
    }

    fn save(&self) -> Vec<u32> {
        [bytemuck::cast_slice(&[self.state]), &[self.is_halfway.into()][..]].concat()
    }

    fn restore(words: &[u32]) -> Option<Self> {
        let (&half, state) = words.split_last().filter(|(half, _)| **half < Self::WORDS as u32)?;
        let state = bytemuck::try_pod_read_unaligned(bytemuck::cast_slice(state)).ok();
        Some(Self { is_halfway: half == 1, ..Self::new(state.filter(S::is_valid)?) })
    }
}

impl<S: Step> PseudoRandom for Congruential<S> {
    #[inline]
    fn next_word(&mut self) -> u32 {
        let mut state = self.state;
        let word = (state.next_output() >> (32 * u32::from(self.is_halfway))) as u32;
        self.is_halfway = Self::WORDS == 2 && !self.is_halfway;
        if !self.is_halfway {
            self.state = state;
        }
        word
    }
}
