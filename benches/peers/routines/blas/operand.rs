//! An operand's memory, and what it holds, which the host can work out without fetching it.

use super::table::{Storage, Structure};
use crate::peer::Array;
use crate::routines::DataSource;
use anyhow::Result;
use omnimath::blas::{Transpose, Uplo};
use omnimath::half::{bf16, f16};
use omnimath::num_complex::Complex64;
use omnimath::prelude::*;
use omnimath::{Element, Floating, Scalar};
use omnimath_kernels::Format;
use std::sync::LazyLock;

/// Memory repeats this many normals. It is a prime, so no two rows or columns are alike.
const PERIOD: usize = 262_139;
static NORMALS: LazyLock<Vec<f64>> =
    LazyLock::new(|| DataSource::on_host(2 * PERIOD).expect("the CPU draws them"));

/// What an operand can hold.
pub trait Value: Element {
    const FORMAT: Format;
    /// Of a type that is narrower than what it is computed in.
    const EPSILON: f64 = 0.0;
    /// What normals are multiplied by.
    const SPREAD: f64 = 1.0;
    fn nearest(value: Complex64) -> Self;
    fn exact(self) -> Complex64;
}

macro_rules! values {
    ($($type:ty: $epsilon:expr),*; $($integer:ty: $format:ident),*) => {
        $(impl Value for $type {
            const FORMAT: Format = <Self as Floating>::FORMAT;
            const EPSILON: f64 = $epsilon;
            fn nearest(value: Complex64) -> Self {
                Self::from_c64(value)
            }
            fn exact(self) -> Complex64 {
                self.to_c64()
            }
        })*
        $(impl Value for $integer {
            const FORMAT: Format = Format::$format;
            const SPREAD: f64 = 40.0;
            fn nearest(value: Complex64) -> Self {
                value.re as Self
            }
            fn exact(self) -> Complex64 {
                f64::from(self).into()
            }
        })*
    };
}
values!(f32: 0.0, f64: 0.0, Complex<f32>: 0.0, Complex64: 0.0, f16: f16::EPSILON.to_f64_const(), bf16: bf16::EPSILON.to_f64_const(); i8: Byte, i32: I32);

/// Where the elements of a batch of matrices lie.
#[derive(Clone, Copy)]
pub struct Layout {
    /// As it is stored, before `trans`.
    pub shape: [usize; 2],
    pub items: usize,
    pub order: Order,
    pub trans: Transpose,
    pub structure: Structure,
    pub storage: Storage,
    pub uplo: Uplo,
    /// A band's diagonals on each side that has any.
    pub width: usize,
    /// Elements before the first, and after each line.
    pub padding: usize,
}

impl Layout {
    /// The diagonals that are stored below and above the main one.
    pub fn reach(&self) -> [usize; 2] {
        let width =
            if self.storage == Storage::Band { self.width } else { self.shape[0] + self.shape[1] };
        match (self.structure, self.uplo) {
            (Structure::General, _) => [width; 2],
            (_, Uplo::Lower) => [width, 0],
            (_, Uplo::Upper) => [0, width],
        }
    }

    /// A pair for rows and columns, in the order along and across the lines of memory.
    fn lined(&self, [first, second]: [usize; 2]) -> [usize; 2] {
        if self.order.is_row_major() { [second, first] } else { [first, second] }
    }

    /// The length and the number of the lines.
    fn lines(&self) -> [usize; 2] {
        let [length, count] = self.lined(self.shape);
        match self.storage {
            Storage::Dense => [length, count],
            Storage::Band => [self.reach()[0] + self.reach()[1] + 1, count],
            Storage::Packed => [length * (length + 1) / 2, 1],
        }
    }

    fn leading(&self) -> usize {
        self.lines()[0] + self.padding
    }

    fn item_stride(&self) -> usize {
        self.leading() * self.lines()[1]
    }

    /// How many elements count.
    pub fn stored(&self) -> usize {
        let is_half = self.storage == Storage::Dense && self.structure != Structure::General;
        (self.items * self.lines()[0] * self.lines()[1]) >> usize::from(is_half)
    }

    pub fn position(&self, item: usize, i: usize, j: usize) -> Option<usize> {
        let ([i, j], [below, above]) = (self.lined([i, j]), self.lined(self.reach()));
        (i <= j + below && j <= i + above).then(|| {
            let within = match self.storage {
                Storage::Dense => i + j * self.leading(),
                Storage::Band => above + i - j + j * self.leading(),
                Storage::Packed if below == 0 => i + j * (j + 1) / 2,
                Storage::Packed => i + j * (2 * self.shape[0] - j - 1) / 2,
            };
            self.padding + item * self.item_stride() + within
        })
    }

    /// Its first element, and the shape and strides of its array.
    fn array(&self) -> (usize, [usize; 3], [isize; 3]) {
        let is_list = self.storage == Storage::Packed;
        let [[rows, columns], [down, across]] = [self.lines(), [1, self.leading()]]
            .map(|pair| if is_list { pair } else { self.lined(pair) });
        (
            self.padding,
            [self.items, rows, columns],
            [self.item_stride(), down, across].map(|stride| stride as isize),
        )
    }
}

/// Where our call finds an operand. The peer's always finds it in USM.
#[allow(clippy::large_enum_variant, reason = "a case has three")]
enum Elsewhere<T> {
    Buffer(Buffer<T, 1>),
    Host(Vec<T>),
}

pub struct Operand<T> {
    pub layout: Layout,
    queue: Queue,
    period: Vec<T>,
    usm: Usm<T, 1>,
    elsewhere: Option<Elsewhere<T>>,
}

impl<T: Value> Operand<T> {
    /// A triangle has ones on its diagonal, which dominate.
    pub fn new(
        queue: &Queue,
        layout: Layout,
        memory: &str,
        seed: usize,
        is_first_call: bool,
    ) -> Result<Self> {
        let row_length = layout.shape[0].min(layout.lines()[0]);
        let scale = if layout.structure == Structure::Triangular {
            0.5 / row_length as f64
        } else {
            T::SPREAD
        };
        let normal =
            |at: usize| T::nearest(Complex64::new(NORMALS[2 * at], NORMALS[2 * at + 1]) * scale);
        let length = layout.padding + layout.items * layout.item_stride();
        let period =
            (0..length.min(PERIOD)).map(|at| normal((at + 77_777 * seed) % PERIOD)).collect();
        let elsewhere = match memory {
            "buffer" => Some(Elsewhere::Buffer(Buffer::zeros([length])?)),
            "host" => Some(Elsewhere::Host(vec![T::zeroed(); length])),
            _ => None,
        };
        // Filling on the device would warm its compiler up.
        let usm = if is_first_call {
            Usm::copy_of(queue, vec![T::zeroed(); length])
        } else {
            Usm::zeros(queue, [length])
        }?;
        let mut operand = Self { layout, queue: queue.clone(), period, usm, elsewhere };
        operand.restore()?;
        Ok(operand)
    }

    pub fn restore(&mut self) -> Result<()> {
        let (q, layout, length, mut filled) =
            (&self.queue.clone(), self.layout, self.usm.shape()[0], self.period.len());
        copy(q, &self.period, self.usm.view_mut().slice(Axis(0), ..filled))?;
        while filled < length {
            let ((done, rest), count) =
                (self.usm.view_mut().split_at(Axis(0), filled)?, filled.min(length - filled));
            copy(q, done.slice(Axis(0), ..count), rest.slice(Axis(0), ..count))?;
            filled += count;
        }
        for i in (0..layout.shape[0]).take_while(|_| layout.structure == Structure::Triangular) {
            let first = layout.position(0, i, i).expect("the diagonal is stored");
            fill(
                q,
                T::nearest(Complex64::ONE),
                self.usm.view_mut().as_strided(
                    first,
                    [layout.items],
                    [layout.item_stride() as isize],
                ),
            )?;
        }
        match &mut self.elsewhere {
            Some(Elsewhere::Buffer(buffer)) => copy(q, &self.usm, buffer)?,
            Some(Elsewhere::Host(host)) => copy(q, &self.usm, host)?,
            None => {}
        }
        Ok(())
    }

    fn memory(&self) -> View<'_, T, 1> {
        match &self.elsewhere {
            Some(Elsewhere::Buffer(buffer)) => buffer.view(),
            Some(Elsewhere::Host(host)) => host[..].into(),
            None => self.usm.view(),
        }
    }

    pub fn view(&self) -> Result<View<'_, T, 3>> {
        let (first, shape, strides) = self.layout.array();
        Ok(self.memory().as_strided(first, shape, strides)?)
    }

    pub fn view_mut(&mut self) -> Result<ViewMut<'_, T, 3>> {
        let (first, shape, strides) = self.layout.array();
        let memory = match &mut self.elsewhere {
            Some(Elsewhere::Buffer(buffer)) => buffer.view_mut(),
            Some(Elsewhere::Host(host)) => (&mut host[..]).into(),
            None => self.usm.view_mut(),
        };
        Ok(memory.as_strided(first, shape, strides)?)
    }

    pub fn for_peer(&self) -> Array {
        let layout = &self.layout;
        Array {
            handle: self.usm.native_handle(),
            offset: layout.padding,
            leading: layout.leading(),
            item_stride: layout.item_stride(),
        }
    }

    /// The rows and columns of the matrix that is meant.
    pub fn shape(&self) -> [usize; 2] {
        let [rows, columns] = self.layout.shape;
        if self.layout.trans == Transpose::NonTrans { [rows, columns] } else { [columns, rows] }
    }

    /// An element of that matrix, when the memory is fresh.
    pub fn entry(&self, item: usize, i: usize, j: usize) -> Complex64 {
        let Layout { trans, structure, .. } = self.layout;
        let (i, j) = if trans == Transpose::NonTrans { (i, j) } else { (j, i) };
        let stored =
            |i, j| self.layout.position(item, i, j).map(|at| self.period[at % PERIOD].exact());
        let value = match structure {
            Structure::Triangular if i == j => Some(Complex64::ONE),
            Structure::Hermitian if i == j => stored(i, j).map(|value| value.re.into()),
            Structure::Symmetric => stored(i, j).or_else(|| stored(j, i)),
            Structure::Hermitian => stored(i, j).or_else(|| stored(j, i).map(|value| value.conj())),
            _ => stored(i, j),
        };
        value.unwrap_or_default().conjugated_if(trans == Transpose::ConjTrans)
    }

    /// What the memory now holds at `count` positions, `step` apart.
    pub fn fetch(&self, first: usize, count: usize, step: usize) -> Result<Vec<Complex64>> {
        let mut values = vec![T::zeroed(); count];
        copy(&self.queue, self.memory().as_strided(first, [count], [step as isize]), &mut values)?;
        Ok(values.into_iter().map(T::exact).collect())
    }
}
