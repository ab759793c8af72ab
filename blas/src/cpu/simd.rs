//! Inner loops, compiled for the widest vector instructions that this processor has.

use bytemuck::{cast, cast_slice, cast_slice_mut};
use ndarray::{ArrayView1, ArrayViewMut1, Axis, Zip};
use num_complex::{Complex32, Complex64};
use num_traits::Zero;
use omnimath_backends::{Scalar, routine};
use pulp::{Arch, Simd, WithSimd};

/// Independent running sums, which the compiler turns into vector instructions.
pub(super) const LANES: usize = 16;
/// Terms that each of them takes before it is set aside, which bounds their rounding errors.
const RUN: usize = 16;
/// Elements that vector instructions get through in the time that waking another thread takes.
pub(super) const PARALLEL_ELEMENTS: usize = 4 * routine::PARALLEL_ELEMENTS;

pub(super) use routine::dispatch as vectorised;

/// yᵢ = new(xᵢ, yᵢ).
#[inline(always)]
pub(super) fn update_line<X: Copy, Y: Copy>(
    x: ArrayView1<X>,
    mut y: ArrayViewMut1<Y>,
    new: impl Fn(X, Y) -> Y,
) {
    match x.as_slice().zip(y.as_slice_mut()) {
        Some((x, y)) => y.iter_mut().zip(x).for_each(|(y, x)| *y = new(*x, *y)),
        None => Zip::from(y).and(x).for_each(|y, x| *y = new(*x, *y)),
    }
}

/// Σ term(xᵢ, yᵢ), in an order that does not depend on the processor.
#[inline(always)]
pub(super) fn sum_line<T: Copy, S: Copy + Zero>(
    x: ArrayView1<T>,
    y: ArrayView1<T>,
    term: impl Fn(T, T) -> S,
) -> S {
    let (mut sums, mut rest) = ([S::zero(); LANES], S::zero());
    let mut set_aside = |running: [S; LANES]| sums = std::array::from_fn(|i| sums[i] + running[i]);
    match x.as_slice().zip(y.as_slice()) {
        Some((x, y)) => {
            let ((x, x_rest), (y, y_rest)) = (x.as_chunks::<LANES>(), y.as_chunks::<LANES>());
            x_rest.iter().zip(y_rest).for_each(|(x, y)| rest = rest + term(*x, *y));
            if x.is_empty() {
                return rest;
            }
            for (x, y) in x.chunks(RUN).zip(y.chunks(RUN)) {
                let mut running = [S::zero(); LANES];
                for (x, y) in x.iter().zip(y) {
                    for lane in 0..LANES {
                        running[lane] = running[lane] + term(x[lane], y[lane]);
                    }
                }
                // Unless the lanes are stored side by side, the compiler may keep them apart all along.
                set_aside(std::hint::black_box(running));
            }
        }
        None => {
            let runs = x.axis_chunks_iter(Axis(0), RUN * LANES);
            for (x, y) in runs.zip(y.axis_chunks_iter(Axis(0), RUN * LANES)) {
                let mut running = [S::zero(); LANES];
                Zip::indexed(x)
                    .and(y)
                    .for_each(|i, x, y| running[i % LANES] = running[i % LANES] + term(*x, *y));
                set_aside(running);
            }
        }
    }
    for width in [8, 4, 2, 1] {
        (0..width).for_each(|lane| sums[lane] = sums[lane] + sums[lane + width]);
    }
    sums[0] + rest
}

/// Defines the two loops of level 2 for one type, which compilers do not vectorise well unaided.
macro_rules! dense_loops {
    ($($module:ident: $type:ty, $split:ident $split_mut:ident $splat:ident $mul_add:ident $conj_mul_add:ident $add:ident $total:ident;)*) => {$(
        mod $module {
            use super::*;

            pub struct AddMultiple<'a>(pub $type, pub &'a [$type], pub bool, pub &'a mut [$type]);

            impl WithSimd for AddMultiple<'_> {
                type Output = ();

                #[inline(always)]
                fn with_simd<S: Simd>(self, simd: S) {
                    let Self(operand, line, conjugated, sums) = self;
                    let ((line, line_rest), (sums, sums_rest), operands) = (S::$split(line), S::$split_mut(sums), simd.$splat(operand));
                    for (sum, &a) in sums.iter_mut().zip(line) {
                        *sum = if conjugated { simd.$conj_mul_add(a, operands, *sum) } else { simd.$mul_add(a, operands, *sum) };
                    }
                    sums_rest.iter_mut().zip(line_rest).for_each(|(sum, a)| *sum += a.conjugated_if(conjugated) * operand);
                }
            }

            pub struct Inner<'a>(pub &'a [$type], pub bool, pub &'a [$type]);

            impl WithSimd for Inner<'_> {
                type Output = $type;

                #[inline(always)]
                fn with_simd<S: Simd>(self, simd: S) -> $type {
                    let Self(line, conjugated, x) = self;
                    let ((line, line_rest), (x, x_rest)) = (S::$split(line), S::$split(x));
                    let mut sums = [simd.$splat(<$type>::zero()); 4];
                    for (&a, &x) in line.iter().zip(x) {
                        let sum = if conjugated { simd.$conj_mul_add(a, x, sums[0]) } else { simd.$mul_add(a, x, sums[0]) };
                        sums = [sums[1], sums[2], sums[3], sum];
                    }
                    let total = simd.$total(simd.$add(simd.$add(sums[0], sums[1]), simd.$add(sums[2], sums[3])));
                    line_rest.iter().zip(x_rest).fold(total, |sum, (a, x)| sum + a.conjugated_if(conjugated) * x)
                }
            }
        }
    )*};
}

dense_loops! {
    single: f32, as_simd_f32s as_mut_simd_f32s splat_f32s mul_add_e_f32s mul_add_e_f32s add_f32s reduce_sum_f32s;
    double: f64, as_simd_f64s as_mut_simd_f64s splat_f64s mul_add_e_f64s mul_add_e_f64s add_f64s reduce_sum_f64s;
    complex: Complex32, as_simd_c32s as_mut_simd_c32s splat_c32s mul_add_e_c32s conj_mul_add_e_c32s add_c32s reduce_sum_c32s;
    double_complex: Complex64, as_simd_c64s as_mut_simd_c64s splat_c64s mul_add_e_c64s conj_mul_add_e_c64s add_c64s reduce_sum_c64s;
}

/// Evaluates `$body` with `$loops` as the module for `T`.
macro_rules! with_loops {
    ($loops:ident => $body:expr) => {
        with_loops!($loops, $body, F32: single, F64: double, C32: complex, _: double_complex)
    };
    ($loops:ident, $body:expr, $($format:tt: $module:ident),*) => {{
        use omnimath_kernels::Format::*;
        match T::FORMAT {
            $($format => {
                use $module as $loops;
                $body
            })*
        }
    }};
}

/// sums += operand line.
#[inline(always)]
pub(super) fn add_multiple<T: Scalar>(
    operand: T,
    line: ArrayView1<T>,
    conjugated: bool,
    sums: &mut [T],
) {
    match line.to_slice().filter(|line| line.len() > LANES) {
        Some(line) => {
            with_loops!(loops => Arch::new().dispatch(loops::AddMultiple(cast(operand), cast_slice(line), conjugated, cast_slice_mut(sums))))
        }
        None => {
            update_line(line, sums.into(), |a, sum| sum + a.conjugated_if(conjugated) * operand)
        }
    }
}

/// Σ lineᵢ xᵢ.
#[inline(always)]
pub(super) fn inner<T: Scalar>(line: ArrayView1<T>, conjugated: bool, x: &[T]) -> T {
    match line.to_slice().filter(|line| line.len() > LANES) {
        Some(line) => {
            with_loops!(loops => cast(Arch::new().dispatch(loops::Inner(cast_slice(line), conjugated, cast_slice(x)))))
        }
        None => sum_line(line, x.into(), |a, x| a.conjugated_if(conjugated) * x),
    }
}
