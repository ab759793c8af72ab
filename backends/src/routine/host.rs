//! Operands as ndarray views, for the CPU reference.

use super::{Layout, Operand, OperandMut};
use crate::memory::HostPin;
use crate::runtime::Access;
use crate::view::{HostPointer, Storage};
use crate::{Backend, Error, Result};
use ndarray::{ArrayView, ArrayViewMut, Axis, Dimension, LayoutRef, ShapeBuilder, StrideShape};
use std::marker::PhantomData;
use std::ptr::{self, NonNull};

/// Elements of light work below which handing it to other threads costs more than it saves.
pub const PARALLEL_ELEMENTS: usize = 1 << 16;

/// ndarray takes only positive strides, so this starts from the lowest address.
fn forward_parts<T, D: Dimension>(start: HostPointer, layout: &Layout) -> (StrideShape<D>, *mut T) {
    let rank = D::NDIM.unwrap_or(layout.shape().len());
    let (mut shape, mut strides, added) =
        (D::zeros(rank), D::zeros(rank), rank - layout.shape().len());
    shape.slice_mut()[..added].fill(1);
    shape.slice_mut()[added..].copy_from_slice(layout.shape());
    if layout.is_empty() {
        return (shape.into(), NonNull::dangling().as_ptr());
    }
    let mut lowest = layout.offset();
    for (axis, &stride) in (added..).zip(layout.strides()) {
        strides[axis] = stride.unsigned_abs();
        lowest += stride.min(0) * (shape[axis] as isize - 1);
    }
    (shape.strides(strides), start.0.cast::<T>().wrapping_offset(lowest))
}

fn restore_directions<T, D: Dimension>(array: &mut LayoutRef<T, D>, layout: &Layout) {
    let added = array.ndim() - layout.shape().len();
    let reversed = (added..).zip(layout.strides()).filter(|(_, stride)| **stride < 0);
    reversed.for_each(|(axis, _)| array.invert_axis(Axis(axis)));
}

/// # Safety
///
/// The layout's elements must be readable for `'a`.
pub(crate) unsafe fn host_array<'a, T, D: Dimension>(
    start: HostPointer,
    layout: &Layout,
) -> ArrayView<'a, T, D> {
    let (shape, lowest) = forward_parts::<T, D>(start, layout);
    // SAFETY: these are the caller's elements.
    let mut array = unsafe { ArrayView::from_shape_ptr(shape, lowest) };
    restore_directions(array.as_mut(), layout);
    array
}

/// # Safety
///
/// The layout's elements must be distinct, and the caller's alone for `'a`.
pub(crate) unsafe fn host_array_mut<'a, T, D: Dimension>(
    start: HostPointer,
    layout: &Layout,
) -> ArrayViewMut<'a, T, D> {
    let (shape, lowest) = forward_parts::<T, D>(start, layout);
    // SAFETY: these are the caller's elements.
    let mut array = unsafe { ArrayViewMut::from_shape_ptr(shape, lowest) };
    restore_directions(array.as_mut(), layout);
    array
}

/// An input that the host can read.
pub struct HostRef<'a, T> {
    start: HostPointer,
    layout: &'a Layout,
    _pin: Option<HostPin<'a>>,
    element: PhantomData<&'a T>,
}

/// An output that the host can write.
pub struct HostMut<'a, T>(HostRef<'a, T>);

impl<T> HostRef<'_, T> {
    /// The address that its layout's offsets count from.
    pub(super) fn origin(&self) -> *mut u8 {
        self.start.0
    }

    /// Its elements. A `D` of higher rank adds leading axes of length one.
    pub fn array<D: Dimension>(&self) -> ArrayView<'_, T, D> {
        // SAFETY: the operand is borrowed, and a buffer is pinned.
        unsafe { host_array(self.start, self.layout) }
    }
}

impl<T> HostMut<'_, T> {
    /// Its elements. A `D` of higher rank adds leading axes of length one.
    pub fn array<D: Dimension>(&mut self) -> ArrayViewMut<'_, T, D> {
        // SAFETY: the operand is borrowed mutably, and a buffer is pinned.
        unsafe { host_array_mut(self.0.start, self.0.layout) }
    }
}

impl<T> Operand<'_, T> {
    pub(super) fn reach_from_host(&self, access: Access) -> Result<HostRef<'_, T>> {
        let (start, pin) = match self.storage {
            Storage::Host(start) => (start, None),
            Storage::Usm(allocation) if allocation.context().info().backend == Backend::Cpu => (
                HostPointer(ptr::with_exposed_provenance_mut(
                    allocation.block().memory.host_address,
                )),
                None,
            ),
            Storage::Usm(_) => {
                return Err(Error::invalid("on_host", "self", "it is not on the CPU device"));
            }
            Storage::Buffer(mirrors) => {
                mirrors.pin_on_host(access).map(|pin| (pin.start(), Some(pin)))?
            }
        };
        Ok(HostRef { start, layout: &self.layout, _pin: pin, element: PhantomData })
    }

    /// Brings it within the host's reach.
    pub fn on_host(&self) -> Result<HostRef<'_, T>> {
        self.reach_from_host(Access::Read)
    }
}

impl<T> OperandMut<'_, T> {
    /// Brings it within the host's reach.
    pub fn on_host(&mut self) -> Result<HostMut<'_, T>> {
        self.0.reach_from_host(Access::Write).map(HostMut)
    }
}

/// Runs work that is inlined here, compiled for the processor at hand: with its vector instructions,
/// and with a fused multiply-add as an instruction.
// The bound makes a closure an `FnOnce` itself. Any other kind is called through a shim, which is
// compiled without the processor's features.
#[inline(always)]
pub fn dispatch<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}

/// [`dispatch`] for an expression.
#[doc(hidden)]
#[macro_export]
macro_rules! vectorised {
    ($work:expr) => {
        $crate::routine::dispatch(
            #[inline(always)]
            || $work,
        )
    };
}
