//! The one coefficient table behind the samplers' elementary functions, on devices and on the CPU.
//!
//! Each polynomial interpolates its function at the Chebyshev nodes of its interval, worked in 60
//! digits and then rounded. Random streams depend on every bit here.

use crate::Precision;
use std::fmt::LowerExp;

/// Coefficients from the highest degree down, for Horner's rule with fused multiply-adds.
#[derive(Debug)]
pub struct Polynomials<T: 'static> {
    /// (ln(1 + f) − f) / f², for f from √½ − 1 to √2 − 1.
    pub log: &'static [T],
    /// sin(πt/2) / t in powers of t², for |t| ≤ ½.
    pub sine: &'static [T],
    /// (cos(πt/2) − 1) / t² in powers of t², for |t| ≤ ½.
    pub cosine: &'static [T],
}

/// For `f32`.
#[rustfmt::skip]
pub const SINGLE: Polynomials<f32> = Polynomials {
    log: &[
        -0.07673641, 0.12722673, -0.13127555, 0.14204855, -0.16626646, 0.20001234, -0.2500078,
        0.3333333, -0.49999997,
    ],
    sine: &[-0.004602149, 0.07968022, -0.6459635, std::f32::consts::FRAC_PI_2],
    cosine: &[0.0009067399, -0.020861529, 0.2536694, -1.2337005],
};

/// For `f64`.
#[rustfmt::skip]
pub const DOUBLE: Polynomials<f64> = Polynomials {
    log: &[
        -0.02432617491821441, 0.05647814073538777, -0.06207496038793952, 0.054081381753003616,
        -0.053492389973253424, 0.05825070238646302, -0.06266871141028912, 0.06673746435165462,
        -0.07142178144931366, 0.07691846251495121, -0.08333341859605121, 0.09090926519529235,
        -0.10000000293648051, 0.1111111072996344, -0.12499999988229632, 0.14285714290226392,
        -0.16666666666809152, 0.19999999999975535, -0.24999999999999434, 0.3333333333333337, -0.5,
    ],
    sine: &[
        5.633933781537854e-08, -3.59864335298231e-06, 0.0001604411507421909, -0.004681754132340976,
        0.07969262624604301, -0.6459640975062443, std::f64::consts::FRAC_PI_2,
    ],
    cosine: &[
        -6.329396344967424e-09, 4.710678405505227e-07, -2.5202039028029178e-05,
        0.0009192602745468447, -0.020863480763340773, 0.2536695079010478, -1.2337005501361697,
    ],
};

impl<T: LowerExp> Polynomials<T> {
    fn macros(&self) -> String {
        [("LOG", self.log), ("SINE", self.sine), ("COSINE", self.cosine)]
            .map(|(name, coefficients)| {
                // Rust prints the shortest decimal that reads back as the same bits.
                let horner = (coefficients.iter().map(|c| format!("REAL({c:e})")))
                    .reduce(|higher, next| format!("fma({higher}, x, {next})"));
                format!("#define {name}_POLYNOMIAL(x) {}\n", horner.unwrap_or_default())
            })
            .concat()
    }
}

pub(crate) fn macros(precision: Precision) -> String {
    match precision {
        Precision::Single => SINGLE.macros(),
        Precision::Double => DOUBLE.macros(),
    }
}
