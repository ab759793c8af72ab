//! Operands past 2^31 elements, which only the full suite has the memory for.

use crate::harness::*;
use omnimath::blas::{Band, Diag, Packed, Rearrangement, Side, Transpose, Uplo};
use omnimath::prelude::*;

device_tests!(offsets_pass_32_bits);

/// One test, so that its parts do not compete for memory.
fn offsets_pass_32_bits(q: &Queue) {
    let largest = q.device().info().max_allocation_bytes;
    assert!(matches!(
        Usm::<f32, 1>::zeros(q, [largest / 4 + 1]),
        Err(omnimath::Error::DeviceBadAlloc { .. })
    ));
    if !is_full(q) || largest < 4 * LENGTH {
        return announce(format!("NOT TESTED: operands past 2^31 elements on {}", q.device()));
    }
    let _turn = WHOLE_CARD.lock();
    let mut memory = Usm::zeros(q, [LENGTH]).unwrap();
    vectors(q, &mut memory).and_then(|()| matrices(q, &mut memory)).unwrap();
    drop(memory);
    a_product_that_fills_the_device(q).unwrap();
    q.device().release_unused_memory();
}

/// Its factors take four fifths of the memory. Each sum meets one 3 and many zeros.
fn a_product_that_fills_the_device(q: &Queue) -> omnimath::Result<()> {
    const ORDER: usize = 2048;
    let info = q.device().info();
    let depth =
        (info.memory_bytes / 5 * 2).min(info.max_allocation_bytes) / size_of::<f32>() / ORDER;
    q.device().release_unused_memory();
    let (mut a, mut b, mut c) = (
        Usm::zeros(q, [ORDER, depth])?,
        Usm::zeros(q, [depth, ORDER])?,
        Array2::zeros((ORDER, ORDER)),
    );
    fill(q, 3.0f32, a.col_mut(depth - 1))?;
    fill(q, 2.0f32, &mut b)?;
    blas::gemm(q, 1.0, &a, &b, 0.0, &mut c)?;
    assert!(c.iter().all(|&sum: &f32| sum == 6.0));
    Ok(())
}

const LENGTH: usize = (1 << 32) + 5;

fn vectors(q: &Queue, x: &mut Usm<f32, 1>) -> omnimath::Result<()> {
    let last = |x: &Usm<f32, 1>| Usm::copy_of(q, x.view().slice(Axis(0), LENGTH - 2..))?.to_vec(q);
    copy(q, [3.0], x.view_mut().slice(Axis(0), LENGTH - 1..))?;
    assert_eq!(blas::nrm2(q, &*x)?.get()?, 3.0);
    assert_eq!(blas::iamax(q, &*x)?.get()?, LENGTH as i64 - 1);
    blas::axpy(q, 1.0, Usm::copy_of(q, [1.0])?.view().broadcast([LENGTH]), &mut *x)?;
    blas::scal(q, 2.0, &mut *x)?;
    assert_eq!(last(x)?, [2.0, 8.0]);
    assert_eq!((blas::iamin(q, &*x)?.get()?, blas::iamax(q, &*x)?.get()?), (0, LENGTH as i64 - 1));

    let (uniform, mut engine, mut expected) =
        (Uniform::new(0.0, 1.0)?, Philox4x32x10::new(1), [0.0; 2]);
    rng::generate(q, uniform, &mut engine.clone(), &mut *x)?;
    engine.skip_ahead(LENGTH as u128 - 2);
    rng::generate(&cpu(), uniform, &mut engine, &mut expected)?;
    assert_eq!(last(x)?, expected);
    Ok(())
}

/// Each matrix is zero but for a 3 in its last element, or near it.
fn matrices(q: &Queue, memory: &mut Usm<f32, 1>) -> omnimath::Result<()> {
    const N: usize = 46_341;
    const ORDER: Order = Order::ColumnMajor;
    let reset = |memory: &mut Usm<f32, 1>, at: usize| {
        fill(q, 0.0, &mut *memory)
            .and_then(|()| fill(q, 3.0, memory.view_mut().slice(Axis(0), at..=at)))
    };
    let ends_with = |y: &[f32], rest: f32, last: &[f32]| {
        y.ends_with(last) && y[..y.len() - last.len()].iter().all(|&y| y == rest)
    };
    let (ones, mut y) = (vec![1.0; N], vec![f32::NAN; N]);

    reset(memory, N * N - 1)?;
    let a = memory.view().as_matrix(ORDER, [N, N], N)?;
    for a in [a, a.t()] {
        blas::gemv(q, 1.0, a, &ones, 0.0, &mut y)?;
        assert!(ends_with(&y, 0.0, &[3.0]));
        blas::symv(q, Uplo::Lower, 1.0, a, &ones, 1.0, &mut y)?;
        blas::trmv(q, Uplo::Upper, Diag::NonUnit, a, &mut y)?;
        assert!(ends_with(&y, 0.0, &[18.0]));
        let mut c = Array2::from_elem((N, 2), f32::NAN);
        blas::gemm(q, 1.0, a, Array2::ones((N, 2)), 0.0, &mut c)?;
        assert!(ends_with(c.as_slice().unwrap(), 0.0, &[3.0, 3.0]));
    }
    let band = Band::new(ORDER, [2 * N - 1, N], [N - 1, 0], a);
    let mut long = vec![f32::NAN; 2 * N - 1];
    blas::gbmv(q, 1.0, band, &ones, 0.0, &mut long)?;
    assert!(ends_with(&long, 0.0, &[3.0]));
    blas::ger(q, 1.0, &ones, &ones, memory.view_mut().as_matrix(ORDER, [N, N], N))?;
    let column = View::from(&ones[..]).as_matrix(ORDER, [N, 1], N)?;
    blas::gemm(q, 1.0, column, column.t(), 1.0, memory.view_mut().as_matrix(ORDER, [N, N], N))?;
    assert_eq!(blas::iamax(q, &*memory)?.get()?, (N * N - 1) as i64);
    assert_eq!(blas::iamin(q, &*memory)?.get()?, (N * N) as i64);

    // The 3 is element (n − 2, n − 1) of an upper triangle.
    const PACKED: usize = 70_000;
    reset(memory, PACKED * (PACKED + 1) / 2 - 2)?;
    let packed =
        Packed::new(ORDER, Uplo::Upper, memory.view().slice(Axis(0), ..PACKED * (PACKED + 1) / 2)?);
    let mut x = vec![1.0; PACKED];
    blas::tpsv(q, Diag::Unit, packed, &mut x)?;
    assert!(ends_with(&x, 1.0, &[-2.0, 1.0]));
    blas::spmv(q, 1.0, packed, x.clone(), 0.0, &mut x)?;
    assert!(ends_with(&x, 0.0, &[3.0, -6.0]));

    let how = Rearrangement {
        order: ORDER,
        trans: Transpose::Trans,
        shape: [N + 3, N],
        ld_in: N + 3,
        ld_out: N,
    };
    reset(memory, (N + 3) * N - 2)?;
    let turned = blas::imatcopy(q, 1.0, memory.view_mut(), how)?;
    blas::trsm(
        q,
        Side::Left,
        Uplo::Lower,
        Diag::NonUnit,
        1.0,
        Array2::from_elem((1, 1), 2.0),
        turned.slice(Axis(0), N - 1..),
    )?;
    assert_eq!(blas::iamax(q, &*memory)?.get()?, (N - 1 + (N + 1) * N) as i64);
    assert_eq!(blas::asum(q, &*memory)?.get()?, 1.5);
    Ok(())
}
