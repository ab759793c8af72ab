//! MPFR and MPC, loaded at run time, as the judges of the functions.

use crate::harness::absent;
use libloading::Library;
use omnimath::{Backend, Error};
use std::ffi::{c_int, c_long, c_ulong};
use std::sync::LazyLock;

const BITS: c_long = 128;
const NEAREST: c_int = 0;

/// MPC links MPFR, so it reaches both's symbols.
// SAFETY: loading them runs nothing of note.
static LIBRARY: LazyLock<Result<Library, String>> =
    LazyLock::new(|| unsafe { Library::new("libmpc.so.3") }.map_err(|error| error.to_string()));

/// Whether they are there, with the functions of MPFR 4.2.
pub fn is_present() -> bool {
    let found = LIBRARY.as_ref().map_err(String::clone).and_then(|library| {
        // SAFETY: the symbol is not used.
        unsafe { library.get::<fn()>("mpfr_sinu") }.map_err(|error| error.to_string())
    });
    found
        .map_err(|missing| {
            absent("mpfr", &Error::BackendUnavailable { backend: Backend::Cpu, missing })
        })
        .is_ok()
}

/// Calls a function, whose signature its arguments' types must make as its header does.
macro_rules! call {
    ($name:expr, $result:ty $(, $argument:expr => $type:ty)*) => {
        // SAFETY: each use follows mpfr.h or mpc.h.
        unsafe { LIBRARY.as_ref().unwrap().get::<unsafe extern "C" fn($($type),*) -> $result>(&*$name).unwrap()($($argument),*) }
    };
}

/// An `mpfr_t`. An `mpc_t` is two.
#[repr(C)]
pub struct Big([usize; 4]);

impl From<f64> for Big {
    fn from(value: f64) -> Self {
        let mut big = Self([0; 4]);
        call!("mpfr_init2", (), &mut big => &mut Big, BITS => c_long);
        call!("mpfr_set_d", c_int, &mut big => &mut Big, value => f64, NEAREST => c_int);
        big
    }
}

impl Drop for Big {
    fn drop(&mut self) {
        call!("mpfr_clear", (), self => &mut Big);
    }
}

impl Big {
    pub fn nearest(&self) -> f64 {
        call!("mpfr_get_d", f64, self => &Big, NEAREST => c_int)
    }

    /// The nearest `f64`, and what it leaves over.
    pub fn terms(&self) -> [f64; 2] {
        [self.nearest(), self.with("sub", &self.nearest().into()).nearest()]
    }

    pub fn of(&self, function: &str) -> Self {
        let mut result = Self::from(0.0);
        if function == "lgamma" {
            call!("mpfr_lgamma", c_int, &mut result => &mut Big, &mut 0 => &mut c_int, self => &Big, NEAREST => c_int);
        } else if let Some(function) = function.strip_suffix("360") {
            call!(format!("mpfr_{function}u"), c_int, &mut result => &mut Big, self => &Big, 360 => c_ulong, NEAREST => c_int);
        } else {
            call!(format!("mpfr_{function}"), c_int, &mut result => &mut Big, self => &Big, NEAREST => c_int);
        }
        result
    }

    pub fn with(&self, function: &str, other: &Self) -> Self {
        let mut result = Self::from(0.0);
        call!(format!("mpfr_{function}"), c_int, &mut result => &mut Big, self => &Big, other => &Big, NEAREST => c_int);
        result
    }
}

/// A complex function of one or two arguments.
pub fn complex(function: &str, mut z: [f64; 2], w: Option<[f64; 2]>) -> [Big; 2] {
    // MPC has C99's NaNs here, where C17 keeps a part.
    match (function, z) {
        ("acosh", [0.0, im]) if im.is_nan() => {
            return [im, std::f64::consts::FRAC_PI_2].map(Big::from);
        }
        ("tanh", [0.0, im]) if !im.is_finite() => return [z[0], f64::NAN].map(Big::from),
        ("tan", [re, 0.0]) if !re.is_finite() => return [f64::NAN, z[1]].map(Big::from),
        _ => {}
    }
    // MPC takes ever more digits to round a tangent that is nearly flat. No `f64` of it changes past here.
    if let Some(flat) =
        ["tanh", "tan"].iter().position(|&own| own == function).filter(|&flat| z[flat].is_finite())
    {
        z[flat] = z[flat].clamp(-400.0, 400.0);
    }
    let (mut result, z, name) =
        ([0.0; 2].map(Big::from), z.map(Big::from), format!("mpc_{function}"));
    match w.map(|w| w.map(Big::from)) {
        Some(w) => {
            call!(name, c_int, &mut result => &mut [Big; 2], &z => &[Big; 2], &w => &[Big; 2], NEAREST => c_int)
        }
        None => call!(name, c_int, &mut result => &mut [Big; 2], &z => &[Big; 2], NEAREST => c_int),
    };
    result
}
