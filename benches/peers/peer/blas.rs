//! A BLAS call as data, which each peer turns into its own arguments.

use super::{Handle, symbol};
use crate::routines::blas::table::Routine;
use anyhow::Result;
use omnimath::ComputeMode;
use omnimath::blas::{Side, Transpose, Uplo};
use omnimath_kernels::Format;

/// Peers that can read a scalar on the device do so.
#[derive(Clone, Copy)]
pub struct Coefficient {
    pub value: f64,
    pub on_device: Handle,
}

/// Counted in elements.
#[derive(Clone, Copy)]
pub struct Array {
    pub handle: Handle,
    pub offset: usize,
    pub leading: usize,
    pub item_stride: usize,
}

/// Column-major.
#[derive(Clone, Copy)]
pub struct BlasCall {
    pub routine: Routine,
    pub format: Format,
    /// A peer that has such a mode takes it.
    pub mode: ComputeMode,
    pub sizes: [usize; 3],
    pub items: Option<usize>,
    pub trans: [Transpose; 2],
    pub uplo: Uplo,
    pub side: Side,
    pub alpha: Coefficient,
    pub beta: Coefficient,
    pub arrays: [Array; 3],
    pub result: Handle,
}

#[derive(Clone, Copy)]
pub enum Argument {
    Size(usize),
    Trans(Transpose),
    Uplo(Uplo),
    Side(Side),
    NonUnit,
    Coefficient(Coefficient),
    Array(Array),
    Result(Handle),
}

impl BlasCall {
    /// The column-major call that does the same to row-major memory.
    pub fn transposed(mut self) -> Self {
        let routine = self.routine;
        self.uplo = self.uplo.t();
        self.sizes.swap(0, 1);
        self.side = if self.side == Side::Left { Side::Right } else { Side::Left };
        if matches!(routine.name, "gemm" | "ger" | "geru") {
            self.arrays.swap(0, 1);
            self.trans.reverse();
        } else if !routine.takes("side") && routine.name != "omatcopy" {
            let turned =
                if routine.name.starts_with('h') { Transpose::ConjTrans } else { Transpose::Trans };
            self.trans[0] =
                if self.trans[0] == Transpose::NonTrans { turned } else { Transpose::NonTrans };
        }
        self
    }

    /// Such as `dgemm`, `izamax` or `scnrm2`.
    pub fn fortran_name(&self) -> String {
        let (letter, real) = match self.format {
            Format::F32 => ("s", ""),
            Format::F64 => ("d", ""),
            Format::C32 => ("c", "s"),
            _ => ("z", "d"),
        };
        match self.routine.name {
            "iamax" => format!("i{letter}amax"),
            name @ ("asum" | "nrm2") => format!("{real}{letter}{name}"),
            name @ ("dot" | "ger") if self.format.is_complex() => format!("{letter}{name}u"),
            name => format!("{letter}{name}"),
        }
    }

    pub fn address(&self, array: Array, item: usize) -> usize {
        array.handle + (array.offset + item * array.item_stride) * self.format.bytes()
    }

    /// `signature` is written as the routine's own is, and may also name `stride[abc]` and `items`.
    pub fn arguments(&self, signature: &str) -> Vec<Argument> {
        let array = |word: &str| {
            self.arrays[usize::from(word.as_bytes()[word.len() - 1].to_ascii_lowercase() - b'a')]
        };
        let argument = |word| match word {
            "m" => Argument::Size(self.sizes[0]),
            "n" => Argument::Size(self.sizes[1]),
            "k" => Argument::Size(self.sizes[2]),
            "items" => Argument::Size(self.items.unwrap_or(1)),
            "transa" => Argument::Trans(self.trans[0]),
            "transb" => Argument::Trans(self.trans[1]),
            "uplo" => Argument::Uplo(self.uplo),
            "side" => Argument::Side(self.side),
            "diag" => Argument::NonUnit,
            "alpha" => Argument::Coefficient(self.alpha),
            "beta" => Argument::Coefficient(self.beta),
            "result" => Argument::Result(self.result),
            "A" | "B" | "C" => Argument::Array(array(word)),
            "lda" | "ldb" | "ldc" => Argument::Size(array(word).leading),
            "stridea" | "strideb" | "stridec" => Argument::Size(array(word).item_stride),
            number => Argument::Size(number.parse().expect("a signature has only these names")),
        };
        signature.split(' ').map(argument).collect()
    }
}

const MOST_WORDS: usize = 22;

/// Finds a C function, and gives a closure that calls it with up to four floats, and with integers
/// and pointers as words.
///
/// The 64-bit calling conventions of Linux pass floats apart from words, and leave the caller to
/// clear the stack, so a function ignores the arguments that it does not declare.
pub fn loosely_typed(
    libraries: &[&str],
    name: &str,
) -> Result<impl Fn(&[f64], &[usize]) -> i32 + use<>> {
    #[rustfmt::skip]
    type Function = unsafe extern "C" fn(
        f64, f64, f64, f64, usize, usize, usize, usize, usize, usize, usize, usize, usize, usize, usize, usize,
        usize, usize, usize, usize, usize, usize, usize, usize, usize, usize,
    ) -> i32;
    // SAFETY: as above, the type suits every BLAS routine.
    let function: Function = unsafe { symbol(libraries, name) }?;
    Ok(move |floats: &[f64], words: &[usize]| {
        let [w, x, y, z] = std::array::from_fn(|at| floats.get(at).copied().unwrap_or(0.0));
        let mut padded = [0; MOST_WORDS];
        padded[..words.len()].copy_from_slice(words);
        let [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v] = padded;
        // SAFETY: each peer follows its vendor's header, and the handles outlive the job.
        unsafe {
            function(w, x, y, z, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v)
        }
    })
}

/// The same as a job, for a function that returns a status.
pub fn status_job(
    libraries: &[&str],
    name: String,
    floats: Vec<f64>,
    words: Vec<usize>,
) -> Result<super::PeerCall<'static>> {
    let function = loosely_typed(libraries, &name)?;
    Ok(Box::new(move || match function(&floats, &words) {
        0 => Ok(()),
        status => Err(anyhow::anyhow!("{name} failed with status {status}")),
    }))
}

/// `name` with a capital first letter, as cuBLAS and CLBlast write it.
pub fn capitalised(name: &str) -> String {
    name[..1].to_uppercase() + &name[1..]
}
