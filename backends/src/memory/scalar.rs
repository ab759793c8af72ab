//! Single values on a device.

use crate::runtime::Allocation;
use crate::view::{Admits, Layout, Operand, OperandMut, Storage};
use crate::{Element, Input, Output, Queue, Result, UsmKind, View, ViewMut, copy};
use ndarray::Ix0;
use std::fmt;
use std::marker::PhantomData;

/// One value on a device, such as a reduction's result. Routines take it as a [`Coefficient`], or
/// as an array of no axes, without the host waiting for it.
pub struct DeviceScalar<T> {
    pub(crate) allocation: Allocation,
    queue: Queue,
    element: PhantomData<T>,
}

impl<T: Element> DeviceScalar<T> {
    /// `value`, on the queue's device.
    pub fn new(queue: &Queue, value: T) -> Result<Self> {
        Self::computed(queue, |scalar| {
            copy(queue, View::from(&[value][..]).as_strided(0, [], []), ViewMut::<T, 0>(scalar.0))
        })
    }

    /// A scalar that `write` must give its value.
    #[doc(hidden)]
    #[inline]
    pub fn computed(
        queue: &Queue,
        write: impl FnOnce(OperandMut<'_, T>) -> Result<()>,
    ) -> Result<Self> {
        let allocation =
            Allocation::new(queue.context(), queue.timeline(), UsmKind::Device, size_of::<T>())?;
        let scalar = Self { allocation, queue: queue.clone(), element: PhantomData };
        write(OperandMut(scalar.element()))?;
        Ok(scalar)
    }

    #[inline]
    pub(crate) fn element(&self) -> Operand<'_, T> {
        // SAFETY: the allocation holds one element, and writing it needs a `&mut` to the scalar.
        unsafe { Operand::new(Storage::Usm(&self.allocation), Layout::SCALAR) }
    }

    /// The device pointer or `cl_mem`. The library does not order work that uses it directly.
    pub fn native_handle(&self) -> usize {
        self.allocation.block().memory.handle
    }

    /// Waits for the value.
    pub fn get(&self) -> Result<T> {
        let mut value = [T::zeroed()];
        copy(&self.queue, self, ViewMut::from(&mut value[..]).as_strided(0, [], []))?;
        Ok(value[0])
    }
}

impl<T: Element, R: Admits<Ix0>> Input<T, R> for DeviceScalar<T> {
    fn operand(&self) -> Result<Operand<'_, T>> {
        Ok(self.element())
    }
}

impl<T: Element, R: Admits<Ix0>> Output<T, R> for &mut DeviceScalar<T> {
    fn operand_mut(&mut self) -> Result<OperandMut<'_, T>> {
        Ok(OperandMut(self.element()))
    }
}

impl<T> fmt::Debug for DeviceScalar<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "DeviceScalar({})", self.queue.device())
    }
}

/// An alpha or beta. Routines convert a number or a `&DeviceScalar` into one.
#[derive(Clone, Copy, Debug)]
pub enum Coefficient<'a, T> {
    /// Known to the host.
    Value(T),
    /// Read by the kernel, after the work that computes it.
    OnDevice(&'a DeviceScalar<T>),
}

impl<T: Element> From<T> for Coefficient<'_, T> {
    #[inline]
    fn from(value: T) -> Self {
        Self::Value(value)
    }
}

impl<'a, T: Element> From<&'a DeviceScalar<T>> for Coefficient<'a, T> {
    #[inline]
    fn from(scalar: &'a DeviceScalar<T>) -> Self {
        Self::OnDevice(scalar)
    }
}
