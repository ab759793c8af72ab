//! The CPU reference.

use crate::distribution::Sampler;
use crate::elementary::Sample;
use crate::philox::{Run, block};
use ndarray::{ArrayViewD, ArrayViewMutD};
use omnimath_backends::routine::PARALLEL_ELEMENTS;
use rayon::prelude::*;

/// Pairs of samples that are made at a time.
const PAIRS: usize = 128;

/// Fills `output` with the run's samples from `first` on.
#[inline(always)]
fn fill<T: Sample>(sampler: &impl Sampler<T>, run: &Run, mut first: usize, mut output: &mut [T]) {
    let width = size_of::<T>() / size_of::<u32>();
    let mut blocks = [[0; 4]; PAIRS + 1];
    let mut pairs = [[T::zero(); 2]; PAIRS];
    while !output.is_empty() {
        let (skip, word) =
            (first % 2, run.phase as u128 + (first - first % 2) as u128 * width as u128);
        let count = output.len().min(2 * PAIRS - skip);
        let pairs = &mut pairs[..(skip + count).div_ceil(2)];
        for (index, words) in blocks[..=(pairs.len() * width).div_ceil(2)].iter_mut().enumerate() {
            *words = block(run.key, run.counter.wrapping_add(word / 4 + index as u128));
        }
        let words = &blocks.as_flattened()[(word % 4) as usize..];
        for (pair, words) in pairs.iter_mut().zip(words.chunks_exact(2 * width)) {
            let joined =
                |words: &[u32]| words.iter().fold(0, |bits, &word| bits << 32 | u64::from(word));
            *pair = sampler.sample([joined(&words[..width]), joined(&words[width..])]);
        }
        let (filled, rest) = output.split_at_mut(count);
        filled.copy_from_slice(&pairs.as_flattened()[skip..skip + count]);
        (first, output) = (first + count, rest);
    }
}

fn fill_in_parallel<T: Sample>(sampler: &impl Sampler<T>, run: &Run, output: &mut [T]) {
    output.par_chunks_mut(PARALLEL_ELEMENTS).enumerate().for_each(|(index, chunk)| {
        // Compiled for the processor at hand, a fused multiply-add is an instruction, not a call.
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || fill(sampler, run, run.skip + index * PARALLEL_ELEMENTS, chunk),
        );
    });
}

pub(crate) fn generate<T: Sample>(
    sampler: &impl Sampler<T>,
    run: &Run,
    mut output: ArrayViewMutD<T>,
) {
    if let Some(output) = output.as_slice_mut() {
        return fill_in_parallel(sampler, run, output);
    }
    let mut row_major = vec![T::zero(); output.len()];
    fill_in_parallel(sampler, run, &mut row_major);
    let samples = ArrayViewD::from_shape(output.raw_dim(), &row_major).expect("the lengths agree");
    output.assign(&samples);
}
