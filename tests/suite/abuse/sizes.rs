//! Sizes that overflow, or that no memory holds. Each is an error, and none is work.

use super::assert_out_of_memory;
use super::workload::assert_works;
use crate::harness::*;
use omnimath::blas::{Band, Diag, Packed, Rearrangement, Side, Transpose, Uplo};
use omnimath::fft::{Convolution, Descriptor, Mode, Norm};
use omnimath::ndarray::{ArrayView, ShapeBuilder, aview0};
use omnimath::prelude::*;
use omnimath::stats::{Accumulator, Bins, Dataset, Over};
use omnimath::{Error, Result};
use std::fmt::Debug;
use std::iter::repeat_n;

device_tests!(
    arrays_too_large_are_errors,
    views_too_large_are_refused_by_each_domain,
    plans_too_large_are_errors,
    empty_arrays_of_any_shape_are_no_work,
    repeated_elements_that_must_be_stored_are_errors,
);

const LIMIT: usize = 1 << 48;
/// Lengths that no array of `f32` has. From the second on, no view has them either.
const HUGE: [usize; 6] =
    [LIMIT, LIMIT + 1, 1 << 61, (1 << 62) + 1, isize::MAX as usize, usize::MAX];
const LENGTHS: [usize; 10] =
    [0, 1, 2, 1 << 32, HUGE[0], HUGE[1], HUGE[2], HUGE[3], HUGE[4], HUGE[5]];
const STRIDES: [isize; 8] = [0, 1, -1, 1 << 32, 1 << 61, -(1 << 62), isize::MAX, isize::MIN];

fn pairs<T: Copy>(values: &[T]) -> impl Iterator<Item = [T; 2]> {
    values.iter().flat_map(|&first| values.iter().map(move |&second| [first, second]))
}

fn ones<const N: usize>(shape: [usize; N]) -> Result<View<'static, f32, N>> {
    View::from(&[1.0][..]).broadcast(shape)
}

#[track_caller]
fn assert_too_large<V: Debug>(outcome: Result<V>) {
    if !matches!(outcome, Err(Error::InvalidArgument { .. })) {
        assert_out_of_memory(outcome);
    }
}

fn arrays_too_large_are_errors(q: &Queue) {
    let shapes = HUGE.into_iter().flat_map(|length| [[length, 1], [3, length], [length; 2]]);
    for shape in shapes.chain([[1 << 32; 2]]) {
        assert_too_large(Usm::<u8, 2>::zeros(q, shape));
        assert_too_large(Usm::<Complex<f64>, 2>::zeros(q, shape));
        assert_too_large(Usm::<f32, 2>::zeros_with(q, shape, UsmKind::Host, Order::ColumnMajor));
        assert_too_large(Usm::copy_of(q, ones(shape)));
        assert_too_large(Buffer::<f32, 2>::zeros(shape));
    }
    assert_too_large(Usm::<u8, 8>::zeros(q, [256; 8]));
    assert_works(q);
}

/// Whatever view is granted keeps to its memory, and so does each part of it.
#[test]
fn no_lengths_or_strides_make_a_view_outside_its_memory() {
    let (q, memory) = (&cpu(), View::from(&[0, 1, 1, 1, 1, 0][..]).slice(Axis(0), 1..5).unwrap());
    let mut granted = 0;
    let mut check = |view: Result<View<i32, 2>>| {
        let Ok(view) = view else { return };
        granted += 1;
        let [rows, columns] = view.shape();
        assert!(rows as u128 * columns as u128 <= LIMIT as u128);
        for step in STRIDES.into_iter().filter(|&step| step != 0) {
            let line = view.t().step_by(Axis(1), step).unwrap().row(columns.saturating_sub(1));
            let ends =
                line.and_then(|line| line.step_by(Axis(0), line.shape()[0].max(2) as isize - 1));
            match Usm::copy_of(q, ends) {
                Ok(ends) => assert!(ends.to_vec(q).unwrap().iter().all(|&value| value == 1)),
                Err(_) => assert_eq!(columns, 0),
            }
        }
    };
    for shape in pairs(&LENGTHS) {
        check(memory.slice(Axis(0), ..1).unwrap().broadcast(shape));
        for number in LENGTHS {
            pairs(&STRIDES).for_each(|strides| check(memory.as_strided(number, shape, strides)));
            check(memory.as_matrix(Order::ColumnMajor, shape, number));
            let rows = memory.broadcast([LIMIT / 4, 4]).unwrap();
            let batch = rows.as_matrices(Order::RowMajor, shape, number);
            check(batch.and_then(|batch| {
                assert_eq!(Usm::copy_of(q, batch).is_ok(), shape.contains(&0));
                batch.index_axis(Axis(0), LIMIT / 4 - 1)
            }));
        }
        for stride in STRIDES {
            check(memory.as_vector(shape[0], stride).and_then(|x| x.broadcast([1, shape[0]])));
        }
    }
    assert!(granted > 1000, "{granted}");
}

fn views_too_large_are_refused_by_each_domain(q: &Queue) {
    let (one, engine) = (aview0(&1.0f32), &mut Philox4x32x10::new(0));
    let refused = |outcome: Result<()>| match outcome {
        Err(Error::InvalidArgument { reason, .. }) if reason.contains("too many") => {}
        other => panic!("{other:?}"),
    };
    for length in HUGE.into_iter().skip(1) {
        let (x, row, c) = (&ones([length]), &ones([1, length]), &mut Array2::<f32>::zeros((1, 1)));
        refused(blas::dot(q, x, x).map(drop));
        refused(blas::gemv(q, 1.0, row, x, 0.0, &mut [0.0]));
        refused(blas::gemm(q, 1.0, row, ones([length, 1]), 0.0, &mut *c));
        refused(blas::axpy_batch(q, 1.0, ones([length, 1]), &mut *c));
        refused(blas::spmv(
            q,
            1.0,
            Packed::new(Order::RowMajor, Uplo::Upper, x),
            x,
            0.0,
            &mut [0.0],
        ));
        refused(fft::convolve(q, [1.0], x, Mode::Same, &mut [0.0]));
        refused(stats::mean(q, x, Over::All, &mut 0.0));
        refused(stats::covariance(q, row, Axis(1), 0, &mut *c));
        refused(vm::sum(q, vm::range(length), Over::All, &mut 0));
        refused(vm::sum(q, vm::random(Uniform::default(), engine, length), Over::All, &mut 0f32));
        if let Some(theirs) = one.broadcast(length) {
            refused(blas::nrm2(q, theirs).map(drop));
        }
    }
    // Neither is too large alone.
    for side in [1 << 25, 1 << 32, LIMIT] {
        let outer = || vm::lazy((ones([side, 1]), ones([side])), |(x, y)| x * y);
        refused(vm::sum(q, outer(), Over::All, &mut 0.0));
        refused(stats::mean(q, outer(), Over::All, &mut 0.0));
        refused(Accumulator::new().add(q, outer(), Axis(0)));
    }
}

fn plans_too_large_are_errors(q: &Queue) {
    let check = |descriptor: Descriptor<f32>| {
        for descriptor in [descriptor.clone(), descriptor.in_place()] {
            assert_too_large(descriptor.commit(q));
            assert_too_large(descriptor.commit_real(q));
        }
    };
    let eight = Descriptor::new([8]);
    for length in HUGE {
        let stride = length.min(isize::MAX as usize) as isize;
        check(Descriptor::new([length]));
        check(Descriptor::new([length, 3, length]));
        check(eight.clone().batch(length));
        check(eight.clone().forward_layout(length, [1], 8));
        check(eight.clone().backward_layout(0, [stride], 1));
        check(eight.clone().batch(2).forward_layout(0, [1], stride));
        check(eight.clone().batch(2).backward_layout(length, [-1], -stride));
        for mode in [Mode::Circular, Mode::Full, Mode::Same, Mode::Valid] {
            assert_too_large(Convolution::new(q, [1.0f32], [length], mode));
            assert_too_large(Convolution::correlating(q, ones([length]), [8], mode));
            assert_too_large(Convolution::new(q, ones([length / 2, 2]), [8], mode));
        }
        let (order, trans, mut memory) = (Order::RowMajor, Transpose::Trans, [0.0f32; 4]);
        for (shape, ld_in, ld_out) in [([length; 2], length, length), ([2; 2], 2, length)] {
            let how = Rearrangement { order, trans, shape, ld_in, ld_out };
            assert_too_large(blas::imatcopy(q, 1.0, &mut memory[..], how));
        }
        let band = Band::new(order, [1, 1], [length; 2], ones([1, 1]));
        assert_too_large(blas::gbmv(q, 1.0, band, [1.0], 0.0, &mut [0.0]));
    }
}

fn empty_arrays_of_any_shape_are_no_work(q: &Queue) {
    let run = |length: usize| -> Result<()> {
        let (wide, none) =
            (Usm::<f32, 2>::zeros(q, [0, length])?, Usm::<f32, 2>::zeros(q, [0; 2])?);
        let (mut c, mut square) = (Usm::copy_of(q, &wide)?, Usm::copy_of(q, &none)?);
        assert_eq!(blas::dot(q, wide.col(length - 1), wide.col(0))?.get()?, 0.0);
        assert_eq!(Buffer::from(c.to_array(q)?).into_array()?.dim(), (0, length));
        blas::gemm(q, 1.0, &none, &wide, 0.0, &mut c)?;
        blas::gemm(q, 1.0, &wide, wide.t(), 0.0, &mut square)?;
        blas::syrk(q, Uplo::Lower, 1.0, &wide, 0.0, &mut square)?;
        blas::trsm(q, Side::Left, Uplo::Lower, Diag::Unit, 1.0, &none, &mut c)?;
        blas::axpy_batch(q, 1.0, wide.t(), c.view_mut().t())?;
        let mut batch = Usm::<f32, 3>::zeros(q, [length, 0, 1])?;
        blas::gemm_batch(q, 1.0, ones([1, 0, 2]), ones([1, 2, 1]), 0.0, &mut batch)?;

        let mut bins = Usm::<Complex<f32>, 2>::zeros(q, [0, length / 2 + 1])?;
        fft::rfft(q, &wide, [1], Norm::Ortho, &mut bins)?;
        fft::fft_in_place(q, &mut bins, [1], Norm::Ortho)?;
        fft::dct(q, fft::Type::Two, &wide, [1], Norm::Ortho, &mut c)?;
        fft::fftshift(q, &wide, [0, 1], &mut c)?;
        rng::generate(q, Uniform::default(), &mut Philox4x32x10::new(0), &mut c)?;
        vm::map(q, &wide, &mut c, |x| x + 1.0)?;
        vm::cumsum(q, wide.t(), Axis(1), c.view_mut().t())?;
        stats::mean(q, &wide, Axis(1), &mut [0.0; 0])?;
        stats::covariance(q, &wide, Axis(1), 0, &mut square)?;
        if length <= LIMIT {
            let indices = View::from(&[1u32][..]).broadcast([length]);
            vm::gather(q, ones([0, 2]), Axis(1), indices, &mut c)?;
            stats::mean(q, Dataset::new(&wide).weights(ones([length])), Axis(1), &mut [0.0; 0])?;
        }
        Ok(())
    };
    HUGE[..5].iter().for_each(|&length| run(length).unwrap());
}

fn repeated_elements_that_must_be_stored_are_errors(q: &Queue) {
    assert_out_of_memory(Accumulator::new().add(q, ones([2, LIMIT / 2]), Axis(0)));
    let selected = Dataset::new([1.0f32]).select(repeat_n(true, LIMIT));
    assert_out_of_memory(stats::mean(q, selected, Over::All, &mut 0.0));
    assert_too_large(stats::median(q, ones([LIMIT]), Axis(0), &mut 0.0));
    let bins = Bins::even(2, 0.0, 1.0).unwrap();
    assert_too_large(stats::histogram(q, ones([LIMIT]), Axis(0), &bins, &mut [0u32; 2]));
    // Only the CPU copies the vector.
    if !runs_kernels(q) {
        assert_out_of_memory(blas::gemv(q, 1.0, ones([1, LIMIT]), ones([LIMIT]), 0.0, &mut [0.0]));
    }
}

#[test]
fn tables_too_large_for_the_host_are_errors() {
    let line = |length: usize| ArrayView::from_shape([length].strides([0]), &[1.0f32]).unwrap();
    for length in HUGE {
        assert_out_of_memory(fft::fftfreq(length, 1.0f32));
        assert_out_of_memory(fft::rfftfreq(length, 1.0f64));
        assert_out_of_memory(rng::PoissonV::<u32>::new(repeat_n(1.0, length)));
        assert_out_of_memory(rng::Multinomial::<u32>::new(1, repeat_n(0.0, length)));
        assert_too_large(rng::Sobol::new(length));
        assert_too_large(Bins::even(length, 0.0, 1.0f32));
    }
    for mean in HUGE[..5].iter().map(|&length| line(length)) {
        assert_out_of_memory(rng::GaussianMv::diagonal(mean, mean));
        assert_out_of_memory(rng::GaussianMv::with_packed_factor(mean, mean));
    }
    let (_driver, boundless) = super::counting(omnimath::Backend::Cuda);
    assert_out_of_memory(
        Descriptor::<f32>::new([(1 << 37) - 1]).commit(&Queue::new(&boundless).unwrap()),
    );

    let mean = line(1 << 24);
    let square = mean.broadcast([1 << 24; 2]).unwrap();
    assert_out_of_memory(rng::GaussianMv::new(mean, square));
    assert_out_of_memory(rng::GaussianMv::with_factor(mean, square));
}

#[test]
fn an_accumulator_refuses_to_count_past_its_integer() {
    let mut accumulator = Accumulator::new();
    accumulator.add(&cpu(), [1.0f32], Over::All).unwrap();
    let doubled = (0..64).try_for_each(|_| accumulator.merge(&accumulator.clone()));
    assert_refused(doubled, ("Accumulator::merge", "other"), "too many");
    assert_eq!(accumulator.count(), 1 << 63);
}
