//! Chooses and launches the kernels for checked operands. Types are values here, so it is compiled once.

mod gemm;
mod last_choices;
mod last_wave;
mod map;
mod matrix;
mod matrix_cores;
mod matrix_map;
mod matvec;
mod product;
mod rank_update;
mod reduce;
mod solve;
mod speculative_solve;
mod tensor;
mod tensor_plan;
mod three_m;
mod tiling;
mod transpose;

pub(crate) use map::Vectors;
pub use matrix::Matrix;
pub(crate) use reduce::Reduction;
pub use tiling::with_tile;

use omnimath_backends::Result;
use omnimath_backends::routine::{Call, Number, Place, Read, Scratch};
use omnimath_kernels::{Format, Types, parameter, tuning};
use omnimath_primitives::partition::{Lines, Partition};

/// An α or β as the kernels take it.
pub type DeviceCoefficient<'a> = parameter::Coefficient<Place<'a>>;

/// A call, and the types of its kernels.
#[derive(Clone, Copy)]
pub struct DeviceBlas<'q> {
    /// Its routine and queue.
    pub call: Call<'q>,
    /// What the inputs hold, what is computed in, and what the output holds.
    pub types: Types,
}

impl DeviceBlas<'_> {
    #[inline]
    /// A coefficient that the host knows.
    pub fn constant(&self, value: f32) -> DeviceCoefficient<'static> {
        self.complex_constant([value, 0.0])
    }

    #[inline]
    fn complex_constant(&self, parts: [f32; 2]) -> DeviceCoefficient<'static> {
        let given = match self.types.scalar {
            Format::F64 => Number::new(f64::from(parts[0])),
            Format::C32 => Number::new(parts),
            Format::C64 => Number::new(parts.map(f64::from)),
            _ => Number::new(parts[0]),
        };
        DeviceCoefficient { given, stored: Read::NULL }
    }

    #[inline]
    fn partition(&self, lines: &Lines) -> Partition {
        let bytes = self.types.input.bytes();
        lines.partition(self.call, bytes, tuning::REDUCE_BATCH_BYTES >> bytes.ilog2())
    }

    /// Room for the partial result of any of BLAS's reductions.
    #[inline]
    fn partial_bytes(&self) -> usize {
        omnimath_kernels::families::blas::MAX_PARTIAL_REALS * self.types.scalar.precision().bytes()
    }

    #[inline]
    fn group_size(&self) -> usize {
        self.call.info().fitting_group_size(tuning::GROUP_SIZE)
    }

    #[inline]
    fn scalar_bytes(&self) -> usize {
        self.types.scalar.bytes()
    }

    fn scratch(&self, scalars: usize) -> Result<Scratch> {
        self.call.scratch(scalars, self.scalar_bytes())
    }

    /// How many scalars a routine may set aside for panels of its operands.
    fn workspace(&self) -> usize {
        (self.call.info().workspace_bytes / self.scalar_bytes()).max(1)
    }

    /// The same for a product that has far more to compute than to move.
    fn large_workspace(&self) -> usize {
        self.workspace().saturating_mul(tuning::LARGE_WORKSPACES)
    }
}

/// `0..length` in pieces of `size`, or of one if that is zero.
fn pieces(length: usize, size: usize) -> impl DoubleEndedIterator<Item = std::ops::Range<usize>> {
    let size = size.max(1);
    (0..length.div_ceil(size)).map(move |piece| piece * size..length.min((piece + 1) * size))
}
