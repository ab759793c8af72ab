//! What turns draws into samples, on a device and on the host.

use crate::draws::{Draws, Substream};
use crate::table::Table;
use omnimath_kernels::{Operation, Precision};
use std::ops::Range;

/// The most draws that a sample takes.
pub(crate) const MOST_DRAWS: usize = 4;

/// What a sample takes from the engine.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    /// One word, whatever it means.
    Word,
    /// So many draws of up to 32 bits.
    Narrow(usize),
    /// So many draws of up to 64 bits.
    Wide(usize),
}

impl Usage {
    pub fn draws(self) -> usize {
        match self {
            Self::Word => 1,
            Self::Narrow(draws) | Self::Wide(draws) => draws,
        }
    }
}

/// How much code a sample takes, which decides how far a kernel is unrolled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    Straight,
    /// Most samples are decided without a branch.
    Branching,
    /// Rejection with no quick form, which a quasi-random engine cannot serve.
    Retrying,
}

pub struct Description<'a> {
    pub usage: Usage,
    /// Whether two neighbouring samples share their draws.
    pub paired: bool,
    pub effort: Effort,
    pub source: &'static Operation,
    /// The `VARIATE` of that source.
    pub variate: usize,
    pub precision: Precision,
    pub guarded: bool,
    /// The fields of its `distribution`.
    pub parameters: &'a [u8],
    pub table: Option<&'a Table<u64>>,
    /// The number of samples that a call must ask for, if each has its own parameters.
    pub length: Option<usize>,
}

pub trait Sampler<T>: Sync {
    fn describe(&self) -> Description<'_>;

    /// Makes up to a [`BLOCK`](crate::draws::BLOCK) of samples, whole pairs if it is paired, from sample `first` of a call on.
    fn sample(&self, draws: &Draws, first: usize, output: &mut [T]);

    /// The distribution of just these samples, if each has its own parameters.
    fn narrowed(&self, _samples: Range<usize>) -> Option<Box<dyn Sampler<T>>> {
        None
    }
}

/// The part of a stream that one call uses.
pub(crate) struct Run {
    /// Samples at its start that an earlier call has given out.
    pub skip: usize,
    /// Its samples, with those.
    pub end: usize,
    pub draw_words: usize,
    pub sample_words: usize,
    /// The words that it uses up, and those of a pair that it leaves open.
    pub spent: u64,
    pub open_pair: usize,
    pub substream: Substream,
}
