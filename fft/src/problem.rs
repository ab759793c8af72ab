//! What a call asks of a device, in a form that calls with equivalent layouts share.

use arrayvec::ArrayVec;
use omnimath_backends::MAX_RANK;
use omnimath_backends::routine::Layout;
use omnimath_kernels::Precision;
use std::cmp::Reverse;

/// The sign of the exponent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Direction {
    Forward,
    Backward,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    /// Real if either array is, along the last of its axes.
    Fourier(Direction),
    /// Type 2 forward and type 3 backward, without the factor of two of each forward axis.
    Cosine(Direction),
    /// Circular, of an input padded with zeros, by way of a filter's spectrum.
    Convolution,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Storage {
    Interleaved,
    /// Real and imaginary parts in two arrays of one layout.
    Split,
    Reals,
}

impl Storage {
    pub fn reals_per_element(self) -> usize {
        if self == Self::Interleaved { 2 } else { 1 }
    }
}

/// An input or output as a call gives it.
#[derive(Clone, Copy)]
pub(crate) struct Side<'a> {
    pub storage: Storage,
    pub shape: &'a [usize],
    pub strides: &'a [isize],
    pub offset: isize,
}

impl<'a> Side<'a> {
    pub fn of(storage: Storage, layout: &'a Layout) -> Self {
        Self { storage, shape: layout.shape(), strides: layout.strides(), offset: layout.offset() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Axis {
    /// The transform's, or the batch's.
    pub length: usize,
    /// The input's and the output's, which are less for a half spectrum or padding.
    pub extents: [usize; 2],
    /// The input's, the output's and the filter's.
    pub strides: [isize; 3],
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Problem {
    pub kind: Kind,
    pub precision: Precision,
    pub storage: [Storage; 2],
    /// Whether reals start where a complex number could.
    pub even_offsets: [bool; 2],
    pub in_place: bool,
    /// The number of transformed axes, which come first.
    pub rank: usize,
    /// The last is a batch axis outside all the others, along which the work can be cut.
    pub axes: ArrayVec<Axis, { MAX_RANK + 1 }>,
}

/// A [`Problem`] before its axes are sorted and merged.
pub(crate) struct Request<'a> {
    pub kind: Kind,
    pub precision: Precision,
    /// The transformed axes, and their lengths.
    pub axes: &'a [usize],
    pub lengths: &'a [usize],
    pub sides: [Side<'a>; 2],
    pub filter_strides: Option<&'a [isize]>,
    pub in_place: bool,
}

impl Axis {
    fn spans(&self) -> [isize; 3] {
        let extents = [self.extents[0], self.extents[1], self.length];
        std::array::from_fn(|array| self.strides[array].wrapping_mul(extents[array] as isize))
    }

    fn of_batch(length: usize, strides: [isize; 3]) -> Self {
        Self { length, extents: [length; 2], strides }
    }
}

impl From<&Request<'_>> for Problem {
    fn from(request: &Request) -> Self {
        let [input, output] = request.sides;
        let axis = |index: usize, length: usize| Axis {
            length,
            extents: [input.shape[index], output.shape[index]],
            strides: [
                input.strides[index],
                output.strides[index],
                request.filter_strides.map_or(0, |strides| strides[index]),
            ],
        };
        let transformed = request.axes.iter().zip(request.lengths);
        let mut axes: ArrayVec<Axis, _> =
            transformed.map(|(&index, &length)| axis(index, length)).collect();

        let mut batch: ArrayVec<Axis, MAX_RANK> = (0..output.shape.len())
            .filter(|index| output.shape[*index] > 1 && !request.axes.contains(index))
            .map(|index| axis(index, output.shape[index]))
            .collect();
        batch.sort_unstable_by_key(|axis| Reverse(axis.strides[1].unsigned_abs()));
        while let Some(mut axis) = batch.pop() {
            while let Some(outer) = batch.last().filter(|outer| outer.strides == axis.spans()) {
                axis = Axis::of_batch(axis.length * outer.length, axis.strides);
                batch.pop();
            }
            axes.push(axis);
        }

        // A single transform looks like a dense batch, so that it takes the same kernels.
        let widest = |axes: &[Axis], side: usize| {
            axes.iter().map(|axis| axis.spans()[side].saturating_abs()).max().unwrap_or(0).max(1)
        };
        let (last, inner) = axes.split_last().expect("some axis is transformed");
        let is_outside = |side: usize| {
            let stride = last.strides[side].abs();
            stride == 0 || inner.iter().all(|axis| axis.strides[side].abs() < stride)
        };
        if axes.len() == request.axes.len() || !(is_outside(0) && is_outside(1)) {
            axes.push(Axis::of_batch(1, [widest(&axes, 0), widest(&axes, 1), 0]));
        }
        Self {
            kind: request.kind,
            precision: request.precision,
            storage: [input.storage, output.storage],
            even_offsets: request
                .sides
                .map(|side| side.storage == Storage::Reals && side.offset % 2 == 0),
            in_place: request.in_place,
            rank: request.axes.len(),
            axes,
        }
    }
}

impl Problem {
    /// The same as two: without its outermost complex axis, and then along that, in the output.
    pub fn divided(&self) -> Option<[Self; 2]> {
        let is_real = self.storage[0] == Storage::Reals;
        if !matches!(self.kind, Kind::Fourier(_))
            || self.storage[1] == Storage::Reals
            || self.rank < 2
        {
            return None;
        }
        let outer = (0..self.rank - usize::from(is_real))
            .max_by_key(|&axis| self.axes[axis].strides[1].unsigned_abs())?;
        let sides = [0, 1].map(|side| {
            self.axes
                .iter()
                .map(|axis| (axis.extents[side], axis.strides[side]))
                .unzip::<_, _, Vec<_>, Vec<_>>()
        });
        let side = |side: usize| Side {
            storage: self.storage[side],
            shape: &sides[side].0,
            strides: &sides[side].1,
            offset: (!self.even_offsets[side]).into(),
        };
        let part = |axes: &[usize], sides, in_place| {
            let lengths = &axes.iter().map(|&axis| self.axes[axis].length).collect::<Vec<_>>();
            Self::from(&Request {
                kind: self.kind,
                precision: self.precision,
                axes,
                lengths,
                sides,
                filter_strides: None,
                in_place,
            })
        };
        let inner: Vec<_> = (0..self.rank).filter(|&axis| axis != outer).collect();
        Some([part(&inner, [side(0), side(1)], self.in_place), part(&[outer], [side(1); 2], true)])
    }
}
