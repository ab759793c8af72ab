//! Lowers an elementwise update to the map kernel.

use omnimath_backends::routine::{Argument, Call, Resident};
use omnimath_backends::{Coefficient, Real, Result};
use omnimath_kernels::families::Map;
use omnimath_kernels::{SourceFile, tuning};

/// Applies `operation` to vectors of one length.
pub(crate) fn map<T: Real>(
    call: Call,
    operation: &'static SourceFile,
    alpha: Coefficient<T>,
    x: Resident,
    y: Resident,
) -> Result<()> {
    let (length, x_stride, y_stride) =
        (y.layout().shape()[0], x.layout().strides()[0], y.layout().strides()[0]);
    let group_size = call.info().fitting_group_size(tuning::knob("map_group", tuning::GROUP_SIZE));
    let kernel = Map {
        packs: tuning::knob("map_packs", tuning::MAP_PACKS),
        packed: x.is_packed(x_stride) && y.is_packed(y_stride),
    };
    let groups = length.div_ceil(group_size * kernel.packs * T::PRECISION.pack());
    let [alpha, stored_alpha] = alpha.arguments();
    let arguments = [
        Argument::size(length),
        alpha,
        stored_alpha,
        x.read(),
        Argument::stride(x_stride),
        y.write(),
        Argument::stride(y_stride),
    ];
    // SAFETY: these are the parameters of map.c, which keeps to `length` elements of each vector.
    unsafe {
        call.launch(
            &kernel.variant(T::PRECISION, group_size).with_operation(operation),
            groups,
            &arguments,
        )
    }
}
