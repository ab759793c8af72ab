//! Elements by their indices.

use crate::trace::Shape;
use ndarray::{ArrayViewD, ArrayViewMutD, Axis, IxDyn, Zip};
use num_traits::PrimInt;
use omnimath_backends::routine::{
    Call, FailureKind, Number, Opaque, PARALLEL_ELEMENTS, Place, Resident,
};
use omnimath_backends::{Element, Input, Output, Queue, Result};
use omnimath_kernels::families::vm::Gather;
use omnimath_kernels::signatures::memory::StatusParameters;
use omnimath_kernels::signatures::vm::{GatherAxis, GatherParameters};
use omnimath_kernels::{Format, Types, tuning};

/// A type of indices: an integer of 32 or 64 bits.
pub trait Index: omnimath_rng::Integer + PrimInt {}
impl<I: omnimath_rng::Integer + PrimInt> Index for I {}

/// Takes the elements of `x` at `indices` along `axis`, as NumPy's `take` does. The output has the
/// shape of `x`, with that axis replaced by those of `indices`.
///
/// A negative index counts from the end. One that is out of bounds is refused, if the indices are in host
/// memory. Otherwise only the device can see it, and its results are NaN, or the integer furthest from
/// zero. An [`Error::InvalidData`](omnimath_backends::Error::InvalidData) then comes from this call if the
/// output is in host memory, and else from the queue's next wait.
///
/// ```
/// # use omnimath_backends::*;
/// # let q = Queue::new(&Device::best()?)?;
/// let mut picked = [0.0f32; 3];
/// omnimath_vm::gather(&q, [0.5, 1.5], ndarray::Axis(0), [1, -1, 0], &mut picked)?;
/// assert_eq!(picked, [1.5, 1.5, 0.5]);
/// # Ok::<(), Error>(())
/// ```
pub fn gather<T: Element, I: Index>(
    queue: &Queue,
    x: impl Input<T>,
    axis: Axis,
    indices: impl Input<I>,
    mut output: impl Output<T>,
) -> Result<()> {
    let (call, _span) = Call::new(queue, "gather").traced();
    let (x, indices) = (call.input("x", &x)?, call.input("indices", &indices)?);
    let mut output = call.output("output", &mut output)?;
    let limit = crate::Over::Axis(axis).split(call, x.shape())?.1;
    let (before, after) = (&x.shape()[..axis.0], &x.shape()[axis.0 + 1..]);
    call.expect_shape("output", output.shape(), &[before, indices.shape(), after].concat())?;
    if call.is_cpu() || indices.is_on_host() {
        let distinct = indices.without_repeats();
        let indices = distinct.on_host()?;
        let indices = indices.array::<IxDyn>();
        if let Some(bad) = indices.iter().find(|&&index| position(index, limit).is_none()) {
            let reason = format!("{bad:?} is not within axis {}, of length {limit}", axis.0);
            return Err(call.invalid("indices", reason));
        }
    }
    if output.is_empty() {
        return Ok(());
    }
    if limit == 0 {
        return Err(call.invalid("x", format!("its axis {} is empty", axis.0)));
    }
    if call.is_cpu() {
        on_host(x.on_host()?.array(), axis, indices.on_host()?.array(), output.on_host()?.array());
        return Ok(());
    }
    let kind = FailureKind { routine: "gather", describe: out_of_bounds::<I> };
    let status = output.shared().is_on_host().then(|| call.status(kind)).transpose()?;
    call.with_resident([x.read(), indices.read(), output.overwrite()], |operands| {
        let launch =
            |status: StatusParameters<Place>| on_device::<T, I>(call, axis.0, operands, status);
        match &status {
            Some(status) => launch(status.parameters()),
            None => call.with_queue_status(kind, launch),
        }
    })?;
    status.map_or(Ok(()), |status| status.check())
}

/// Where an index points along an axis, if that is within it.
#[inline]
fn position<I: Index>(index: I, length: usize) -> Option<usize> {
    let index = index.to_isize()?;
    let position = index.wrapping_add_unsigned(if index < 0 { length } else { 0 }) as usize;
    (position < length).then_some(position)
}

fn out_of_bounds<I: Index>(bits: i64, length: i64) -> (i128, String) {
    let index = if I::KIND == 'u' { (bits as u64).into() } else { bits.into() };
    (index, format!("index {index} is out of bounds for an axis of length {length}"))
}

fn on_host<T: Element, I: Index>(
    x: ArrayViewD<T>,
    axis: Axis,
    indices: ArrayViewD<I>,
    mut output: ArrayViewMutD<T>,
) {
    let length = x.len_of(axis);
    let place = |index: &I| position(*index, length).expect("it was checked");
    if let Ok(x) = x.view().into_dimensionality::<ndarray::Ix1>() {
        let (pairs, pick) = (Zip::from(&mut output).and(&indices), |value: &mut T, index: &I| {
            *value = x[place(index)]
        });
        return if indices.len() > PARALLEL_ELEMENTS {
            pairs.par_for_each(pick)
        } else {
            pairs.for_each(pick)
        };
    }
    match (axis.0, indices.ndim()) {
        (0, 0) => output.assign(&x.index_axis(axis, place(&indices[[]]))),
        (0, _) => output
            .outer_iter_mut()
            .zip(indices.outer_iter())
            .for_each(|(output, indices)| on_host(x.view(), axis, indices, output)),
        _ => output
            .outer_iter_mut()
            .zip(x.outer_iter())
            .for_each(|(output, x)| on_host(x, Axis(axis.0 - 1), indices.view(), output)),
    }
}

fn on_device<T: Element, I: Index>(
    call: Call,
    axis: usize,
    [x, indices, output]: [Resident; 3],
    status: StatusParameters<Place>,
) -> Result<()> {
    let [x_strides, index_strides, strides] =
        [x, indices, output].map(|array| array.layout().strides());
    let (picked, shape) = (axis..axis + index_strides.len(), output.layout().shape());
    let mut order: Shape = (0..shape.len()).collect();
    order.sort_by_key(|&own| strides[own].unsigned_abs());
    let describe = |own: usize| {
        let (of_x, of_indices, of_items) = match own {
            _ if own < axis => (x_strides[own], 0, 0),
            _ if own < picked.end => {
                (0, index_strides[own - axis], shape[own + 1..picked.end].iter().product())
            }
            _ => (x_strides[own + 1 - picked.len()], 0, 0usize),
        };
        GatherAxis {
            length: shape[own] as i64,
            output: strides[own] as i64,
            x: of_x as i64,
            indices: of_indices as i64,
            item: of_items as i64,
        }
    };
    let of_a_scalar =
        shape.is_empty().then_some(GatherAxis { length: 1, output: 0, x: 0, indices: 0, item: 0 });
    let axes: Vec<_> = order.into_iter().map(describe).chain(of_a_scalar).collect();
    let is_word = size_of::<I>() == 4;
    let kernel =
        Gather { element_bytes: size_of::<T>(), rank: axes.len(), is_unsigned: I::KIND == 'u' };
    let types = Types {
        input: if is_word { Format::I32 } else { Format::I64 },
        ..Types::uniform(Format::F32)
    };
    let (count, group_size) =
        (output.layout().len(), call.info().fitting_group_size(tuning::GROUP_SIZE));
    let parameters = GatherParameters {
        count,
        axes: Opaque(&axes),
        limit: x.layout().shape()[axis] as u64,
        step: x_strides[axis],
        undefined: Number::new(T::UNDEFINED),
        x: x.read(),
        indices: indices.read(),
        output: output.write(),
        status,
    };
    // SAFETY: the kernel checks each index.
    unsafe {
        call.launch(&kernel.variant(types, group_size), count.div_ceil(group_size), &parameters)
    }
}
