//! Covariances of a few variables on a device, from one pass.
//!
//! Observations are shifted and scaled by the estimates of a sample. The sums show whether those were
//! good enough. If not, the device goes over the data again with exact ones, with no wait on the host.

use crate::dataset::reduction_of;
use crate::estimate::{Code, Kind};
use crate::summary::reduce;
use ndarray::{Axis, Order};
use omnimath_backends::routine::{Call, Number, Operand, OperandMut};
use omnimath_backends::{AnyRank, F64Mma, Real, Result, Usm};
use omnimath_kernels::families::stats::{AddProducts, FinishCovariance, SQUARES, TENSOR_SQUARES};
use omnimath_kernels::signatures::stats::{AddProductsParameters, FinishCovarianceParameters};
use omnimath_kernels::tuning::{self, stats::*};
use omnimath_kernels::{Operation, Types};
use omnimath_vm as vm;

/// The rows of the table of products.h.
const CODES: [Code; 2] = [Code(Kind::RawMoment, 1), Code(Kind::Deviation, 0)];

/// A kernel that suits the observations and the device.
#[derive(Clone, Copy)]
pub(crate) struct Products<'q> {
    call: Call<'q>,
    kernel: AddProducts,
    group_size: usize,
    totals_bytes: usize,
    on_tensor_cores: bool,
}

impl<'q> Products<'q> {
    /// Rows are observations.
    pub fn suiting<T: Real>(call: Call<'q>, x: Operand<T>, order: Order) -> Option<Self> {
        let (info, size) = (call.info(), x.shape()[1]);
        let instruction = info.profile.f64_mma.filter(|_| size >= TENSOR_VARIABLES);
        let mma_k = instruction.map(|shape| if shape == F64Mma::M16N8 { 8 } else { 0 });
        let (kernel, group_size) = (!call.is_cpu() && size <= FEW_VARIABLES)
            .then(|| products([x.shape()[0], size], order.is_row_major(), size_of::<T>(), mma_k))?;
        let sum_bytes = if mma_k.is_some() { 8 } else { size_of::<T>() };
        let rows = kernel.loaders * kernel.items / kernel.padded;
        let held = if mma_k.is_some() { 36 } else { kernel.tile * (kernel.tile + 1) };
        let panel_bytes = rows * (kernel.width * sum_bytes + 32) + 32 * kernel.padded;
        let spare_bytes = info.local_memory_bytes.checked_sub(panel_bytes)?;
        // Where local memory has no room for the totals, they stay in registers.
        let wanted_bytes = held * group_size * size_of::<u32>();
        let local_totals = kernel.local_totals && wanted_bytes <= spare_bytes;
        (group_size <= info.max_group_size).then_some(Self {
            call,
            kernel: AddProducts { local_totals, ..kernel },
            group_size,
            totals_bytes: if local_totals { wanted_bytes } else { 0 },
            on_tensor_cores: mma_k.is_some(),
        })
    }

    /// Fills the table's columns, or only those that the fallback mask marks.
    fn estimate<T: Real>(
        &self,
        mut x: Operand<T>,
        fallback_mask: Option<&Usm<u32, 1>>,
        mut table: &mut Usm<T, 2>,
    ) -> Result<()> {
        let (call, kept) = (self.call, &mut None);
        let (mut reduction, parts) = reduction_of(call, &mut x, Axis(0).into(), kept)?;
        if let Some(fallback_mask) = fallback_mask {
            reduction.select(call.input::<u32, AnyRank>("fallback_mask", fallback_mask)?);
        }
        reduce(reduction, parts, &CODES, true, call.output::<T, AnyRank>("table", &mut table)?)
    }

    /// The covariance with a `ddof`, or else the correlation.
    pub fn run<T: Real>(
        &self,
        x: Operand<T>,
        ddof: Option<usize>,
        output: OperandMut<T>,
    ) -> Result<()> {
        match self.on_tensor_cores {
            false => self.run_in::<T, T>(&SQUARES, x, ddof, output),
            true => self.run_in::<T, f64>(&TENSOR_SQUARES, x, ddof, output),
        }
    }

    /// With sums of type `S`.
    fn run_in<T: Real, S: Real>(
        &self,
        squares: &'static Operation,
        x: Operand<T>,
        ddof: Option<usize>,
        mut output: OperandMut<T>,
    ) -> Result<()> {
        let types = Types { scalar: S::PRECISION.real(), ..T::PRECISION.into() };
        let (Self { call, kernel, group_size, .. }, q) = (*self, self.call.queue());
        let ([count, size], AddProducts { tile, width, .. }) =
            ([x.shape()[0], x.shape()[1]], kernel);
        let (tiles, rows) =
            (width / tile * (width / tile + 1) / 2, kernel.loaders * kernel.items / kernel.padded);
        let record = tiles * tile * tile + width;
        let wave = call.info().compute_units * kernel.occupancy;
        let whole_waves = count.div_ceil(MOST_OBSERVATIONS).next_multiple_of(wave);
        let chunk = count.div_ceil(whole_waves).next_multiple_of(rows);
        let groups = count.div_ceil(chunk);

        // Observations that fit a workspace cost less to read twice than the launches that would save it.
        let is_sampled = count * size * size_of::<T>() > call.info().workspace_bytes;
        let step = if is_sampled { (count / SAMPLED_OBSERVATIONS) | 1 } else { 1 };
        let mut table = call.unwritten::<T, 2>([CODES.len(), size], Order::RowMajor)?;
        self.estimate(x.stepped(0, step), None, &mut table)?;
        let (fallback_mask, records) = (
            call.unwritten::<u32, 1>([size], Order::RowMajor)?,
            call.unwritten::<S, 2>([groups, record], Order::RowMajor)?,
        );
        let mut sums = call.unwritten::<S, 1>([record], Order::RowMajor)?;

        for is_repeat in [false, true].into_iter().take(1 + usize::from(is_sampled)) {
            if is_repeat {
                self.estimate(x, Some(&fallback_mask), &mut table)?;
            }
            call.with_resident([x.read()], |[x]| {
                let parameters = AddProductsParameters {
                    count,
                    chunk: chunk as u32,
                    row_stride: x.layout().strides()[0],
                    variable_stride: x.layout().strides()[1],
                    variables: size as u32,
                    x: x.read(),
                    table: table.start().read(),
                    fallback_mask: is_repeat.then(|| fallback_mask.start()).into(),
                    records: records.start().write(),
                };
                let kernel = kernel.variant(types, group_size).with_operation(squares);
                let kernel = kernel.with_dynamic_local_bytes(self.totals_bytes);
                // SAFETY: there is a record for each group.
                unsafe { call.launch(&kernel, groups, &parameters) }
            })?;
            vm::sum(q, &records, Axis(0), &mut sums)?;
            call.with_resident([output.overwrite()], |[output]| {
                let divisor = count.checked_sub(ddof.unwrap_or(0)).filter(|&divisor| divisor > 0);
                let correction = divisor.map_or(f64::NAN, |divisor| count as f64 / divisor as f64);
                let parameters = FinishCovarianceParameters {
                    variables: size as u32,
                    is_correlation: ddof.is_none(),
                    share: Number::new(S::narrow((count as f64).recip())),
                    correction: Number::new(S::narrow(correction)),
                    row_stride: output.layout().strides()[0],
                    column_stride: output.layout().strides()[1],
                    sums: sums.start().read(),
                    table: table.start().read(),
                    fallback_mask: fallback_mask.start().write(),
                    output: output.write(),
                };
                let group_size = call.info().fitting_group_size(tuning::GROUP_SIZE);
                let variant = FinishCovariance { tile, width }.variant(types, group_size);
                // SAFETY: the sums are a whole record, and the output has an element for each pair.
                unsafe { call.launch(&variant, (size * size).div_ceil(group_size), &parameters) }
            })?;
        }
        Ok(())
    }
}
