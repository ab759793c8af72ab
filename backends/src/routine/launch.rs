//! Kernel launches and their arguments.

use super::{Call, Layout, Resident, fill_within, transfer};
use crate::driver::{Address, MAX_PARAMETERS, Parameter, Tensor};
use crate::runtime::{Access, Allocation, Block, Code, Direction, OwnedKernel};
use crate::view::HostPointer;
use crate::{Element, Result, Usm, UsmKind};
use arrayvec::ArrayVec;
use bytemuck::Pod;
use ndarray::Order;
use omnimath_kernels::Variant;

/// The number of words behind [`Call::tickets`].
pub const TICKETS: usize = 1 << 14;

/// One parameter of a kernel, and what the kernel does to the memory behind it.
#[derive(Clone, Copy)]
pub struct Argument<'a>(Kind<'a>);

#[derive(Clone, Copy)]
enum Kind<'a> {
    Word([u8; 16], u8),
    Bytes(&'a [u8]),
    Memory(&'a Block, usize, Access),
    Null,
}

impl<'a> Argument<'a> {
    /// A `MEMORY` parameter that the kernel does not touch.
    pub const NULL: Self = Self(Kind::Null);

    /// A value of at most 16 bytes.
    #[inline]
    pub fn value<V: Pod>(value: V) -> Self {
        const { assert!(size_of::<V>() <= 16) };
        let mut word = [0; 16];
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
    pub(crate) fn memory(block: &'a Block, offset: usize, access: Access) -> Self {
        Self(Kind::Memory(block, offset, access))
    }

    /// Its block, its offset in bytes and its access, if it is memory.
    pub(crate) fn as_memory(&self) -> Option<(&'a Block, usize, Access)> {
        let Kind::Memory(block, offset, access) = self.0 else { return None };
        Some((block, offset, access))
    }
}

/// An element in the memory of the queue's device.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub(super) block: &'a Block,
    pub(super) offset: isize,
    pub(super) element_bytes: usize,
}

impl<'a> Place<'a> {
    /// The element `step` further on.
    #[inline]
    pub fn shifted(self, step: isize) -> Self {
        Self { offset: self.offset + step, ..self }
    }

    /// Of a complex number, its real part; the imaginary one comes next.
    pub fn real_part(self) -> Self {
        Self { offset: 2 * self.offset, element_bytes: self.element_bytes / 2, ..self }
    }

    /// The start of an allocation, as elements of another size.
    pub fn of_elements(self, element_bytes: usize) -> Self {
        assert_eq!(self.offset, 0);
        Self { element_bytes, ..self }
    }

    /// Whether the element `step` further on lies at a multiple of 16 bytes.
    #[inline]
    pub fn is_aligned_at(&self, step: isize) -> bool {
        ((self.offset + step) * self.element_bytes as isize) & 15 == 0
    }

    /// Whether a vector that starts here can be accessed 16 bytes at a time.
    #[inline]
    pub fn is_packed(&self, stride: isize) -> bool {
        stride == 1 && self.is_aligned_at(0)
    }

    /// For a kernel that reads from here.
    #[inline]
    pub fn read(&self) -> Argument<'a> {
        Argument::memory(self.block, self.offset as usize * self.element_bytes, Access::Read)
    }

    /// For a kernel that writes from here, and may read.
    #[inline]
    pub fn write(&self) -> Argument<'a> {
        Argument::memory(self.block, self.offset as usize * self.element_bytes, Access::Write)
    }
}

/// Device memory of arbitrary contents. It may be dropped as soon as its kernels are queued.
pub struct Scratch {
    allocation: Allocation,
    element_bytes: usize,
}

impl Scratch {
    /// Its first element.
    #[inline]
    pub fn start(&self) -> Place<'_> {
        Place { block: self.allocation.block(), offset: 0, element_bytes: self.element_bytes }
    }
}

impl<T: Element, const N: usize> Usm<T, N> {
    /// Its first element.
    #[doc(hidden)]
    #[inline]
    pub fn start(&self) -> Place<'_> {
        Place { block: self.allocation.block(), offset: 0, element_bytes: size_of::<T>() }
    }
}

impl<'q> Call<'q> {
    #[inline]
    pub(crate) fn allocate(&self, bytes: usize) -> Result<Allocation> {
        Allocation::new(self.queue().context(), self.queue().timeline(), UsmKind::Device, bytes)
    }

    /// Room for `count` elements, from the pool.
    #[inline]
    pub fn scratch(&self, count: usize, element_bytes: usize) -> Result<Scratch> {
        Ok(Scratch {
            allocation: self.allocate(count.saturating_mul(element_bytes))?,
            element_bytes,
        })
    }

    /// An array of arbitrary contents, from the pool.
    pub fn unwritten<T: Element, const N: usize>(
        &self,
        shape: [usize; N],
        order: Order,
    ) -> Result<Usm<T, N>> {
        Usm::unwritten(self.queue(), shape, UsmKind::Device, order)
    }

    /// `count` words that start as zeros, from the pool. There must be some.
    pub fn zeroed_words(&self, count: usize) -> Result<Scratch> {
        let (scratch, layout) = (self.scratch(count, size_of::<u32>())?, Layout::vector(count));
        let words = Resident::new(&scratch.allocation, &layout, size_of::<u32>());
        fill_within(self.queue(), &[0; 4], words).map(|()| scratch)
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

    /// Compiles kernels that are about to be launched side by side, if they are new.
    pub fn prepare(&self, variants: &[Variant]) -> Result<()> {
        self.queue().context().prepare(variants)
    }

    /// Compiles a kernel with a `generated` part, or loads it from the disk cache.
    pub fn build(&self, variant: &Variant, generated: &str) -> Result<OwnedKernel> {
        OwnedKernel::build(
            self.allocate(1)?,
            &variant.program(&self.queue().context().target(), generated),
        )
    }

    /// The `tensor_map` parameter of a tensor at `start`. Its memory must be an argument too.
    pub fn tensor_map(&self, start: Place, tensor: &Tensor) -> Result<[u8; 128]> {
        let start = Address {
            handle: start.block.memory.handle,
            offset: start.offset as usize * start.element_bytes,
        };
        self.queue()
            .context()
            .tensor_map(start, tensor)?
            .ok_or_else(|| self.unsupported("it has no tensor maps"))
    }

    /// Queues `groups` work-groups of a kernel, after all work that it conflicts with.
    ///
    /// # Safety
    ///
    /// The kernel and arguments must be this device's, and match. The kernel must keep to the
    /// elements of its operands, and write only those that are passed for writing.
    #[inline]
    pub unsafe fn launch<'k>(
        &self,
        code: impl Into<Code<'k>>,
        groups: usize,
        arguments: &[Argument],
    ) -> Result<()> {
        // SAFETY: the caller's promises are the same.
        unsafe { self.launch_code(code.into(), groups, arguments) }
    }

    /// # Safety
    ///
    /// As for [`launch`](Self::launch).
    unsafe fn launch_code(&self, code: Code, groups: usize, arguments: &[Argument]) -> Result<()> {
        if groups == 0 {
            return Ok(());
        }
        let groups = i32::try_from(groups).map_err(|_| {
            self.unsupported(format!("{groups} work-groups exceed the limit of {}", i32::MAX))
        })?;
        let work_items = groups as u64 * code.group_size() as u64;
        let limit = self.info().max_launch_work_items;
        if work_items > limit {
            let reason = format!("{work_items} work-items exceed a launch's limit of {limit}");
            return Err(self.unsupported(reason + "; make the call on parts of its arrays"));
        }
        let mut parameters = ArrayVec::<Parameter, MAX_PARAMETERS>::new();
        let mut uses = ArrayVec::<_, MAX_PARAMETERS>::new();
        if let Code::Owned(kernel) = code {
            uses.push((kernel.token.block(), Access::Read));
        }
        for argument in arguments {
            parameters.push(match &argument.0 {
                Kind::Word(word, length) => Parameter::Value(&word[..usize::from(*length)]),
                Kind::Bytes(bytes) => Parameter::Value(bytes),
                &Kind::Memory(block, offset, access) => {
                    uses.push((block, access));
                    Parameter::Memory(Address { handle: block.memory.handle, offset })
                }
                Kind::Null => Parameter::Memory(Address::default()),
            });
        }
        // SAFETY: the caller vouches for the arguments, which give `uses`.
        unsafe {
            self.queue().context().launch(
                self.queue().timeline(),
                code,
                groups as u32,
                uses.iter().copied(),
                &parameters,
            )
        }
    }

    /// Gives `launch` the argument of `FAULT_WORD`, and lets later waits see what it holds.
    pub(crate) fn with_fault_word(
        &self,
        launch: impl FnOnce(Argument) -> Result<()>,
    ) -> Result<()> {
        let (context, timeline) = (self.queue().context(), self.queue().timeline());
        launch(Argument::memory(context.fault_word(timeline)?, 0, Access::Write))?;
        context.echo_fault_word(timeline)
    }
}
