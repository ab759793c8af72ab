//! Every tile of the product, whether or not the cost model picks it for the other tests' shapes.

use super::trial::*;
use crate::harness::*;
use omnimath::blas::internal::with_tile;
use omnimath::prelude::*;
use omnimath::{ComputeMode, Error, Real, Restrictions, Scalar};
use omnimath_kernels::tuning::gemm::{Tile, portable_tiles, tensor_tiles};
use rayon::prelude::*;

real_tests!(real_tiles, complex_tiles);

fn real_tiles<T: Real>(q: &Queue) {
    every_tile::<T>(q, true);
    every_tile::<T>(&with_amds_local_memory(q), false);
}

fn complex_tiles<T: Real>(q: &Queue) {
    every_tile::<Complex<T>>(q, true);
    every_tile::<Complex<T>>(&with_amds_local_memory(q), false);
}

/// Every portable tile must fit it.
fn with_amds_local_memory(q: &Queue) -> Queue {
    let limits = Restrictions { local_memory_bytes: Some(64 << 10), ..Restrictions::default() };
    Queue::new(&q.device().restricted(limits).unwrap()).unwrap()
}

/// A fault of timing may show only in a first launch or in some later one, so each tile runs often.
fn check<T: Scalar>(
    q: &Queue,
    tile: Tile,
    exact: &[Exact<2>; 2],
    expected: &Expected,
    placing: Placing,
) {
    let [a, b] = exact
        .each_ref()
        .map(|factor| Guarded::new(q, &factor.mapv(T::from_c64), placing, T::from_c64(UNREAD)));
    let ((m, k), n, items) = (exact[0].dim(), exact[1].ncols(), if tile.stack > 1 { 3 } else { 1 });
    let (a, b) =
        (a.view().unwrap().broadcast([items, m, k]), b.view().unwrap().broadcast([items, k, n]));
    let product = || {
        let mut c = Usm::<T, 3>::zeros(q, [items, m, n]).unwrap();
        with_tile(tile, || blas::gemm_batch(q, T::one(), &a, &b, T::one(), &mut c))?;
        c.to_array(q)
    };
    let first = match product() {
        // The largest tiles take more local memory than this.
        Err(Error::UnsupportedDevice { .. })
            if q.device().info().local_memory_bytes <= 48 << 10 =>
        {
            return announce(format!(
                "NOT TESTED: the tile {:?}, which {} cannot hold",
                tile.size,
                q.device()
            ));
        }
        outcome => outcome.unwrap(),
    };
    first.outer_iter().for_each(|c| expected.assert_is(&c, &format!("{tile:?} in {placing:?}")));
    assert!(
        (0..if is_full(q) { 20 } else { 1 }).all(|_| product().unwrap() == first),
        "{tile:?} in {placing:?}"
    );
}

fn every_tile<T: Scalar>(q: &Queue, with_tensor_cores: bool) {
    let (t, info, [m, n, k]) = (&mut Trial::new(q, 0), q.device().info(), [49, 657, 124]);
    let exact = [[m, k], [k, n]].map(|shape| t.values::<T, 2>(shape));
    let expected = Expected::scaled(0.0.into(), &Exact::<2>::zeros((m, n))).plus_product(
        1.0.into(),
        &exact[0],
        &exact[1],
    );
    let has_tensor_cores = info.profile.f64_mma.is_some();
    let tensor = if has_tensor_cores && with_tensor_cores { tensor_tiles(T::FORMAT) } else { &[] };
    let tiles = portable_tiles(T::FORMAT)
        .iter()
        .chain(tensor)
        .flat_map(|tile| [Some(*tile), tile.mirrored()]);
    let tiles = tiles.flatten().filter(|tile| tile.group_size <= info.max_group_size);
    let placings = |tile: Tile| {
        let count = if tile.stages > 0 { 3 } else { 1 };
        [Placing::ROWS.scattered(), Placing::ROWS, Placing::COLUMNS]
            .into_iter()
            .take(count)
            .map(move |placing| (tile, placing))
    };
    let step = if runs_kernels(q) && !is_slow(q) { 1 } else { 16 };
    let cases: Vec<_> = tiles.flat_map(placings).step_by(step).collect();
    cases.into_par_iter().with_max_len(1).for_each(|(tile, placing)| {
        let q = Queue::new(q.device()).unwrap().with_compute_mode(ComputeMode::PLAIN);
        check::<T>(&q, tile, &exact, &expected, placing);
    });
}
