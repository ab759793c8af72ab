//! Ranks, each with a queue.

use super::Block;
use super::agreement::{expect_running, expect_thread_support};
use super::ranks::Ranks;
use crate::{Device, Error, Queue, Result};
use mpi::traits::Communicator;
use ndarray::Axis;
use std::fmt;

/// The ranks of a communicator, each with a queue on its device. Clones are the same group.
///
/// It sends on a duplicate of the communicator, so its messages never meet the program's own.
#[derive(Clone)]
pub struct Group {
    pub(super) ranks: Ranks,
    queue: Queue,
    /// The least of any rank's device, so that all cut their work alike.
    pub(super) workspace_bytes: usize,
}

/// Deals the devices that are like the best one out to a node's ranks.
fn device_for(place_on_node: usize) -> Result<Device> {
    let best = Device::best()?;
    if std::env::var("OMNIMATH_DEVICE").is_ok_and(|name| name.contains(':')) {
        return Ok(best);
    }
    let sort = |device: &Device| (device.info().kind, device.info().platform.clone());
    let devices = best.info().backend.devices()?;
    let alike: Vec<_> = devices.iter().filter(|device| sort(device) == sort(&best)).collect();
    Ok(alike[place_on_node % alike.len()].clone())
}

impl Group {
    /// Gives each rank of a node the next device of the sort that [`Device::best`] finds. Ranks share
    /// devices if there are too few, and all take the one that `OMNIMATH_DEVICE` names with an index.
    pub fn new(communicator: &impl Communicator) -> Result<Self> {
        Self::open("Group::new", communicator, |place| Queue::new(&device_for(place)?))
    }

    /// With the queue that `choose` makes from this rank's place among those on its node. The ranks'
    /// devices may be of any mix of backends.
    pub fn with_queue(
        communicator: &impl Communicator,
        choose: impl FnOnce(usize) -> Result<Queue>,
    ) -> Result<Self> {
        Self::open("Group::with_queue", communicator, choose)
    }

    fn open(
        routine: &'static str,
        communicator: &impl Communicator,
        choose: impl FnOnce(usize) -> Result<Queue>,
    ) -> Result<Self> {
        expect_running(routine)?;
        expect_thread_support(routine)?;
        if communicator.test_inter() {
            return Err(Error::invalid(routine, "communicator", "it joins two groups; merge it"));
        }
        let ranks = Ranks::new(communicator.duplicate());
        let queue = ranks.settle("Group", choose(ranks.place_on_node()))?;
        let own_bytes = queue.device().info().workspace_bytes.try_into().unwrap_or(i64::MAX);
        let workspace_bytes = ranks.least([own_bytes])[0] as usize;
        Ok(Self { ranks: ranks.with_pieces_up_to(workspace_bytes), queue, workspace_bytes })
    }

    /// This process's rank.
    pub fn rank(&self) -> usize {
        self.ranks.own
    }

    /// The number of ranks.
    pub fn size(&self) -> usize {
        self.ranks.count
    }

    /// This rank's queue.
    pub fn queue(&self) -> &Queue {
        &self.queue
    }

    /// This rank's part of an array of shape `whole` that is cut along `axis`. The parts follow each
    /// other in the order of the ranks, and the first ranks take one more where the cut is uneven.
    /// It sends nothing.
    pub fn slab<const N: usize>(&self, whole: [usize; N], axis: Axis) -> Result<Block<N>> {
        if axis.0 >= N {
            let reason = format!("there is no axis {} in shape {whole:?}", axis.0);
            return Err(Error::invalid("Group::slab", "axis", reason));
        }
        Ok(Block::all_of(whole).cut(axis.0, self.rank(), self.size()))
    }

    /// Each rank's own value, if all have one. Else the error of the first rank that failed, on all.
    ///
    /// Pass what may fail on one rank alone through it, such as an allocation. A rank that returned
    /// early by itself would leave the others waiting in their next call.
    pub fn all_ok<V>(&self, outcome: Result<V>) -> Result<V> {
        self.ranks.settle("Group::all_ok", outcome)
    }
}

impl fmt::Debug for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Group(rank {} of {}, {})", self.rank(), self.size(), self.queue.device())
    }
}
