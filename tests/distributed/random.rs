//! Fills, bit for bit.

use crate::harness::{World, noise, part_of};
use ndarray::{Array2, Axis, ShapeBuilder};
use omnimath::distributed::{self, Block, Grid, Group};
use omnimath::rng::{self, *};
use omnimath::{Device, Element, Result, Usm};
use std::any::Any;
use std::fmt::Debug;

/// Shares of it start at odd elements on 2, 3 and 4 ranks, and it leaves a pair open.
const SHAPE: [usize; 2] = [13, 5];

/// Any engine that repeats, so that the comparisons are compiled once for all.
trait Repeating: Engine + Any + Debug {
    fn twin(&self) -> Box<dyn Repeating>;

    fn equals(&self, other: &dyn Any) -> bool;
}

impl<E: Engine + Any + Debug + Clone + PartialEq> Repeating for E {
    fn twin(&self) -> Box<dyn Repeating> {
        Box::new(self.clone())
    }

    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

fn bits<T: Element>(array: &Array2<T>) -> Vec<u8> {
    array.iter().flat_map(bytemuck::bytes_of).copied().collect()
}

/// Goes through the blocks with one engine, so that fills start where others have left it.
fn compare<T: Element>(
    group: &Group,
    engine: &mut dyn Repeating,
    blocks: &[Block<2>],
    dist: &dyn Distribution<T>,
    name: &str,
) -> Result<()> {
    for block in blocks {
        let (mut reference, mut whole) =
            (engine.twin(), Array2::from_elem(block.whole, T::zeroed()));
        rng::generate(group.queue(), dist, &mut *reference, &mut whole)?;
        let mut own = Usm::zeros(group.queue(), block.shape())?;
        distributed::generate(group, dist, engine, block, &mut own)?;
        let own = own.to_array(group.queue())?;
        assert_eq!(bits(&own), bits(&part_of(&whole, block)), "{name}, {engine:?}, {block:?}");
        assert!(engine.equals(&*reference), "{name}, {block:?}: {engine:?} is not {reference:?}");
    }
    Ok(())
}

/// Whole rows, with empty shares and an empty fill among them.
fn row_blocks(group: &Group) -> Result<Vec<Block<2>>> {
    [SHAPE, [0, 5], [2, 5], SHAPE].into_iter().map(|whole| group.slab(whole, Axis(0))).collect()
}

fn all_blocks(group: &Group) -> Result<Vec<Block<2>>> {
    let others = vec![group.slab(SHAPE, Axis(1))?, Grid::new(group)?.block(SHAPE)];
    Ok([row_blocks(group)?, others].concat())
}

/// Compares each distribution on the blocks.
macro_rules! compare_laws {
    ($group:expr, $engine:expr, $blocks:expr; $($dist:expr),* $(,)?) => {
        $(compare($group, $engine, $blocks, &$dist, stringify!($dist))?;)*
    };
}

fn correlated() -> Result<GaussianMv<f32>> {
    GaussianMv::new(&[1.0, 2.0, 3.0, 4.0, 5.0], &(Array2::eye(5) + 0.5))
}

/// Those that a quasi-random engine serves too.
fn compare_inverted_laws(group: &Group, engine: &mut dyn Repeating) -> Result<()> {
    let blocks = all_blocks(group)?;
    compare_laws!(group, engine, &blocks;
        Gaussian::<f32>::default(), Lognormal::<f32>::default(), Gaussian::<f64>::default(),
        Gaussian::<f32>::default().by_inversion(), Bits, Uniform::<f64>::default(),
        Uniform::<f32>::default(), Exponential::<f32>::default(), Laplace::<f64>::default(),
        Weibull::<f32>::default(), Cauchy::<f32>::default(), Rayleigh::<f32>::default(),
        Gumbel::<f32>::default(), Uniform::new(-3i32, 1000)?, Uniform::new(0u64, u64::MAX / 3 * 2)?,
        Bernoulli::<u32>::default(), Geometric::<u32>::default(), Binomial::<i32>::default(),
        Hypergeometric::<u32>::new(50, 20, 10)?, Poisson::<u32>::new(30.0)?,
        NegativeBinomial::<u32>::default(),
    );
    compare(group, engine, &row_blocks(group)?, &correlated()?, "GaussianMv")
}

fn compare_every_law(group: &Group, engine: &mut dyn Repeating) -> Result<()> {
    compare_inverted_laws(group, engine)?;
    let blocks = all_blocks(group)?;
    compare_laws!(group, engine, &blocks;
        Gamma::<f32>::new(0.5, 0.0, 1.0)?, ChiSquare::<f64>::default(), Beta::<f64>::default(),
        NegativeBinomial::<u32>::new(1000.0, 0.01)?,
    );
    compare::<u32>(group, engine, &blocks, &UniformBits, "UniformBits")?;
    compare::<u64>(group, engine, &blocks, &UniformBits, "UniformBits")?;
    compare(
        group,
        engine,
        &row_blocks(group)?,
        &Multinomial::<u32>::new(500, [0.2; 5])?,
        "Multinomial",
    )
}

/// Where a share starts is worked out on the host, so the CPU, which compiles nothing, tries all.
pub fn every_engine_and_law_matches_on_the_cpu(world: &World) -> Result<()> {
    let group = &world.on(Device::cpu())?;
    compare_every_law(group, &mut Philox4x32x10::new(1))?;
    compare_every_law(group, &mut Ars5::new(2))?;
    compare_every_law(group, &mut Mrg32k3a::new(3))?;
    compare_every_law(group, &mut Mcg31m1::new(4))?;
    compare_every_law(group, &mut Mcg59::new(5))?;
    compare_every_law(group, &mut Mt19937::new(6))?;
    compare_every_law(group, &mut Sfmt19937::new(7))?;
    compare_every_law(group, &mut R250::new(8))?;
    compare_every_law(group, &mut Pcg64Dxsm::new(9))?;
    compare_inverted_laws(group, &mut Sobol::new(3)?)?;
    compare_inverted_laws(group, &mut Niederreiter::new(5)?)
}

pub fn fills_match_on_the_device(world: &World) -> Result<()> {
    let (group, normal) = (&world.group, Gaussian::<f32>::default());
    let blocks = &[all_blocks(group)?, vec![group.slab([1001, 333], Axis(0))?]].concat();
    let engine = &mut Philox4x32x10::new(1);
    compare_laws!(group, engine, blocks; normal, Gamma::<f64>::default());
    compare_laws!(group, engine, &row_blocks(group)?; correlated()?, Multinomial::<u32>::new(500, [0.2; 5])?);
    compare(group, &mut Mrg32k3a::new(2), blocks, &normal, "Gaussian")?;
    compare(group, &mut Mt19937::new(3), blocks, &normal, "Gaussian")?;
    compare(group, &mut Sobol::new(3)?, blocks, &normal, "Gaussian")?;

    let (mut whole, block) = (Array2::zeros(SHAPE), Grid::new(group)?.block(SHAPE));
    let mut column_major = Array2::zeros(block.shape().f());
    rng::generate(group.queue(), normal, &mut engine.clone(), &mut whole)?;
    distributed::generate(group, normal, engine, &block, &mut column_major)?;
    assert_eq!(bits(&column_major), bits(&part_of(&whole, &block)));
    Ok(())
}

pub fn means_of_single_elements_are_each_ranks_own(world: &World) -> Result<()> {
    let (group, means) = (&world.group, noise::<f64, _>(1, SHAPE).abs() * 40.0);
    let (mut reference, mut whole) = (Philox4x32x10::new(1), Array2::<u32>::zeros(SHAPE));
    rng::generate(group.queue(), PoissonV::new(&means)?, &mut reference, &mut whole)?;
    for axis in [Axis(0), Axis(1)] {
        let (mut engine, block) = (Philox4x32x10::new(1), group.slab(SHAPE, axis)?);
        let (dist, mut own) =
            (PoissonV::new(part_of(&means, &block))?, Array2::zeros(block.shape()));
        distributed::generate(group, dist, &mut engine, &block, &mut own)?;
        assert_eq!((own, &engine), (part_of(&whole, &block), &reference));
    }
    Ok(())
}
