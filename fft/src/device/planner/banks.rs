//! Pads a tile's digits, so that neighbouring work-items meet different banks of local memory.

use super::methods::Method;
use super::tile::Tile;

/// Work-items of each stage to try a padding on.
const SAMPLE: usize = 128;
/// The accesses to save, of about one per stage, that are worth a tile of twice the size.
const GROWTH_COST: f64 = 2.0;

/// Gives each digit the least pitch that has its `residue` among the `banks`, if it has one.
fn set_pitches(tile: &mut Tile, residues: &[Option<usize>], banks: usize) {
    let (mut span, mut spare) = (1, 0);
    for (index, residue) in residues.iter().enumerate() {
        let pitch = residue.map_or(span, |residue| span + (residue + banks - span % banks) % banks);
        let is_lines = index == tile.line_digit();
        let digit = &mut tile.digits[index];
        (digit.pitch, span) = (pitch, pitch * digit.extent);
        // Rader's spare points follow the others, laid out as one more point of the axis.
        if tile.method == Method::Rader && !is_lines {
            spare = spare.max(if digit.weights[0] == 1 { pitch } else { 0 });
            span += if digit.weights[1] == 1 { spare } else { 0 };
        }
    }
    tile.slots = span;
}

/// The mean number of turns that an access takes, summed over the stages.
fn conflicts(tile: &Tile, samples: &[Vec<Vec<usize>>], banks: usize) -> f64 {
    let four_step = |places: &[Vec<usize>]| {
        let mut visits = [0u8; 32];
        for values in places {
            let slot: usize =
                values.iter().zip(&tile.digits).map(|(value, digit)| value * digit.pitch).sum();
            visits[slot % banks] += 1;
        }
        f64::from(visits.into_iter().max().unwrap_or(0))
    };
    let mean = |places: &Vec<Vec<usize>>| {
        places.chunks(banks).map(four_step).sum::<f64>() / places.len().div_ceil(banks) as f64
    };
    samples.iter().map(mean).sum()
}

/// Sets the pitches and the slots, of which there may be `room`. An access reaches `banks` slots at once.
pub(super) fn pad(tile: &mut Tile, banks: usize, room: usize) {
    // For each stage, the digits of its first work-items.
    let sample = |order: &[usize]| {
        let count: usize = order.iter().map(|&digit| tile.digits[digit].extent).product();
        let digits_of = |mut number: usize| {
            let mut values = vec![0; tile.digits.len()];
            for &digit in order {
                let extent = tile.digits[digit].extent;
                (values[digit], number) = (number % extent, number / extent);
            }
            values
        };
        (0..count.min(SAMPLE)).map(digits_of).collect()
    };
    let samples: Vec<_> = tile.stages.iter().map(|stage| sample(&stage.order)).collect();

    let mut residues = vec![None; tile.digits.len()];
    let mut cost = |residues: &[Option<usize>]| {
        set_pitches(tile, residues, banks);
        let growth = tile.slots as f64 / tile.points() as f64;
        if tile.slots > room {
            f64::INFINITY
        } else {
            conflicts(tile, &samples, banks) + GROWTH_COST * growth
        }
    };
    let mut least = cost(&residues);
    for digit in (1..residues.len()).chain(1..residues.len()) {
        for residue in [None].into_iter().chain((0..banks).map(Some)) {
            let kept = std::mem::replace(&mut residues[digit], residue);
            match cost(&residues) {
                lower if lower < least => least = lower,
                _ => residues[digit] = kept,
            }
        }
    }
    set_pitches(tile, &residues, banks);
}
