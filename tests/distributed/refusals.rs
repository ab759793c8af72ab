//! Bad arguments are the same error on all ranks, and change nothing.

use crate::harness::World;
use ndarray::{Array1, Array2, Array3, Axis};
use omnimath::distributed::{self, Block, Fft, Grid, RealFft};
use omnimath::fft::Norm;
use omnimath::rng::*;
use omnimath::stats::{Dataset, Over};
use omnimath::{Device, Error, Result, blas};

const SHAPE: [usize; 3] = [7, 5, 6];
const SIDE: usize = 5;

impl World {
    #[track_caller]
    fn assert_refused<V>(&self, wanted: &str, outcome: Result<V>) -> String {
        match self.shared_error(outcome) {
            Error::InvalidArgument { argument, reason, .. } if argument == wanted => reason,
            other => panic!("`{wanted}` must be refused, but: {other}"),
        }
    }
}

pub fn one_ranks_bad_argument_is_everyones_error(world: &World) -> Result<()> {
    let (group, grid) = (&world.group, Grid::new(&world.group)?);
    let mut plan = RealFft::<f32>::new(group, SHAPE, Axis(1))?;
    for culprit in 0..group.size() {
        let extra = usize::from(group.rank() == culprit);
        let assert_blamed = |argument, outcome: Result<()>| {
            let reason = world.assert_refused(argument, outcome);
            assert!(reason.starts_with(&format!("on rank {culprit}, ")), "{reason}");
        };

        let [a, b, c] = plan.signal_block().shape();
        let (mut signal, mut bins) =
            (Array3::ones([a + extra, b, c]), Array3::ones(plan.spectrum_block().shape()));
        assert_blamed("input", plan.forward(&signal, Norm::Backward, &mut bins));
        assert_blamed("output", plan.backward(&bins, Norm::Backward, &mut signal));
        assert!(signal.iter().all(|&x| x == 1.0) && bins.iter().all(|&bin| bin == 1.0.into()));
        assert_blamed("shape", Fft::<f32>::new(group, [2, 2, 1 - extra], Axis(1)).map(drop));
        assert_blamed("spectrum_axis", Fft::<f32>::new(group, SHAPE, Axis(1 + extra)).map(drop));

        let [rows, columns] = grid.block([SIDE; 2]).shape();
        let (mut c, bad) =
            (Array2::<f32>::ones([rows, columns]), Array2::ones([rows, columns + extra]));
        let good = c.clone();
        assert_blamed("a", distributed::gemm(&grid, [SIDE; 3], 1.0, &bad, &good, 0.0, &mut c));
        assert_blamed("b", distributed::gemm(&grid, [SIDE; 3], 1.0, &good, &bad, 0.0, &mut c));
        assert_eq!(c, good);
        assert_blamed("shape", Grid::with_shape(group, [group.size(), 1 + extra]).map(drop));

        let weighted = Dataset::new([1.0f32]).weights([1.0 - 2.0 * extra as f32]);
        assert_blamed("weights", distributed::accumulate(group, weighted, Axis(0)).map(drop));

        let (distribution, mut engine) = (Gaussian::<f32>::default(), Philox4x32x10::new(1));
        let (block, mut output) = (Block { whole: [4], ranges: [0..4; 1] }, vec![7.0; 4 + extra]);
        let beyond = Block { ranges: [0..4 + extra; 1], ..block };
        for (argument, block) in [("output", block), ("block", beyond)] {
            let outcome =
                distributed::generate(group, distribution, &mut engine, &block, &mut output);
            assert_blamed(argument, outcome);
        }
        assert!(engine == Philox4x32x10::new(1) && output.iter().all(|&x| x == 7.0));
    }
    Ok(())
}

/// Each rank's arguments would be good by themselves, as they are on one rank. No device has a say.
pub fn ranks_that_disagree_are_refused(world: &World) -> Result<()> {
    let (group, differs) = (&world.on(Device::cpu())?, world.is_last());
    let extra = usize::from(differs);
    let check = |argument, outcome: Result<()>| match group.size() {
        1 => outcome.expect("one rank cannot disagree"),
        _ => drop(world.assert_refused(argument, outcome)),
    };
    let plan_of = |shape, axis| Fft::<f32>::new(group, shape, axis);
    check("shape", plan_of([7, 5, 6 + extra], Axis(1)).map(drop));
    check("spectrum_axis", plan_of(SHAPE, Axis(extra)).map(drop));
    check(
        "T",
        match differs {
            true => Fft::<f64>::new(group, SHAPE, Axis(1)).map(drop),
            false => plan_of(SHAPE, Axis(1)).map(drop),
        },
    );
    let mut plan = plan_of(SHAPE, Axis(0))?;
    let input = Array3::zeros(plan.signal_block().shape());
    let (mut output, norm) = (input.clone(), [Norm::Backward, Norm::Ortho][extra]);
    check("norm", plan.forward(&input, norm, &mut output));
    check(
        "group",
        match differs {
            true => plan.backward(&input, Norm::Backward, &mut output),
            false => plan.forward(&input, Norm::Backward, &mut output),
        },
    );
    check("group", if differs { group.all_ok(Ok(())) } else { Grid::new(group).map(drop) });

    let shapes = [[group.size(), 1], [1, group.size()]];
    check("shape", Grid::with_shape(group, shapes[extra]).map(drop));
    let grids = [Grid::with_shape(group, shapes[0])?, Grid::with_shape(group, shapes[1])?];
    let multiply = |grid: &Grid, side, [alpha, beta]: [usize; 2], form: usize| {
        let a = Array2::<num_complex::Complex32>::ones(grid.block([side; 2]).shape());
        let b = blas::op([blas::Transpose::Trans, blas::Transpose::ConjTrans][form], a.t());
        distributed::gemm(grid, [side; 3], alpha as f32, &a, b, beta as f32, &mut a.clone())
    };
    check("grid", multiply(&grids[extra], SIDE, [1, 1], 0));
    check("[m, n, k]", multiply(&grids[0], SIDE + extra, [1, 1], 0));
    check("alpha", multiply(&grids[0], SIDE, [extra, 1], 0));
    check("beta", multiply(&grids[0], SIDE, [1, extra], 0));
    check("b", multiply(&grids[0], SIDE, [1, 1], extra));

    let accumulate = |x: Array2<f32>, over| distributed::accumulate(group, &x, over).map(drop);
    check("x", accumulate(Array2::ones([2, 3 + extra]), Over::Axis(Axis(0))));
    check("over", accumulate(Array2::ones([2, 2]), Over::Axis(Axis(extra))));

    let fill = |distribution: &dyn Distribution<f32>, engine: &mut dyn Engine, rows| {
        let block = group.slab([rows, 2], Axis(0))?;
        distributed::generate(
            group,
            distribution,
            engine,
            &block,
            &mut Array2::zeros(block.shape()),
        )
    };
    let (normal, engine) = (Gaussian::default(), || Philox4x32x10::new(1));
    let mut ahead = engine();
    ahead.skip_ahead(extra as u128);
    check("engine", fill(&normal, &mut ahead, 5));
    check("engine", fill(&normal, &mut Philox4x32x10::new(extra as u64), 5));
    check("block", fill(&normal, &mut engine(), 5 + extra));
    check("distribution", fill(&Gaussian::new(extra as f32, 1.0)?, &mut engine(), 5));
    let vectors = GaussianMv::diagonal(&[0.0, extra as f32], &[1.0, 1.0])?;
    check("distribution", fill(&vectors, &mut engine(), 5));
    Ok(())
}

pub fn what_cannot_work_is_refused(world: &World) -> Result<()> {
    let fill = |distribution: &dyn Distribution<f32>, engine: &mut dyn Engine, whole, range| {
        let block = Block { whole: [whole], ranges: [range] };
        distributed::generate(
            &world.group,
            distribution,
            engine,
            &block,
            &mut Array1::zeros(block.shape()),
        )
    };
    let (uniform, vectors) = (Uniform::default(), GaussianMv::diagonal(&[0.0; 2], &[1.0; 2])?);
    let (engine, sobol) = (&mut Philox4x32x10::new(1), &mut Sobol::new(1)?);
    world.assert_refused("engine", fill(&uniform, &mut Nondeterministic::new(), 4, 0..4));
    world.assert_refused("engine", fill(&Gamma::default(), sobol, 4, 0..0));
    world.assert_refused("output", fill(&uniform, sobol, 1 << 33, 0..4));
    world.assert_refused("block", fill(&uniform, engine, 1 << 62, 0..4));
    world.assert_refused("block", fill(&vectors, engine, 6, 1..3));
    world.assert_refused("output", fill(&vectors, engine, 6, 0..3));
    world.assert_refused("output", fill(&vectors, engine, 5, 0..2));
    world.assert_refused("shape", Fft::<f32>::new(&world.group, [1 << 30; 3], Axis(1)));
    Ok(())
}
