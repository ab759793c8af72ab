//! What the tests share. Every rank makes the same whole arrays, and judges its own block.

use mpi::topology::SimpleCommunicator;
use mpi::traits::*;
use ndarray::{Array, ArrayRef, Dim, Dimension, IntoDimension, Zip};
use num_complex::Complex;
use omnimath::distributed::{Block, Group, mpi};
use omnimath::{Device, Error, Queue, Restrictions, Result, Scalar};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use std::fmt::Debug;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

pub struct World {
    pub communicator: SimpleCommunicator,
    pub group: Group,
}

impl World {
    /// Each rank's value, in order.
    pub fn gathered<T: Equivalence + Clone>(&self, own: T) -> Vec<T> {
        let mut all = vec![own.clone(); self.group.size()];
        self.communicator.all_gather_into(&own, &mut all[..]);
        all
    }

    #[track_caller]
    pub fn assert_same_on_all(&self, value: impl Debug) {
        let digest = BuildHasherDefault::<DefaultHasher>::new().hash_one(format!("{value:?}"));
        let is_same = self.gathered(digest).iter().all(|&other| other == digest);
        assert!(is_same, "the ranks differ; rank {} has {value:?}", self.group.rank());
    }

    /// The call's error, which must be the same on all ranks.
    #[track_caller]
    pub fn shared_error<V>(&self, outcome: Result<V>) -> Error {
        let error = outcome.err().expect("the call must fail on every rank");
        self.assert_same_on_all(&error);
        error
    }

    pub fn on(&self, device: Device) -> Result<Group> {
        Group::with_queue(&self.communicator, |_| Queue::new(&device))
    }

    /// The same ranks, of which the last has a lesser device.
    pub fn with_last_restricted(&self, limits: Restrictions) -> Result<Group> {
        let device = self.group.queue().device();
        self.on(if self.is_last() { device.restricted(limits)? } else { device.clone() })
    }

    pub fn is_last(&self) -> bool {
        self.group.rank() + 1 == self.group.size()
    }
}

/// Parts within ±1, the same on every rank.
pub fn noise<T: Scalar, S: IntoDimension>(seed: u64, shape: S) -> Array<T, S::Dim> {
    let mut rng = StdRng::seed_from_u64(seed);
    let mut part = || rng.random_range(-1.0..1.0);
    Array::from_shape_simple_fn(shape, || T::from_c64(Complex::new(part(), part())))
}

pub fn part_of<T: Clone, const N: usize>(
    whole: &ArrayRef<T, Dim<[usize; N]>>,
    block: &Block<N>,
) -> Array<T, Dim<[usize; N]>>
where
    Dim<[usize; N]>: Dimension,
{
    assert_eq!(whole.shape(), block.whole);
    let part = whole.slice_each_axis(|axis| block.ranges[axis.axis.0].clone().into());
    part.as_standard_layout().into_owned()
}

pub fn epsilon<T: Scalar>() -> f64 {
    if size_of::<T::Real>() == 4 { f32::EPSILON.into() } else { f64::EPSILON }
}

pub fn distances<T: Scalar, D: Dimension>(a: &ArrayRef<T, D>, b: &ArrayRef<T, D>) -> Array<f64, D> {
    Zip::from(a).and(b).map_collect(|a, b| (a.to_c64() - b.to_c64()).norm())
}
