//! Quasi-random sequences.

use super::*;

device_tests!(any_dimensions_and_start_give_the_same_points);

fn any_dimensions_and_start_give_the_same_points(q: &Queue) {
    for (dimensions, skip, count) in
        [(1, 0, 70_001), (3, 1 << 33, 5000), (1111, 5, 40_000), (2, (2 << 32) - 102, 100)]
    {
        let mut engine = Sobol::new(dimensions).unwrap();
        engine.skip_ahead(skip);
        assert!(
            draw(q, Bits, &mut engine.clone(), count) == draw(&cpu(), Bits, &mut engine, count)
        );
    }
}

/// Each 2¹⁰ points of the first two dimensions have one in each box of that area, of any shape.
#[test]
fn scrambled_points_stay_balanced() {
    let engines: [&mut dyn Engine; 2] =
        [&mut Sobol::new(2).unwrap().scrambled(1), &mut Niederreiter::new(2).unwrap().scrambled(2)];
    for engine in engines {
        for _ in 0..2 {
            let points = draw(&cpu(), Bits, engine, 2048);
            for bits in 0..=10 {
                let box_of = |point: &[u32]| {
                    [(0, bits), (1, 10 - bits)]
                        .map(|(axis, bits)| u64::from(point[axis]) >> (32 - bits))
                };
                let boxes: std::collections::HashSet<_> = points.chunks(2).map(box_of).collect();
                assert_eq!(boxes.len(), 1024);
            }
        }
    }
}

/// Independent points would have an error of 0.01 here.
#[test]
fn scrambles_give_small_unbiased_errors() {
    let sobol = Sobol::new(4).unwrap();
    let errors = Array1::from_iter((0..50).map(|seed| {
        let normals = draw(&cpu(), Gaussian::<f64>::default(), &mut sobol.scrambled(seed), 4 << 12);
        let values = normals.chunks(4).map(|z| (z.iter().sum::<f64>() / 4.0).exp());
        values.sum::<f64>() / 4096.0 - 0.125f64.exp()
    }));
    let spread = errors.std(1.0);
    assert!(
        (1e-5..1e-3).contains(&spread)
            && errors.mean().unwrap().abs() < 4.0 * spread / 50f64.sqrt(),
        "{errors}"
    );
}

#[test]
fn own_numbers_and_polynomials_are_used() {
    let halves: [u32; 32] = std::array::from_fn(|bit| 1 << (31 - bit));
    let mut reversed = halves;
    reversed.reverse();
    let mut engine = Sobol::with_direction_numbers(&[halves, reversed]).unwrap();
    assert_eq!(draw(&cpu(), Bits, &mut engine, 4), [1 << 31, 1, 3 << 30, 3]);
    assert_eq!(Niederreiter::with_polynomials(&[0b10, 0b11, 0b111, 0b1011]), Niederreiter::new(4));
    let mut longest = Niederreiter::with_polynomials(&[1 << 31 | 0b1001]).unwrap();
    assert!(draw(&cpu(), Bits, &mut longest, 100).iter().all(|&word| word != 0));
}

#[test]
fn what_a_sequence_cannot_give_is_refused() {
    let mut engine = Sobol::new(2).unwrap();
    assert_refused(
        try_draw(&cpu(), Gamma::<f32>::default(), &mut engine, 4),
        ("generate", "engine"),
        "quasi-random",
    );
    assert_refused(
        try_draw::<u64>(&cpu(), UniformBits, &mut engine, 4),
        ("generate", "engine"),
        "quasi-random",
    );
    assert_eq!(engine, Sobol::new(2).unwrap());
    engine.skip_ahead((2 << 32) - 5);
    assert_refused(
        try_draw(&cpu(), Bits, &mut engine, 4),
        ("generate", "output"),
        "ends after 3 more",
    );
    engine.skip_ahead(u128::MAX);
    assert_refused(
        try_draw(&cpu(), Bits, &mut engine, 1),
        ("generate", "output"),
        "ends after 0 more",
    );

    assert_refused(Sobol::new(0), ("Sobol::new", "dimensions"), "1 to 21201");
    assert_refused(
        Niederreiter::new(usize::MAX),
        ("Niederreiter::new", "dimensions"),
        "1 to 21201",
    );
    assert_refused(
        Sobol::with_direction_numbers(&[[1; 32]]),
        ("Sobol::with_direction_numbers", "numbers"),
        "dependent",
    );
    for polynomials in [&[0b101][..], &[1], &[0b111, 0b111]] {
        let names = ("Niederreiter::with_polynomials", "polynomials");
        assert_refused(Niederreiter::with_polynomials(polynomials), names, "reducible or repeated");
    }
}
