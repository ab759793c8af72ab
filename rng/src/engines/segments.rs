//! Where the segments of a shift register's stream start, which a device finds by jumping.

use super::polynomial::Multiples;
use super::recurrence::{Recurrence, modulus};
use crate::table::shared_table;
use omnimath_backends::Result;
use omnimath_backends::routine::{Call, Constant, Place, Scratch};
use omnimath_kernels::Precision::Single;
use omnimath_kernels::families::rng::{JumpByBits, JumpWindows, SequencePlanes};
use omnimath_kernels::signatures::rng::*;
use omnimath_kernels::tuning::GROUP_SIZE;
use omnimath_kernels::tuning::rng::{JUMPS_AT_A_TIME, PLANE_SPAN};

/// The bits of a polynomial in a step of jump_bits.cu.
const STEP_BITS: usize = 512;
const WARPS: usize = 4;

/// The polynomials that pass one segment, two, and so on.
fn polynomials<R: Recurrence>(segment_words: u64, count: usize) -> Vec<u32> {
    let modulus = modulus::<R>();
    let first = modulus.power_of_x(&[segment_words / R::STEP as u64]);
    let multiples = Multiples::of(&first);
    let powers = std::iter::successors(Some(first), |last| Some(modulus.product(last, &multiples)));
    let word_of =
        |bytes: &[u8]| bytes.iter().rev().fold(0, |high, &low| high << 8 | u32::from(low));
    powers.take(count).flat_map(|power| power.chunks(4).map(word_of).collect::<Vec<_>>()).collect()
}

/// The windows that lie one segment, two, and so on behind `window`, each as a sum of so many parts.
pub(super) fn later_starts<R: Recurrence>(
    call: Call,
    window: Place,
    span: usize,
    segment_spans: usize,
    count: usize,
) -> Result<(Scratch, u32)> {
    let (info, segment_words) = (call.info(), (segment_spans * span) as u64);
    let stored = count.next_multiple_of(JUMPS_AT_A_TIME);
    let key = (R::NAME, [segment_words, stored as u64]);
    let jumps = shared_table(call, key, || polynomials::<R>(segment_words, stored))?;
    let has_bit_cores = info.profile.has_binary_mma && info.max_group_size >= GROUP_SIZE;
    if has_bit_cores && R::STEP == 1 && R::DEGREE.div_ceil(32).is_multiple_of(STEP_BITS / 32) {
        return Ok((on_tensor_cores::<R>(call, window, jumps.start(), count)?, 1));
    }

    let parts = R::SEGMENTS.jump_parts(count, info.compute_units);
    let starts = call.scratch(count * parts * R::WINDOW, size_of::<u32>())?;
    let variant = JumpWindows { span }
        .variant(Single, info.fitting_group_size(R::SEGMENTS.group_size))
        .with_operation(R::SOURCE);
    let parameters = JumpWindowsParameters {
        parts: parts as u32,
        jumps: Constant(jumps.start().read()),
        window: window.read(),
        starts: starts.start().write(),
    };
    // SAFETY: there is room for a window from each group.
    unsafe { call.launch(&variant, count * parts, &parameters) }?;
    Ok((starts, parts as u32))
}

fn on_tensor_cores<R: Recurrence>(
    call: Call,
    window: Place,
    jumps: Place,
    count: usize,
) -> Result<Scratch> {
    let span = PLANE_SPAN;
    let slice = SequencePlanes { span }.variant(Single, GROUP_SIZE).with_operation(R::SOURCE);
    let jump = JumpByBits { span }.variant(Single, 32 * WARPS).with_operation(R::SOURCE);
    call.prepare(&[slice.variant, jump.variant])?;
    // A shifted row of the planes takes bits from the next.
    let spans = (R::DEGREE.next_multiple_of(STEP_BITS) + R::WINDOW + 32).div_ceil(span);
    // planes.h arranges the rows of a step among themselves.
    let planes = call.scratch((spans * span).next_multiple_of(STEP_BITS), size_of::<u32>())?;
    let stored = count.next_multiple_of(JUMPS_AT_A_TIME);
    let starts = call.scratch(stored * R::WINDOW, size_of::<u32>())?;
    let groups = stored / JUMPS_AT_A_TIME * R::WINDOW / JUMP_SHIFTS / WARPS;
    // SAFETY: the planes hold every word that a polynomial reaches from a window, and each polynomial has
    // a window in `starts`.
    unsafe {
        let parameters =
            SequencePlanesParameters { window: window.read(), planes: planes.start().write() };
        call.launch(&slice, spans, &parameters)?;
        let parameters = JumpByBitsParameters {
            count: count as u32,
            jumps: Constant(jumps.read()),
            planes: planes.start().read(),
            starts: starts.start().write(),
        };
        call.launch(&jump, groups, &parameters)?;
    }
    Ok(starts)
}
