//! Host memory whose size the caller chooses. Its absence is an error, where Rust would abort.

use crate::{Device, Element, Error, Result};
use std::hint::black_box;

/// A program that cannot have this much is about to abort anyway.
const UNQUESTIONED_BYTES: usize = 16 << 20;

/// `count` zeros.
pub fn host_zeros<T: Element>(count: usize) -> Result<Vec<T>> {
    bytemuck::allocation::try_zeroed_vec(count)
        .map_err(|()| Error::HostBadAlloc { bytes: count.saturating_mul(size_of::<T>()) })
}

/// Refuses work that will take `count` `T`s, in allocations that cannot report a failure, unless
/// the host has and grants so much.
#[inline]
pub fn expect_host_room<T>(count: usize) -> Result<()> {
    let bytes = count.saturating_mul(size_of::<T>());
    if bytes <= UNQUESTIONED_BYTES || is_granted(bytes) {
        Ok(())
    } else {
        Err(Error::HostBadAlloc { bytes })
    }
}

#[cold]
fn is_granted(bytes: usize) -> bool {
    // The compiler takes an allocation that is never used to succeed.
    bytes <= Device::cpu().info().memory_bytes
        && black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes).is_ok()
}
