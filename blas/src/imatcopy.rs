//! Scaling, transposing and changing the leading dimension of a matrix in its own memory.

use crate::device::{DeviceBlas, Matrix};
use crate::form::items_of;
use crate::{Transpose, cpu};
use ndarray::{Array2, Axis, Ix3, Order, ShapeBuilder};
use omnimath_backends::routine::{Call, OperandMut, RankMarker, expect_host_room};
use omnimath_backends::{Coefficient, Output, Queue, Result, Scalar, Vector, ViewMut};
use omnimath_kernels::Types;

/// How [`imatcopy`] finds a matrix in memory, and how it leaves it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rearrangement {
    /// Of the matrix before and after.
    pub order: Order,
    /// What is done to it.
    pub trans: Transpose,
    /// Its rows and columns before.
    pub shape: [usize; 2],
    /// Its leading dimension before.
    pub ld_in: usize,
    /// Its leading dimension after.
    pub ld_out: usize,
}

impl Rearrangement {
    fn transposes(&self) -> bool {
        self.trans != Transpose::NonTrans
    }

    fn shape_after(&self) -> [usize; 2] {
        let [m, n] = self.shape;
        if self.transposes() { [n, m] } else { [m, n] }
    }

    /// The same for the transpose if it is row-major.
    fn column_major(mut self) -> Self {
        if self.order.is_row_major() {
            self.shape.reverse();
        }
        Self { order: Order::ColumnMajor, ..self }
    }

    fn before<'m, T>(
        &self,
        call: Call,
        memory: &'m mut OperandMut<T>,
    ) -> Result<OperandMut<'m, T>> {
        memory
            .as_matrices(self.order, self.shape, self.ld_in)
            .map_err(|reason| call.invalid("ld_in", reason))
    }

    fn after<'m, T>(&self, call: Call, memory: &'m mut OperandMut<T>) -> Result<OperandMut<'m, T>> {
        memory
            .as_matrices(self.order, self.shape_after(), self.ld_out)
            .map_err(|reason| call.invalid("ld_out", reason))
    }

    fn checked<'m, T, R: RankMarker>(
        &self,
        call: Call,
        memory: &'m mut impl Output<T, R>,
    ) -> Result<OperandMut<'m, T>> {
        let mut memory = call.output("memory", memory)?;
        self.before(call, &mut memory)?;
        self.after(call, &mut memory)?;
        Ok(memory)
    }

    /// The last axis of `memory` holds an item.
    fn run<T: Scalar>(
        self,
        call: Call,
        alpha: Coefficient<T>,
        mut memory: OperandMut<T>,
    ) -> Result<()> {
        let (how, conjugated) = (self.column_major(), self.trans == Transpose::ConjTrans);
        let items = items_of(&*how.before(call, &mut memory)?);
        if items == 0 || how.shape.contains(&0) {
            return Ok(());
        }
        if call.is_cpu() {
            expect_host_room::<T>(how.shape.iter().product())?;
            let (alpha, mut copy) = (alpha.get()?, Array2::zeros(how.shape_after().f()));
            for item in 0..items {
                how.before(call, &mut memory)?.on_host().map(|mut from| {
                    let from = from.array::<Ix3>().index_axis_move(Axis(0), item);
                    cpu::combine(
                        [alpha, T::zero()],
                        if how.transposes() { from.t() } else { from.view() },
                        conjugated,
                        copy.view_mut(),
                    );
                })?;
                how.after(call, &mut memory)?
                    .on_host()?
                    .array::<Ix3>()
                    .index_axis_mut(Axis(0), item)
                    .assign(&copy);
            }
            return Ok(());
        }
        call.with_resident([memory.update()], |[memory]| {
            let (&step, batch) =
                memory.layout().strides().split_last().expect("memory has an axis");
            let matrices = |shape: [usize; 2], ld: usize| {
                let strides = [(0, 1), (1, ld)]
                    .map(|(axis, stride)| if shape[axis] > 1 { step * stride as isize } else { 0 });
                Matrix::strided(memory.start(), shape, strides)
                    .repeated(items, batch.first().copied().unwrap_or(0))
            };
            let (from, to) = (
                matrices(how.shape, how.ld_in).conjugated_if(conjugated),
                matrices(how.shape_after(), how.ld_out),
            );
            DeviceBlas { call, types: Types::uniform(T::FORMAT) }.rearrange(
                alpha.arguments(),
                from,
                how.transposes(),
                step,
                to,
            )
        })
    }
}

/// A = α op(A) where it lies, and a view of the result. `memory` must hold both shapes.
///
/// Elements that belong to neither shape are not touched. On a GPU it takes at most 32 MiB or one
/// row or column of scratch memory, unless a rectangle is transposed between two different paddings.
///
/// ```
/// # use omnimath_backends::*;
/// # use omnimath_blas::{self as blas, Rearrangement, Transpose};
/// # use ndarray::{array, Order};
/// # let q = Queue::new(&Device::best()?)?;
/// let mut a = Usm::copy_of(&q, array![[1.0f32, 2.0, 3.0], [4.0, 5.0, 6.0]])?;
/// let (order, trans) = (Order::RowMajor, Transpose::Trans);
/// let how = Rearrangement { order, trans, shape: [2, 3], ld_in: 3, ld_out: 2 };
/// let transposed = blas::imatcopy(&q, 1.0, a.memory_mut(), how)?;
/// assert_eq!(transposed.shape(), [3, 2]);
/// assert_eq!(a.to_vec(&q)?, [1.0, 4.0, 2.0, 5.0, 3.0, 6.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn imatcopy<'a, 'm, T: Scalar>(
    queue: &Queue,
    alpha: impl Into<Coefficient<'a, T>>,
    memory: impl Into<ViewMut<'m, T, 1>>,
    how: Rearrangement,
) -> Result<ViewMut<'m, T, 2>> {
    let ((call, _span), mut memory) =
        (Call::computing::<T>(queue, "imatcopy")?.traced(), memory.into());
    how.run(call, call.coefficient("alpha", alpha)?, how.checked::<T, Vector>(call, &mut memory)?)?;
    memory.as_matrix(how.order, how.shape_after(), how.ld_out)
}

/// [`imatcopy`] on each row of `memory`.
pub fn imatcopy_batch<'a, 'm, T: Scalar>(
    queue: &Queue,
    alpha: impl Into<Coefficient<'a, T>>,
    mut memory: ViewMut<'m, T, 2>,
    how: Rearrangement,
) -> Result<ViewMut<'m, T, 3>> {
    let (call, _span) = Call::computing::<T>(queue, "imatcopy_batch")?.traced();
    how.run(
        call,
        call.coefficient("alpha", alpha)?,
        how.checked::<T, omnimath_backends::Matrix>(call, &mut memory)?,
    )?;
    memory.as_matrices(how.order, how.shape_after(), how.ld_out)
}

/// [`imatcopy`] for each `(alpha, memory, how)`.
pub fn grouped<'a, T: Scalar>(
    queue: &Queue,
    items: impl IntoIterator<
        Item = (impl Into<Coefficient<'a, T>>, impl Output<T, Vector>, Rearrangement),
    >,
) -> Result<()> {
    let (call, _span) = Call::computing::<T>(queue, "imatcopy_batch")?.traced();
    let mut items: Vec<_> =
        items.into_iter().map(|(alpha, memory, how)| (alpha.into(), memory, how)).collect();
    let checked = items.iter_mut().enumerate().map(|(index, (alpha, memory, how))| {
        let checked = call
            .coefficient("alpha", *alpha)
            .and_then(|alpha| Ok((alpha, how.checked(call, memory)?, *how)));
        checked.map_err(|error| error.in_item(index))
    });
    checked
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .try_for_each(|(alpha, memory, how)| how.run(call, alpha, memory))
}
