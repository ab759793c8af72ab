//! The operands that routines take their views from.

use omnimath::prelude::*;
use omnimath::{Element, Result};
use std::cell::Cell;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Home {
    Usm,
    Buffer,
    Ndarray,
}

enum Memory<T: Element> {
    Usm(Usm<T, 1>),
    Buffer(Buffer<T, 1>),
    Ndarray(Array1<T>),
}

/// Flat memory, which counts the bytes that its views span.
pub struct Store<T: Element> {
    memory: Memory<T>,
    spanned: Cell<usize>,
}

impl<T: Element> Store<T> {
    fn new(q: &Queue, home: Home, values: Array1<T>) -> Result<Self> {
        let memory = match home {
            Home::Usm => Memory::Usm(Usm::copy_of(q, &values)?),
            Home::Buffer => Memory::Buffer(values.into()),
            Home::Ndarray => Memory::Ndarray(values),
        };
        Ok(Self { memory, spanned: Cell::new(0) })
    }

    /// Row-major strides.
    fn span<const N: usize>(&self, shape: [usize; N], trips: usize) -> [isize; N] {
        self.spanned
            .update(|bytes| bytes + trips * shape.iter().product::<usize>() * size_of::<T>());
        std::array::from_fn(|axis| shape[axis + 1..].iter().product::<usize>() as isize)
    }

    pub fn read<const N: usize>(&self, shape: [usize; N]) -> Result<View<'_, T, N>> {
        let flat = match &self.memory {
            Memory::Usm(usm) => usm.view(),
            Memory::Buffer(buffer) => buffer.view(),
            Memory::Ndarray(array) => View::from(array),
        };
        flat.as_strided(0, shape, self.span(shape, 1))
    }

    pub fn write<const N: usize>(&mut self, shape: [usize; N]) -> Result<ViewMut<'_, T, N>> {
        let strides = self.span(shape, 1);
        let flat = match &mut self.memory {
            Memory::Usm(usm) => usm.view_mut(),
            Memory::Buffer(buffer) => buffer.view_mut(),
            Memory::Ndarray(array) => ViewMut::from(array),
        };
        flat.as_strided(0, shape, strides)
    }

    /// For an output that is read too.
    pub fn update<const N: usize>(&mut self, shape: [usize; N]) -> Result<ViewMut<'_, T, N>> {
        self.span(shape, 1);
        self.write(shape)
    }
}

/// Two inputs and two outputs.
pub struct Stores<T: Element> {
    pub a: Store<T>,
    pub b: Store<T>,
    pub c: Store<T>,
    pub d: Store<T>,
}

impl<T: Element> Stores<T> {
    fn new(q: &Queue, home: Home, values: Array1<T>) -> Result<Self> {
        let store = || Store::new(q, home, values.clone());
        Ok(Self { a: store()?, b: store()?, c: store()?, d: store()? })
    }

    fn take_spanned(&self) -> usize {
        [&self.a, &self.b, &self.c, &self.d].iter().map(|store| store.spanned.take()).sum()
    }
}

/// Each store holds a square of side `n`.
pub struct Stock {
    pub n: usize,
    pub reals: Stores<f64>,
    pub singles: Stores<f32>,
    pub complexes: Stores<Complex<f32>>,
    pub bytes: Stores<i8>,
    /// Indices below `n`.
    pub integers: Stores<i32>,
}

impl Stock {
    pub fn new(q: &Queue, home: Home, n: usize) -> Result<Self> {
        let mut unit = Array1::<f64>::zeros(n * n);
        rng::generate(q, Uniform::default(), &mut Philox4x32x10::new(1), &mut unit)?;
        // Small entries keep the results of repeated calls in place far from overflow.
        let small = (&unit - 0.5) * (1e-3 / n as f64);
        Ok(Self {
            n,
            singles: Stores::new(q, home, small.mapv(|x| x as f32))?,
            complexes: Stores::new(q, home, small.mapv(|x| Complex::new(x as f32, -x as f32)))?,
            reals: Stores::new(q, home, small)?,
            bytes: Stores::new(q, home, unit.mapv(|x| (x * 255.0 - 128.0) as i8))?,
            integers: Stores::new(q, home, unit.mapv(|x| (x * n as f64) as i32))?,
        })
    }

    /// The bytes that views have spanned since this was last called.
    pub fn take_spanned(&self) -> usize {
        self.reals.take_spanned()
            + self.singles.take_spanned()
            + self.complexes.take_spanned()
            + self.bytes.take_spanned()
            + self.integers.take_spanned()
    }
}
