//! Copies an array in pieces that move along each axis.

use omnimath_backends::routine::{Call, Operand, OperandMut};
use omnimath_backends::{Element, Result, copy};
use std::ops::Range;

/// Along one axis, two ranges of the source and where each starts in the target.
pub(crate) struct Moves {
    pub axis: usize,
    pub pieces: [(Range<usize>, usize); 2],
}

impl Moves {
    /// Point `origin` of `length` goes to the start of a ring of `ring`, and the others keep their distance.
    pub fn rolling(axis: usize, length: usize, origin: usize, ring: usize) -> Self {
        Self { axis, pieces: [(origin..length, 0), (0..origin, ring - origin)] }
    }

    /// The points that move.
    pub fn len(&self) -> usize {
        self.pieces.iter().map(|(range, _)| range.len()).sum()
    }
}

/// One copy for each combination of pieces, all of which must lie within the arrays.
pub(crate) fn copy_pieces<E: Element>(
    call: Call,
    moves: &[Moves],
    source: Operand<E>,
    mut target: OperandMut<E>,
) -> Result<()> {
    let Some((Moves { axis, pieces }, rest)) = moves.split_first() else {
        return copy(call.queue(), source, target);
    };
    pieces.iter().filter(|(range, _)| !range.is_empty()).try_for_each(|(range, start)| {
        let source = source.sliced(*axis, range.clone()).expect("the piece lies in the source");
        let target = target.lent().sliced(*axis, *start..start + range.len());
        copy_pieces(call, rest, source, target.expect("the piece lies in the target"))
    })
}
