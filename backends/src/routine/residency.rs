//! Brings operands to the queue's device for the length of a call, and results back.

use super::{Call, Erased, Layout, Operand, OperandMut, Place, Read, Write, copy_within, transfer};
use crate::Result;
use crate::driver::Address;
use crate::memory::{MirrorLock, Mirrors};
use crate::runtime::{Access, Allocation, Block, Direction};
use crate::view::{HostPointer, Storage};
use ndarray::Order;
use smallvec::SmallVec;
use std::ptr;
use std::sync::Arc;

/// An operand, and what a call will do with it.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    storage: Storage<'a>,
    layout: &'a Layout,
    element_bytes: usize,
    reads: bool,
    writes: bool,
    merged_axes: usize,
    is_dense: bool,
}

impl Request<'_> {
    /// Also asks that one stride step through the first `axes` axes, so that
    /// [`Resident::batch_stride`] holds. An operand that has no such stride goes through a copy.
    #[inline]
    pub fn batched(self, axes: usize) -> Self {
        Self { merged_axes: axes, ..self }
    }

    /// Also asks that its elements follow each other in row-major order, through a copy if need be.
    pub fn dense(self) -> Self {
        Self { is_dense: self.layout.len() > 1, ..self.batched(self.layout.shape().len()) }
    }

    fn access(&self) -> Access {
        if self.writes { Access::Write } else { Access::Read }
    }
}

impl<T> Operand<'_, T> {
    /// The call reads it.
    #[inline]
    pub fn read(&self) -> Request<'_> {
        Request {
            storage: self.storage,
            layout: &self.layout,
            element_bytes: size_of::<T>(),
            reads: true,
            writes: false,
            merged_axes: 0,
            is_dense: false,
        }
    }
}

impl<T> OperandMut<'_, T> {
    /// The call reads and writes it.
    #[inline]
    pub fn update(&mut self) -> Request<'_> {
        Request { writes: true, ..self.0.read() }
    }

    /// The call writes every element and reads none, so its contents need not travel.
    #[inline]
    pub fn overwrite(&mut self) -> Request<'_> {
        Request { reads: false, ..self.update() }
    }
}

impl Erased<'_> {
    /// What the call does with it.
    #[inline]
    pub fn request(&self) -> Request<'_> {
        let Self { element_bytes, reads, writes, .. } = *self;
        Request { element_bytes, reads, writes, ..self.bytes.read() }
    }
}

/// An operand in the memory of the queue's device.
#[derive(Clone, Copy)]
pub struct Resident<'a> {
    pub(super) block: &'a Block,
    pub(super) layout: &'a Layout,
    pub(super) element_bytes: usize,
    batch_stride: isize,
}

impl<'a> Resident<'a> {
    #[inline]
    pub(crate) fn new(
        allocation: &'a Allocation,
        layout: &'a Layout,
        element_bytes: usize,
    ) -> Self {
        Self { block: allocation.block(), layout, element_bytes, batch_stride: 0 }
    }

    #[inline(always)]
    fn serving(request: &Request, allocation: &'a Allocation, layout: &'a Layout) -> Option<Self> {
        let batch_stride =
            layout.merged_stride(request.merged_axes).or(layout.is_empty().then_some(0))?;
        (!request.is_dense || batch_stride == 1).then_some(Self {
            batch_stride,
            ..Self::new(allocation, layout, request.element_bytes)
        })
    }

    #[inline(always)]
    fn in_place(request: &Request<'a>) -> Option<Self> {
        match request.storage {
            Storage::Usm(allocation) => Self::serving(request, allocation, request.layout),
            Storage::Host(_) | Storage::Buffer(_) => None,
        }
    }

    #[inline(always)]
    fn all_in_place<const K: usize>(requests: &[Request<'a>; K]) -> Option<[Self; K]> {
        let mut residents = [Self::in_place(requests.first()?)?; K];
        for index in 1..K {
            residents[index] = Self::in_place(&requests[index])?;
        }
        Some(residents)
    }

    /// Where its elements lie here, which may differ from the operand's own layout.
    #[inline]
    pub fn layout(&self) -> &'a Layout {
        self.layout
    }

    /// The stride through the axes of [`Request::batched`].
    #[inline]
    pub fn batch_stride(&self) -> isize {
        self.batch_stride
    }

    /// Its first element.
    #[inline]
    pub fn start(&self) -> Place<'a> {
        Place { block: self.block, offset: self.layout.offset(), element_bytes: self.element_bytes }
    }

    #[inline]
    pub(super) fn address(&self) -> Address {
        Address {
            handle: self.block.memory.handle,
            offset: self.layout.offset() as usize * self.element_bytes,
        }
    }

    /// Its first element, for a kernel that reads it.
    #[inline]
    pub fn read(&self) -> Read<'a> {
        self.start().read()
    }

    /// Its first element, for a kernel that writes it, and may read it.
    #[inline]
    pub fn write(&self) -> Write<'a> {
        self.start().write()
    }
}

/// Where one operand is on the device, and where its contents must go afterwards.
struct Placement<'a> {
    home: Home<'a>,
    /// A row-major copy, where the home cannot be batched.
    repacked: Option<(Allocation, Layout)>,
}

#[allow(clippy::large_enum_variant, reason = "a few live on the stack for one call")]
enum Home<'a> {
    Usm(&'a Allocation),
    Mirror(Arc<Allocation>),
    Staged { host: HostPointer, copy: Allocation, layout: Layout },
}

impl Home<'_> {
    fn parts<'a>(&'a self, request: &Request<'a>) -> (&'a Allocation, &'a Layout) {
        match self {
            Self::Usm(allocation) => (allocation, request.layout),
            Self::Mirror(allocation) => (allocation, request.layout),
            Self::Staged { copy, layout, .. } => (copy, layout),
        }
    }

    fn resident<'a>(&'a self, request: &Request<'a>) -> Resident<'a> {
        let (allocation, layout) = self.parts(request);
        Resident::new(allocation, layout, request.element_bytes)
    }
}

impl Placement<'_> {
    fn resident<'a>(&'a self, request: &Request<'a>) -> Resident<'a> {
        let (allocation, layout) = self
            .repacked
            .as_ref()
            .map_or(self.home.parts(request), |(copy, layout)| (copy, layout));
        Resident::serving(request, allocation, layout).expect("a row-major copy can be batched")
    }
}

type Locks<'a> = SmallVec<[(&'a Mirrors, MirrorLock<'a>); 4]>;

/// Locks each buffer once, and in order of address, so that calls cannot deadlock.
fn lock_buffers<'a>(requests: &[Request<'a>]) -> Locks<'a> {
    let buffer_of = |request: &Request<'a>| {
        if let Storage::Buffer(mirrors) = request.storage { Some(mirrors) } else { None }
    };
    let mut buffers: SmallVec<[&Mirrors; 4]> = requests.iter().filter_map(buffer_of).collect();
    buffers.sort_unstable_by_key(|&mirrors| ptr::from_ref(mirrors));
    buffers.dedup_by_key(|mirrors| ptr::from_ref(*mirrors));
    buffers.into_iter().map(|mirrors| (mirrors, mirrors.lock())).collect()
}

fn lock_of<'l, 'a>(locks: &'l mut Locks<'a>, mirrors: &Mirrors) -> &'l mut MirrorLock<'a> {
    &mut locks
        .iter_mut()
        .find(|(locked, _)| ptr::eq(*locked, mirrors))
        .expect("every buffer is locked")
        .1
}

impl Call<'_> {
    /// Runs `work` with every operand on the device. Outputs on the host are complete on return.
    #[inline]
    pub fn with_resident<const K: usize>(
        &self,
        requests: [Request; K],
        work: impl FnOnce([Resident; K]) -> Result<()>,
    ) -> Result<()> {
        if let Some(residents) = Resident::all_in_place(&requests) {
            return work(residents);
        }
        self.with_placed(&requests, |residents| work(std::array::from_fn(|i| residents[i])))
    }

    /// [`with_resident`](Self::with_resident) for any number of operands.
    pub fn with_all_resident(
        &self,
        requests: &[Request],
        work: impl FnOnce(&[Resident]) -> Result<()>,
    ) -> Result<()> {
        match requests.iter().map(Resident::in_place).collect::<Option<SmallVec<[_; 8]>>>() {
            Some(residents) => work(&residents),
            None => self.with_placed(requests, work),
        }
    }

    fn with_placed(
        &self,
        requests: &[Request],
        work: impl FnOnce(&[Resident]) -> Result<()>,
    ) -> Result<()> {
        let mut work = Some(work);
        self.place_and_run(requests, &mut |residents| work.take().expect("it runs once")(residents))
    }

    /// It is not generic, so that callers do not each compile it.
    fn place_and_run(
        &self,
        requests: &[Request],
        work: &mut dyn FnMut(&[Resident]) -> Result<()>,
    ) -> Result<()> {
        // This call will wait. Reporting now leaves its outputs untouched, so it can be made again.
        if requests.iter().any(|own| own.writes && matches!(own.storage, Storage::Host(_))) {
            self.queue().report_data_failure()?;
        }
        let mut locks = lock_buffers(requests);
        let mut placements = SmallVec::<[_; 4]>::new();
        for request in requests {
            placements.push(self.place(request, &mut locks)?);
        }
        let placed = || requests.iter().zip(&placements);
        work(
            &placed()
                .map(|(request, placement)| placement.resident(request))
                .collect::<SmallVec<[_; 4]>>(),
        )?;
        placed()
            .filter(|(request, _)| request.writes)
            .try_for_each(|(request, placement)| self.write_back(request, placement, &mut locks))
    }

    fn stage<'a>(&self, request: &Request, host: HostPointer) -> Result<Home<'a>> {
        let (layout, count) = request.layout.compacted();
        let copy = self.allocate(count.saturating_mul(request.element_bytes))?;
        if request.reads {
            let target = Resident::new(&copy, &layout, request.element_bytes);
            // SAFETY: the request borrows the host's elements, and the copy has their shape.
            unsafe { transfer(self.queue(), Direction::ToDevice, host, request.layout, target) }?;
        }
        Ok(Home::Staged { host, copy, layout })
    }

    fn place<'a>(&self, request: &Request<'a>, locks: &mut Locks) -> Result<Placement<'a>> {
        let home = match request.storage {
            Storage::Usm(allocation) => Home::Usm(allocation),
            Storage::Host(host) => self.stage(request, host)?,
            Storage::Buffer(mirrors) => {
                let lock = lock_of(locks, mirrors);
                match lock.held_on_host(request.access()) {
                    Some(host) => self.stage(request, host)?,
                    None => {
                        let replaces_all = !request.reads
                            && request.layout.len() * request.element_bytes == mirrors.bytes();
                        Home::Mirror(lock.copy_on(self.queue(), !replaces_all)?)
                    }
                }
            }
        };
        let (allocation, layout) = home.parts(request);
        if Resident::serving(request, allocation, layout).is_some() {
            return Ok(Placement { home, repacked: None });
        }
        let layout =
            Layout::dense(layout.shape(), Order::RowMajor).expect("the shape is a layout's");
        let copy = self.allocate(layout.len().saturating_mul(request.element_bytes))?;
        if request.reads {
            copy_within(
                self.queue(),
                home.resident(request),
                Resident::new(&copy, &layout, request.element_bytes),
            )?;
        }
        Ok(Placement { home, repacked: Some((copy, layout)) })
    }

    fn write_back(
        &self,
        request: &Request,
        placement: &Placement,
        locks: &mut Locks,
    ) -> Result<()> {
        let home = placement.home.resident(request);
        if placement.repacked.is_some() {
            copy_within(self.queue(), placement.resident(request), home)?;
        }
        if let Storage::Buffer(mirrors) = request.storage {
            match placement.home {
                Home::Mirror(_) => lock_of(locks, mirrors).note_write(self.queue()),
                _ => lock_of(locks, mirrors).note_host_write(),
            }
        }
        let Home::Staged { host, .. } = placement.home else { return Ok(()) };
        // SAFETY: the request borrows the host's elements mutably, and the copy has their shape.
        unsafe { transfer(self.queue(), Direction::ToHost, host, request.layout, home) }
    }
}
