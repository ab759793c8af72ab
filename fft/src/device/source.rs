//! Lowers a pass to what `pass.c` takes: generated constants, tables and a geometry.

use super::butterflies;
use super::tables::{Table, twiddle_count};
use crate::device::planner::{Array, Filter, Form, Method, Pass, StageKind, Tile};
use crate::problem::Storage;
use crate::roots::low_bits;
use omnimath_kernels::families::FourierPass;
use omnimath_kernels::signatures::fft::FourierPassParameters;
use omnimath_kernels::{Kernel, Precision};
use std::fmt::Display;

/// A kernel, whole.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct PassSource {
    pub variant: Kernel<FourierPassParameters<'static, ()>>,
    pub generated: String,
}

pub(super) struct Lowered {
    pub source: PassSource,
    /// The kernel's `filter` if that is a table, and then its five tables.
    pub tables: [Option<Table>; 6],
    pub geometry: Vec<i64>,
    /// Lines for each item of the batch.
    pub item_lines: usize,
}

fn braced<V: Display>(items: impl IntoIterator<Item = V>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    format!("{{{}}}", items.join(", "))
}

/// The strides along the tile's axes that the kernel multiplies indices by.
fn strides(pass: &Pass, array: &Array) -> Vec<isize> {
    let mut strides: Vec<_> = pass.axes.iter().map(|&axis| array.steps[axis].stride).collect();
    if pass.is_indexed(array) {
        strides[0] = array.whole.stride;
    }
    strides
}

fn limits(pass: &Pass, array: &Array) -> Vec<isize> {
    let others = pass.axes[1..].iter().map(|&axis| array.steps[axis].extent);
    [array.whole.limit].into_iter().chain(others).map(|limit| limit as isize).collect()
}

/// An `array_traits`, for the input, the output or the filter.
fn traits(pass: &Pass, which: usize, array: &Array) -> String {
    let (is_indexed, unit_stride) = (pass.is_indexed(array), strides(pass, array)[0] == 1);
    let mut lines = array.steps.iter().enumerate().filter(|(axis, _)| *axis != pass.axes[0]);
    let aligned_pairs = pass.pairs().get(which) == Some(&true)
        && array.storage == Storage::Reals
        && array.has_even_offset
        && unit_stride
        && !is_indexed
        && lines.all(|(_, step)| step.stride % 2 == 0);
    let folds =
        matches!(array.form, Form::HalfSpectrum | Form::Cosines) && !pass.pairs().contains(&true);
    braced([
        array.storage as usize,
        array.form as usize,
        is_indexed.into(),
        array.is_limited(&pass.axes, &pass.lengths).into(),
        array.chirped.into(),
        unit_stride.into(),
        aligned_pairs.into(),
        if folds { array.whole.fold } else { 0 },
        if is_indexed { array.steps[pass.axes[0]].weight } else { 0 },
        if array.form == Form::Plain { 0 } else { array.whole.length },
    ])
}

/// The extent and weight of each digit, for its twiddles.
fn twiddled_digits(tile: &Tile) -> Vec<[usize; 2]> {
    tile.digits.iter().map(|digit| [digit.extent, digit.weights[0]]).collect()
}

fn tile_constants(tile: &Tile) -> Vec<(&'static str, String)> {
    let mut twiddles = 0;
    let digits = tile.digits.iter().zip(twiddled_digits(tile)).map(|(digit, twiddled)| {
        let start = twiddles;
        twiddles += twiddle_count(twiddled);
        let weights = braced(digit.weights);
        format!("{{{}, {}, {}, {weights}, {start}}}", digit.extent, digit.pitch, digit.axis)
    });
    let digits = braced(digits);
    let stages = tile.stages.iter().map(|stage| {
        let (kind, digit, order) =
            (stage.kind as u8, stage.digit.unwrap_or(0), braced(&stage.order));
        format!("{{{kind}, {digit}, {}, {order}}}", stage.lines_first)
    });
    let convolves =
        tile.stages.iter().any(|stage| matches!(stage.kind, StageKind::Filter | StageKind::Mirror));
    let numbers = [
        ("METHOD", tile.method as usize),
        ("CONVOLVES", convolves.into()),
        ("AXES", tile.lengths.len()),
        ("LINES", tile.lines),
        ("TILE_WIDTH", tile.width),
        ("TILE_POINTS", tile.points()),
        ("TILE_SLOTS", tile.slots),
        ("SPARE_SLOT", tile.spare_slot()),
        ("LINE_DIGIT", tile.line_digit()),
        ("DIGIT_COUNT", tile.digits.len()),
        ("STAGE_COUNT", tile.stages.len()),
        ("HALF_TURNS", twiddles),
    ];
    let lists = [
        ("TILE_LENGTHS", braced(&tile.lengths)),
        ("TILE_DIGITS", digits),
        ("TILE_STAGES", braced(stages)),
        (
            "FOR_EACH_STAGE(run)",
            (0..tile.stages.len()).map(|stage| format!("run({stage}) ")).collect(),
        ),
    ];
    numbers.into_iter().map(|(name, number)| (name, number.to_string())).chain(lists).collect()
}

fn source(pass: &Pass, tile: &Tile, line_axes: usize, precision: Precision) -> PassSource {
    let arrays = pass.arrays().enumerate().map(|(which, array)| traits(pass, which, array));
    let order = pass.four_step.order.max(1);
    // Indices reach twice a length, and Bluestein's padding takes exponents to a few whole turns.
    let longest = pass.arrays().map(|array| array.whole.length).fold(order, usize::max);
    let numbers = [
        ("LINE_AXES", line_axes),
        ("PAIRS_IN", pass.pairs()[0].into()),
        ("PAIRS_OUT", pass.pairs()[1].into()),
        ("TWIDDLES_INPUT", pass.four_step.at[0].into()),
        ("TWIDDLES_OUTPUT", pass.four_step.at[1].into()),
        ("ROOT_BITS", low_bits(order) as usize),
        ("ROOT_ORDER", if tile.method == Method::Bluestein { order } else { 1 }),
    ];
    let constants = (tile_constants(tile).into_iter())
        .chain(numbers.map(|(name, number)| (name, number.to_string())))
        .chain([
            ("ARRAY_TRAITS", braced(arrays)),
            ("coordinate", if longest < 1 << 27 { "i32" } else { "i64" }.to_owned()),
        ]);
    let mut generated: String =
        constants.map(|(name, value)| format!("#define {name} {value}\n")).collect();

    let mut radices: Vec<_> =
        tile.stages.iter().filter_map(|stage| Some(tile.digits[stage.digit?].extent)).collect();
    radices.sort_unstable();
    radices.dedup();
    generated += &butterflies::source(&radices);
    let kernel = FourierPass { max_radix: radices[radices.len() - 1], occupancy: tile.occupancy };
    let variant = kernel.variant(precision, tile.group_size);
    PassSource {
        variant: variant.with_dynamic_local_bytes(tile.slots * 2 * precision.bytes()),
        generated,
    }
}

fn tables(pass: &Pass, tile: &Tile) -> [Option<Table>; 6] {
    let (length, is_rader) = (tile.lengths[0], tile.method == Method::Rader);
    let filter = match (tile.method, &pass.filter) {
        (Method::Rader, _) => Some(Table::RaderSpectrum(length)),
        (Method::Bluestein, _) => Some(Table::ChirpSpectrum([length, tile.width])),
        (_, Some(Filter::Chirp(_, lengths))) => Some(Table::ChirpSpectrum(*lengths)),
        _ => None,
    };
    let whole_length = |is_wanted: fn(&&Array) -> bool| {
        pass.ends.iter().find(is_wanted).map(|end| end.whole.length)
    };
    let chirp =
        whole_length(|end| end.chirped).or((tile.method == Method::Bluestein).then_some(length));
    let pairs = if pass.pairs().contains(&true) { length } else { 0 };
    let digits = twiddled_digits(tile).into_iter().filter(|&digit| twiddle_count(digit) > 0);
    [
        filter,
        Some(Table::Twiddles(digits.collect(), pairs)),
        pass.four_step.at.contains(&true).then_some(Table::Roots(pass.four_step.order)),
        chirp.map(Table::Chirp),
        whole_length(|end| end.form == Form::Cosines).map(Table::Cosines),
        is_rader.then(|| Table::places(tile)),
    ]
}

pub(super) fn lower(pass: &Pass, tile: &Tile, outermost: usize, precision: Precision) -> Lowered {
    let line_axes = pass.line_axes(outermost);
    let for_arrays = |each: fn(&Pass, &Array) -> Vec<isize>| {
        let words = pass.arrays().flat_map(move |array| each(pass, array));
        words.chain(std::iter::repeat(0)).take(3 * pass.axes.len())
    };
    let words = line_axes
        .iter()
        .flat_map(|axis| axis.words())
        .chain(for_arrays(strides))
        .chain(for_arrays(limits));
    let lines: usize = line_axes.iter().map(|axis| axis.length).product();
    Lowered {
        source: source(pass, tile, line_axes.len(), precision),
        tables: tables(pass, tile),
        geometry: words.map(|word| word as i64).collect(),
        item_lines: lines / pass.ends[0].steps[outermost].extent,
    }
}
