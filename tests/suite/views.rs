//! Views, held against ndarray's own slicing.

use crate::harness::*;
use omnimath::ndarray::{Array3, ArrayD, IxDyn, Slice, array};
use omnimath::prelude::*;
use rand::RngExt;

#[test]
fn narrowing_agrees_with_ndarray() {
    let (q, rng) = (&cpu(), &mut seeded(13));
    let array = Array3::from_shape_fn((5, 6, 7), |(i, j, k)| (100 * i + 10 * j + k) as u32);
    let usm = Usm::copy_of(q, &array).unwrap();
    for _ in 0..500 {
        let (mut ours, mut theirs) = (usm.view(), array.view());
        for _ in 0..4 {
            let axis = Axis(rng.random_range(0..3));
            let (cut, step) =
                (rng.random_range(0..=theirs.len_of(axis)), [-3, -1, 2][rng.random_range(0..3)]);
            (ours, theirs) = match rng.random_range(0..6) {
                0 => (ours.t(), theirs.reversed_axes()),
                1 => (ours.permuted_axes([1, 2, 0]).unwrap(), theirs.permuted_axes([1, 2, 0])),
                2 => (
                    ours.slice(axis, cut..).unwrap(),
                    theirs.slice_axis_move(axis, Slice::from(cut..)),
                ),
                3 => (
                    ours.step_by(axis, step).unwrap(),
                    theirs.slice_axis_move(axis, Slice::new(0, None, step)),
                ),
                4 => (ours.split_at(axis, cut).unwrap().0, theirs.split_at(axis, cut).0),
                _ => (ours.split_at(axis, cut).unwrap().1, theirs.split_at(axis, cut).1),
            };
        }
        assert_eq!(Usm::copy_of(q, ours).unwrap().to_array(q).unwrap(), theirs);
        if let Some(last) = theirs.len_of(Axis(1)).checked_sub(1) {
            let plane = Usm::copy_of(q, ours.index_axis::<2>(Axis(1), last)).unwrap();
            assert_eq!(plane.to_array(q).unwrap(), theirs.index_axis(Axis(1), last));
        }
    }
}

#[test]
fn blas_numbers_make_views() {
    let (q, memory) = (&cpu(), View::from(&[0, 1, 2, 3, 4, 5, 6][..]));
    assert_eq!(Usm::copy_of(q, memory.as_vector(3, -3)).unwrap().to_vec(q).unwrap(), [6, 3, 0]);
    for (order, expected) in
        [(Order::RowMajor, array![[0, 1], [5, 6]]), (Order::ColumnMajor, array![[0, 5], [1, 6]])]
    {
        assert_eq!(
            Usm::copy_of(q, memory.as_matrix(order, [2, 2], 5)).unwrap().to_array(q).unwrap(),
            expected
        );
    }
    let backwards = memory.step_by(Axis(0), -2).unwrap();
    assert_eq!(
        Usm::copy_of(q, backwards.as_matrix(Order::RowMajor, [2, 2], 2))
            .unwrap()
            .to_vec(q)
            .unwrap(),
        [6, 4, 2, 0]
    );
}

#[test]
fn views_outside_their_memory_are_refused() {
    let memory = View::from(&[0; 6][..]);
    assert_refused(memory.slice(Axis(0), 2..7), ("slice", "range"), "2..7");
    assert_refused(memory.slice(Axis(0), ..=usize::MAX), ("slice", "range"), "of length 6");
    assert_refused(memory.slice(Axis(1), ..), ("slice", "range"), "no axis 1");
    assert_refused(memory.step_by(Axis(0), 0), ("step_by", "step"), "zero");
    assert_refused(memory.split_at(Axis(0), 7), ("split_at", "index"), "of length 6");
    assert_refused(memory.broadcast([3, 4]), ("broadcast", "shape"), "does not broadcast");
    assert_refused(memory.broadcast([usize::MAX, 6]), ("broadcast", "shape"), "too many");
    assert_refused(memory.as_vector(3, 3), ("as_vector", "increment"), "there are 6");
    assert_refused(memory.as_vector(3, isize::MIN), ("as_vector", "increment"), "there are 6");
    assert_refused(memory.as_strided(1, [3], [-1]), ("as_strided", "strides"), "elements -1 to 1");
    assert_refused(
        memory.as_matrix(Order::RowMajor, [2, 2], usize::MAX),
        ("as_matrix", "leading_dimension"),
        "there are 6",
    );
    assert_refused(
        memory.as_strided(0, [2, 3], [3, 1]).unwrap().permuted_axes([1, 1]),
        ("permuted_axes", "axes"),
        "once",
    );
    assert_eq!(memory.step_by(Axis(0), isize::MIN).unwrap().shape(), [1]);
    assert_refused(
        fill(&cpu(), 0, &mut ArrayD::zeros(IxDyn(&[1; 9]))),
        ("fill", "target"),
        "the limit is 8",
    );
}

#[test]
fn a_mutable_view_never_names_an_element_twice() {
    let mut memory = [0; 6];
    assert_refused(
        ViewMut::from(&mut memory[..]).as_vector(2, 0),
        ("as_vector", "increment"),
        "overlap",
    );
    assert_refused(
        ViewMut::from(&mut memory[..]).as_strided(0, [2, 3], [2, 1]),
        ("as_strided", "strides"),
        "overlap",
    );
    assert_eq!(View::from(&memory[..]).as_strided(0, [2, 3], [2, 1]).unwrap().shape(), [2, 3]);
}

#[test]
fn a_view_of_too_many_elements_is_refused_where_it_is_used() {
    let one = array![[1.0f32]];
    let repeated = one.broadcast((1 << 25, 1 << 25)).unwrap();
    let view = View::from(&*repeated);
    assert_refused(
        vm::sum(&cpu(), view, vm::Over::All, &mut 0.0),
        ("sum", "inputs"),
        "too many elements",
    );
}
