//! Launches the gather, which checks each index.

use crate::trace::Shape;
use omnimath_backends::routine::{Call, Number, Opaque, Place, Resident};
use omnimath_backends::{Element, Result};
use omnimath_kernels::families::vm::Gather;
use omnimath_kernels::signatures::memory::StatusParameters;
use omnimath_kernels::signatures::vm::{GatherAxis, GatherParameters};
use omnimath_kernels::{Format, Types, tuning};

pub(crate) fn gather<T: Element, I: Element>(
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
