//! Parameters at the ends of their ranges, which NumPy takes too.

use super::*;

real_tests!(zero_scales_and_shapes_give_constants, tiny_and_huge_parameters, singular_covariances);
device_tests!(certain_counts);

fn samples<T: Element>(q: &Queue, dist: Result<impl Distribution<T>>) -> Vec<T> {
    draw(q, dist.unwrap(), &mut Philox4x32x10::new(5), 1000)
}

fn zero_scales_and_shapes_give_constants<T: Sample>(q: &Queue) {
    let [zero, one, three] = reals::<T, 3>([0.0, 1.0, 3.0]);
    let mut found = vec![
        samples(q, Uniform::new(three, three)),
        samples(q, Gaussian::new(three, zero)),
        samples(q, Gamma::new(zero, three, one)),
    ];
    if is_full(q) || !runs_kernels(q) {
        found.extend([
            samples(q, Lognormal::new(zero, zero, one, one + one)),
            samples(q, Exponential::new(three, zero)),
            samples(q, Laplace::new(three, zero)),
            samples(q, Cauchy::new(three, zero)),
            samples(q, Rayleigh::new(three, zero)),
            samples(q, Gumbel::new(three, zero)),
            samples(q, Weibull::new(zero, three, one)),
            samples(q, Weibull::new(T::narrow(1e-3), three, zero)),
        ]);
    }
    for (case, values) in found.iter().enumerate() {
        assert!(values.iter().all(|&x| x == three), "case {case}");
    }
}

fn tiny_and_huge_parameters<T: Sample>(q: &Queue) {
    let (least, zero, one) = (T::min_positive_value(), T::zero(), T::one());
    let times = |factor: f64| least * T::narrow(factor);
    let mean = |values: &[T], unit: T| {
        values.iter().map(|&x| (x / unit).widen()).sum::<f64>() / values.len() as f64
    };
    for (a, b) in [(least, one), (times(0.25), one), (times(2.0), times(2.5)), (least, times(1.5))]
    {
        let values = samples(q, Uniform::new(a, b));
        assert!(values.iter().all(|x| (a..b).contains(x)), "{a:e} to {b:e}");
        assert!((mean(&values, b) - ((a + b) / b).widen() / 2.0).abs() < 0.03, "{a:e} to {b:e}");
        assert_eq!(values, samples(&cpu(), Uniform::new(a, b)));
    }
    // An engine whose first number is zero.
    let lowest = draw(q, Uniform::new(least, one).unwrap(), &mut Sobol::new(1).unwrap(), 1 << 10);
    assert!(lowest.iter().all(|&x| x >= least));

    let values = samples(q, Gaussian::new(times(8.0), times(0.5)));
    let deviations: Vec<T> = values.iter().map(|&x| (x / least - T::narrow(8.0)).abs()).collect();
    assert!((mean(&deviations, one) - 0.4).abs() < 0.04);

    let huge = T::max_value() / T::narrow(4.0);
    assert!((mean(&samples(q, Gamma::new(huge, zero, one)), huge) - 1.0).abs() < 1e-6);
    assert!(samples(q, Gamma::new(times(0.5), zero, one)).iter().all(|&x| x == zero));
    if is_full(q) || !runs_kernels(q) {
        let ends = samples(q, Beta::new(least, times(3.0), zero, one));
        assert!(ends.iter().all(|&x| x == zero || x == one));
        assert!((mean(&ends, one) - 0.25).abs() < 0.05);
        assert!(samples(q, Weibull::new(huge, zero, one)).iter().all(|&x| x == one));
    }
}

fn certain_counts(q: &Queue) {
    for counts in [
        samples::<i32>(q, Poisson::new(0.0)),
        samples(q, Binomial::new(0, 0.5)),
        samples(q, Geometric::new(1.0)),
        samples(q, NegativeBinomial::new(2.5, 1.0)),
    ] {
        assert_eq!(counts, [0; 1000]);
    }
    let rare = samples::<i32>(q, Binomial::new(u32::MAX, 1e-9));
    assert!((rare.iter().sum::<i32>() - 4295).abs() < 300);
}

/// A squared exponential kernel is positive definite, but not after rounding.
fn singular_covariances<T: Sample>(q: &Queue) {
    const COUNT: usize = 20_000;
    let cases: &[_] =
        if runs_kernels(q) { &[(20, 6.0)] } else { &[(20, 6.0), (60, 30.0), (100, 4.0)] };
    for &(order, width) in cases {
        let kernel =
            |(i, j): (usize, usize)| (-((i as f64 - j as f64) / width).powi(2) / 2.0).exp();
        let exact = Array2::from_shape_fn((order, order), kernel);
        let dist = GaussianMv::new(&Array1::zeros(order), &exact.mapv(T::narrow)).unwrap();
        let mut x = Array2::<T>::zeros((COUNT, order));
        rng::generate(q, &dist, &mut Philox4x32x10::new(1), &mut x).unwrap();
        let x = x.mapv(T::widen);
        let bound = Array2::from_elem(exact.dim(), 7.0 / (COUNT as f64).sqrt());
        assert_within(&(x.t().dot(&x) / COUNT as f64), &exact, &bound, (order, width));
    }
}
