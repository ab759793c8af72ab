//! Each function's error and special values. With `--nocapture` these print the errors of docs/vm.md.

use super::multiprecision::{self, Big};
use crate::harness::*;
use omnimath::prelude::*;
use omnimath::vm::Expr;
use omnimath::{Element, Real};
use rand::RngExt;
use rand::rngs::StdRng;
use statrs::function::erf::{erf_inv, erfc_inv};

struct Function<T: Real> {
    name: &'static str,
    /// In ulps. Those of C's functions are what OpenCL allows.
    bound: f64,
    ours: fn(Expr<T>, Expr<T>) -> Expr<T>,
    exact: fn(&Big, &Big) -> Big,
}

fn big(value: f64) -> Big {
    value.into()
}

/// Newton's method for erf x = y, or erfc x = y, from a start that has most of an `f64`'s digits.
fn inverse(function: &str, y: &Big, start: f64) -> Big {
    let slope = big(if function == "erf" { 1.0 } else { -1.0 } * std::f64::consts::FRAC_2_SQRT_PI);
    let step = |x: Big, _| {
        x.with(
            "sub",
            &x.of(function)
                .with("sub", y)
                .with("div", &x.of("sqr").of("neg").of("exp").with("mul", &slope)),
        )
    };
    (0..if start.is_finite() && start != 0.0 { 3 } else { 0 }).fold(big(start), step)
}

fn erfcinv(y: &Big) -> Big {
    if (0.0..=2.0).contains(&y.nearest()) {
        inverse("erfc", y, erfc_inv(y.nearest()) + 0.0)
    } else {
        big(f64::NAN)
    }
}

fn by_size(x: &Big, y: &Big, function: &str) -> Big {
    let (a, b) = (x.nearest(), y.nearest());
    match a.abs().partial_cmp(&b.abs()) {
        Some(order) if order.is_ne() => {
            big(if order.is_gt() == (function == "max") { a } else { b })
        }
        _ => x.with(function, y),
    }
}

/// Each is `name bound`, and then MPFR's name, that of a function of two arguments after `with`, or a closure.
macro_rules! functions {
    ($($name:ident $bound:literal $(with $binary:literal)? $(= $unary:literal)? $(: $ours:expr, $exact:expr)?;)*) => {
        vec![$(Function {
            name: stringify!($name),
            bound: $bound as f64,
            $(ours: |x, y| x.$name(y), exact: |x, y| x.with($binary, y),)?
            $(ours: |x, _| x.$name(), exact: |x, _| x.of($unary),)?
            $(ours: $ours, exact: $exact,)?
        }),*]
    };
}

fn real_functions<T: Real>() -> Vec<Function<T>> {
    use std::ops::{Add, Div, Mul, Sub};
    functions! {
        abs 0 = "abs"; acos 4 = "acos"; acosh 4 = "acosh"; acospi 5 = "acospi"; add 0.5 with "add";
        asin 4 = "asin"; asinh 4 = "asinh"; asinpi 5 = "asinpi"; atan 5 = "atan"; atan2 6 with "atan2";
        atan2pi 6 with "atan2pi"; atanh 5 = "atanh"; atanpi 5 = "atanpi"; cbrt 2 = "cbrt"; ceil 0 = "rint_ceil";
        cos 4 = "cos"; cosd 4 = "cos360"; cosh 4 = "cosh"; cospi 4 = "cospi"; div 2.5 with "div"; erf 16 = "erf";
        erfc 16 = "erfc"; exp 3 = "exp"; exp10 3 = "exp10"; exp2 3 = "exp2"; expm1 3 = "expm1"; fdim 0.5 with "dim";
        floor 0 = "rint_floor"; fmax 0 with "max"; fmin 0 with "min"; fmod 0 with "fmod"; hypot 4 with "hypot";
        lgamma 16 = "lgamma"; ln 3 = "log"; log10 3 = "log10"; log1p 2 = "log1p"; log2 3 = "log2"; mul 0.5 with "mul";
        nearbyint 0 = "rint"; pow 16 with "pow"; remainder 0 with "remainder"; rint 0 = "rint";
        round 0 = "rint_round"; sin 4 = "sin"; sind 4 = "sin360"; sinh 4 = "sinh"; sinpi 4 = "sinpi"; sqr 0.5 = "sqr";
        sqrt 3 = "sqrt"; sub 0.5 with "sub"; tan 5 = "tan"; tand 6 = "tan360"; tanh 5 = "tanh"; tanpi 6 = "tanpi";
        tgamma 16 = "gamma"; trunc 0 = "rint_trunc";
        arg 6: |x, y| Expr::new(x, y).arg(), |x, y| y.with("atan2", x);
        cdfnorm 18: |x, _| x.cdfnorm(), |x, _| x.with("div", &big(2.0).of("sqrt")).of("neg").of("erfc").with("div", &big(2.0));
        cdfnorminv 8: |x, _| x.cdfnorminv(), |x, _| big(0.0).with("sub", &erfcinv(&x.with("add", x)).with("mul", &big(2.0).of("sqrt")));
        cis 4: |x, _| x.cis().im(), |x, _| x.of("sin");
        conj 0: |x, y| Expr::new(x, y).conj().im(), |_, y| y.of("neg");
        copysign 0: |x, y| x.copysign(y), |x, y| big(x.nearest().copysign(if y.nearest().is_nan() { 1.0 } else { y.nearest() }));
        erfcinv 8: |x, _| x.erfcinv(), |x, _| erfcinv(x);
        erfinv 8: |x, _| x.erfinv(), |x, _| match x.nearest() {
            y if y.abs() <= 1.0 => inverse("erf", x, if y.abs() < 1e-9 { y } else { erf_inv(y) }),
            _ => big(f64::NAN),
        };
        expint1 8: |x, _| x.expint1(), |x, _| match x.nearest() {
            750.0.. => big(0.0),
            0.0.. => x.of("neg").of("eint").of("neg"),
            _ => big(f64::NAN),
        };
        frac 0: |x, _| x.frac(), |x, _| x.of("frac");
        inv 2.5: |x, _| x.inv(), |x, _| big(1.0).with("div", x);
        invcbrt 4: |x, _| x.invcbrt(), |x, _| big(1.0).with("div", &x.of("cbrt"));
        invsqrt 4: |x, _| x.invsqrt(), |x, _| big(1.0).with("div", &x.of("sqrt"));
        linearfrac 4: |x, y| x.linearfrac(y, T::narrow(0.5), T::one(), T::narrow(0.25), T::narrow(3.0)),
            |x, y| x.with("div", &big(2.0)).with("add", &big(1.0)).with("div", &y.with("div", &big(4.0)).with("add", &big(3.0)));
        logb 0: |x, _| x.logb(), |x, _| x.of("abs").of("log2").of("rint_floor").with("add", &big(0.0));
        maxmag 0: |x, y| x.maxmag(y), |x, y| by_size(x, y, "max");
        minmag 0: |x, y| x.minmag(y), |x, y| by_size(x, y, "min");
        modf 0: |x, _| x.modf().0, |x, _| x.of("rint_trunc");
        mulbyconj 0.5: |x, y| x.mulbyconj(y), |x, y| x.with("mul", y);
        nextafter 0: |x, y| x.nextafter(y), |x, y| {
            let (x, y) = (x.nearest(), y.nearest());
            let [down, up] = if size_of::<T>() == 4 { [(x as f32).next_down(), (x as f32).next_up()].map(f64::from) } else { [x.next_down(), x.next_up()] };
            big(x.partial_cmp(&y).map_or(f64::NAN, |order| [up, y, down][(order as isize + 1) as usize]))
        };
        pow2o3 6: |x, _| x.pow2o3(), |x, _| x.of("cbrt").of("sqr");
        pow3o2 4: |x, _| x.pow3o2(), |x, _| x.with("mul", &x.of("sqrt"));
        powr 16: |x, y| x.powr(y), |x, y| if y.nearest().is_nan() { big(f64::NAN) } else { x.with("powr", y) };
        powx 16: |x, _| x.powx(T::narrow(-2.5)), |x, _| x.with("pow", &big(-2.5));
        sincos 4: |x, _| x.sincos().1, |x, _| x.of("cos");
    }
}

/// One expression that needs every real function.
pub fn all_at_once<T: Real>(x: Expr<T>, y: Expr<T>) -> Expr<T> {
    real_functions().iter().fold(x, |sum, function| sum + (function.ours)(x, y))
}

const SPECIAL: [f64; 9] =
    [0.0, -0.0, 1.0, -1.0, 0.5, -2.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];

/// Of all sizes up to 2 to the `widest`, and near where functions turn.
fn argument<T: Real>(rng: &mut StdRng, widest: f64) -> T {
    let sign = if rng.random_bool(0.6) { 1.0 } else { -1.0 };
    let lowest = (T::min_positive_value() * T::epsilon()).widen().log2().max(-2.0 * widest);
    T::narrow(
        sign * match rng.random_range(0..8) {
            0 => rng.random_range(lowest..T::max_value().widen().log2().min(widest)).exp2(),
            1 => rng.random_range(-70.0..10f64).exp2(),
            2 => 1.0 + rng.random_range(-1.0..1.0) * rng.random_range(-50.0..0f64).exp2(),
            3 => f64::from(rng.random_range(0..17)) * if rng.random() { 0.25 } else { 45.0 },
            4 => rng.random_range(0.0..1.1) * T::max_value().widen().ln(),
            5 => rng.random_range(0.0..12.0),
            _ => rng.random_range(0.0..1.5),
        },
    )
}

/// Works out function k in row k, in one kernel.
fn rows<T: Element>(
    q: &Queue,
    [x, y]: [&[T]; 2],
    count: usize,
    function: impl Fn(usize, Expr<T>, Expr<T>) -> Expr<T>,
) -> Array2<T> {
    let mut found = Array2::from_elem((count, x.len()), T::zeroed());
    vm::map(q, (x, y), &mut found, |(x, y)| {
        (0..count)
            .fold(x, |other, k| vm::index(Axis(0)).eq(k as i64).select(function(k, x, y), other))
    })
    .unwrap();
    found
}

/// The error in ulps of `size`. A NaN, an infinity or a zero must be matched exactly.
fn error<T: Real>(found: T, [high, low]: [f64; 2], size: f64) -> f64 {
    let (found, rounded) = (found.widen(), T::narrow(high).widen());
    if !rounded.is_finite() || !found.is_finite() {
        return if found == rounded || found.is_nan() && rounded.is_nan() {
            0.0
        } else {
            f64::INFINITY
        };
    }
    let normal = size.abs().clamp(T::min_positive_value().widen(), T::max_value().widen());
    ((found - high) - low).abs()
        / f64::from_bits(normal.to_bits() & f64::INFINITY.to_bits())
        / T::epsilon().widen()
}

/// Prints each function's largest error, and fails if any is past its bound.
fn judge(q: &Queue, title: &str, worst: impl Iterator<Item = (&'static str, f64, f64, String)>) {
    let mut failures = Vec::new();
    for (name, bound, error, case) in worst {
        println!("{} {title} {name} {error:.2}", q.device().info().backend);
        failures.extend((error > bound).then(|| format!("{name}{case}: {error} ulps")));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn on_each_device_with<T: Real>(case: impl Fn(&Queue)) {
    if size_of::<T>() == 4 { on_each_device(case) } else { on_each_f64_device(case) }
}

fn real_errors<T: Real>() {
    let (functions, rng) = (real_functions::<T>(), &mut seeded(1));
    assert_eq!(functions.len(), 81);
    let pairs = SPECIAL.iter().flat_map(|&x| SPECIAL.map(|y| (T::narrow(x), T::narrow(y))));
    let extremes =
        [T::max_value(), T::min_positive_value(), T::min_positive_value() * T::epsilon()]
            .map(|x| (x, x));
    let random = (0..2000).map(|_| (argument(rng, 1024.0), argument(rng, 1024.0)));
    let (x, y): (Vec<T>, Vec<T>) = pairs.chain(extremes).chain(random).unzip();
    let exact = Array2::from_shape_fn((functions.len(), x.len()), |(k, at)| {
        (functions[k].exact)(&big(x[at].widen()), &big(y[at].widen())).terms()
    });
    on_each_device_with::<T>(|q| {
        let found = rows(q, [&x, &y], functions.len(), |k, x, y| (functions[k].ours)(x, y));
        let worst = functions.iter().enumerate().map(|(k, function)| {
            let error_at = |at: usize| {
                let (found, [high, low], name) = (found[[k, at]], exact[[k, at]], function.name);
                // C leaves these signs open. Near its zeros, lgamma is only accurate beside one.
                let has_free_sign =
                    name.starts_with("fm") && name != "fmod" || name.ends_with("mag");
                let is_wrong_zero = at < 81
                    && high == 0.0
                    && found.is_sign_negative() != high.is_sign_negative()
                    && !has_free_sign;
                let size = if name == "lgamma" {
                    high.abs().max(if x[at] < T::zero() { 16.0 } else { 1.0 })
                } else {
                    high
                };
                if is_wrong_zero { f64::INFINITY } else { error(found, [high, low], size) }
            };
            let at = (0..x.len()).max_by(|&a, &b| error_at(a).total_cmp(&error_at(b))).unwrap();
            (
                function.name,
                function.bound,
                error_at(at),
                format!(
                    "({:e}, {:e}) is {:e}, not {:e}",
                    x[at],
                    y[at],
                    found[[k, at]],
                    exact[[k, at]][0]
                ),
            )
        });
        judge(q, std::any::type_name::<T>(), worst);
    });
}

type Binary<T> = fn(Expr<Complex<T>>, Expr<Complex<T>>) -> Expr<Complex<T>>;

/// Errors are beside the larger part, and that of `pow` beside its exponent too.
fn complex_errors<T: Real>() {
    macro_rules! unary {
        ($($name:ident),*) => { [$((stringify!($name), (|z, _| z.$name()) as Binary<T>)),*] };
    }
    let binary: [(_, Binary<T>); 3] =
        [("mul", |z, w| z * w), ("div", |z, w| z / w), ("pow", |z, w| z.pow(w))];
    let unary = unary!(
        acos, acosh, asin, asinh, atan, atanh, cos, cosh, exp, ln, log10, sin, sinh, sqrt, tan,
        tanh
    );
    let (functions, rng) = ([&binary[..], &unary].concat(), &mut seeded(2));
    let specials =
        SPECIAL.iter().flat_map(|&re| SPECIAL.map(|im| Complex::new(T::narrow(re), T::narrow(im))));
    let mut random = |widest| Complex::new(argument::<T>(rng, widest), argument(rng, widest));
    let z: Vec<_> = specials
        .chain((0..1200).map(|at| random(if at % 8 == 0 { 1024.0 } else { 60.0 })))
        .collect();
    let w: Vec<_> = z.iter().map(|_| random(4.0)).collect();
    let parts = |z: Complex<T>| [z.re.widen(), z.im.widen()];
    let exact = Array2::from_shape_fn((functions.len(), z.len()), |(k, at)| {
        // Products of special values are NumPy's, not C's.
        let is_judged = k >= binary.len() || at >= 81 && at % 8 != 1;
        let name = functions[k].0.replace("ln", "log");
        is_judged.then(|| {
            multiprecision::complex(&name, parts(z[at]), (k < binary.len()).then(|| parts(w[at])))
                .map(|part| part.terms())
        })
    });
    on_each_device_with::<T>(|q| {
        let found = rows(q, [&z, &w], functions.len(), |k, z, w| functions[k].1(z, w));
        let worst = functions.iter().enumerate().map(|(k, &(name, _))| {
            let error_at = |at: usize| {
                let (Some([re, im]), found) = (exact[[k, at]], found[[k, at]]) else { return 0.0 };
                let finite = |part: f64| if T::narrow(part).is_finite() { part.abs() } else { 0.0 };
                let growth = if name == "pow" {
                    1.0 + w[at].norm().widen() * z[at].ln().norm().widen().max(1.0)
                } else {
                    1.0
                };
                if name == "pow"
                    && !(T::narrow(re[0].hypot(im[0])).is_finite() && growth.is_finite())
                {
                    return 0.0;
                }
                let size = finite(re[0]).max(finite(im[0]));
                // Beside a NaN, C leaves the sign of an infinity open in places.
                let part = |found: T, exact: [f64; 2]| match re[0].is_nan() || im[0].is_nan() {
                    true => {
                        error(found.abs(), [exact[0].abs(), exact[1] * exact[0].signum()], size)
                    }
                    false => error(found, exact, size),
                };
                part(found.re, re).max(part(found.im, im)) / growth
            };
            let at = (0..z.len()).max_by(|&a, &b| error_at(a).total_cmp(&error_at(b))).unwrap();
            (
                name,
                12.0,
                error_at(at),
                format!(
                    "({:e}, {:e}) is {:e}, not {:?}",
                    z[at],
                    w[at],
                    found[[k, at]],
                    exact[[k, at]]
                ),
            )
        });
        judge(q, &format!("complex-{}", std::any::type_name::<T>()), worst);
    });
}

macro_rules! against_mpfr {
    ($($name:ident: $case:expr;)*) => {$(
        #[test]
        fn $name() {
            if multiprecision::is_present() {
                $case();
            }
        }
    )*};
}

against_mpfr! {
    real_f32: real_errors::<f32>;
    real_f64: real_errors::<f64>;
    complex_f32: complex_errors::<f32>;
    complex_f64: complex_errors::<f64>;
}
