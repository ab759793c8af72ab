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
    /// (exp(r) − 1 − r) / r², for |r| ≤ ½ ln 2.
    pub exp: &'static [T],
    /// ln 2, less the nearest `T`.
    pub ln_2_rest: T,
    /// The arguments of exp whose results are surely normal.
    pub exp_range: [T; 2],
    /// The normal quantile of (1 + x) / 2, over x, in powers of w − 3⅛, for w = −ln(1 − x²) up to 6¼.
    pub quantile: &'static [T],
    /// The same for each larger w that a fraction can give, in powers of √w less the middle.
    pub quantile_tail: &'static [T],
    /// That middle.
    pub quantile_tail_middle: T,
    /// ln k! less Stirling's formula, for each k from 1 that is too small for his series.
    pub stirling_errors: [T; 15],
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
    exp: &[0.0013926182, 0.008363178, 0.041666556, 0.16666576, 0.5],
    ln_2_rest: -1.9046542e-9,
    exp_range: [-87.33, 88.72],
    quantile: &[
        9.876416e-10, -6.516196e-09, -3.6278646e-08, 6.019781e-07, -1.9515783e-06, -1.9639212e-05,
        0.00026411767, -0.0010475061, -0.008532916, 0.33963495, 2.3386207,
    ],
    quantile_tail: &[
        3.623013e-06, 5.829371e-05, -0.00024352921, 0.00042129055, -0.00058445166, 0.0010472233,
        -0.0022755673, 0.0036716787, 1.4256675, 4.8952355,
    ],
    quantile_tail_middle: 3.625,
    stirling_errors: [
        0.08106147, 0.041340696, 0.027677926, 0.020790672, 0.016644692, 0.013876129, 0.01189671,
        0.010411265, 0.009255462, 0.008330563, 0.0075736755, 0.0069428401, 0.006408994, 0.00595137,
        0.0055547333,
    ],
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
    exp: &[
        2.510038319586702e-08, 2.7620085455018414e-07, 2.7557268464831627e-06, 2.4801521302241082e-05,
        0.00019841269863050506, 0.001388888891720967, 0.008333333333330063, 0.041666666666624136,
        0.16666666666666669, 0.5000000000000001,
    ],
    ln_2_rest: 2.3190468138462996e-17,
    exp_range: [-708.39, 709.78],
    quantile: &[
        4.583048198098026e-21, -1.5747038487797289e-21, -4.949188055590375e-19, 1.626377065902945e-18,
        2.2025414916964945e-17, -1.8408716141787847e-16, -5.69675689717853e-17, 9.328729249848027e-15,
        -5.6586046712459645e-14, -1.148115059715793e-13, 3.720065404608353e-12, -1.8352087508984784e-11,
        -7.65695838611443e-11, 1.4866469703719082e-09, -5.816180709117321e-09, -4.111172885960201e-08,
        5.988894869140176e-07, -1.931065040514895e-06, -1.9632852864329775e-05, 0.0002640820495474566,
        -0.001047511569485382, -0.008532899177268757, 0.3396349587011389, 2.338620710026593,
    ],
    quantile_tail: &[
        -3.9339248960402595e-18, -3.983319412239074e-17, 5.285233713484578e-16, -8.345746737617384e-16,
        -7.022043142220126e-15, 3.343143279599931e-14, -6.042780061913494e-14, -8.27919517582702e-15,
        8.584691364283207e-13, -4.870219486413832e-12, 1.224216234408653e-11, -7.609094216870797e-13,
        -1.0955552387766139e-10, 4.656106546081392e-10, -1.099296995893377e-09, 1.1059562548115064e-09,
        3.3822708220974394e-09, -2.2175256555095863e-08, 7.280003993890308e-08, -1.776396694418908e-07,
        3.5783201518974165e-07, -6.507136999302947e-07, 1.2688301115939756e-06, -3.35698081782078e-06,
        1.2070128067294541e-05, -4.7694605029406086e-05, 0.00017632829623650238, -0.0005123373988575189,
        0.00025343823403284414, 1.428773724359091, 6.32300147676719,
    ],
    quantile_tail_middle: 4.625,
    stirling_errors: [
        0.08106146679532726, 0.0413406959554093, 0.02767792568499834, 0.020790672103765093,
        0.016644691189821193, 0.013876128823070748, 0.01189670994589177, 0.010411265261972096,
        0.009255462182712733, 0.00833056343336287, 0.007573675487951841, 0.00694284010720953,
        0.006408994188004207, 0.0059513701127588475, 0.005554733551962801,
    ],
};

impl<T: LowerExp> Polynomials<T> {
    fn macros(&self) -> String {
        // Rust prints the shortest decimal that reads back as the same bits.
        let literal = |value: &T| format!("REAL({value:e})");
        let list = |values: &[T]| values.iter().map(literal).collect::<Vec<_>>().join(", ");
        let polynomials = [
            ("log", self.log),
            ("sine", self.sine),
            ("cosine", self.cosine),
            ("exp", self.exp),
            ("quantile", self.quantile),
            ("quantile_tail", self.quantile_tail),
        ]
        .map(|(name, coefficients)| {
            format!("#define {name}_polynomial_coefficients {{{}}}\n", list(coefficients))
        });
        let constants = [
            ("LN_2_REST", &self.ln_2_rest),
            ("EXP_LOWEST", &self.exp_range[0]),
            ("EXP_HIGHEST", &self.exp_range[1]),
            ("QUANTILE_TAIL_MIDDLE", &self.quantile_tail_middle),
        ]
        .map(|(name, value)| format!("#define {name} {}\n", literal(value)));
        let errors = format!("#define STIRLING_ERRORS {{{}}}\n", list(&self.stirling_errors));
        polynomials.concat() + &constants.concat() + &errors
    }
}

pub(crate) fn macros(precision: Precision) -> String {
    match precision {
        Precision::Single => SINGLE.macros(),
        Precision::Double => DOUBLE.macros(),
    }
}
