//! Moves arrays of any layout between ordinary host memory and a device.

use super::{Call, Layout, Resident, copy_within};
use crate::runtime::Direction;
use crate::view::HostPointer;
use crate::{MAX_RANK, Queue, Result};
use std::ops::Range;
use std::ptr;

/// Up to this size, the host reorders an array sooner than a kernel can be queued to do it.
const HOST_REORDER_BYTES: usize = 32 << 10;

/// Copies between the host's elements and the device's. Uploads may still be queued on return;
/// downloads are complete.
///
/// # Safety
///
/// Both layouts must have one shape, and `device` must be on the queue's. The host's elements must be readable for an upload, and the
/// caller's alone for a download.
pub(crate) unsafe fn transfer(
    queue: &Queue,
    direction: Direction,
    host: HostPointer,
    host_layout: &Layout,
    device: Resident,
) -> Result<()> {
    if host_layout.is_empty() {
        return Ok(());
    }
    let element_bytes = device.element_bytes;
    let (run, walk) = device.layout.aligned_with(host_layout);
    let bytes = run.len() * element_bytes;
    if run.is_run() && (walk.densest_axis() == 0 || bytes <= HOST_REORDER_BYTES) {
        let start = run.offset() as usize * element_bytes;
        let exchange = match element_bytes {
            1 => exchange::<1>,
            2 => exchange::<2>,
            4 => exchange::<4>,
            8 => exchange::<8>,
            _ => exchange::<16>,
        };
        let (context, range) = (queue.context(), start..start + bytes);
        // SAFETY: the caller vouches for both sides. Parts are disjoint, and fit the slot.
        return unsafe {
            context.stage(queue.timeline(), direction, device.block, range, &|part, slot| {
                let elements = part.start / element_bytes..part.end / element_bytes;
                exchange(direction, host, &walk, elements, slot)
            })
        };
    }

    // The bus carries the host's own order, and the device reorders it.
    let (layout, count) = host_layout.compacted();
    let copy = Call::new(queue, "copy").allocate(count * element_bytes)?;
    let relay = Resident::new(&copy, &layout, element_bytes);
    if direction == Direction::ToHost {
        copy_within(queue, device, relay)?;
    }
    // SAFETY: the caller's promises hold for the relay too, which is a run in the host's order.
    unsafe { transfer(queue, direction, host, host_layout, relay) }?;
    if direction == Direction::ToDevice {
        copy_within(queue, relay, device)?;
    }
    Ok(())
}

/// Packs `elements` of a walk, whose first axis is the fastest, into `slot`, or unpacks them.
///
/// # Safety
///
/// As for [`transfer`], and `slot` must hold that many elements.
unsafe fn exchange<const BYTES: usize>(
    direction: Direction,
    host: HostPointer,
    walk: &Layout,
    elements: Range<usize>,
    slot: *mut u8,
) {
    let (shape, strides) = (walk.shape(), walk.strides());
    let mut index = [0; MAX_RANK];
    let mut rest = elements.start;
    for (position, length) in index.iter_mut().zip(shape) {
        (*position, rest) = (rest % length, rest / length);
    }
    let (mut packed, mut left) = (slot.cast::<[u8; BYTES]>(), elements.len());
    while left > 0 {
        let offset = walk.offset()
            + index
                .iter()
                .zip(strides)
                .map(|(&position, stride)| position as isize * stride)
                .sum::<isize>();
        let count = left.min(shape[0] - index[0]);
        // SAFETY: `count` elements from `index` on lie within one line of the walk, and in the slot.
        unsafe {
            let line = host.0.cast::<[u8; BYTES]>().offset(offset);
            match (direction, strides[0]) {
                (Direction::ToDevice, 1) => ptr::copy_nonoverlapping(line, packed, count),
                (Direction::ToHost, 1) => ptr::copy_nonoverlapping(packed, line, count),
                (Direction::ToDevice, stride) => {
                    (0..count).for_each(|i| *packed.add(i) = *line.offset(i as isize * stride))
                }
                (Direction::ToHost, stride) => {
                    (0..count).for_each(|i| *line.offset(i as isize * stride) = *packed.add(i))
                }
            }
            packed = packed.add(count);
        }
        left -= count;
        index[0] = 0;
        for axis in 1..shape.len() {
            index[axis] += 1;
            if index[axis] < shape[axis] {
                break;
            }
            index[axis] = 0;
        }
    }
}
