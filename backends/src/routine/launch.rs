//! Kernel launches and their arguments.

use super::{Call, Layout, Resident, transfer};
use crate::driver::{Address, MAX_PARAMETERS, Parameter};
use crate::runtime::{Access, Allocation, Block, Direction};
use crate::view::HostPointer;
use crate::{Coefficient, Element, Result, UsmKind};
use arrayvec::ArrayVec;
use bytemuck::Pod;
use omnimath_kernels::Variant;

/// The number of words behind [`Call::tickets`].
pub const TICKETS: usize = 1 << 14;

/// One parameter of a kernel, and what the kernel does to the memory behind it.
#[derive(Clone, Copy)]
pub struct Argument<'a>(Kind<'a>);

#[derive(Clone, Copy)]
enum Kind<'a> {
    Word([u8; 8], u8),
    Bytes(&'a [u8]),
    Memory(&'a Block, usize, Access),
    Null,
}

impl<'a> Argument<'a> {
    /// A `MEMORY` parameter that the kernel does not touch.
    pub const NULL: Self = Self(Kind::Null);

    /// A value of at most 8 bytes.
    #[inline]
    pub fn value<V: Pod>(value: V) -> Self {
        const { assert!(size_of::<V>() <= 8) };
        let mut word = [0; 8];
        word[..size_of::<V>()].copy_from_slice(bytemuck::bytes_of(&value));
        Self(Kind::Word(word, size_of::<V>() as u8))
    }

    /// A length, as an `i64`.
    #[inline]
    pub fn size(length: usize) -> Self {
        Self::value(length as i64)
    }

    /// A stride, as an `i64`.
    #[inline]
    pub fn stride(stride: isize) -> Self {
        Self::value(stride as i64)
    }

    /// A struct, passed by value.
    #[inline]
    pub fn fields<V: Pod>(fields: &'a [V]) -> Self {
        Self(Kind::Bytes(bytemuck::cast_slice(fields)))
    }

    #[inline]
    pub(super) fn memory(block: &'a Block, offset: usize, access: Access) -> Self {
        Self(Kind::Memory(block, offset, access))
    }
}

impl<'a, T: Element> Coefficient<'a, T> {
    /// The two parameters that the dialect's `COEFFICIENT` declares.
    #[doc(hidden)]
    #[inline]
    pub fn arguments(self) -> [Argument<'a>; 2] {
        match self {
            Self::Value(value) => [Argument::value(value), Argument::NULL],
            Self::OnDevice(scalar) => [
                Argument::value(T::zeroed()),
                Argument::memory(scalar.allocation.block(), 0, Access::Read),
            ],
        }
    }
}

/// Device memory of arbitrary contents. It may be dropped as soon as its kernels are queued.
pub struct Scratch(Allocation);

impl Scratch {
    /// For a kernel that reads it.
    #[inline]
    pub fn read(&self) -> Argument<'_> {
        Argument::memory(self.0.block(), 0, Access::Read)
    }

    /// For a kernel that writes it, and may read it.
    #[inline]
    pub fn write(&self) -> Argument<'_> {
        Argument::memory(self.0.block(), 0, Access::Write)
    }
}

impl<'q> Call<'q> {
    #[inline]
    pub(super) fn allocate(&self, bytes: usize) -> Result<Allocation> {
        Allocation::new(self.queue().context(), self.queue().timeline(), UsmKind::Device, bytes)
    }

    /// Room for `count` values of `T`, from the pool.
    #[inline]
    pub fn scratch<T>(&self, count: usize) -> Result<Scratch> {
        self.allocate(count.saturating_mul(size_of::<T>())).map(Scratch)
    }

    /// [`TICKETS`] words of this queue's own, which are zero before and must be zero after a kernel.
    #[inline]
    pub fn tickets(&self) -> Result<Argument<'q>> {
        let tickets = match self.queue().tickets().get() {
            Some(tickets) => tickets,
            None => {
                let (mut zeros, layout) = (vec![0u32; TICKETS], Layout::vector(TICKETS));
                let fresh = self.allocate(size_of_val(&zeros[..]))?;
                let target = Resident::new(&fresh, &layout, size_of::<u32>());
                // SAFETY: both sides are ours and hold `TICKETS` words.
                unsafe {
                    transfer(
                        self.queue(),
                        Direction::ToDevice,
                        HostPointer(zeros.as_mut_ptr().cast()),
                        &layout,
                        target,
                    )
                }?;
                self.queue().tickets().get_or_init(|| fresh)
            }
        };
        Ok(Argument::memory(tickets.block(), 0, Access::Write))
    }

    /// Queues `groups` work-groups of a kernel, after all work that it conflicts with.
    ///
    /// # Safety
    ///
    /// The arguments must be this device's and match the kernel's parameters. The kernel must keep
    /// to the elements of its operands, and write only those that are passed for writing.
    pub unsafe fn launch(
        &self,
        variant: &Variant,
        groups: usize,
        arguments: &[Argument],
    ) -> Result<()> {
        if groups == 0 {
            return Ok(());
        }
        let groups = i32::try_from(groups).map_err(|_| {
            self.unsupported(format!("{groups} work-groups exceed the limit of {}", i32::MAX))
        })?;
        let mut parameters = ArrayVec::<Parameter, MAX_PARAMETERS>::new();
        parameters.extend(arguments.iter().map(|argument| match &argument.0 {
            Kind::Word(word, length) => Parameter::Value(&word[..usize::from(*length)]),
            Kind::Bytes(bytes) => Parameter::Value(bytes),
            Kind::Memory(block, offset, _) => {
                Parameter::Memory(Address { handle: block.memory.handle, offset: *offset })
            }
            Kind::Null => Parameter::Memory(Address::default()),
        }));
        let uses = arguments.iter().filter_map(|argument| match argument.0 {
            Kind::Memory(block, _, access) => Some((block, access)),
            _ => None,
        });
        // SAFETY: the caller vouches for the arguments, which give `uses`.
        unsafe {
            self.queue().context().launch(
                self.queue().timeline(),
                variant,
                groups as u32,
                uses,
                &parameters,
            )
        }
    }

    /// [`launch`](Self::launch) for a kernel that uses `device_assert`, and so ends its parameters
    /// with `FAULT_WORD`.
    ///
    /// # Safety
    ///
    /// As for `launch`.
    pub unsafe fn launch_asserting(
        &self,
        variant: &Variant,
        groups: usize,
        arguments: &[Argument],
    ) -> Result<()> {
        let (context, timeline) = (self.queue().context(), self.queue().timeline());
        let word = Argument::memory(context.fault_word(timeline)?, 0, Access::Write);
        // SAFETY: the caller vouches for the rest.
        unsafe { self.launch(variant, groups, &[arguments, &[word]].concat()) }?;
        context.echo_fault_word(timeline)
    }
}
