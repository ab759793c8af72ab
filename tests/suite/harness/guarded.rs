//! Operands in any sort of memory and layout, with guard values around and between their elements.

use omnimath::ndarray::{Array, Dim, Dimension, IntoDimension, indices};
use omnimath::prelude::*;
use omnimath::{Element, Result};
use rand::RngExt;
use rand::rngs::StdRng;

#[derive(Clone, Copy, Debug)]
pub enum Home {
    Usm,
    Buffer,
    Host,
}

/// How to lay an operand out.
#[derive(Clone, Copy, Debug)]
pub struct Placing {
    pub home: Home,
    pub order: Order,
    /// Guards before the first element.
    pub offset: usize,
    /// The stride of the densest axis.
    pub step: usize,
    /// Guards after each line of each axis.
    pub padding: usize,
    /// Bit `axis` says whether that axis runs backwards.
    pub reversed: usize,
}

impl Placing {
    pub const ROWS: Self = Self {
        home: Home::Usm,
        order: Order::RowMajor,
        offset: 16,
        step: 1,
        padding: 0,
        reversed: 0,
    };
    pub const COLUMNS: Self = Self { order: Order::ColumnMajor, ..Self::ROWS };

    pub fn misaligned(self) -> Self {
        Self { offset: 3, padding: 2, ..self }
    }

    pub fn scattered(self) -> Self {
        Self { offset: 5, step: 3, padding: 1, reversed: 0b101, ..self }
    }

    pub fn at(self, home: Home) -> Self {
        Self { home, ..self }
    }

    pub fn random(rng: &mut StdRng) -> Self {
        Self {
            home: [Home::Usm, Home::Usm, Home::Buffer, Home::Host][rng.random_range(0..4)],
            order: Order::row_major(rng.random()),
            offset: [0, 1, 3, 16][rng.random_range(0..4)],
            step: [1, 1, 1, 2, 3][rng.random_range(0..5)],
            padding: [0, 0, 1, 4][rng.random_range(0..4)],
            reversed: if rng.random_bool(0.3) { rng.random_range(0..256) } else { 0 },
        }
    }
}

enum Memory<T> {
    Usm(Usm<T, 1>),
    Buffer(Buffer<T, 1>),
    Host(Vec<T>),
}

pub struct Guarded<T, const N: usize> {
    queue: Queue,
    memory: Memory<T>,
    original: Vec<T>,
    first: usize,
    shape: [usize; N],
    strides: [isize; N],
}

impl<T: Element, const N: usize> Guarded<T, N>
where
    Dim<[usize; N]>: Dimension,
{
    pub fn new(
        queue: &Queue,
        values: &Array<T, Dim<[usize; N]>>,
        placing: Placing,
        guard: T,
    ) -> Self {
        let shape: [usize; N] = values.shape().try_into().unwrap();
        let (mut strides, mut first, mut span) = ([0; N], placing.offset, placing.step);
        for turn in 0..N {
            let axis = if placing.order.is_row_major() { N - 1 - turn } else { turn };
            let backwards = placing.reversed >> axis & 1 == 1;
            strides[axis] = if backwards { -(span as isize) } else { span as isize };
            first += if backwards { span * shape[axis].saturating_sub(1) } else { 0 };
            span = span * shape[axis].max(1) + placing.padding;
        }
        let original = vec![guard; placing.offset + span + 16];
        let mut guarded = Self {
            queue: queue.clone(),
            memory: Memory::Host(Vec::new()),
            original,
            first,
            shape,
            strides,
        };
        for (position, &value) in guarded.positions().into_iter().zip(values) {
            guarded.original[position] = value;
        }
        guarded.memory = match placing.home {
            Home::Usm => Memory::Usm(Usm::copy_of(queue, &guarded.original).unwrap()),
            Home::Buffer => Memory::Buffer(guarded.original.clone().into()),
            Home::Host => Memory::Host(guarded.original.clone()),
        };
        guarded
    }

    fn dimension(&self) -> Dim<[usize; N]> {
        let mut dimension = Dim::<[usize; N]>::zeros(N);
        (0..N).for_each(|axis| dimension[axis] = self.shape[axis]);
        dimension
    }

    /// Of each element in row-major order, worked out apart from the library.
    fn positions(&self) -> Vec<usize> {
        let position = |index: Dim<[usize; N]>| {
            (0..N).fold(self.first, |at, axis| {
                at.wrapping_add_signed(index[axis] as isize * self.strides[axis])
            })
        };
        indices(self.dimension())
            .into_iter()
            .map(|index| position(index.into_dimension()))
            .collect()
    }

    pub fn view(&self) -> Result<View<'_, T, N>> {
        let memory = match &self.memory {
            Memory::Usm(usm) => usm.view(),
            Memory::Buffer(buffer) => buffer.view(),
            Memory::Host(host) => host[..].into(),
        };
        memory.as_strided(self.first, self.shape, self.strides)
    }

    pub fn view_mut(&mut self) -> Result<ViewMut<'_, T, N>> {
        let memory = match &mut self.memory {
            Memory::Usm(usm) => usm.view_mut(),
            Memory::Buffer(buffer) => buffer.view_mut(),
            Memory::Host(host) => (&mut host[..]).into(),
        };
        memory.as_strided(self.first, self.shape, self.strides)
    }

    fn memory_now(&self) -> Vec<T> {
        match &self.memory {
            Memory::Usm(usm) => usm.to_vec(&self.queue).unwrap(),
            Memory::Buffer(buffer) => buffer.as_array().unwrap().to_vec(),
            Memory::Host(host) => host.clone(),
        }
    }

    #[track_caller]
    fn assert_original(&self, memory: &[T], what: &str) {
        let changed = memory
            .iter()
            .zip(&self.original)
            .position(|(now, then)| bytemuck::bytes_of(now) != bytemuck::bytes_of(then));
        assert_eq!(
            changed, None,
            "{what} changed, with shape {:?} and strides {:?}",
            self.shape, self.strides
        );
    }

    /// The elements, once the guards are seen to be intact.
    #[track_caller]
    pub fn contents(&self) -> Array<T, Dim<[usize; N]>> {
        let mut memory = self.memory_now();
        let values = self
            .positions()
            .into_iter()
            .map(|at| std::mem::replace(&mut memory[at], self.original[at]))
            .collect();
        self.assert_original(&memory, "a guard");
        Array::from_shape_vec(self.dimension(), values).unwrap()
    }

    #[track_caller]
    pub fn assert_intact(&self) {
        self.assert_original(&self.memory_now(), "an operand");
    }
}
