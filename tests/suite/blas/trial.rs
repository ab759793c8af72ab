//! Seeded operands, their exact counterparts, and the running of properties over shapes.

use crate::harness::*;
use omnimath::blas::{Diag, Side, Uplo};
use omnimath::ndarray::{Array, Array2, ArrayRef, Dim, Dimension, IntoDimension, Order, Zip};
use omnimath::num_complex::Complex64;
use omnimath::{Coefficient, DeviceScalar, Floating, Queue, Scalar};
use rand::RngExt;
use rand::rngs::StdRng;

pub type Exact<const N: usize> = Array<Complex64, Dim<[usize; N]>>;
pub type Property = fn(&mut Trial, [usize; 3]);

pub const UNREAD: Complex64 = Complex64::new(f64::NAN, f64::NAN);
pub const UNWRITTEN: Complex64 = Complex64::new(-77.0, 66.0);

/// Makes a test in each type for each `property: fixed shapes, largest random shape`.
macro_rules! properties {
    ($($property:ident: $shapes:expr, $largest:expr;)*) => {$(
        mod $property {
            properties!(@types $property, $shapes, $largest, f32: f32, f64: f64, c32: omnimath::num_complex::Complex32, c64: omnimath::num_complex::Complex64);
        }
    )*};
    (@types $property:ident, $shapes:expr, $largest:expr, $($name:ident: $type:ty),*) => {$(
        #[test]
        fn $name() {
            crate::blas::trial::hold::<$type>(super::$property::<$type>, &$shapes, $largest);
        }
    )*};
}

/// Runs a property on each device, on the fixed shapes and on random ones.
///
/// An OpenCL processor takes a second for each kernel, so it gets only the fixed shapes in
/// `Complex<f64>`, and the first of them in the types that are computed in `f32`.
pub fn hold<T: Floating>(property: Property, shapes: &[[usize; 3]], largest: [usize; 3]) {
    let (is_complex, is_double) = (T::FORMAT.is_complex(), T::FORMAT.precision().bytes() == 8);
    let case = |q: &Queue| {
        let (fixed, random) = match (is_slow(q), is_complex, is_double) {
            (true, true, true) => (shapes, 0),
            (true, false, false) => (&shapes[..1], 0),
            (true, ..) => (&shapes[..0], 0),
            _ => (
                shapes,
                if is_full(q) {
                    30
                } else if runs_kernels(q) {
                    4
                } else {
                    16
                },
            ),
        };
        let rng = &mut seeded(size_of::<T>() as u64 + u64::from(is_complex));
        let mut size = |largest: usize| {
            ((largest + 1) as f64).powf(rng.random::<f64>().sqrt()) as usize
                - usize::from(rng.random_bool(0.5))
        };
        let random: Vec<_> = (0..random).map(|_| largest.map(&mut size)).collect();
        let repeats = if is_full(q) { 3 } else { 1 };
        for (seed, &shape) in fixed.repeat(repeats).iter().chain(&random).enumerate() {
            println!("seed {seed}, shape {shape:?}");
            property(&mut Trial::new(q, seed as u64), shape);
        }
    };
    if is_double { on_each_f64_device(case) } else { on_each_device(case) }
}

/// An α or β, by value or on the device.
pub struct Weight<T> {
    pub exact: Complex64,
    stored: Option<DeviceScalar<T>>,
}

impl<'a, T: Scalar> From<&'a Weight<T>> for Coefficient<'a, T> {
    fn from(weight: &'a Weight<T>) -> Self {
        weight.stored.as_ref().map_or(T::from_c64(weight.exact).into(), Self::from)
    }
}

impl<T> Weight<T> {
    /// What to store of values that it scales: NaNs, if it is zero.
    pub fn hiding<D: Dimension>(&self, values: &ArrayRef<Complex64, D>) -> Array<Complex64, D> {
        values.mapv(|value| if self.exact == Complex64::ZERO { UNREAD } else { value })
    }
}

pub struct Trial<'q> {
    pub q: &'q Queue,
    pub rng: StdRng,
}

impl<'q> Trial<'q> {
    pub fn new(q: &'q Queue, seed: u64) -> Self {
        Self { q, rng: seeded(seed) }
    }

    pub fn pick<V: Copy + std::fmt::Debug>(&mut self, choices: &[V]) -> V {
        let choice = choices[self.rng.random_range(0..choices.len())];
        print!("{choice:?} ");
        choice
    }

    pub fn uplo(&mut self) -> Uplo {
        self.pick(&[Uplo::Lower, Uplo::Upper])
    }

    pub fn diag(&mut self) -> Diag {
        self.pick(&[Diag::NonUnit, Diag::Unit])
    }

    pub fn side(&mut self) -> Side {
        self.pick(&[Side::Left, Side::Right])
    }

    pub fn order(&mut self) -> Order {
        self.pick(&[Order::ColumnMajor, Order::RowMajor])
    }

    fn number<T: Floating>(&mut self) -> Complex64 {
        rounded::<T>(Complex64::new(
            self.rng.random_range(-1.0..1.0),
            self.rng.random_range(-1.0..1.0),
        ))
    }

    /// Numbers that `T` holds exactly.
    pub fn values<T: Floating, const N: usize>(&mut self, shape: [usize; N]) -> Exact<N>
    where
        [usize; N]: IntoDimension<Dim = Dim<[usize; N]>>,
        Dim<[usize; N]>: Dimension,
    {
        Array::from_shape_simple_fn(shape, || self.number::<T>())
    }

    fn weight_among<T: Scalar>(&mut self, special: &[f64]) -> Weight<T> {
        let exact = special
            .get(self.rng.random_range(0..8))
            .map_or_else(|| self.number::<T>(), Complex64::from);
        Weight {
            exact,
            stored: self
                .rng
                .random_bool(0.5)
                .then(|| DeviceScalar::new(self.q, T::from_c64(exact)).unwrap()),
        }
    }

    /// It is seldom zero, which would leave the arithmetic untested.
    pub fn alpha<T: Scalar>(&mut self) -> Weight<T> {
        let special = if self.rng.random_bool(0.5) { [0.0, 1.0] } else { [1.0, -1.0] };
        self.weight_among(&special)
    }

    pub fn beta<T: Scalar>(&mut self) -> Weight<T> {
        self.weight_among(&[0.0, 0.0, 0.0, 1.0])
    }

    fn placing(&mut self) -> Placing {
        let placing = Placing::random(&mut self.rng);
        println!("{placing:?}");
        placing
    }

    /// In any memory and layout, between NaNs.
    pub fn place<T: Floating, const N: usize>(&mut self, values: &Exact<N>) -> Guarded<T, N>
    where
        Dim<[usize; N]>: Dimension,
    {
        Guarded::new(self.q, &values.mapv(T::from_c64), self.placing(), T::from_c64(UNREAD))
    }

    /// The same between numbers, since writing a NaN over a NaN would go unseen.
    pub fn place_output<T: Floating, const N: usize>(&mut self, values: &Exact<N>) -> Guarded<T, N>
    where
        Dim<[usize; N]>: Dimension,
    {
        Guarded::new(self.q, &values.mapv(T::from_c64), self.placing(), T::from_c64(UNWRITTEN))
    }
}

pub fn rounded<T: Floating>(value: Complex64) -> Complex64 {
    T::from_c64(value).to_c64()
}

pub fn epsilon<T: Floating>() -> f64 {
    let vanishes = |step: &f64| rounded::<T>((1.0 + step / 2.0).into()).re == 1.0;
    std::iter::successors(Some(1.0), |step| Some(step / 2.0)).find(vanishes).unwrap()
}

pub fn conjugate<D: Dimension>(values: &ArrayRef<Complex64, D>) -> Array<Complex64, D> {
    values.mapv(|value| value.conj())
}

pub fn column(vector: &Exact<1>) -> Exact<2> {
    vector.clone().insert_axis(omnimath::ndarray::Axis(1))
}

/// A sum of terms, the sum of their magnitudes, and how many roundings it may have taken.
#[derive(Clone)]
pub struct Expected {
    pub values: Exact<2>,
    pub sizes: Array2<f64>,
    roundings: usize,
}

impl Expected {
    pub fn scaled(weight: Complex64, values: &Exact<2>) -> Self {
        let values = values * weight;
        Self { sizes: values.mapv(Complex64::norm), values, roundings: 2 }
    }

    pub fn plus(self, weight: Complex64, values: &Exact<2>) -> Self {
        let term = Self::scaled(weight, values);
        Self {
            values: self.values + term.values,
            sizes: self.sizes + term.sizes,
            roundings: self.roundings + 1,
        }
    }

    pub fn plus_product(
        self,
        weight: Complex64,
        a: &ArrayRef<Complex64, Dim<[usize; 2]>>,
        b: &ArrayRef<Complex64, Dim<[usize; 2]>>,
    ) -> Self {
        let sizes = a.mapv(Complex64::norm).dot(&b.mapv(Complex64::norm)) * weight.norm();
        Self {
            values: self.values + a.dot(b) * weight,
            sizes: self.sizes + sizes,
            roundings: self.roundings + a.ncols(),
        }
    }

    /// Where `keeps`, the element must be exactly that of `old`.
    pub fn keeping(mut self, old: &Exact<2>, keeps: impl Fn(usize, usize) -> bool) -> Self {
        for (index, old) in old.indexed_iter().filter(|((i, j), _)| keeps(*i, *j)) {
            (self.values[index], self.sizes[index]) = (*old, 0.0);
        }
        self
    }

    /// A type that is narrower than what it is computed in is rounded once more.
    #[track_caller]
    pub fn assert_is<T: Floating>(&self, found: &ArrayRef<T, Dim<[usize; 2]>>, routine: &str) {
        let (arithmetic, storing) = (
            self.roundings as f64 * epsilon::<T::Wide>(),
            if size_of::<T>() == 2 { epsilon::<T>() } else { 0.0 },
        );
        // An f16 loses digits below this.
        const SMALLEST_NORMAL_HALF: f64 = 6.2e-5;
        let mut wrong = Vec::new();
        Zip::indexed(found).and(&self.values).and(&self.sizes).for_each(
            |index, found, &expected, size| {
                let (found, bound) = (
                    found.to_c64(),
                    size * arithmetic + expected.norm().max(SMALLEST_NORMAL_HALF) * storing,
                );
                let expected = if T::FORMAT.is_complex() { expected } else { expected.re.into() };
                let is_close = (found - expected).norm() <= bound;
                wrong.extend((!is_close).then_some((index, found, expected, bound)));
            },
        );
        if let (Some((first, found, expected, bound)), Some((last, ..))) =
            (wrong.first(), wrong.last())
        {
            panic!(
                "{routine}: {} wrong up to {last:?}; at {first:?}: {found:e}, not {expected:e} ± {bound:e}",
                wrong.len()
            );
        }
    }

    #[track_caller]
    pub fn assert_vector_is<T: Floating>(&self, found: &Guarded<T, 1>, routine: &str) {
        self.assert_is(&found.contents().insert_axis(omnimath::ndarray::Axis(1)), routine);
    }
}

/// That AX = αB, to within the rounding of the terms of AX and of `slack` in X.
#[track_caller]
pub fn assert_solves<T: Floating>(
    a: &Exact<2>,
    x: &Exact<2>,
    slack: &Exact<2>,
    alpha: Complex64,
    b: &Exact<2>,
    routine: &str,
) {
    let mut residual = Expected::scaled(alpha, b).plus_product((-1.0).into(), a, x);
    residual.sizes += &a.mapv(Complex64::norm).dot(&slack.mapv(Complex64::norm));
    // A complex reciprocal and a product with it round several times each.
    residual.roundings += 4;
    residual.assert_is(&b.mapv(|_| T::zeroed()), routine);
}
