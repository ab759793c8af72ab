//! Runs the items of a group in as few batches as it can.

use super::{Job, Run};
use crate::form::OutputMatrix;
use omnimath_backends::routine::{Call, Stack};
use omnimath_backends::{Element, Result, Scalar};
use omnimath_kernels::tuning::{FEWEST_STACKED, LARGEST_STACKED_BYTES, LONGEST_STACKED};

impl<K: Copy + PartialEq, S: Scalar, A: Element, C: Element, const N: usize> Job<'_, K, S, A, C, N>
where
    for<'b> Job<'b, K, S, A, C, N>: Run,
{
    /// Runs jobs of one item each, once all have passed their checks. Neighbours that are alike run
    /// as one batch: where they are, if they are evenly spaced, and otherwise in a copy if they are small.
    pub fn run_all(call: Call, jobs: impl Iterator<Item = Result<Self>>) -> Result<()> {
        let mut batches: Vec<Self> = Vec::with_capacity(jobs.size_hint().0.min(1 << 12));
        for (index, job) in jobs.enumerate() {
            let job = job.map_err(|error| error.in_item(index))?.into_batch();
            let apart = match batches.last_mut() {
                Some(batch) => batch.absorb(job),
                None => Some(job),
            };
            batches.extend(apart);
        }
        for alike in batches.chunk_by_mut(|a, b| !call.is_cpu() && a.stacks_with(b)) {
            let largest = alike.iter().map(Self::bytes).fold(1, usize::max);
            for some in alike.chunks_mut((call.info().workspace_bytes / largest).max(1)) {
                match some.len() {
                    FEWEST_STACKED.. => Self::run_stacked(call, some),
                    _ => some.iter_mut().try_for_each(|batch| batch.run(call)),
                }?;
            }
        }
        Ok(())
    }

    fn into_batch(self) -> Self {
        let inputs = self.inputs.map(|input| input.over(input.array.with_new_axis(0)));
        Self {
            inputs,
            output: OutputMatrix { array: self.output.array.with_new_axis(0), ..self.output },
            ..self
        }
    }

    fn is_like(&self, other: &Self) -> bool {
        self.kind == other.kind
            && self.alpha_beta == other.alpha_beta
            && self.output.form == other.output.form
            && self.inputs.iter().zip(&other.inputs).all(|(own, other)| own.form == other.form)
    }

    /// Makes `next` the next item of this batch if it can be, and otherwise gives it back.
    fn absorb(&mut self, mut next: Self) -> Option<Self> {
        let longer: [_; N] =
            std::array::from_fn(|i| self.inputs[i].array.followed_by(&next.inputs[i].array));
        if longer.iter().any(Option::is_none) || !self.is_like(&next) {
            return Some(next);
        }
        if let Err(output) = self.output.array.append(next.output.array) {
            next.output.array = output;
            return Some(next);
        }
        self.inputs
            .iter_mut()
            .zip(longer.into_iter().flatten())
            .for_each(|(input, longer)| input.array = longer);
        None
    }

    fn bytes(&self) -> usize {
        let inputs = self.inputs.iter().map(|input| input.array.layout().len());
        let read = inputs.fold(0, usize::saturating_add).saturating_mul(size_of::<A>());
        read.saturating_add(self.output.array.len() * size_of::<C>())
    }

    /// Whether a launch of its own would cost more than copies of it.
    fn is_slight(&self) -> bool {
        let has_elements = !self.output.array.is_empty()
            && self.inputs.iter().all(|input| !input.array.layout().is_empty());
        has_elements
            && self.output.array.shape()[0] <= LONGEST_STACKED
            && self.bytes() <= LARGEST_STACKED_BYTES
    }

    fn stacks_with(&self, other: &Self) -> bool {
        let homes = |job: &Self| {
            let inputs = job.inputs.each_ref().map(|input| input.array.is_on_host());
            (inputs, job.output.array.shared().is_on_host())
        };
        self.is_like(other) && self.is_slight() && other.is_slight() && homes(self) == homes(other)
    }

    fn run_stacked(call: Call, batches: &mut [Self]) -> Result<()> {
        let (first, mut inputs) = (&batches[0], Vec::new());
        for input in 0..N {
            let parts: Vec<_> = batches.iter().map(|batch| batch.inputs[input].array).collect();
            inputs.push(Stack::like(call, &parts)?);
            inputs[input].take(call, &parts)?;
        }
        let parts: Vec<_> = batches.iter().map(|batch| batch.output.array.shared()).collect();
        let mut output = Stack::like(call, &parts)?;
        if !first.overwrites() {
            output.take(call, &parts)?;
        }
        let mut whole = Job {
            kind: first.kind,
            alpha_beta: first.alpha_beta,
            inputs: std::array::from_fn(|input| first.inputs[input].over(inputs[input].operand())),
            output: first.output.over(output.operand_mut()),
        };
        whole.run(call)?;
        let mut parts: Vec<_> = batches.iter_mut().map(|batch| batch.output.array.lent()).collect();
        output.give(call, &mut parts)
    }
}
