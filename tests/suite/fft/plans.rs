//! Descriptors: stated layouts, workspaces, and what is refused.

use super::exact::Spectrum;
use super::*;
use omnimath::fft::{self, Descriptor, Mode, Norm};
use omnimath::ndarray::{Array2, Array3};
use omnimath::num_complex::{Complex, Complex32};
use omnimath::{Error, Usm, ViewMut};

device_tests!(
    flat_memory_takes_stated_layouts,
    real_lines_may_interleave_in_place,
    a_workspace_may_be_the_callers,
    bad_descriptors_are_refused,
    bad_calls_are_refused,
);

fn flat_memory_takes_stated_layouts(q: &Queue) {
    let (memory, guard) = (points::<Complex32, 1>([100]), Complex32::new(-77.0, 0.0));
    let x = Array3::from_shape_fn((2, 3, 4), |(m, i, j)| memory[20 + 40 * m - 9 * i + 2 * j]);
    let expected = Spectrum::of(&x).along(&[1, 2], -1.0);
    let descriptor = Descriptor::new([3, 4]).batch(2).forward_layout(20, [-9, 2], 40);
    let (plan, mut dense) = (descriptor.commit(q).unwrap(), vec![guard; 24]);
    plan.forward(q, &memory, &mut dense).unwrap();
    expected.assert_is(
        &Array3::from_shape_vec((2, 3, 4), dense).unwrap(),
        1.0,
        "into a dense batch",
    );

    let mut data = memory.clone();
    plan.forward_in_place(q, &mut data).unwrap();
    let found = Array3::from_shape_fn((2, 3, 4), |(m, i, j)| {
        let at = 20 + 40 * m - 9 * i + 2 * j;
        std::mem::replace(&mut data[at], memory[at])
    });
    expected.assert_is(&found, 1.0, "in place");
    assert_eq!(data, memory);
    assert_refused(
        plan.forward(q, &memory.to_vec()[..66], &mut [guard; 24]),
        ("fft::forward", "input"),
        "needs elements 2 to 66",
    );
}

fn real_lines_may_interleave_in_place(q: &Queue) {
    let padded = Descriptor::new([4]).batch(2).in_place();
    let interleaved = padded.clone().forward_layout(0, [3], 2).backward_layout(0, [2], 1);
    for (descriptor, [stride, distance], bin_steps) in
        [(padded, [1, 6], [1, 3]), (interleaved, [3, 2], [2, 1])]
    {
        let (plan, mut memory) = (descriptor.commit_real(q).unwrap(), [0.0f32; 12]);
        let x = points::<f32, 2>([2, 4]);
        x.indexed_iter().for_each(|((m, j), &x)| memory[m * distance + j * stride] = x);
        let bins = plan.forward_in_place(q, ViewMut::from(&mut memory[..])).unwrap();
        let found =
            Usm::copy_of(q, bins.view().as_strided(0, [2, 3], [bin_steps[1], bin_steps[0]]))
                .unwrap();
        let found = found.to_array(q).unwrap();
        Spectrum::of(&x).along(&[1], -1.0).halved(1).assert_is(&found, 1.0, stride);
        plan.backward_in_place(q, bins).unwrap();
        let back = Array2::from_shape_fn((2, 4), |(m, j)| memory[m * distance + j * stride]);
        Spectrum::of(&found).into_reals(1, 4).assert_is(&back, 1.0, stride);
    }
}

fn a_workspace_may_be_the_callers(q: &Queue) {
    let q = &cramped(q);
    let (plan, x) = (
        Descriptor::new([720]).batch(50).in_place().commit(q).unwrap(),
        points::<Complex32, 2>([50, 720]),
    );
    let (mut workspace, mut data) = (Usm::zeros(q, [plan.workspace_len()]).unwrap(), x.clone());
    plan.forward_in_place((q, &mut workspace), &mut data).unwrap();
    Spectrum::of(&x).along(&[1], -1.0).assert_is(&data, 1.0, "with a workspace");
    let text = plan.to_string();
    assert!(text.starts_with("50 complex f32 transforms of [720] on"), "{text}");
    if runs_kernels(q) {
        assert!(
            text.contains("\n  1. Output to Scratch") && text.contains("\nbackward:"),
            "{text}"
        );
        assert!(workspace.to_vec(q).unwrap().iter().any(|&real| real != 0.0));
        assert!(plan.workspace_len() < x.len(), "the batch goes through it in parts");
        let (mut short, before) =
            (Usm::zeros(q, [plan.workspace_len() - 1]).unwrap(), data.clone());
        assert_refused(
            plan.forward_in_place((q, &mut short), &mut data),
            ("fft::forward_in_place", "workspace"),
            "need",
        );
        assert_eq!(data, before);
    }
}

fn bad_descriptors_are_refused(q: &Queue) {
    let four = Descriptor::<f32>::new([4]).batch(2);
    for (descriptor, argument, detail) in [
        (Descriptor::new([]), "lengths", "no points"),
        (Descriptor::new([2; 8]), "lengths", "the limit is 7"),
        (Descriptor::new([1 << 40, 1 << 40]), "lengths", "too many elements"),
        (four.clone().batch(0), "batch", "zero"),
        (four.clone().batch(usize::MAX / 2), "batch", "too many elements"),
        (four.clone().forward_layout(0, [1], 3), "forward_layout", "overlap"),
        (four.clone().backward_layout(0, [0], 4), "backward_layout", "overlap"),
        (four.clone().forward_layout(0, [1, 1], 4), "forward_layout", "2 strides for 1 lengths"),
        (four.clone().forward_layout(2, [-1], 4), "forward_layout", "elements -1"),
        (four.clone().forward_layout(0, [isize::MAX], 1), "forward_layout", "needs elements"),
        (
            four.clone().forward_layout(0, [1], 4).backward_layout(0, [1], 5).in_place(),
            "forward_layout",
            "in place",
        ),
    ] {
        assert_refused(descriptor.commit(q), ("fft::commit", argument), detail);
    }
    let tight = four.clone().forward_layout(0, [1], 4).in_place();
    assert_refused(tight.commit_real(q), ("fft::commit_real", "forward_layout"), "overlap");
    assert_refused(four.split().commit_real(q), ("fft::commit_real", "split"), "complex");
    let too_long = Descriptor::<f32>::new([(1 << 46) + 1]).commit(q);
    assert!(matches!(too_long, Err(Error::DeviceBadAlloc { .. })), "{too_long:?}");

    if runs_kernels(q) {
        let limits = Restrictions {
            max_allocation_bytes: Some(10 << 20),
            local_memory_bytes: Some(32 << 10),
            ..Restrictions::default()
        };
        let small = Queue::new(&q.device().restricted(limits).unwrap()).unwrap();
        let refusal = Descriptor::<f32>::new([1_000_003]).commit(&small).unwrap_err();
        assert!(
            matches!(&refusal, Error::DeviceBadAlloc { reason } if reason.contains("workspace")),
            "{refusal}"
        );
    }
}

fn bad_calls_are_refused(q: &Queue) {
    let (one, norm) = (Complex::from(1.0f32), Norm::Backward);
    let (plan, mut output) = (Descriptor::new([4]).commit(q).unwrap(), [one; 8]);
    assert_refused(
        plan.forward(q, [one; 8], &mut output),
        ("fft::forward", "input"),
        "must end in [4]",
    );
    assert_refused(
        plan.backward(q, [one; 4], &mut output),
        ("fft::backward", "output"),
        "must be [4]",
    );
    let parts = (&mut [0.0; 4], &mut [0.0; 4]);
    assert_refused(
        plan.forward_split(q, ([0.0; 4], Array2::zeros((2, 4))), parts),
        ("fft::forward_split", "input"),
        "must be [4]",
    );
    if runs_kernels(q) {
        assert_refused(
            plan.forward_in_place(&cpu(), &mut output[..4]),
            ("fft::forward_in_place", "queue"),
            "committed to",
        );
    }
    assert_refused(
        fft::fft(q, [one; 8], [1], norm, &mut output),
        ("fft::fft", "axes"),
        "no axis 1",
    );
    assert_refused(
        fft::ifft(q, [one; 8], [0, 0], norm, &mut output),
        ("fft::ifft", "axes"),
        "twice",
    );
    assert_refused(fft::rfft(q, [0.0; 8], [], norm, &mut output), ("fft::rfft", "axes"), "none");
    let (mut points, mut reals) = ([one + one], [0.0]);
    fft::fft(q, [one], [], norm, &mut points).unwrap();
    fft::dct(q, fft::Type::Two, [3.0f32], [], norm, &mut reals).unwrap();
    assert_eq!((points, reals), ([one], [3.0]));
    assert_refused(
        fft::fft_in_place(q, &mut output[..0], [0], norm),
        ("fft::fft_in_place", "data"),
        "no points",
    );
    assert_refused(
        fft::rfft(q, [0.0; 8], [0], norm, &mut output),
        ("fft::rfft", "output"),
        "must be [5]",
    );
    assert_refused(
        fft::irfft(q, [one; 4], [0], norm, &mut [0.0; 8]),
        ("fft::irfft", "input"),
        "must be [5]",
    );
    assert_refused(
        fft::convolve(q, [one; 8], [one; 9], Mode::Circular, &mut output),
        ("fft::convolve", "kernel"),
        "must fit",
    );
    assert_refused(
        fft::correlate(q, [one; 8], [one; 0], Mode::Same, &mut output),
        ("fft::correlate", "kernel"),
        "needs points",
    );
    let real = Descriptor::<f32>::new([4]).commit_real(q).unwrap();
    let unpadded = real.forward_in_place(q, ViewMut::from(&mut [0.0; 4][..])).map(drop);
    assert_refused(unpadded, ("fft::forward_in_place", "data"), "must end in [6]");
    plan.forward_in_place(q, &mut Array2::from_elem((0, 4), one)).unwrap();
    assert_eq!(output, [one; 8]);
}
