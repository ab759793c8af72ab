//! Known kinds of fault, and the conventions that NumPy's users rely on.

use super::*;
use omnimath::fft::{self, Descriptor, Norm};
use omnimath::ndarray::{Array1, Array2, array};
use omnimath::num_complex::Complex;
use omnimath::{Usm, ViewMut, copy};
use rayon::prelude::*;

real_tests!(
    a_backward_real_transform_keeps_its_input,
    an_impulse_gives_the_roots_of_unity,
    a_real_round_trip_in_place,
    real_columns,
    axes_of_one_point,
    threads_share_a_plan,
    batches_pass_65535,
    transforms_of_a_batch_do_not_mix,
    norms_are_numpys,
);
device_tests!(shifts_are_numpys, offsets_pass_32_bits);

fn bins<T: Real, D: Dimension>(parts: Array<(f64, f64), D>) -> Array<Complex<T>, D> {
    parts.mapv(|(re, im)| Complex::new(T::narrow(re), T::narrow(im)))
}

fn a_backward_real_transform_keeps_its_input<T: Real>(q: &Queue) {
    let spectrum = bins::<T, _>(array![
        [(36.0, 0.0), (-4.0, 4.0), (-4.0, 0.0)],
        [(-16.0, 0.0), (0.0, 0.0), (0.0, 0.0)]
    ]);
    let (input, plan) = (
        Guarded::new(q, &spectrum, Placing::ROWS, nan()),
        Descriptor::new([2, 4]).commit_real(q).unwrap(),
    );
    for _ in 0..2 {
        let mut found = Array2::zeros((2, 4));
        plan.backward(q, input.view(), &mut found).unwrap();
        assert_eq!(
            found,
            array![[8.0, 16.0, 24.0, 32.0], [40.0, 48.0, 56.0, 64.0]].mapv(T::narrow)
        );
        input.assert_intact();
    }
}

fn an_impulse_gives_the_roots_of_unity<T: Real>(q: &Queue) {
    let lengths: Vec<_> = match is_full(q) || !runs_kernels(q) {
        true => (2..=512).chain([1208, 3146, 3718, 4394, 6140, 65537]).collect(),
        false => vec![1208],
    };
    lengths.into_par_iter().with_max_len(1).for_each(|n| {
        let mut x = Array2::zeros((1 + 64 / n, n));
        x.column_mut(1).fill(Complex::from(T::one()));
        fft::fft_in_place(q, &mut x, [1], Norm::Backward).unwrap();
        for ((_, k), found) in x.indexed_iter() {
            let error = (bounds::widen(*found)
                - Complex::cis(-std::f64::consts::TAU * (k as f64 / n as f64)))
            .norm();
            assert!(error <= 10.0 * T::epsilon().widen() * (n as f64).log2(), "bin {k} of {n}");
        }
    });
}

fn a_real_round_trip_in_place<T: Real>(q: &Queue) {
    let [rows, n] = if is_repeat::<T>(q) { [1, 24] } else { [512, 510] };
    let (x, plan) = (
        points::<T, 2>([rows, n + 2]),
        Descriptor::new([rows, n]).in_place().commit_real(q).unwrap(),
    );
    let mut data = x.clone();
    plan.backward_in_place(q, plan.forward_in_place(q, ViewMut::from(&mut data)).unwrap()).unwrap();
    let [found, x] = [&data, &x].map(|padded| padded.slice(omnimath::ndarray::s![.., ..n]));
    let error =
        bounds::relative_error(&found, &x.mapv(|x| Complex64::from(x.widen() * (rows * n) as f64)));
    assert!(error <= bounds::transform::<T>(rows * n), "{error:e}");
}

fn real_columns<T: Real>(q: &Queue) {
    let x = reals::<T, 12>([1.0, 0.0, 1.0, 2.0, 1.0, 1.0, 3.0, 0.0, 1.0, 4.0, 0.0, 1.0]);
    let columns =
        Descriptor::new([4]).batch(3).forward_layout(0, [3], 1).backward_layout(0, [3], 1);
    let (plan, mut found, mut back) =
        (columns.commit_real(q).unwrap(), Array1::zeros(9), [T::nan(); 12]);
    plan.forward(q, x, &mut found).unwrap();
    #[rustfmt::skip]
    let expected = array![(10.0, 0.0), (1.0, 0.0), (4.0, 0.0), (-2.0, 2.0), (0.0, -1.0), (0.0, 0.0), (-2.0, 0.0), (-1.0, 0.0), (0.0, 0.0)];
    assert_eq!(found, bins(expected));
    plan.backward(q, &found, &mut back).unwrap();
    assert_eq!(back, x.map(|x| x * T::narrow(4.0)));
}

fn axes_of_one_point<T: Real>(q: &Queue) {
    for (shape, half) in
        [([4, 1], [4, 1]), ([1, 4], [1, 3])].into_iter().filter(|_| !is_repeat::<T>(q))
    {
        let x = Array2::from_shape_vec(shape, reals::<T, 4>([1.0, 2.0, 3.0, 4.0]).into()).unwrap();
        let (plan, mut spectrum, mut back) = (
            Descriptor::new(shape).commit_real(q).unwrap(),
            Array2::zeros(half),
            Array2::zeros(shape),
        );
        plan.forward(q, &x, &mut spectrum).unwrap();
        plan.backward(q, &spectrum, &mut back).unwrap();
        assert_eq!(back, x.mapv(|x| x * T::narrow(4.0)));
    }
    let (five, mut found) = ([Complex::from(T::narrow(5.0))], [nan()]);
    Descriptor::new([1]).commit(q).unwrap().forward(q, five, &mut found).unwrap();
    assert_eq!(found, five);
    assert_refused(Descriptor::<T>::new([0]).commit(q), ("fft::commit", "lengths"), "no points");
}

fn threads_share_a_plan<T: Real>(q: &Queue) {
    // A short length takes the same passes through scratch on a cramped device.
    let (q, n, rounds) = if is_full(q) { (q, 100_003, 1000) } else { (&cramped(q), 331, 100) };
    let plan = &Descriptor::<T>::new([n]).commit(q).unwrap();
    assert_eq!(plan.workspace_len() > 0, runs_kernels(q));
    std::thread::scope(|scope| {
        for value in [1.0, 2.0] {
            let input = Usm::copy_of(q, vec![Complex::from(T::narrow(value)); n]).unwrap();
            let mut alone = vec![nan(); n];
            plan.forward(q, &input, &mut alone).unwrap();
            approx::assert_relative_eq!(
                alone[0].re.widen(),
                value * n as f64,
                max_relative = 8.0 * T::epsilon().widen()
            );
            scope.spawn(move || {
                let (q, mut output) = (Queue::new(q.device()).unwrap(), vec![nan(); n]);
                for _ in 0..rounds {
                    plan.forward(&q, &input, &mut output).unwrap();
                    assert!(output == alone);
                }
            });
        }
    });
}

/// Each line is constant, so its first bin is its value times its length.
fn sum_lines<T: Real>(q: &Queue, batch: usize, length: usize) {
    let value = |item: usize| Complex::from(T::narrow((item % 1021) as f64));
    let values =
        Usm::copy_of(q, Array2::from_shape_fn((batch, 1), |(item, _)| value(item))).unwrap();
    let mut data = Usm::zeros(q, [batch, length]).unwrap();
    copy(q, values.view().broadcast([batch, length]), &mut data).unwrap();
    fft::fft_in_place(q, &mut data, [1], Norm::Forward).unwrap();
    let means = Usm::copy_of(q, data.col(0)).unwrap().to_vec(q).unwrap();
    assert!(means.into_iter().eq((0..batch).map(value)));
}

fn batches_pass_65535<T: Real>(q: &Queue) {
    // Only the full suite's length makes as many work-groups as transforms.
    sum_lines::<T>(q, 70_000, if is_full(q) { 4096 } else { 2 });
}

fn offsets_pass_32_bits(q: &Queue) {
    let is_large = is_full(q) && q.device().info().max_allocation_bytes > 40 << 30;
    if is_full(q) && !is_large {
        announce(format!("NOT TESTED: transforms past 2^31 points: {} is too small", q.device()));
    }
    let _turn = is_large.then(|| WHOLE_CARD.lock());
    sum_lines::<f32>(q, if is_large { (1 << 19) + 3 } else { 3 }, if is_large { 4096 } else { 2 });
    sum_lines::<f32>(q, 1, if is_large { 1 << 28 } else { 2 });
    q.device().release_unused_memory();
}

fn transforms_of_a_batch_do_not_mix<T: Real>(q: &Queue) {
    for n in [105, 24] {
        let (mut x, mut clean, mut found) =
            (points::<T, 2>([9, n]), Array2::zeros((9, n / 2 + 1)), Array2::zeros((9, n / 2 + 1)));
        fft::rfft(q, &x, [1], Norm::Backward, &mut clean).unwrap();
        x.slice_mut(omnimath::ndarray::s![1..;2, 0]).fill(T::nan());
        fft::rfft(q, &x, [1], Norm::Backward, &mut found).unwrap();
        for (row, (found, clean)) in found.rows().into_iter().zip(clean.rows()).enumerate() {
            assert!(if row % 2 == 0 {
                found == clean
            } else {
                found.iter().all(|bin| bin.norm_sqr().is_nan())
            });
        }
    }
}

fn norms_are_numpys<T: Real>(q: &Queue) {
    let mut impulse = Array2::zeros((4, 4));
    impulse[[0, 0]] = Complex::from(T::one());
    for (norm, forward, inverse) in
        [(Norm::Backward, 1.0, 0.0625), (Norm::Ortho, 0.25, 0.25), (Norm::Forward, 0.0625, 1.0)]
    {
        let (mut first, mut second) = (impulse.clone(), impulse.clone());
        fft::fft_in_place(q, &mut first, [0, 1], norm).unwrap();
        fft::ifft_in_place(q, &mut second, [0, 1], norm).unwrap();
        assert_eq!(
            [first, second],
            [forward, inverse].map(|bin| Array2::from_elem((4, 4), T::narrow(bin).into()))
        );
    }
}

fn shifts_are_numpys(q: &Queue) {
    assert_eq!(fft::fftfreq(5, 0.1).unwrap(), array![0.0, 2.0, 4.0, -4.0, -2.0]);
    assert_eq!(fft::fftfreq(4, 1.0f32).unwrap(), array![0.0, 0.25, -0.5, -0.25]);
    assert_eq!(fft::rfftfreq(4, 1.0f32).unwrap(), array![0.0, 0.25, 0.5]);
    let x = Usm::copy_of(q, array![[0, 1, 2], [3, 4, 5]]).unwrap();
    let (mut shifted, mut back) = (Usm::zeros(q, [2, 3]).unwrap(), Array2::zeros((2, 3)));
    fft::fftshift(q, &x, [0, 1], &mut shifted).unwrap();
    assert_eq!(shifted.to_array(q).unwrap(), array![[5, 3, 4], [2, 0, 1]]);
    fft::ifftshift(q, &shifted, [1], &mut back).unwrap();
    assert_eq!(back, array![[3, 4, 5], [0, 1, 2]]);
}
