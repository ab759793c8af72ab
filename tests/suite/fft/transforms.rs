//! Complex and real transforms of every sort of length, rank and layout.

use super::exact::Spectrum;
use super::*;
use omnimath::fft::{self, Descriptor, Norm};
use omnimath::ndarray::{ArrayD, Axis, Slice};
use omnimath::num_complex::Complex;
use rayon::prelude::*;

real_tests!(
    one_pass,
    several_passes,
    several_axes,
    real_lines_in_place,
    split_parts,
    short_lengths,
    long_lengths,
    random_layouts,
    seven_axes,
);

const DENSE: [Placing; 2] = [Placing::ROWS; 2];

/// Out of place in both directions, and in place if asked.
fn complex<T: Real, const N: usize>(
    q: &Queue,
    shape: [usize; N],
    axes: &[usize],
    placings: [Placing; 2],
    in_place: bool,
) where
    [usize; N]: IntoDimension<Dim = Dim<[usize; N]>>,
    Dim<[usize; N]>: Dimension,
{
    let (x, case) = (points::<Complex<T>, N>(shape), ("complex", shape, axes, placings));
    let (input, mut output) =
        (Guarded::new(q, &x, placings[0], nan()), blank(q, shape, placings[1]));
    let forward = Spectrum::of(&x).along(axes, -1.0);
    fft::fft(q, input.view(), axes, Norm::Backward, output.view_mut()).unwrap();
    forward.assert_is(&output.contents(), 1.0, case);
    fft::ifft(q, input.view(), axes, Norm::Forward, output.view_mut()).unwrap();
    Spectrum::of(&x).along(axes, 1.0).assert_is(&output.contents(), 1.0, ("backward", case));
    input.assert_intact();
    if in_place {
        let mut data = Guarded::new(q, &x, placings[1], nan());
        fft::fft_in_place(q, data.view_mut(), axes, Norm::Backward).unwrap();
        forward.assert_is(&data.contents(), 1.0, ("in place", case));
    }
}

/// The backward transform gets arbitrary bins, with imaginary parts that it must ignore.
fn real<T: Real, const N: usize>(
    q: &Queue,
    shape: [usize; N],
    axes: &[usize],
    placings: [Placing; 2],
) where
    [usize; N]: IntoDimension<Dim = Dim<[usize; N]>>,
    Dim<[usize; N]>: Dimension,
{
    let ((&last, others), mut half) = (axes.split_last().unwrap(), shape);
    half[last] = shape[last] / 2 + 1;
    let (x, case) = (points::<T, N>(shape), ("real", shape, axes, placings));
    let (reals, mut bins) =
        (Guarded::new(q, &x, placings[0], nan()), blank::<Complex<T>, N>(q, half, placings[1]));
    fft::rfft(q, reals.view(), axes, Norm::Backward, bins.view_mut()).unwrap();
    Spectrum::of(&x).along(&[last], -1.0).halved(last).along(others, -1.0).assert_is(
        &bins.contents(),
        1.0,
        case,
    );
    reals.assert_intact();

    let z = points::<Complex<T>, N>(half);
    let (bins, mut reals) =
        (Guarded::new(q, &z, placings[1], nan()), blank::<T, N>(q, shape, placings[0]));
    fft::irfft(q, bins.view(), axes, Norm::Forward, reals.view_mut()).unwrap();
    let expected = Spectrum::of(&z).along(others, 1.0).into_reals(last, shape[last]);
    expected.assert_is(&reals.contents(), 1.0, ("backward", case));
    bins.assert_intact();
}

pub fn sample<T: Real>(q: &Queue) {
    complex::<T, 2>(q, [3, 1000], &[1], [Placing::ROWS.scattered(), Placing::ROWS], false);
}

fn one_pass<T: Real>(q: &Queue) {
    complex::<T, 2>(
        q,
        [5, 2310],
        &[1],
        [Placing::ROWS.misaligned(), Placing::ROWS.at(Home::Host)],
        true,
    );
    complex::<T, 2>(q, [19, 257], &[1], DENSE, true);
    real::<T, 2>(q, [7, 2 * 227], &[1], DENSE);
    if !is_repeat::<T>(q) {
        complex::<T, 2>(q, [300, 7], &[1], DENSE, true);
        complex::<T, 2>(
            q,
            [127, 21],
            &[0],
            [Placing::ROWS.at(Home::Buffer), Placing::ROWS.scattered()],
            false,
        );
        real::<T, 2>(q, [9, 105], &[1], [Placing::COLUMNS, Placing::ROWS]);
    }
}

fn several_passes<T: Real>(q: &Queue) {
    for shape in [[170, 49152], [60, 65537]].into_iter().filter(|_| is_full(q)) {
        complex::<T, 2>(q, shape, &[1], DENSE, true);
        real::<T, 2>(q, shape, &[1], DENSE);
    }
    let q = &cramped(q);
    complex::<T, 2>(q, [5, 720], &[1], DENSE, true);
    if !is_repeat::<T>(q) {
        complex::<T, 1>(q, [331], &[0], DENSE, false);
        real::<T, 2>(q, [5, 1200], &[1], DENSE);
    }
    if !is_slow(q) {
        real::<T, 2>(q, [3, 331], &[1], DENSE);
        real::<T, 2>(q, [1155, 3], &[0], DENSE);
        complex::<T, 2>(q, [2, 67 * 83 * 6], &[1], DENSE, true);
        real::<T, 1>(q, [60_000], &[0], [Placing::ROWS.scattered(); 2]);
    }
}

fn several_axes<T: Real>(q: &Queue) {
    complex::<T, 4>(q, [3, 10, 6, 20], &[1, 3, 2], DENSE, true);
    if !is_repeat::<T>(q) {
        real::<T, 3>(q, [12, 2, 18], &[2, 0], [Placing::ROWS.misaligned(), Placing::COLUMNS]);
    }
    // The planes of these go through the cache in chunks.
    let (cube, small) =
        if is_full(q) { ([2, 120, 128, 150], q) } else { ([2, 20, 15, 16], &cramped(q)) };
    if !is_repeat::<T>(q) {
        complex::<T, 4>(small, cube, &[1, 2, 3], DENSE, true);
    }
    if !is_slow(q) {
        real::<T, 4>(small, cube, &[1, 2, 3], DENSE);
    }
    for shape in [[2, 64, 64], [3, 128, 128], [1, 360, 510]].into_iter().filter(|_| !is_slow(q)) {
        complex::<T, 3>(q, shape, &[1, 2], DENSE, true);
        real::<T, 3>(q, shape, &[1, 2], DENSE);
    }
}

fn real_lines_in_place<T: Real>(q: &Queue) {
    let cramped = &cramped(q);
    let cases =
        [(q, [3, 1, 24]), (q, [2, 6, 15]), (cramped, [5, 1, 1200]), (q, [4, 3, 1]), (q, [1, 1, 2])];
    for (q, shape @ [batch, rows, n]) in cases.into_iter().take(if is_repeat::<T>(q) {
        1
    } else if is_slow(q) {
        2
    } else {
        5
    }) {
        let plan = Descriptor::<T>::new([rows, n])
            .batch(batch)
            .in_place()
            .forward_scale(T::narrow(2.0))
            .commit_real(q)
            .unwrap();
        let padded = points::<T, 3>([batch, rows, 2 * (n / 2 + 1)]);
        let x = padded.slice_axis(Axis(2), Slice::from(..n));
        for home in [Home::Usm, Home::Host, Home::Buffer] {
            let mut data = Guarded::new(q, &padded, Placing::ROWS.at(home), T::narrow(-77.0));
            let bins = plan.forward_in_place(q, data.view_mut().unwrap()).unwrap();
            let found = omnimath::Usm::copy_of(q, &bins).unwrap().to_array(q).unwrap();
            Spectrum::of(&x).along(&[1, 2], -1.0).halved(2).assert_is(&found, 2.0, shape);
            plan.backward_in_place(q, bins).unwrap();
            let expected = Spectrum::of(&found).along(&[1], 1.0).into_reals(2, n);
            expected.assert_is(&data.contents().slice_axis(Axis(2), Slice::from(..n)), 1.0, shape);
        }
    }
}

fn split_parts<T: Real>(q: &Queue) {
    let (shape, cramped) = ([3, 480], &cramped(q));
    let x = points::<Complex<T>, 2>(shape);
    let unlike = [Placing::ROWS, Placing::COLUMNS.at(Home::Host)];
    let cases = [(q, DENSE), (q, unlike), (cramped, [Placing::ROWS.scattered(); 2])];
    for (q, placings) in cases.into_iter().take(if is_repeat::<T>(q) {
        1
    } else if is_slow(q) {
        2
    } else {
        3
    }) {
        let plan = Descriptor::<T>::new([shape[1]])
            .split()
            .backward_scale(T::narrow(0.25))
            .commit(q)
            .unwrap();
        let mut input = [(x.mapv(|z| z.re), placings[0]), (x.mapv(|z| z.im), placings[1])]
            .map(|(part, placing)| Guarded::new(q, &part, placing, nan()));
        let joined = |[re, im]: &[Guarded<T, 2>; 2]| {
            re.contents().mapv(Complex::from) + im.contents().mapv(|im| Complex::i() * im)
        };
        let mut output = placings.map(|placing| blank::<T, 2>(q, shape, placing));
        let [re, im] = &mut output;
        plan.forward_split(q, (input[0].view(), input[1].view()), (re.view_mut(), im.view_mut()))
            .unwrap();
        Spectrum::of(&x).along(&[1], -1.0).assert_is(&joined(&output), 1.0, placings);
        input.iter().for_each(Guarded::assert_intact);
        let [re, im] = &mut input;
        plan.backward_split_in_place(q, (re.view_mut(), im.view_mut())).unwrap();
        Spectrum::of(&x).along(&[1], 1.0).assert_is(&joined(&input), 0.25, placings);
    }
}

/// Every `step`th of `cases` on a device that compiles kernels and is not asked for all of them.
fn each_of<V: Send>(q: &Queue, step: usize, cases: Vec<V>, check: impl Fn(&Queue, V) + Sync) {
    let step = if is_full(q) || !runs_kernels(q) { 1 } else { step };
    let cases: Vec<_> = cases.into_iter().step_by(step).collect();
    cases
        .into_par_iter()
        .with_max_len(1)
        .for_each(|case| check(&Queue::new(q.device()).unwrap(), case));
}

fn short_lengths<T: Real>(q: &Queue) {
    each_of(q, if is_repeat::<T>(q) { 512 } else { 171 }, (1..=512).collect(), |q, n| {
        let shape = [1 + 64 / n, n];
        complex::<T, 2>(q, shape, &[1], DENSE, false);
        // Each precision takes half of the real lengths, odd and even.
        if (n / 2 % 2 == 0) == (size_of::<T>() == 4) || !runs_kernels(q) {
            real::<T, 2>(q, shape, &[1], DENSE);
        }
    });
}

fn long_lengths<T: Real>(q: &Queue) {
    let (rng, (count, bits)) =
        (&mut seeded(size_of::<T>() as u64), if is_full(q) { (150, 22.0) } else { (12, 16.0) });
    let mut length = |case: usize| {
        let least = f64::exp2(rng.random_range(9.0..bits)) as usize;
        // Most lengths have a large prime factor, so every other one is made to have none.
        let mut smooth = 1;
        while case % 2 == 1 && smooth * 13 < least {
            smooth *= rng.random_range(2..=13);
        }
        if case % 2 == 1 { smooth } else { least }
    };
    let lengths = (0..count).map(|case| (case % 3 == 2, length(case))).collect();
    each_of(q, if is_slow(q) { count } else { 2 }, lengths, |q, (is_real, n)| match is_real {
        true => real::<T, 1>(q, [n], &[0], DENSE),
        false => complex::<T, 1>(q, [n], &[0], DENSE, false),
    });
}

/// RustFFT's own plans for these exceed the bound, or nearly.
#[test]
fn the_reference_is_accurate_where_twiddles_drift() {
    for n in [17 * 19, 359, 3usize.pow(9), 30_000] {
        let (x, mut found) = (points::<Complex64, 1>([n]), Ranked::zeros([n]));
        fft::fft(&cpu(), &x, [0], Norm::Backward, &mut found).unwrap();
        Spectrum::of(&x).patiently().along(&[0], -1.0).assert_is(&found, 1.0, n);
    }
}

fn random_layout<T: Real, const N: usize>(q: &Queue, seed: u64)
where
    [usize; N]: IntoDimension<Dim = Dim<[usize; N]>>,
    Dim<[usize; N]>: Dimension,
{
    use rand::seq::SliceRandom;
    let rng = &mut seeded(seed);
    let (shape, mut axes) = (super::random_shape(rng, 15.0), Vec::from_iter(0..N));
    axes.shuffle(rng);
    axes.truncate(rng.random_range(1..=N));
    let placings = [(); 2].map(|()| Placing::random(rng));
    let q = &if rng.random_bool(0.3) { cramped(q) } else { q.clone() };
    if rng.random() {
        complex::<T, N>(q, shape, &axes, placings, true)
    } else {
        real::<T, N>(q, shape, &axes, placings)
    }
}

fn random_layouts<T: Real>(q: &Queue) {
    let checks = [
        random_layout::<T, 2>,
        random_layout::<T, 3>,
        random_layout::<T, 4>,
        random_layout::<T, 6>,
    ];
    each_of(q, if is_slow(q) { 60 } else { 10 }, (0..60).collect(), |q, seed| {
        checks[seed % 4](q, seed as u64)
    });
}

fn seven_axes<T: Real>(q: &Queue) {
    let lengths = [2, 3, 1, 4, 2, 5, 3];
    let x = points::<Complex<T>, 1>([2 * 720])
        .into_shape_with_order([&[2], &lengths[..]].concat())
        .unwrap();
    let mut found = ArrayD::zeros(x.shape());
    Descriptor::new(lengths).commit(q).unwrap().forward(q, &x, &mut found).unwrap();
    Spectrum::of(&x).along(&[1, 2, 3, 4, 5, 6, 7], -1.0).assert_is(&found, 1.0, lengths);
}
