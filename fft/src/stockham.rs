//! Lowers a transform that fits one work-group to the Stockham kernel: one read and one write of
//! global memory, and a trip through local memory for each pass but the last.

use crate::Direction;
use crate::twiddles::roots_of_unity;
use num_complex::Complex;
use omnimath_backends::routine::{Argument, Call, Resident};
use omnimath_backends::{DeviceInfo, Input, Real, Result, Usm, Vector};
use omnimath_kernels::{Precision, families, tuning};

/// The largest butterfly.
const MAX_RADIX: usize = 16;
/// The bytes of local memory that one access of a sub-group reaches without conflict.
const BANK_ROW_BYTES: usize = 128;

/// The kernel's constants, apart from those that follow the operands' layout.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Recipe {
    kernel: families::Stockham,
    group_size: usize,
    local_bytes: usize,
}

impl Recipe {
    /// `None` if the device's local memory cannot hold half a transform.
    fn new(info: &DeviceInfo, precision: Precision, length: usize) -> Option<Self> {
        let shape = tuning::fft_shape(precision, length);
        let group_size = info.fitting_group_size(shape.group_size.max(length / shape.items));
        let items = shape.items.max(length / group_size);
        let radix = items.min(MAX_RADIX);
        let sorted_passes =
            if length == 1 { 0 } else { ((length.ilog2() - 1) / radix.ilog2()) as usize };

        // The fastest way through local memory that fits: whole points, then halves, then no padding.
        let points = group_size * items;
        let ways = [(false, true), (true, true), (true, false)].map(|(split_exchange, padded)| {
            let slot_bytes = precision.bytes() * if split_exchange { 1 } else { 2 };
            let pad_every = if padded { (BANK_ROW_BYTES / slot_bytes).max(radix) } else { 0 };
            (
                split_exchange,
                pad_every,
                (points + points.checked_div(pad_every).unwrap_or(0)) * slot_bytes,
            )
        });
        let (split_exchange, pad_every, local_bytes) =
            ways.into_iter().find(|way| way.2 <= info.local_memory_bytes)?;
        let kernel = families::Stockham {
            length,
            items,
            radix,
            sorted_passes,
            last_radix: length / radix.pow(sorted_passes as u32),
            split_exchange,
            pad_every,
            residency: shape.residency,
            batch_fastest: false,
            unit_strides: false,
        };
        Some(Self {
            kernel,
            group_size,
            local_bytes: if sorted_passes > 0 { local_bytes } else { 0 },
        })
    }

    fn transforms_per_group(&self) -> usize {
        self.group_size * self.kernel.items / self.kernel.length
    }

    /// The table that stockham.c describes.
    fn twiddles<T: Real>(&self) -> Vec<Complex<T>> {
        let length = self.kernel.length;
        let roots = roots_of_unity(length);
        let mut table = vec![roots[0]];
        for radix in std::iter::repeat_n(self.kernel.radix, self.kernel.sorted_passes)
            .chain([self.kernel.last_radix])
        {
            let span = table.len();
            let step = length / (span * radix);
            table.extend(
                (span..span * radix).map(|index| roots[index / span * (index % span) * step]),
            );
        }
        table
    }
}

pub(crate) struct Stockham<T> {
    pub recipe: Recipe,
    twiddles: Usm<Complex<T>, 1>,
}

impl<T: Real> Stockham<T> {
    pub fn new(call: Call, length: usize) -> Result<Self> {
        let recipe = Recipe::new(call.info(), T::PRECISION, length);
        let recipe = recipe.ok_or_else(|| {
            call.unsupported(format!("its local memory is too small for length {length}"))
        })?;
        Ok(Self { recipe, twiddles: Usm::copy_of(call.queue(), recipe.twiddles::<T>())? })
    }

    /// The operands must be batched, of one shape that ends in the plan's length, and either the
    /// same or disjoint.
    pub fn run(
        &self,
        call: Call,
        direction: Direction,
        scale: T,
        input: Resident,
        output: Resident,
    ) -> Result<()> {
        let last = output.layout().shape().len() - 1;
        let batch = output.layout().len() / self.recipe.kernel.length;
        let (input_stride, output_stride) =
            (input.layout().strides()[last], output.layout().strides()[last]);
        let kernel = families::Stockham {
            batch_fastest: batch > 1
                && output.batch_stride().unsigned_abs() < output_stride.unsigned_abs(),
            unit_strides: input_stride == 1 && output_stride == 1,
            ..self.recipe.kernel
        };
        let im_sign = if direction == Direction::Forward { T::one() } else { -T::one() };
        let variant = kernel
            .variant(T::PRECISION, self.recipe.group_size)
            .with_dynamic_local_bytes(self.recipe.local_bytes);
        call.with_resident([Input::<_, Vector>::operand(&self.twiddles)?.read()], |[twiddles]| {
            #[rustfmt::skip]
            let arguments = [
                Argument::size(batch),
                input.read(), Argument::stride(input_stride), Argument::stride(input.batch_stride()),
                output.write(), Argument::stride(output_stride), Argument::stride(output.batch_stride()),
                twiddles.read(), Argument::value(im_sign), Argument::value(scale),
            ];
            let groups = batch.div_ceil(self.recipe.transforms_per_group());
            // SAFETY: these are the parameters of stockham.c, which keeps to `batch` transforms.
            unsafe { call.launch(&variant, groups, &arguments) }
        })
    }
}

#[test]
fn recipes_factor_the_length_and_fit_a_minimal_opencl_device() {
    let mut info = DeviceInfo::minimal(omnimath_backends::Backend::OpenCl, 0);
    info.local_memory_bytes = 32 << 10;
    for precision in [Precision::Single, Precision::Double] {
        for length in (0..=crate::MAX_LENGTH.ilog2()).map(|power| 1 << power) {
            let recipe = Recipe::new(&info, precision, length).unwrap();
            assert_eq!(recipe.twiddles::<f32>().len(), length);
            assert!(
                recipe.kernel.last_radix <= recipe.kernel.radix
                    && recipe.transforms_per_group() >= 1
            );
            assert!(recipe.group_size <= info.max_group_size);
        }
    }
}
