//! Moments and extremes of observations that lie on many ranks.

use super::Group;
use super::agreement::terms;
use super::collective::Collective;
use crate::stats::{Accumulator, Observations, Over};
use crate::{Real, Result};
use std::any::type_name;

/// Merges up a binary tree, in an order that only the number of ranks decides. Rank 0's result
/// then goes to all.
fn merged<T: Real>(
    collective: &Collective,
    argument: &'static str,
    mut total: Accumulator<T>,
) -> Result<Accumulator<T>> {
    let (call, ranks) = (collective.call, collective.ranks);
    let received = |words: Vec<u64>| {
        let reason = "the ranks run different versions of this library";
        Accumulator::from_words(&words).ok_or_else(|| call.invalid("group", reason))
    };
    let mut outcome = Ok(());
    for gap in (0..usize::BITS).map(|level| 1 << level).take_while(|&gap| gap < ranks.count) {
        if ranks.own & gap != 0 {
            ranks.send_vec(ranks.own - gap, &total.to_words());
            break;
        }
        let peer = ranks.own + gap;
        if peer < ranks.count {
            let other = received(ranks.receive_vec(peer));
            let refused = |error| call.invalid(argument, format!("from rank {peer} on: {error}"));
            outcome = outcome.and_then(|()| total.merge(&other?).map_err(refused));
        }
    }
    let total = received(ranks.broadcast_vec(0, total.to_words()));
    collective.settle(outcome.and(total))
}

/// The moments and extremes of all ranks' observations, with the same bits on every rank.
///
/// `x` is this rank's part, as [`Accumulator::add`] takes it. It may be empty, and has the same
/// variables on every rank.
///
/// ```
/// # use omnimath::distributed::{self, Group, mpi};
/// # use omnimath::stats::{Estimate, Over};
/// # let universe = mpi::initialize_with_threading(mpi::Threading::Funneled).unwrap().0;
/// # let group = Group::new(&universe.world())?;
/// let totals = distributed::accumulate(&group, [group.rank() as f32], Over::All)?;
/// assert_eq!(totals.estimate(Estimate::Max)?[[]], group.size() as f32 - 1.0);
/// # Ok::<(), omnimath::Error>(())
/// ```
pub fn accumulate<K, T: Real>(
    group: &Group,
    x: impl Observations<K, T>,
    over: impl Into<Over>,
) -> Result<Accumulator<T>> {
    let (collective, over) = (Collective::new(group, "distributed::accumulate"), over.into());
    let own = collective.open(|| {
        let mut own = Accumulator::new();
        own.add(group.queue(), x, over)?;
        Ok((own, terms!["T": type_name::<T>(), "over": over]))
    })?;
    merged(&collective, "x", own)
}

/// All ranks' accumulators as one, with the same bits on every rank. It is [`accumulate`] for
/// observations that come in chunks.
pub fn merge<T: Real>(group: &Group, own: &Accumulator<T>) -> Result<Accumulator<T>> {
    let collective = Collective::new(group, "distributed::merge");
    collective.open(|| Ok(((), terms!["T": type_name::<T>()])))?;
    merged(&collective, "own", own.clone())
}
