//! What to transform, before it is committed to a device.

use omnimath_backends::Real;

/// The most axes that a plan transforms.
pub const MAX_RANK: usize = omnimath_backends::MAX_RANK - 1;

/// Where the elements of a domain lie in flat memory.
#[derive(Clone, Debug)]
pub(crate) struct Stated {
    pub offset: usize,
    pub strides: Vec<isize>,
    pub distance: isize,
}

/// The builder of a [`Plan`](crate::Plan) or a [`RealPlan`](crate::RealPlan). Each pair of its fields is for the forward domain,
/// which the forward transform reads, and the backward one.
#[derive(Clone, Debug)]
pub struct Descriptor<T> {
    pub(crate) lengths: Vec<usize>,
    pub(crate) batch: usize,
    pub(crate) scales: [T; 2],
    pub(crate) layouts: [Option<Stated>; 2],
    pub(crate) in_place: bool,
    pub(crate) split: bool,
}

impl<T: Real> Descriptor<T> {
    /// A transform with one length per transformed axis, and both scales 1.
    pub fn new(lengths: impl AsRef<[usize]>) -> Self {
        let lengths = lengths.as_ref().to_vec();
        Self {
            lengths,
            batch: 1,
            scales: [T::one(); 2],
            layouts: [None, None],
            in_place: false,
            split: false,
        }
    }

    /// Multiplies the forward transform's results by `scale`.
    pub fn forward_scale(mut self, scale: T) -> Self {
        self.scales[0] = scale;
        self
    }

    /// Multiplies the backward transform's results by `scale`.
    pub fn backward_scale(mut self, scale: T) -> Self {
        self.scales[1] = scale;
        self
    }

    /// The number of transforms in flat memory, and the batch to prepare for. Arrays that have the
    /// transform's axes bring their own batch.
    pub fn batch(self, batch: usize) -> Self {
        Self { batch, ..self }
    }

    /// Says that the forward domain is flat memory, in which point k of transform m lies at
    /// `offset + Σ k[axis] · strides[axis] + m · distance`. The unit is its element, real or complex.
    pub fn forward_layout(
        mut self,
        offset: usize,
        strides: impl AsRef<[isize]>,
        distance: isize,
    ) -> Self {
        self.layouts[0] = Some(Stated { offset, strides: strides.as_ref().to_vec(), distance });
        self
    }

    /// The same for the backward domain.
    pub fn backward_layout(
        mut self,
        offset: usize,
        strides: impl AsRef<[isize]>,
        distance: isize,
    ) -> Self {
        self.layouts[1] = Some(Stated { offset, strides: strides.as_ref().to_vec(), distance });
        self
    }

    /// Checks and prepares for calls in place, instead of for those out of place.
    pub fn in_place(self) -> Self {
        Self { in_place: true, ..self }
    }

    /// Prepares a complex plan for separate real and imaginary parts, instead of for interleaved ones.
    pub fn split(self) -> Self {
        Self { split: true, ..self }
    }
}
