//! Devices, and the blocks that ranks are given.

use crate::harness::World;
use mpi::topology::Color;
use mpi::traits::*;
use ndarray::{Array2, Axis, s};
use omnimath::distributed::{self, Block, Grid, Group, mpi};
use omnimath::stats::{Estimate, Over};
use omnimath::{Device, Result};
use std::collections::BTreeSet;

pub fn ranks_spread_over_the_devices(world: &World) -> Result<()> {
    let (best, own) = (Device::best()?, world.group.queue().device().info());
    let sort = |device: &Device| (device.info().kind, device.info().platform.clone());
    assert_eq!(sort(world.group.queue().device()), sort(&best));
    let is_named = std::env::var("OMNIMATH_DEVICE").is_ok_and(|name| name.contains(':'));
    let alike = own.backend.devices()?.iter().filter(|device| sort(device) == sort(&best)).count();
    let used = BTreeSet::from_iter(world.gathered(own.index));
    assert_eq!(used.len(), if is_named { 1 } else { alike.min(world.group.size()) });
    Ok(())
}

fn assert_tiled(world: &World, block: &Block<2>) {
    let mut own = Array2::<u32>::zeros(block.whole);
    own.slice_mut(s![block.ranges[0].clone(), block.ranges[1].clone()]).fill(1);
    for holders in own.iter().map(|&is_held| world.gathered(is_held)) {
        assert_eq!(holders.iter().sum::<u32>(), 1, "{block:?}");
    }
    for lengths in block.shape().map(|length| world.gathered(length)) {
        assert!(lengths.iter().all(|length| lengths[0].abs_diff(*length) <= 1), "{lengths:?}");
    }
}

pub fn slabs_and_blocks_tile_their_arrays(world: &World) -> Result<()> {
    let grid = Grid::new(&world.group)?;
    let [rows, columns] = grid.shape();
    assert_eq!(rows * columns, world.group.size());
    assert!(world.group.size() != 4 || rows == 2);
    for whole in [[7, 5], [2, 1], [0, 3]] {
        assert_tiled(world, &world.group.slab(whole, Axis(0))?);
        assert_tiled(world, &world.group.slab(whole, Axis(1))?);
        assert_tiled(world, &grid.block(whole));
    }
    assert!(world.group.slab([2, 2], Axis(2)).is_err());
    Ok(())
}

pub fn part_of_the_world_is_a_group(world: &World) -> Result<()> {
    let (rank, size) = (world.group.rank(), world.group.size());
    let half = world.communicator.split_by_color(Color::with_value(rank as i32 % 2));
    let group = Group::new(&half.expect("the colour is defined"))?;
    let totals = distributed::accumulate(&group, [rank as f32], Over::All)?;
    let members = (rank % 2..size).step_by(2);
    assert_eq!(totals.count(), members.len());
    assert_eq!(Some(totals.estimate(Estimate::Max)?[[]] as usize), members.max());
    Ok(())
}
