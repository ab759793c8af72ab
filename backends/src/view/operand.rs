//! Views with their rank forgotten, which is how routines hold their arguments.

use super::Layout;
use crate::memory::Mirrors;
use crate::runtime::Allocation;
use std::marker::PhantomData;
use std::ops::Deref;

/// A host address whose use the borrow around it makes safe.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HostPointer(pub *mut u8);

// SAFETY: it points at plain data, and the operand or buffer that holds it follows Rust's borrow rules.
unsafe impl Send for HostPointer {}
// SAFETY: as above.
unsafe impl Sync for HostPointer {}

/// What a layout's offsets count from.
#[derive(Clone, Copy)]
pub(crate) enum Storage<'a> {
    Host(HostPointer),
    Usm(&'a Allocation),
    Buffer(&'a Mirrors),
}

/// Elements that may be read for `'a`. The layout stays within the storage.
#[derive(Clone, Copy)]
pub struct Operand<'a, T> {
    pub(crate) storage: Storage<'a>,
    pub(crate) layout: Layout,
    element: PhantomData<&'a T>,
}

impl<'a, T> Operand<'a, T> {
    /// # Safety
    ///
    /// Every element of `layout` must be a `T` in `storage` that nothing else writes during `'a`.
    #[inline]
    pub(crate) unsafe fn new(storage: Storage<'a>, layout: Layout) -> Self {
        Self { storage, layout, element: PhantomData }
    }

    /// Where its elements lie.
    #[inline]
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The length of each axis.
    #[inline]
    pub fn shape(&self) -> &[usize] {
        self.layout.shape()
    }

    /// The same elements with `axis` moved to the end, or why not.
    pub fn with_axis_last(self, axis: usize) -> Result<Self, String> {
        Ok(Self { layout: self.layout.with_axis_last(axis)?, ..self })
    }
}

/// Distinct elements that nothing else may touch for `'a`.
pub struct OperandMut<'a, T>(pub(crate) Operand<'a, T>);

impl<'a, T> Deref for OperandMut<'a, T> {
    type Target = Layout;

    #[inline]
    fn deref(&self) -> &Layout {
        &self.0.layout
    }
}
