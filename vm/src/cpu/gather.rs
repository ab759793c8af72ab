//! Elements by their indices, which have been checked.

use ndarray::{ArrayViewD, ArrayViewMutD, Axis, Zip};
use num_traits::PrimInt;
use omnimath_backends::Element;
use omnimath_backends::routine::PARALLEL_ELEMENTS;

/// Where an index points along an axis, if that is within it.
#[inline]
pub(crate) fn position<I: Element + PrimInt>(index: I, length: usize) -> Option<usize> {
    let index = index.to_isize()?;
    let position = index.wrapping_add_unsigned(if index < 0 { length } else { 0 }) as usize;
    (position < length).then_some(position)
}

pub(crate) fn gather<T: Element, I: Element + PrimInt>(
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
            .for_each(|(output, indices)| gather(x.view(), axis, indices, output)),
        _ => output
            .outer_iter_mut()
            .zip(x.outer_iter())
            .for_each(|(output, x)| gather(x, Axis(axis.0 - 1), indices.view(), output)),
    }
}
