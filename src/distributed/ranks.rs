//! Messages of any length between the ranks of a communicator.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use mpi::collective::SystemOperation;
use mpi::topology::{Color, Process, SimpleCommunicator};
use mpi::traits::*;
use std::rc::Rc;

/// A communicator that only this library uses.
#[derive(Clone)]
pub(super) struct Ranks {
    communicator: Rc<SimpleCommunicator>,
    pub own: usize,
    pub count: usize,
    /// Messages go in pieces of this size, since MPI counts in 32 bits.
    piece_bytes: usize,
}

impl Ranks {
    pub fn new(communicator: SimpleCommunicator) -> Self {
        let (own, count) = (communicator.rank() as usize, communicator.size() as usize);
        let piece_bytes = mpi::Count::MAX as usize;
        Self { communicator: Rc::new(communicator), own, count, piece_bytes }
    }

    /// Every rank must give the same size.
    pub fn with_pieces_up_to(mut self, bytes: usize) -> Self {
        self.piece_bytes = bytes.clamp(1, self.piece_bytes);
        self
    }

    /// Those that give the same `label`, in the same order.
    pub fn labelled(&self, label: usize) -> Self {
        let alike = self.communicator.split_by_color(Color::with_value(label as i32));
        Self::new(alike.expect("the colour is defined")).with_pieces_up_to(self.piece_bytes)
    }

    /// This rank's place among those on its node.
    pub fn place_on_node(&self) -> usize {
        self.communicator.split_shared(0).rank() as usize
    }

    fn process(&self, rank: usize) -> Process<'_> {
        self.communicator.process_at_rank(rank as mpi::Rank)
    }

    /// The least of each value over all ranks.
    pub fn least<const N: usize>(&self, values: [i64; N]) -> [i64; N] {
        let mut least = values;
        self.communicator.all_reduce_into(&values[..], &mut least[..], SystemOperation::min());
        least
    }

    /// Every rank's `data` must be as long.
    pub fn broadcast<T: Pod>(&self, root: usize, data: &mut [T]) {
        let pieces = cast_slice_mut::<T, u8>(data).chunks_mut(self.piece_bytes);
        pieces.for_each(|piece| self.process(root).broadcast_into(piece));
    }

    /// The root's `data`, of any length.
    pub fn broadcast_vec<T: Pod>(&self, root: usize, mut data: Vec<T>) -> Vec<T> {
        let mut length = [data.len()];
        self.broadcast(root, &mut length);
        data.resize(length[0], T::zeroed());
        self.broadcast(root, &mut data);
        data
    }

    /// Sends and receives at once. Each message names its peer, who must expect one as long.
    pub fn exchange<'a, T: Pod>(
        &self,
        sends: impl IntoIterator<Item = (usize, &'a [T])>,
        receives: impl IntoIterator<Item = (usize, &'a mut [T])>,
    ) {
        mpi::request::scope(|scope| {
            let mut requests = Vec::new();
            for (peer, data) in receives {
                let pieces = cast_slice_mut::<T, u8>(data).chunks_mut(self.piece_bytes);
                let peer = self.process(peer);
                requests.extend(pieces.map(|piece| peer.immediate_receive_into(scope, piece)));
            }
            for (peer, data) in sends {
                let pieces = cast_slice::<T, u8>(data).chunks(self.piece_bytes);
                let peer = self.process(peer);
                requests.extend(pieces.map(|piece| peer.immediate_send(scope, piece)));
            }
            requests.into_iter().for_each(|request| request.wait_without_status());
        });
    }

    /// For the peer's [`receive_vec`](Self::receive_vec).
    pub fn send_vec<T: Pod>(&self, peer: usize, data: &[T]) {
        self.exchange([(peer, &[data.len()][..])], []);
        self.exchange([(peer, data)], []);
    }

    pub fn receive_vec<T: Pod>(&self, peer: usize) -> Vec<T> {
        let mut length = [0];
        self.exchange([], [(peer, &mut length[..])]);
        let mut data = vec![T::zeroed(); length[0]];
        self.exchange([], [(peer, &mut data[..])]);
        data
    }
}

impl Drop for Ranks {
    fn drop(&mut self) {
        // Freeing a communicator after MPI has ended would abort the program.
        if mpi::is_finalized() {
            std::mem::forget(self.communicator.clone());
        }
    }
}
