//! Operands with their element type forgotten, for calls that take any mix.

use super::{HostRef, Layout, Operand, OperandMut};
use crate::Result;
use crate::runtime::Access;

/// An operand, and what a call will do with it. Its layout still counts elements.
pub struct Erased<'a> {
    pub(super) bytes: Operand<'a, u8>,
    pub(super) element_bytes: usize,
    pub(super) reads: bool,
    pub(super) writes: bool,
}

impl<'a, T> Operand<'a, T> {
    /// The call reads it.
    #[inline]
    pub fn erased(self) -> Erased<'a> {
        // SAFETY: nothing is read through it but by `element_bytes`.
        let bytes = unsafe { Operand::new(self.storage, self.layout) };
        Erased { bytes, element_bytes: size_of::<T>(), reads: true, writes: false }
    }
}

impl<'a, T> OperandMut<'a, T> {
    /// The call writes it. Unless it `reads` too, it must write every element.
    #[inline]
    pub fn erased(self, reads: bool) -> Erased<'a> {
        Erased { reads, writes: true, ..self.0.erased() }
    }
}

impl Erased<'_> {
    /// Where its elements lie.
    #[inline]
    pub fn layout(&self) -> &Layout {
        self.bytes.layout()
    }

    pub(crate) fn is_written(&self) -> bool {
        self.writes
    }

    /// Brings it within the host's reach, and gives the address of its first element, which holds
    /// while the guard lives.
    pub fn on_host(&self) -> Result<(*mut u8, impl Sized + '_)> {
        let guard: HostRef<u8> =
            self.bytes.reach_from_host(if self.writes { Access::Write } else { Access::Read })?;
        Ok((
            guard.origin().wrapping_offset(self.layout().offset() * self.element_bytes as isize),
            guard,
        ))
    }
}
