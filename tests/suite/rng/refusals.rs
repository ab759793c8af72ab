//! Bad parameters and outputs.

use super::*;

#[test]
fn bad_real_parameters_are_refused() {
    assert_refused(Uniform::new(1.0, 0.5), ("Uniform::new", "b"), "below a");
    assert_refused(Uniform::new(3, 3), ("Uniform::new", "b"), "not above");
    assert_refused(Uniform::new(3, -3), ("Uniform::new", "b"), "not above");
    assert_refused(Uniform::new(f32::NAN, 1.0), ("Uniform::new", "a"), "not finite");
    assert_refused(Uniform::new(0.0, f64::INFINITY), ("Uniform::new", "b"), "not finite");
    assert_refused(Gaussian::new(f32::INFINITY, 1.0), ("Gaussian::new", "mean"), "not finite");
    assert_refused(Gaussian::new(0.0, -1e-40f32), ("Gaussian::new", "stddev"), "negative");
    assert_refused(Gaussian::new(0.0, f64::NAN), ("Gaussian::new", "stddev"), "not finite");
    assert_refused(
        Lognormal::new(0.0, 1.0, 0.0, -1.0),
        ("Lognormal::new", "scale"),
        "not positive",
    );
    assert_refused(Cauchy::new(0.0, -1.0), ("Cauchy::new", "beta"), "negative");
    assert_refused(Weibull::new(-1.0, 0.0, 1.0), ("Weibull::new", "alpha"), "negative");
    assert_refused(Gamma::new(f64::NAN, 0.0, 1.0), ("Gamma::new", "alpha"), "not finite");
    assert_refused(Beta::new(1e30f32, 1.0, 0.0, 1.0), ("Beta::new", "p"), "above 1e18");
    assert_refused(Beta::new(1.0, -1.0, 0.0, 1.0), ("Beta::new", "q"), "not positive");
    assert_refused(ChiSquare::<f32>::new(0), ("ChiSquare::new", "n"), "not positive");
}

#[test]
fn bad_counts_are_refused() {
    for (lambda, why) in [
        (-1.0, "negative"),
        (f64::NAN, "not finite"),
        (f64::INFINITY, "not finite"),
        (1e10, "ends at"),
    ] {
        assert_refused(Poisson::<u32>::new(lambda), ("Poisson::new", "lambda"), why);
        assert_refused(PoissonV::<u32>::new([1.0, lambda]), ("PoissonV::new", "lambdas"), "");
    }
    assert_refused(Poisson::<i32>::new(3e9), ("Poisson::new", "lambda"), "ends at 2147483647");
    assert_refused(Bernoulli::<i32>::new(f64::NAN), ("Bernoulli::new", "p"), "not within");
    assert_refused(Geometric::<i32>::new(0.0), ("Geometric::new", "p"), "not positive");
    for p in [1e-9, 5e-324] {
        assert_refused(Geometric::<u32>::new(p), ("Geometric::new", "p"), "ends at");
        assert_refused(
            NegativeBinomial::<u32>::new(1.0, p),
            ("NegativeBinomial::new", "p"),
            "ends at",
        );
    }
    assert_refused(Binomial::<i32>::new(u32::MAX, 0.5), ("Binomial::new", "trials"), "ends at");
    assert_refused(
        Hypergeometric::<i32>::new(5, 1, 6),
        ("Hypergeometric::new", "marked"),
        "more than the lot",
    );
    assert_refused(Multinomial::<i32>::new(5, [0.5, 0.4]), ("Multinomial::new", "p"), "sum to 0.9");
    assert_refused(Multinomial::<i32>::new(5, [0.0; 0]), ("Multinomial::new", "p"), "sum to 0");
    assert_refused(
        Multinomial::<i32>::new(5, [1.5, -0.5]),
        ("Multinomial::new", "p"),
        "not within",
    );
    assert_refused(Mcg59::new(1).leapfrog(3, 3), ("leapfrog", "index"), "not below");
}

#[test]
fn bad_covariances_are_refused() {
    for (covariance, why) in [
        (array![[1.0, 2.0], [2.0, 1.0]], "semidefinite"),
        (array![[1.0, 1.000001], [1.000001, 1.0]], "semidefinite"),
        (array![[0.0, 1.0], [1.0, 1.0]], "semidefinite"),
        (array![[-1.0, 0.0], [0.0, 1.0]], "semidefinite"),
        (array![[1.0, 0.0], [0.5, 1.0]], "not symmetric"),
        (array![[1.0, 0.0], [0.0, f64::NAN]], "not finite"),
        (array![[1.0]], "the mean has 2"),
    ] {
        assert_refused(
            GaussianMv::new(&[0.0; 2], &covariance),
            ("GaussianMv::new", "covariance"),
            why,
        );
    }
    let names = ("GaussianMv::with_packed_factor", "factor");
    assert_refused(GaussianMv::with_packed_factor(&[0.0; 2], &[1.0; 4]), names, "must have 3");
}

#[test]
fn an_output_of_the_wrong_shape_is_refused() {
    let (q, engine, names) = (&cpu(), &mut Philox4x32x10::new(1), ("generate", "output"));
    let triples = GaussianMv::diagonal(&[0.0; 3], &[1.0; 3]).unwrap();
    assert_refused(try_draw(q, &triples, engine, 7), names, "a vector of 3");
    assert_refused(
        rng::generate(q, &triples, engine, &mut Array2::zeros((3, 6))),
        names,
        "a vector of 3",
    );
    assert_refused(
        try_draw::<i32>(q, PoissonV::new([1.0; 4]).unwrap(), engine, 5),
        names,
        "4 means",
    );
    assert_eq!(*engine, Philox4x32x10::new(1));
}
