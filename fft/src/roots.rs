//! Roots of unity, worked in double-double and rounded once.

use num_complex::Complex;
use twofloat::{TwoFloat, consts::TAU};

/// The roots exp(−2πi·k/order), each as the product of two out of about 2√order.
pub(crate) struct Roots {
    order: usize,
    low: Vec<Complex<TwoFloat>>,
    high: Vec<Complex<TwoFloat>>,
}

/// How many bits of an exponent the first of two such tables takes.
pub(crate) fn low_bits(order: usize) -> u32 {
    order.next_power_of_two().ilog2().div_ceil(2)
}

impl Roots {
    pub fn new(order: usize) -> Self {
        let root = |k: usize| {
            let (sine, cosine) = (TAU * TwoFloat::new_div(k as f64, order as f64)).sin_cos();
            Complex::new(cosine, -sine)
        };
        let split = 1 << low_bits(order);
        let (low, high) = ((0..split).map(root), (0..order).step_by(split).map(root));
        Self { order, low: low.collect(), high: high.collect() }
    }

    /// Exact on the axes.
    pub fn get(&self, exponent: usize) -> Complex<f64> {
        let exponent = exponent % self.order;
        if (4 * exponent).is_multiple_of(self.order) {
            let (re, im) =
                [(1.0, 0.0), (0.0, -1.0), (-1.0, 0.0), (0.0, 1.0)][4 * exponent / self.order];
            return Complex::new(re, im);
        }
        let root = self.low[exponent % self.low.len()] * self.high[exponent / self.low.len()];
        Complex::new(root.re.hi(), root.im.hi())
    }
}

#[test]
fn roots_are_rounded_correctly() {
    use std::f64::consts::FRAC_1_SQRT_2;
    let (order, half_root_three) = (24 * 100_003, 0.75f64.sqrt());
    let roots = Roots::new(order);
    for (twenty_fourths, re, im) in [
        (0, 1.0, 0.0),
        (2, half_root_three, -0.5),
        (6, 0.0, -1.0),
        (9, -FRAC_1_SQRT_2, -FRAC_1_SQRT_2),
        (16, -0.5, half_root_three),
        (21, FRAC_1_SQRT_2, FRAC_1_SQRT_2),
    ] {
        assert_eq!(roots.get(twenty_fourths * order / 24), Complex::new(re, im));
    }
}
