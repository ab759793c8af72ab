//! Single values on a device.

use crate::routine::Call;
use crate::runtime::Allocation;
use crate::view::{Admits, Layout, Operand, OperandMut, Storage};
use crate::{Element, Input, Output, Queue, Result, UsmKind, View, ViewMut, copy};
use ndarray::Ix0;
use std::fmt;
use std::marker::PhantomData;

/// One value on a device, such as a reduction's result. Routines take it as a [`Coefficient`](crate::Coefficient), or
/// as an array of no axes, without the host waiting for it.
pub struct DeviceScalar<T> {
    pub(super) slot: Slot,
    element: PhantomData<T>,
}

/// A device scalar with its type forgotten.
pub(crate) struct Slot {
    pub allocation: Allocation,
    queue: Queue,
}

impl Slot {
    /// `T` must be the scalar's type.
    #[inline]
    fn element<T>(&self) -> Operand<'_, T> {
        // SAFETY: the allocation holds one element, and writing it needs a `&mut` to the scalar.
        unsafe { Operand::new(Storage::Usm(&self.allocation), Layout::SCALAR) }
    }

    /// `T` must be the scalar's type.
    pub(super) fn get<T: Element>(&self) -> Result<T> {
        if Call::new(&self.queue, "get").is_cpu() {
            return Ok(*self.element().on_host()?.array::<Ix0>().into_scalar());
        }
        let mut value = T::zeroed();
        copy(&self.queue, View::<T, 0>(self.element()), &mut value)?;
        Ok(value)
    }
}

impl<T: Element> DeviceScalar<T> {
    /// `value`, on the queue's device.
    pub fn new(queue: &Queue, value: T) -> Result<Self> {
        Self::computed(queue, |mut scalar| {
            if Call::new(queue, "DeviceScalar::new").is_cpu() {
                return scalar.on_host().map(|mut scalar| scalar.array::<Ix0>()[()] = value);
            }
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
        let scalar = Self { slot: Slot { allocation, queue: queue.clone() }, element: PhantomData };
        write(OperandMut(scalar.slot.element()))?;
        Ok(scalar)
    }

    /// The device pointer or `cl_mem`. The library does not order work that uses it directly.
    pub fn native_handle(&self) -> usize {
        self.slot.allocation.block().memory.handle
    }

    /// Waits for the value.
    pub fn get(&self) -> Result<T> {
        self.slot.get()
    }
}

impl<T: Element, R: Admits<Ix0>> Input<T, R> for DeviceScalar<T> {
    fn operand(&self) -> Result<Operand<'_, T>> {
        Ok(self.slot.element())
    }
}

impl<T: Element, R: Admits<Ix0>> Output<T, R> for &mut DeviceScalar<T> {
    fn operand_mut(&mut self) -> Result<OperandMut<'_, T>> {
        Ok(OperandMut(self.slot.element()))
    }
}

impl<T> fmt::Debug for DeviceScalar<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "DeviceScalar({})", self.slot.queue.device())
    }
}
