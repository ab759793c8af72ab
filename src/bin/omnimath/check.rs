//! `omnimath check`: a short test of each domain. Every answer is known without the routine that gives it,
//! but for the random streams, which must be the CPU's.

use anyhow::{Result, ensure};
use omnimath::blas::{Diag, Side, Uplo};
use omnimath::half::f16;
use omnimath::ndarray::{ArrayRef, Dimension};
use omnimath::prelude::*;
use omnimath::rng::{Engine, Gamma, Mrg32k3a, Mt19937, Sample, Sobol};
use omnimath::{Capabilities, Real};
use std::f64::consts::TAU;
use std::io::Write;
use std::time::Instant;

type Check = fn(&Queue) -> Result<()>;

fn checks<T: Sample>() -> [(&'static str, Check); 6] {
    [
        ("memory", memory::<T>),
        ("blas", linear_algebra::<T>),
        ("fft", transforms::<T>),
        ("rng", random_numbers::<T>),
        ("stats", statistics::<T>),
        ("vm", expressions::<T>),
    ]
}

pub fn run(devices: &[Device], out: &mut impl Write) -> Result<()> {
    let mut failures = 0;
    for device in devices {
        writeln!(out, "{device}")?;
        for (precision, checks) in [("f32", checks::<f32>()), ("f64", checks::<f64>())] {
            if precision == "f64" && !device.info().has(Capabilities::F64) {
                writeln!(out, "  f64 is not tested: the device has none")?;
                continue;
            }
            for (domain, check) in checks {
                let start = Instant::now();
                let outcome = Queue::new(device).map_err(Into::into).and_then(|q| check(&q));
                failures += usize::from(outcome.is_err());
                let verdict =
                    outcome.map_or_else(|error| format!("FAILED: {error:#}"), |()| "ok".to_owned());
                writeln!(
                    out,
                    "  {domain:<7}{precision} {:>5.1} s  {verdict}",
                    start.elapsed().as_secs_f64()
                )?;
            }
        }
    }
    ensure!(failures == 0, "{failures} checks failed");
    Ok(())
}

/// Integers from −2 to 2, whose sums of products are exact in any order.
fn integers(shape: [usize; 2]) -> Array2<f64> {
    Array2::from_shape_fn(shape, |(i, j)| ((i * i * 7 + j * 13 + i * j) % 11 % 5) as f64 - 2.0)
}

fn expect<T: Real, D: Dimension>(
    what: &str,
    found: &ArrayRef<T, D>,
    exact: &ArrayRef<f64, D>,
    epsilons: f64,
) -> Result<()> {
    let bound = epsilons * T::epsilon().widen();
    for (index, (found, exact)) in found.iter().zip(exact).enumerate() {
        ensure!(
            (found.widen() - exact).abs() <= bound,
            "{what}: element {index} is {found}, not {exact}"
        );
    }
    Ok(())
}

fn memory<T: Real>(q: &Queue) -> Result<()> {
    let exact = integers([1500, 1001]);
    let (sent, mut turned) =
        (Usm::copy_of(q, exact.mapv(T::narrow))?, Usm::zeros(q, [1001, 1500])?);
    copy(&Queue::new(q.device())?, sent.t(), &mut turned)?;
    expect("a transposing copy on a second queue", &turned.to_array(q)?, &exact.t(), 0.0)
}

fn linear_algebra<T: Real>(q: &Queue) -> Result<()> {
    let (a, b, (zero, one)) = (integers([700, 300]), integers([300, 650]), (T::zero(), T::one()));
    let (exact, [x, y]) = (a.dot(&b), [&a, &b].map(|factor| factor.mapv(T::narrow)));
    let mut c = Array2::zeros(exact.dim());
    blas::gemm(q, one, &x, &y, zero, &mut c)?;
    expect("gemm", &c, &exact, 0.0)?;
    if size_of::<T>() == 4 {
        let mut c = Array2::<f32>::zeros(exact.dim());
        blas::gemm(q, 1.0, a.mapv(f16::from_f64), b.mapv(f16::from_f64), 0.0, &mut c)?;
        // Some matrix cores round even sums of small integers. This is the bound of any product.
        let depth = a.ncols() as f64;
        expect("gemm of f16", &c, &exact, (depth + 2.0) * 4.0 * depth)?;
    }
    // Short sides, and a long sum that is split between work-groups.
    for [m, n, k] in [[3, 5, 7], [33, 17, 65], [9, 20, 40_000]] {
        let (a, b, mut c) = (integers([m, k]), integers([k, n]), Array2::zeros((m, n)));
        blas::gemm(q, one, a.mapv(T::narrow), b.mapv(T::narrow), zero, &mut c)?;
        expect(&format!("gemm of {m} by {n} by {k}"), &c, &a.dot(&b), 0.0)?;
    }
    let long = integers([1, 1_000_003]).remove_axis(Axis(0));
    let sum = blas::asum(q, long.mapv(T::narrow))?.get()?;
    ensure!(sum.widen() == long.abs().sum(), "asum is {sum}, not {}", long.abs().sum());
    c.column_mut(0).fill(zero);
    blas::gemv(q, one, &x, y.column(0), zero, c.column_mut(0))?;
    expect("gemv", &c.column(0), &exact.column(0), 0.0)?;
    let dot = blas::dot(q, x.row(5), y.column(7))?.get()?;
    ensure!(dot.widen() == exact[[5, 7]], "dot is {dot}, not {}", exact[[5, 7]]);

    // The inverse of a triangle of ones takes differences.
    let (ones, mut sums) = (Array2::from_elem((300, 300), one), y);
    sums.accumulate_axis_inplace(Axis(0), |&above, sum| *sum += above);
    blas::trsm(q, Side::Left, Uplo::Lower, Diag::NonUnit, one, &ones, &mut sums)?;
    expect("trsm", &sums, &b, 0.0)
}

fn transforms<T: Real>(q: &Queue) -> Result<()> {
    for length in [1024, 1009, 100_000] {
        let (mut impulse, mut bins) = (Array1::<Complex<T>>::zeros(length), Array1::zeros(length));
        impulse[1].re = T::one();
        fft::Descriptor::<T>::new([length]).commit(q)?.forward(q, &impulse, &mut bins)?;
        let angles = Array1::from_shape_fn(length, |k| -TAU * k as f64 / length as f64);
        let what = format!("a transform of {length} points");
        expect(&what, &bins.mapv(|z| z.re), &angles.cos(), 100.0)?;
        expect(&what, &bins.mapv(|z| z.im), &angles.sin(), 100.0)?;
    }
    Ok(())
}

fn random_numbers<T: Sample>(q: &Queue) -> Result<()> {
    fn compare<T: Sample>(
        q: &Queue,
        what: &str,
        dist: impl rng::Distribution<T>,
        engine: impl Engine + Clone,
    ) -> Result<()> {
        let [mut found, mut expected] = [(); 2].map(|()| Array1::zeros(300_001));
        rng::generate(q, &dist, &mut engine.clone(), &mut found)?;
        rng::generate(&Queue::new(&Device::cpu())?, &dist, &mut { engine }, &mut expected)?;
        expect(what, &found, &expected.mapv(T::widen), 0.0)
    }
    let (zero, one) = (T::zero(), T::one());
    compare(q, "Philox normals", Gaussian::new(zero, one)?, Philox4x32x10::new(1))?;
    compare(q, "MRG gammas", Gamma::new(T::narrow(0.7), zero, one)?, Mrg32k3a::new(2))?;
    compare(q, "Twister uniforms", Uniform::new(zero, one)?, Mt19937::new(3))?;
    compare(q, "Sobol normals", Gaussian::new(zero, one)?, Sobol::new(5)?)
}

fn statistics<T: Real>(q: &Queue) -> Result<()> {
    // Each column is 0 to n - 1, forwards or backwards.
    const COUNT: usize = 100_001;
    let x = Array2::from_shape_fn((COUNT, 2), |(i, j)| T::narrow([i, COUNT - 1 - i][j] as f64));
    let (middle, variance) = ((COUNT / 2) as f64, (COUNT * (COUNT + 1)) as f64 / 12.0);
    let (mut found, mut matrix) = (Array1::zeros(2), Array2::zeros((2, 2)));
    stats::variance(q, &x, Axis(0), 1, &mut found)?;
    expect("variance", &found, &Array1::from_elem(2, variance), 30.0 * variance)?;
    stats::median(q, &x, Axis(0), &mut found)?;
    expect("median", &found, &Array1::from_elem(2, middle), 0.0)?;
    stats::correlation(q, &x, Axis(0), &mut matrix)?;
    expect("correlation", &matrix, &(Array2::<f64>::eye(2) * 2.0 - 1.0), 50.0)?;

    // Kernels pad the variables to a power of two up to 128, and more take a matrix product.
    for variables in [4, 5, 8, 9, 16, 17, 32, 33, 64, 65, 128, 129] {
        let (x, mut found) = (integers([300, variables]), Array2::zeros((variables, variables)));
        stats::covariance(q, x.mapv(T::narrow), Axis(0), 0, &mut found)?;
        let centred = &x - x.sum_axis(Axis(0)) / 300.0;
        let exact = centred.t().dot(&centred) / 300.0;
        expect(&format!("covariance of {variables} variables"), &found, &exact, 100.0)?;
    }
    Ok(())
}

fn expressions<T: Real>(q: &Queue) -> Result<()> {
    let exact = integers([300, 1001]);
    let (x, mut found) = (exact.mapv(T::narrow), Array2::zeros(exact.dim()));
    vm::map(q, &x, &mut found, |x| x.exp() * x.sin())?;
    expect("a map", &found, &(exact.exp() * exact.sin()), 80.0)?;
    vm::cumsum(q, &x, Axis(1), &mut found)?;
    expect("cumsum", &found.column(1000), &exact.sum_axis(Axis(1)), 0.0)
}
