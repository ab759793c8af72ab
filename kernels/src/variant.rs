//! The small key that names one compiled kernel.

use crate::{Precision, Types};
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ptr;

const MAX_CONSTANTS: usize = 14;

/// A file of device source.
#[derive(Debug)]
pub struct SourceFile {
    /// The name that compile errors show.
    pub name: &'static str,
    /// The source.
    pub text: &'static str,
}

/// An element source, map operation, sampler or engine. Must be a `static`, as its address identifies it.
#[derive(Debug)]
pub struct Operation(pub &'static [SourceFile]);

/// A kernel whose constants are still open. Must be a `static`, as its address identifies it.
#[derive(Debug)]
pub struct Family {
    /// The kernel function's name.
    pub entry: &'static str,
    /// The modules of [`signatures`](crate::signatures) that it uses, as C.
    pub declarations: &'static [fn() -> String],
    /// Files that come after those and before a variant's operations.
    pub headers: &'static [SourceFile],
    /// Files that come after those, the last with the kernel function.
    pub bodies: &'static [SourceFile],
    /// The macros that a variant defines, in lower case.
    pub constants: &'static [&'static str],
    /// Generates definitions from tables that the host shares.
    pub tables: Option<fn(Precision) -> String>,
}

/// A [`Family`] with everything fixed but the device.
#[derive(Clone, Copy, Debug)]
pub struct Variant {
    pub(crate) family: &'static Family,
    pub(crate) operations: [Option<&'static Operation>; 3],
    pub(crate) types: Types,
    pub(crate) group_size: u32,
    pub(crate) dynamic_local_bytes: u32,
    pub(crate) values: [u32; MAX_CONSTANTS],
}

impl Variant {
    /// Gives `values` to the family's constants, in order.
    #[inline]
    pub fn new<const N: usize>(
        family: &'static Family,
        types: impl Into<Types>,
        group_size: usize,
        values: [u32; N],
    ) -> Self {
        const { assert!(N <= MAX_CONSTANTS) };
        let mut padded = [0; MAX_CONSTANTS];
        padded[..N].copy_from_slice(&values);
        let group_size = group_size as u32;
        Self {
            family,
            operations: [None; 3],
            types: types.into(),
            group_size,
            dynamic_local_bytes: 0,
            values: padded,
        }
    }

    /// Supplies the next of up to three operations.
    #[inline]
    pub fn with_operation(mut self, operation: &'static Operation) -> Self {
        self.operations[self.operations.iter().flatten().count()] = Some(operation);
        self
    }

    /// Supplies the last operation, which holds the kernel function.
    #[inline]
    pub fn with_entry<S>(self, entry: &'static Entry<S>) -> Kernel<S> {
        Kernel::new(self.with_operation(&entry.0))
    }

    /// Work-items per group.
    #[inline]
    pub fn group_size(&self) -> usize {
        self.group_size as usize
    }

    /// Its types.
    pub fn types(&self) -> Types {
        self.types
    }

    #[inline]
    fn identity(&self) -> impl Hash + Eq {
        let addresses =
            (ptr::from_ref(self.family), self.operations.map(|own| own.map(ptr::from_ref)));
        (addresses, self.types, self.group_size, self.dynamic_local_bytes, &self.values)
    }
}

/// An operation with a kernel function whose parameters are `S`.
pub struct Entry<S>(pub(crate) Operation, pub(crate) PhantomData<fn(S)>);

/// A [`Variant`] whose kernel function has the parameters `S`, and can be launched with no others.
pub struct Kernel<S> {
    /// Its key in the caches.
    pub variant: Variant,
    signature: PhantomData<fn(S)>,
}

impl<S> Kernel<S> {
    #[inline]
    pub(crate) fn new(variant: Variant) -> Self {
        Self { variant, signature: PhantomData }
    }

    /// As [`Variant::with_operation`].
    #[inline]
    pub fn with_operation(self, operation: &'static Operation) -> Self {
        Self::new(self.variant.with_operation(operation))
    }

    /// Gives the size of the kernel's `LARGE_LOCAL_ARRAY`. If that is too small, the kernel does not compile.
    #[inline]
    pub fn with_dynamic_local_bytes(self, bytes: usize) -> Self {
        Self::new(Variant { dynamic_local_bytes: bytes as u32, ..self.variant })
    }
}

impl<S> Clone for Kernel<S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Kernel<S> {}

impl<S> PartialEq for Kernel<S> {
    fn eq(&self, other: &Self) -> bool {
        self.variant == other.variant
    }
}

impl<S> Eq for Kernel<S> {}

impl<S> Hash for Kernel<S> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.variant.hash(state);
    }
}

impl PartialEq for Variant {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Variant {}

impl Hash for Variant {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

macro_rules! source_file {
    ($name:literal) => {
        $crate::SourceFile {
            name: $name,
            text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/device/", $name)),
        }
    };
}
pub(crate) use source_file;
