use super::routes::Machine;
use super::*;
use crate::problem::{Direction, Kind, Problem, Request, Side, Storage};
use ndarray::Order;
use omnimath_backends::routine::Layout;
use omnimath_kernels::Precision::{self, Double, Single};

const LARGE: Machine = Machine {
    has_cheap_launches: true,
    local_bytes: 227 << 10,
    max_group_size: 1024,
    sub_group_size: 32,
    compute_units: 132,
    workspace_bytes: 32 << 20,
    l2_bytes: 50 << 20,
};
const SMALL: Machine = Machine { local_bytes: 4 << 10, max_group_size: 64, ..LARGE };
const FORWARD: Kind = Kind::Fourier(Direction::Forward);

/// For a dense batch of about 2^25 complex points, out of place.
fn recipe(machine: Machine, precision: Precision, kind: Kind, lengths: &[usize]) -> Recipe {
    let batch = ((1 << 25) / lengths.iter().product::<usize>()).max(1);
    let layout = Layout::dense(&[&[batch], lengths].concat(), Order::RowMajor).unwrap();
    let filter_strides = [&[0], &layout.strides()[1..]].concat();
    let request = Request {
        kind,
        precision,
        axes: &Vec::from_iter(1..=lengths.len()),
        lengths,
        sides: [Side::of(Storage::Interleaved, &layout); 2],
        filter_strides: Some(&filter_strides[..]).filter(|_| kind == Kind::Convolution),
        in_place: false,
    };
    let mut recipes = Recipe::all(&Problem::from(&request), machine).unwrap();
    assert_eq!(recipes.len(), 1 + usize::from(lengths.len() == 3));
    recipes.swap_remove(0)
}

#[test]
fn what_fits_a_tile_takes_one_pass() {
    for (lengths, method) in [
        (&[2310][..], Method::Direct),
        (&[4199], Method::Direct),
        (&[128, 128], Method::Direct),
        (&[1009], Method::Rader),
        (&[10007], Method::Bluestein),
    ] {
        let passes = recipe(LARGE, Single, FORWARD, lengths).passes;
        assert_eq!(
            passes.iter().map(|(_, tile)| tile.method).collect::<Vec<_>>(),
            [method],
            "{lengths:?}"
        );
    }
    assert_eq!(recipe(LARGE, Double, Kind::Convolution, &[4096]).passes.len(), 1);
}

#[test]
fn only_a_chirp_needs_scratch_out_of_place() {
    for (lengths, passes, has_scratch) in
        [(&[1 << 20][..], 2, false), (&[1080, 1920], 2, false), (&[65537], 3, true)]
    {
        let recipe = recipe(LARGE, Double, FORWARD, lengths);
        assert_eq!(
            (recipe.passes.len(), recipe.scratch_reals > 0),
            (passes, has_scratch),
            "{lengths:?}"
        );
    }
}

#[test]
fn the_planes_of_a_large_cube_stay_in_the_cache() {
    let planes = recipe(LARGE, Double, FORWARD, &[256; 3]);
    assert_eq!((planes.passes.len(), planes.items, planes.overlaps), (2, 2 * 256, true));
}

#[test]
fn tiles_fit_the_device_and_their_slots_are_distinct() {
    let lengths =
        (1..200).chain((1..60).map(|step| step * step * step * 7 + 1)).chain([1 << 33, 3 << 30]);
    for (length, machine) in lengths.flat_map(|length| [(length, LARGE), (length, SMALL)]) {
        for (_, tile) in recipe(machine, Double, FORWARD, &[length]).passes {
            assert!(tile.group_size <= machine.max_group_size && tile.occupancy > 0);
            assert!(tile.slots * 16 <= machine.local_bytes, "{length}: {tile:?}");
            if tile.stages.len() > 1 {
                let spare = (tile.method == Method::Rader).then(|| tile.spare_slot());
                let first: Vec<_> =
                    (0..tile.width).map(|index| tile.slot_of(index)).chain(spare).collect();
                let pitch = tile.digits[tile.line_digit()].pitch;
                let mut slots: Vec<_> = (0..tile.lines)
                    .flat_map(|line| first.iter().map(move |slot| slot + line * pitch))
                    .collect();
                slots.sort_unstable();
                assert!(
                    slots.is_sorted_by(|a, b| a < b) && slots[slots.len() - 1] < tile.slots,
                    "{length}: {tile:?}"
                );
            }
        }
    }
}
