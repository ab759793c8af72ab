//! Fortran's arguments, by name. Routines ask for them in order, so the first bad one is reported.

use omnimath::blas::{Diag, Side, Transpose, Uplo};
use omnimath::prelude::*;
use omnimath::{Error, Scalar};
use std::ffi::c_void;
use std::marker::PhantomData;
use std::sync::LazyLock;

/// The testers of levels 2 and 3 define it. It takes a routine's name, a position and the name's length.
type Xerbla = unsafe extern "C" fn(*const u8, &i32, usize);

pub enum Failure {
    BadArgument(String),
    Library(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Library(error)
    }
}

pub type Outcome<V = ()> = Result<V, Failure>;

pub struct Arguments<'a, T> {
    pub q: &'static Queue,
    routine: &'static str,
    list: &'a [(&'static str, *mut c_void)],
    scalar: PhantomData<T>,
}

impl<'a, T: Scalar> Arguments<'a, T> {
    /// # Safety
    ///
    /// Each pointer must be what BLAS's interface says, and each array is asked for only once.
    pub unsafe fn new(routine: &'static str, list: &'a [(&'static str, *mut c_void)]) -> Self {
        static QUEUE: LazyLock<Queue> = LazyLock::new(|| {
            let queue = Device::best().and_then(|device| Queue::new(&device));
            queue.inspect(|queue| eprintln!("omnimath on {}", queue.device())).unwrap()
        });
        Self { q: &QUEUE, routine, list, scalar: PhantomData }
    }

    pub fn run<V: Default>(self, routine: fn(&Self) -> Outcome<V>) -> V {
        match routine(&self) {
            Ok(result) => return result,
            Err(Failure::Library(error)) => panic!("{}: {error}", self.routine),
            Err(Failure::BadArgument(name)) => {
                let routine = format!("{:6}", self.routine.to_uppercase());
                let position = self.position(&name).expect("it is an argument") as i32 + 1;
                let tester = libloading::os::unix::Library::this();
                // SAFETY: that is its type.
                unsafe {
                    tester.get::<Xerbla>("xerbla_").unwrap()(
                        routine.as_ptr(),
                        &position,
                        routine.len(),
                    )
                }
            }
        }
        V::default()
    }

    /// Whether the routine's name, less its type, starts like this.
    pub fn is(&self, start: &str) -> bool {
        self.routine[1..].starts_with(start)
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.list.iter().position(|(own, _)| *own == name)
    }

    pub fn array<V>(&self, name: &str, length: usize) -> &'a mut [V] {
        let pointer = self.list[self.position(name).expect("it is an argument")].1;
        // SAFETY: `new`'s caller vouches for it.
        unsafe { std::slice::from_raw_parts_mut(pointer.cast(), length) }
    }

    pub fn place<V>(&self, name: &str) -> &'a mut V {
        &mut self.array(name, 1)[0]
    }

    pub fn integer(&self, name: &str) -> isize {
        *self.place::<i32>(name) as isize
    }

    pub fn real(&self, name: &str) -> T::Real {
        *self.place(&format!("real_{name}"))
    }

    /// A coefficient that this routine takes as a real or in its own type.
    pub fn scalar(&self, name: &str) -> T {
        if self.position(name).is_some() {
            *self.place(name)
        } else {
            T::from_parts(self.real(name).into())
        }
    }

    pub fn size(&self, name: &str) -> Outcome<usize> {
        self.integer(name).try_into().map_err(|_| Failure::BadArgument(name.to_owned()))
    }

    fn letter<V: Copy>(&self, name: &str, choices: &[(u8, V)]) -> Outcome<V> {
        let letter = self.place::<u8>(name).to_ascii_uppercase();
        choices
            .iter()
            .find(|choice| choice.0 == letter)
            .map(|choice| choice.1)
            .ok_or_else(|| Failure::BadArgument(name.to_owned()))
    }

    pub fn uplo(&self) -> Outcome<Uplo> {
        self.letter("uplo", &[(b'U', Uplo::Upper), (b'L', Uplo::Lower)])
    }

    pub fn diag(&self) -> Outcome<Diag> {
        self.letter("diag", &[(b'N', Diag::NonUnit), (b'U', Diag::Unit)])
    }

    pub fn side(&self) -> Outcome<Side> {
        self.letter("side", &[(b'L', Side::Left), (b'R', Side::Right)])
    }

    pub fn trans(&self, name: &str) -> Outcome<Transpose> {
        self.letter(
            name,
            &[(b'N', Transpose::NonTrans), (b'T', Transpose::Trans), (b'C', Transpose::ConjTrans)],
        )
    }

    /// With the increment `inc<name>`, which must not be zero.
    pub fn vector(&self, name: &str, length: usize) -> Outcome<ViewMut<'a, T, 1>> {
        let increment = self.integer(&format!("inc{name}"));
        if increment == 0 {
            return Err(Failure::BadArgument(format!("inc{name}")));
        }
        let span = length.checked_sub(1).map_or(0, |steps| steps * increment.unsigned_abs() + 1);
        Ok(ViewMut::from(self.array(name, span)).as_vector(length, increment)?)
    }

    /// With the leading dimension `ld<name>`, which the library judges.
    pub fn matrix(&self, name: &str, [rows, columns]: [usize; 2]) -> Outcome<ViewMut<'a, T, 2>> {
        let leading = self.size(&format!("ld{name}"))?;
        let span = columns.checked_sub(1).map_or(0, |steps| steps * leading + rows.min(leading));
        let matrix = ViewMut::from(self.array(name, span)).as_matrix(
            Order::ColumnMajor,
            [rows, columns],
            leading,
        );
        matrix.map_err(|_| Failure::BadArgument(format!("ld{name}")))
    }

    pub fn packed(&self, uplo: Uplo, n: usize) -> blas::Packed<&'a mut [T]> {
        blas::Packed::new(Order::ColumnMajor, uplo, self.array("ap", n * (n + 1) / 2))
    }
}

/// The shape of A, given that of op(A).
pub fn stored(trans: Transpose, [rows, columns]: [usize; 2]) -> [usize; 2] {
    if trans == Transpose::NonTrans { [rows, columns] } else { [columns, rows] }
}
