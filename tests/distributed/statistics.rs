//! Merged estimates.

use crate::harness::{World, epsilon, noise, part_of};
use ndarray::{Array1, Array2, Axis, s};
use omnimath::stats::{self, Accumulator, Dataset, Estimate, Estimate::*, Over};
use omnimath::{Real, Result, Usm, distributed};

const VARIABLES: usize = 3;
/// Each with the order of its moment. Extremes have none, and are exact.
const ESTIMATES: [(Estimate, i32); 7] = [
    (Min, 0),
    (Max, 0),
    (Mean, 1),
    (Variance { ddof: 1 }, 2),
    (CentralMoment(2), 2),
    (CentralMoment(3), 3),
    (CentralMoment(4), 4),
];

/// A drift gives each rank another mean, and the offset would cost plain sums their digits.
fn observations<T: Real>(count: usize) -> Array2<T> {
    let mut x = noise::<T, _>(1, [count, VARIABLES]);
    for ((row, column), x) in x.indexed_iter_mut() {
        *x += T::narrow(1000.0 * column as f64 + 4.0 * row as f64 / count as f64);
    }
    x
}

/// Both results may be off by the documented (4 + log₂ n) · eps of the moment of absolute values.
fn judge<T: Real>(
    world: &World,
    totals: &Accumulator<T>,
    x: &Array2<T>,
    weights: Option<&Array1<T>>,
) -> Result<()> {
    let dataset = weights.into_iter().fold(Dataset::new(x), Dataset::weights);
    let mut table = Array2::zeros([ESTIMATES.len(), VARIABLES]);
    stats::summary(world.group.queue(), dataset, Axis(0), &ESTIMATES.map(|e| e.0), &mut table)?;
    assert_eq!(totals.count(), x.nrows());
    let shares = weights.map_or(Array1::ones(x.nrows()), |weights| weights.mapv(T::widen));
    let (shares, x) = (&shares / shares.sum(), x.mapv(T::widen));
    let deviations = (&x - &shares.dot(&x)).abs();
    let slack = 2.0 * (4.0 + (x.nrows() as f64).log2()) * epsilon::<T>();
    for ((estimate, order), wanted) in ESTIMATES.into_iter().zip(table.rows()) {
        let merged = totals.estimate(estimate)?;
        world.assert_same_on_all(merged.map(|value| value.widen().to_bits()));
        let sizes = match order {
            0 => Array1::zeros(VARIABLES),
            1 => shares.dot(&x.abs()),
            _ => shares.dot(&deviations.powi(order)),
        };
        assert_eq!(merged.shape(), [VARIABLES]);
        for ((&merged, &wanted), size) in merged.iter().zip(wanted).zip(sizes) {
            let error = (merged.widen() - wanted.widen()).abs();
            assert!(error <= slack * size, "{estimate:?} is {merged}, not {wanted}");
        }
    }
    Ok(())
}

fn compare<T: Real>(world: &World, count: usize) -> Result<()> {
    let (group, x) = (&world.group, observations::<T>(count));
    let own = Usm::copy_of(group.queue(), part_of(&x, &group.slab([count, VARIABLES], Axis(0))?))?;
    judge(world, &distributed::accumulate(group, &own, Axis(0))?, &x, None)
}

pub fn merged_estimates_match_one_device(world: &World) -> Result<()> {
    compare::<f32>(world, 1001)?;
    compare::<f64>(world, 1001)?;
    compare::<f32>(world, 3)?;

    let only_last = if world.is_last() { vec![1.0f32, f32::NAN] } else { Vec::new() };
    let totals = distributed::accumulate(&world.group, &only_last, Over::All)?;
    assert!(totals.count() == 2 && totals.estimate(Max)?[[]].is_nan());
    let nothing = distributed::merge(&world.group, &Accumulator::<f32>::new())?;
    assert!(nothing.count() == 0 && nothing.estimate(Mean).is_err());
    Ok(())
}

/// Only the last rank's observations have weights.
pub fn chunks_and_weights_merge(world: &World) -> Result<()> {
    let (group, count) = (&world.group, 1001);
    let [rows] = group.slab([count], Axis(0))?.ranges;
    let (x, mut weights) = (observations::<f32>(count), noise::<f32, _>(2, count).abs());
    weights.slice_mut(s![..world.gathered(rows.start)[group.size() - 1]]).fill(1.0);
    let mut own = Accumulator::new();
    for chunk in [rows.start..rows.start + 10, rows.start + 10..rows.end] {
        let dataset = Dataset::new(x.slice(s![chunk.clone(), ..]));
        let dataset =
            if world.is_last() { dataset.weights(weights.slice(s![chunk])) } else { dataset };
        own.add(group.queue(), dataset, Axis(0))?;
    }
    judge(world, &distributed::merge(group, &own)?, &x, Some(&weights))
}
