//! Writes forward transforms of a few points as straight-line code.

use crate::factors::prime_factors;
use crate::roots::Roots;
use std::fmt::Write;

/// The body of a function, in which each value has a name.
#[derive(Default)]
struct Body {
    text: String,
    values: usize,
}

fn literal(x: f64) -> String {
    format!("REAL({x:e})")
}

impl Body {
    fn define(&mut self, expression: String) -> String {
        self.values += 1;
        _ = writeln!(self.text, "    cplx t{} = {expression};", self.values);
        format!("t{}", self.values)
    }

    fn sum_and_difference(&mut self, a: &str, b: &str) -> [String; 2] {
        ["add", "sub"].map(|operation| self.define(format!("cplx_{operation}({a}, {b})")))
    }

    /// `z` times exp(−2πi·k/n).
    fn rotated(&mut self, z: String, k: usize, n: usize) -> String {
        if (4 * k).is_multiple_of(n) {
            return (0..4 * k / n).fold(z, |z, _| self.define(format!("times_minus_i({z})")));
        }
        let root = Roots::new(n).get(k);
        self.define(format!("cplx_mul({z}, make_cplx({}, {}))", literal(root.re), literal(root.im)))
    }

    /// Points j and p − j go in as their sum and difference, which halves the products.
    fn odd_prime(&mut self, x: &[String]) -> Vec<String> {
        let (p, roots) = (x.len(), Roots::new(x.len()));
        let halves: Vec<_> =
            (1..=p / 2).map(|j| self.sum_and_difference(&x[j], &x[p - j])).collect();
        let total =
            halves.iter().fold(x[0].clone(), |total, [sum, _]| format!("cplx_add({sum}, {total})"));
        let mut bins = vec![self.define(total); p];
        for k in 1..=p / 2 {
            let (mut even, mut odd) = (x[0].clone(), None);
            for (j, [sum, difference]) in (1..).zip(&halves) {
                let root = roots.get(j * k);
                let (cosine, sine) = (literal(root.re), literal(-root.im));
                even = format!("scaled_add({sum}, {cosine}, {even})");
                odd = Some(match odd {
                    None => format!("cplx_scale({difference}, {sine})"),
                    Some(odd) => format!("scaled_add({difference}, {sine}, {odd})"),
                });
            }
            let even = self.define(even);
            let odd = self.define(format!("times_minus_i({})", odd.unwrap_or_default()));
            [bins[k], bins[p - k]] = self.sum_and_difference(&even, &odd);
        }
        bins
    }

    /// As `rows` by `columns`. Coprime factors need no twiddles between them (Good and Thomas).
    fn composite(&mut self, x: &[String], rows: usize, are_coprime: bool) -> Vec<String> {
        let (n, columns) = (x.len(), x.len() / rows);
        let column_step = if are_coprime { rows } else { 1 };
        let down: Vec<_> = (0..columns)
            .map(|c| (0..rows).map(|r| x[(r * columns + c * column_step) % n].clone()).collect())
            .map(|column: Vec<_>| self.transform(&column))
            .collect();
        let across: Vec<_> = (0..rows)
            .map(|r| {
                let twiddled = |c: usize| {
                    self.rotated(down[c][r].clone(), if are_coprime { 0 } else { r * c }, n)
                };
                let row: Vec<_> = (0..columns).map(twiddled).collect();
                self.transform(&row)
            })
            .collect();
        (0..n)
            .map(|k| across[k % rows][if are_coprime { k % columns } else { k / rows }].clone())
            .collect()
    }

    fn transform(&mut self, x: &[String]) -> Vec<String> {
        match prime_factors(x.len())[..] {
            [] => x.to_vec(),
            [2] => self.sum_and_difference(&x[0], &x[1]).into(),
            [_] => self.odd_prime(x),
            ref factors @ [least, ..] => {
                let power = factors.iter().filter(|&&factor| factor == least).count();
                let are_coprime = power < factors.len();
                self.composite(
                    x,
                    least.pow(if are_coprime { power } else { power / 2 } as u32),
                    are_coprime,
                )
            }
        }
    }
}

/// Defines `butterfly(v, radix)` for each of `radices`: in place, and in natural order.
pub(super) fn source(radices: &[usize]) -> String {
    let (mut functions, mut cases) = (String::new(), String::new());
    for radix in radices {
        let mut body = Body::default();
        let points: Vec<_> = (0..*radix).map(|j| body.define(format!("v[{j}]"))).collect();
        for (k, bin) in body.transform(&points).iter().enumerate() {
            _ = writeln!(body.text, "    v[{k}] = {bin};");
        }
        _ = writeln!(functions, "FUNCTION void butterfly_{radix}(cplx* v) {{\n{}}}", body.text);
        _ = writeln!(cases, "    if (radix == {radix}) butterfly_{radix}(v);");
    }
    format!("{functions}FUNCTION void butterfly(cplx* v, int radix) {{\n{cases}}}\n")
}
