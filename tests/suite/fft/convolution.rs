//! Convolution and correlation, against their sums.

use super::*;
use omnimath::fft::{self, Convolution, Mode};
use omnimath::ndarray::{Array3, Axis, array};
use omnimath::num_complex::Complex;

real_tests!(
    fused_passes,
    every_mode,
    random_convolutions,
    long_signals,
    results_that_fit_survive_sums_that_do_not
);
device_tests!(modes_are_scipys, signals_and_kernels_swap_and_broadcast);

const MODES: [Mode; 4] = [Mode::Circular, Mode::Full, Mode::Same, Mode::Valid];

/// For each result along an axis, the point of the signal that each point of the kernel meets, if any.
fn meetings(mode: Mode, correlates: bool, n: usize, k: usize) -> Vec<Vec<Option<usize>>> {
    let (first, count) = match mode {
        Mode::Circular => (if correlates { k - 1 } else { 0 }, n),
        Mode::Full => (0, n + k - 1),
        Mode::Same => ((k - 1) / 2, n),
        Mode::Valid => (n.min(k) - 1, n.abs_diff(k) + 1),
    };
    let point = |i: usize, j: usize| {
        let lag = if correlates { k - 1 - j } else { j };
        if mode == Mode::Circular {
            Some((n + i - lag) % n)
        } else {
            i.checked_sub(lag).filter(|&at| at < n)
        }
    };
    (first..first + count).map(|i| (0..k).map(|j| point(i, j)).collect()).collect()
}

/// Along the last two axes; the first is a batch, of kernels too unless they have one.
fn check<S: Scalar>(
    q: &Queue,
    shapes: [[usize; 3]; 2],
    mode: Mode,
    correlates: bool,
    placings: [Placing; 2],
) {
    let [x, kernel] = shapes.map(points::<S, 3>);
    let [rows, columns] =
        [1, 2].map(|axis| meetings(mode, correlates, shapes[0][axis], shapes[1][axis]));
    let expected =
        Array3::from_shape_fn((shapes[0][0], rows.len(), columns.len()), |(item, i, j)| {
            let own = kernel.index_axis(Axis(0), item % shapes[1][0]);
            let term = |((a, b), gain): ((usize, usize), &S)| {
                Some(
                    gain.to_c64().conjugated_if(correlates)
                        * x[[item, rows[i][a]?, columns[j][b]?]].to_c64(),
                )
            };
            own.indexed_iter().filter_map(term).sum::<Complex64>()
        });
    let prepare = if correlates { Convolution::correlating } else { Convolution::new };
    let convolution = prepare(q, &kernel, &shapes[0][1..], mode).unwrap();
    assert_eq!(convolution.output_lengths(), &expected.shape()[1..]);
    let (input, mut output) = (
        Guarded::new(q, &x, placings[0], nan()),
        blank::<S, 3>(q, expected.dim().into(), placings[1]),
    );
    convolution.apply(q, input.view(), output.view_mut()).unwrap();
    input.assert_intact();

    // Three transforms round, and so do the sums above. Few results may all be small by chance.
    let (error, kernel_points) =
        (bounds::relative_error(&output.contents(), &expected), kernel.len() / shapes[1][0]);
    let typical = ((expected.len() * kernel_points) as f64).sqrt() / 3.0;
    let chance = (typical / expected.iter().map(Complex64::norm_sqr).sum::<f64>().sqrt()).max(1.0);
    let bound = 3f64.sqrt() * bounds::transform::<S::Real>(4 * x.len())
        + (kernel_points as f64).sqrt() * f64::EPSILON;
    assert!(error <= bound * chance, "{shapes:?} {mode:?} {correlates} {placings:?}: {error:e}");
}

fn fused_passes<T: Real>(q: &Queue) {
    let dense = [Placing::ROWS; 2];
    check::<T>(q, [[5, 1, 240], [1, 1, 240]], Mode::Circular, false, dense);
    if !is_repeat::<T>(q) {
        check::<Complex<T>>(
            q,
            [[3, 10, 13], [3, 3, 4]],
            Mode::Full,
            true,
            [Placing::ROWS.scattered(), Placing::ROWS],
        );
        check::<T>(&cramped(q), [[5, 1, 1190], [1, 1, 20]], Mode::Same, false, dense);
    }
}

fn every_mode<T: Real>(q: &Queue) {
    let count = if is_repeat::<T>(q) {
        0
    } else if is_slow(q) {
        1
    } else {
        4
    };
    for (mode, correlates) in
        MODES.into_iter().take(count).flat_map(|mode| [(mode, false), (mode, true)])
    {
        let placings = [Placing::ROWS.at(Home::Host), Placing::ROWS.misaligned()];
        check::<T>(q, [[2, 6, 67], [1, 4, 5]], mode, correlates, placings);
        check::<Complex<T>>(q, [[2, 1, 67], [2, 1, 6]], mode, correlates, placings);
    }
}

fn random_convolutions<T: Real>(q: &Queue) {
    use rayon::prelude::*;
    let count = if is_full(q) || !runs_kernels(q) { 40 } else { 0 };
    (0..count).into_par_iter().with_max_len(1).for_each(|seed: usize| {
        let rng = &mut seeded(seed as u64);
        let (signal, mode) = (random_shape::<3>(rng, 13.0), MODES[seed % 4]);
        let longest = |axis: usize| {
            if matches!(mode, Mode::Full | Mode::Same) { 12 } else { signal[axis].min(12) }
        };
        let is_swapped = mode == Mode::Valid && seed % 8 > 4;
        let kernel = [
            if rng.random() { signal[0] } else { 1 },
            rng.random_range(1..=longest(1)),
            rng.random_range(1..=longest(2)),
        ];
        let q = &if rng.random() { cramped(q) } else { q.clone() };
        let check = if rng.random() { check::<T> } else { check::<Complex<T>> };
        let shapes = match is_swapped {
            true => [[signal[0], kernel[1], kernel[2]], [kernel[0], signal[1], signal[2]]],
            false => [signal, kernel],
        };
        check(q, shapes, mode, rng.random(), [(); 2].map(|()| Placing::random(rng)));
    });
    check::<T>(q, [[5, 1, 240], [5, 1, 3]], Mode::Circular, true, [Placing::ROWS; 2]);
}

/// With short kernels and so small a workspace, these are taken in windows.
fn long_signals<T: Real>(q: &Queue) {
    let limits = omnimath::Restrictions { workspace_bytes: Some(4 << 20), ..Default::default() };
    let q = &Queue::new(&q.device().restricted(limits).unwrap()).unwrap();
    let count = if is_repeat::<T>(q) {
        0
    } else if is_slow(q) {
        1
    } else {
        6
    };
    for case in 0..count {
        let (mode, correlates) = ([Mode::Same, Mode::Full, Mode::Valid][case % 3], case >= 3);
        let rng = &mut seeded(case as u64);
        let placings = [(); 2].map(|()| Placing::random(rng));
        let check = if case % 2 == 0 { check_long::<T> } else { check_long::<Complex<T>> };
        let q = &if case == 4 { cramped(q) } else { q.clone() };
        check(q, [1100, 1, 6][case % 3] + case / 3, mode, correlates, placings);
    }
}

/// Against the same convolution with a second axis, which takes the signal whole.
fn check_long<S: Scalar>(
    q: &Queue,
    k: usize,
    mode: Mode,
    correlates: bool,
    placings: [Placing; 2],
) {
    let (n, cpu) = (140_001, &Queue::new(&omnimath::Device::cpu()).unwrap());
    let (x, kernels) = (points::<S, 3>([2, 3, n]), points::<S, 2>([3, k]));
    let prepare = if correlates { Convolution::correlating } else { Convolution::new };
    let convolution = prepare(q, &kernels, [n], mode).unwrap();
    let shape = [2, 3, convolution.output_lengths()[0]];
    let (input, mut output) =
        (Guarded::new(q, &x, placings[0], nan()), blank::<S, 3>(q, shape, placings[1]));
    convolution.apply(q, input.view(), output.view_mut()).unwrap();

    let (x, kernels) =
        (x.mapv(S::to_c64).insert_axis(Axis(2)), kernels.mapv(S::to_c64).insert_axis(Axis(1)));
    let prepare = if correlates { Convolution::correlating } else { Convolution::new };
    let mut expected = Array3::zeros(shape);
    let whole = prepare(cpu, &kernels, [1, n], mode).unwrap();
    whole.apply(cpu, &x, expected.view_mut().insert_axis(Axis(2))).unwrap();
    let error = bounds::relative_error(&output.contents(), &expected);
    assert!(error <= 3f64.sqrt() * bounds::transform::<S::Real>(4 * n), "{k} {mode:?}: {error:e}");
}

fn results_that_fit_survive_sums_that_do_not<T: Real>(q: &Queue) {
    let (half, huge) = (T::narrow(0.5), T::max_value() / T::narrow(340.0));
    let assert_halved = |found: &[T], size: T| {
        let error = |x: &T| (*x / size - half).abs().widen();
        assert!(found.iter().all(|x| error(x) <= 16.0 * T::epsilon().widen()), "{:e}", found[0]);
    };
    let mut found = vec![T::zero(); 1000];
    for size in [huge, huge.recip() * T::narrow(1e4)] {
        fft::convolve(q, vec![size; 1000], [half], Mode::Full, &mut found).unwrap();
        assert_halved(&found, size);
        fft::convolve(q, [half], vec![size; 1000], Mode::Full, &mut found).unwrap();
        assert_halved(&found, size);
    }

    let bins = Array::from_elem((32, 17), Complex::from(huge * half));
    let (mut reals, mut points) = (Array::zeros((32, 32)), bins.clone());
    fft::irfft(q, &bins, [0, 1], fft::Norm::Backward, &mut reals).unwrap();
    fft::fft_in_place(q, &mut points, [0, 1], fft::Norm::Forward).unwrap();
    assert_halved(&[reals[[0, 0]], points[[0, 0]].re], huge);
    assert!(reals.iter().all(|x| x.is_finite()));
}

fn signals_and_kernels_swap_and_broadcast(q: &Queue) {
    let (short, long, mut found) = ([1.0f32, 2.0, 3.0], [1.0, 0.0, -2.0, 5.0, 4.0, 7.0], [0.0; 4]);
    fft::convolve(q, short, long, Mode::Valid, &mut found).unwrap();
    assert_eq!(found.map(f32::round), [1.0, 1.0, 8.0, 30.0]);
    fft::correlate(q, short, long, Mode::Valid, &mut found).unwrap();
    assert_eq!(found.map(f32::round), [34.0, 20.0, 11.0, -5.0]);

    let (signal, kernels) =
        (array![[1.0f32, 2.0, 4.0, 8.0]], array![[1.0, 1.0], [1.0, -1.0], [0.0, 2.0]]);
    let expected = array![[3.0, 6.0, 12.0], [1.0, 2.0, 4.0], [2.0, 4.0, 8.0]];
    let bank = Convolution::new(q, &kernels, [4], Mode::Valid).unwrap();
    let mut found = [(); 3].map(|()| Array::zeros((3, 3)));
    bank.apply(q, &signal, &mut found[0]).unwrap();
    bank.apply(q, signal.row(0), &mut found[1]).unwrap();
    fft::convolve(q, &signal, &kernels, Mode::Valid, &mut found[2]).unwrap();
    found.iter().for_each(|found| assert_eq!(found.round(), expected));

    let crossing = fft::convolve(q, Array::ones((2, 4)), &kernels, Mode::Valid, &mut found[0]);
    assert_refused(crossing, ("fft::convolve", "kernel"), "fit or contain");
}

fn modes_are_scipys(q: &Queue) {
    let (x, kernel) = ([1.0f32, 2.0, 3.0, 4.0], [1.0, 10.0]);
    let cases = [
        (Mode::Same, array![1.0, 12.0, 23.0, 34.0], array![10.0, 21.0, 32.0, 43.0]),
        (Mode::Circular, array![41.0, 12.0, 23.0, 34.0], array![21.0, 32.0, 43.0, 14.0]),
        (Mode::Full, array![1.0, 12.0, 23.0, 34.0, 40.0], array![10.0, 21.0, 32.0, 43.0, 4.0]),
        (Mode::Valid, array![12.0, 23.0, 34.0], array![21.0, 32.0, 43.0]),
    ];
    for (mode, convolved, correlated) in cases.into_iter().take(if is_slow(q) { 1 } else { 4 }) {
        let mut found = convolved.mapv(|_| f32::NAN);
        fft::convolve(q, x, kernel, mode, &mut found).unwrap();
        approx::assert_abs_diff_eq!(
            found.as_slice().unwrap(),
            convolved.as_slice().unwrap(),
            epsilon = 2e-5
        );
        fft::correlate(q, x, kernel, mode, &mut found).unwrap();
        approx::assert_abs_diff_eq!(
            found.as_slice().unwrap(),
            correlated.as_slice().unwrap(),
            epsilon = 2e-5
        );
    }
}
