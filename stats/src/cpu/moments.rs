//! The host's side of kernels/device/stats/moments.h, in `f64`.

use crate::estimate::{Code, Kind};
use libm::scalbn;
use omnimath_backends::Real;
use std::hint::black_box;
use twofloat::TwoFloat;

/// Scaled observations stay below twice 2 to this.
const HEADROOM: i32 = 16;
/// Independent running sums, which the compiler turns into vector instructions.
const LANES: usize = 8;
/// Terms that each of them takes before it is set aside, which bounds their rounding errors.
const RUN: usize = 16;
/// The fields that a [`Kind::Field`] can ask for.
pub(crate) const FIELDS: usize = 9;

/// Of observations that are divided by 2 to the `shift`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moments {
    pub weight: f64,
    shift: i32,
    /// The mean, in two terms.
    mean: [f64; 2],
    /// Of orders 2 to 4, per unit of weight.
    central: [f64; 3],
    /// The sum of the squared shares of the weight.
    concentration: f64,
    /// One less that. It keeps its digits where one weight outweighs all the others.
    diversity: f64,
    /// Not scaled.
    given: Option<f64>,
    extremes: [f64; 2],
}

/// Sums `N` terms of each observation and its weight.
#[inline(always)]
fn sums<T: Real, const N: usize>(
    x: &[T],
    weights: &[T],
    terms: impl Fn(f64, f64) -> [f64; N],
) -> [f64; N] {
    let (mut totals, (xs, x_rest), (ws, w_rest)) =
        ([[0.0; LANES]; N], x.as_chunks::<LANES>(), weights.as_chunks::<LANES>());
    let mut rest = [0.0; N];
    for (x, w) in x_rest.iter().zip(w_rest) {
        rest.iter_mut().zip(terms(x.widen(), w.widen())).for_each(|(total, term)| *total += term);
    }
    if xs.is_empty() {
        return rest;
    }
    for (xs, ws) in xs.chunks(RUN).zip(ws.chunks(RUN)) {
        let mut running = [[0.0; LANES]; N];
        for (x, w) in xs.iter().zip(ws) {
            for lane in 0..LANES {
                let terms = terms(x[lane].widen(), w[lane].widen());
                (0..N).for_each(|k| running[k][lane] += terms[k]);
            }
        }
        // Unless the lanes are stored side by side, the compiler may keep them apart all along.
        let running = black_box(running);
        let pairs = totals.as_flattened_mut().iter_mut().zip(running.as_flattened());
        pairs.for_each(|(total, sum)| *total += sum);
    }
    for (rest, [a, b, c, d, e, f, g, h]) in rest.iter_mut().zip(totals) {
        *rest += ((a + e) + (c + g)) + ((b + f) + (d + h));
    }
    rest
}

/// The least and the greatest of what `value` makes of each observation and its weight, passing over NaNs.
#[inline(always)]
fn range_of<T: Real>(x: &[T], weights: &[T], value: impl Fn(T, T) -> T) -> [f64; 2] {
    let lesser = |least: T, x: T| if x < least { x } else { least };
    let greater = |greatest: T, x: T| if x > greatest { x } else { greatest };
    let ((xs, x_rest), (ws, w_rest)) = (x.as_chunks::<LANES>(), weights.as_chunks::<LANES>());
    let mut range = [T::infinity(), T::neg_infinity()];
    if !xs.is_empty() {
        let [mut least, mut greatest] = range.map(|end| [end; LANES]);
        for (x, w) in xs.iter().zip(ws) {
            for lane in 0..LANES {
                let x = value(x[lane], w[lane]);
                (least[lane], greatest[lane]) =
                    (lesser(least[lane], x), greater(greatest[lane], x));
            }
        }
        let [least, greatest] = black_box([least, greatest]);
        range = [
            least.into_iter().fold(range[0], lesser),
            greatest.into_iter().fold(range[1], greater),
        ];
    }
    for x in x_rest.iter().zip(w_rest).map(|(&x, &w)| value(x, w)) {
        range = [lesser(range[0], x), greater(range[1], x)];
    }
    range.map(T::widen)
}

/// One less the sum of the squared shares of the weight, as twice the sum of the products of each two.
fn diversity_of<T: Real>(weights: &[T], total: f64) -> f64 {
    let (mut earlier, mut products) = (TwoFloat::from(0.0), TwoFloat::from(0.0));
    for share in weights.iter().map(|weight| weight.widen() / total) {
        products += earlier.hi() * share;
        earlier += share;
    }
    2.0 * products.hi()
}

impl Moments {
    /// Without `WEIGHTED`, the weights are only there to be as long.
    #[inline(always)]
    pub fn of<T: Real, const WEIGHTED: bool>(x: &[T], weights: &[T], given: Option<f64>) -> Self {
        let (mut extremes, count) = (range_of(x, weights, |x, _| x), x.len() as f64);
        let [least, greatest] = if WEIGHTED {
            range_of(x, weights, |x, w| if w == T::zero() { T::nan() } else { x })
        } else {
            extremes
        };
        let size = if least <= greatest { least.abs().max(greatest.abs()) } else { 0.0 }
            .max(given.map_or(0.0, f64::abs));
        let lowest = libm::ilogb(T::min_positive_value().widen()) + HEADROOM;
        let shift = libm::ilogb(size.min(T::max_value().widen())).max(lowest) - HEADROOM;
        let shrink = scalbn(1.0, -shift);
        let [weight] = if WEIGHTED {
            sums(x, weights, |_, w| [if w < 0.0 { f64::NAN } else { w }])
        } else {
            [count]
        };
        // With no weight at all, the shares must still be zeros. Branches would stop vectorisation.
        let divisor = if weight == 0.0 { 1.0 } else { weight };
        let terms = |x: f64, w: f64| {
            let is_left_out = WEIGHTED & (w == 0.0) & !x.is_nan();
            (if is_left_out { 0.0 } else { x } * shrink, if WEIGHTED { w / divisor } else { 1.0 })
        };
        let share = if WEIGHTED { 1.0 } else { count.recip() };
        let [rough] = sums(x, weights, |x, w| [terms(x, w).0 * terms(x, w).1]);
        // Equal observations have exactly their own mean.
        let mut high =
            if least == greatest && !rough.is_nan() { least * shrink } else { rough * share };
        let mut about_high = [0.0; 5];
        for is_repeat in [false, true] {
            about_high = sums(
                x,
                weights,
                #[inline(always)]
                |x, w| {
                    let (deviation, share) = (terms(x, w).0 - high, terms(x, w).1);
                    let (term, square) = (deviation * share, deviation * deviation);
                    [
                        term,
                        term * deviation,
                        term * square,
                        term * deviation * square,
                        if WEIGHTED { share * share } else { 0.0 },
                    ]
                },
            )
            .map(|sum| sum * share);
            // The spread may be smaller than the rough mean's own error.
            let [low, second, ..] = about_high;
            let is_off_centre = 4.0 * low * low > second;
            if is_repeat || !is_off_centre {
                break;
            }
            high += low;
        }
        let [low, second, third, fourth, concentration] = about_high;
        let concentration = if WEIGHTED { concentration } else { share };
        let is_dominated = WEIGHTED && concentration > 0.5;
        let diversity =
            if is_dominated { diversity_of(weights, divisor) } else { 1.0 - concentration };
        if high.is_nan() && x.iter().any(|x| x.is_nan()) {
            extremes = [f64::NAN; 2];
        }
        let square = low * low;
        let central = [
            second - square,
            third + low * (2.0 * square - 3.0 * second),
            fourth + low * (low * (6.0 * second - 3.0 * square) - 4.0 * third),
        ];
        Self {
            weight,
            shift,
            mean: [high, low],
            central,
            concentration,
            diversity,
            given,
            extremes,
        }
    }

    /// From the [`FIELDS`] and the extremes.
    pub fn from_fields(fields: [f64; FIELDS + 2]) -> Self {
        let [weight, shift, high, low, second, third, fourth, rest @ ..] = fields;
        let [concentration, diversity, least, greatest] = rest;
        Self {
            weight,
            shift: shift as i32,
            mean: [high, low],
            central: [second, third, fourth],
            concentration,
            diversity,
            given: None,
            extremes: [least, greatest],
        }
    }

    /// The reverse of [`from_fields`](Self::from_fields), with nothing rounded.
    pub fn fields(&self) -> [f64; FIELDS + 2] {
        let Self { weight, mean: [high, low], concentration, diversity, .. } = *self;
        let ([second, third, fourth], [least, greatest]) = (self.central, self.extremes);
        let shift = self.shift.into();
        [weight, shift, high, low, second, third, fourth, concentration, diversity, least, greatest]
    }

    /// The same for observations that each weigh one.
    pub fn counted(self, count: usize) -> Self {
        let concentration = (count as f64).recip();
        Self { weight: count as f64, concentration, diversity: 1.0 - concentration, ..self }
    }

    fn shifted(mut self, shift: i32) -> Self {
        let change = std::mem::replace(&mut self.shift, shift) - shift;
        if change != 0 {
            self.mean = self.mean.map(|term| scalbn(term, change));
            (2..)
                .zip(&mut self.central)
                .for_each(|(order, moment)| *moment = scalbn(*moment, order * change));
        }
        self
    }

    /// The moments of orders 2 to 4 about a point that lies `gap` below the mean.
    fn about(&self, gap: f64) -> [f64; 3] {
        let ([second, third, fourth], square) = (self.central, gap * gap);
        [
            second + square,
            third + gap * (3.0 * second + square),
            fourth + gap * (4.0 * third + gap * (6.0 * second + square)),
        ]
    }

    pub fn merged(self, other: Self) -> Self {
        let shift = self.shift.max(other.shift);
        let (heavy, light) =
            if self.weight >= other.weight { (self, other) } else { (other, self) };
        let (heavy, light, weight) =
            (heavy.shifted(shift), light.shifted(shift), self.weight + other.weight);
        let share = if weight == 0.0 { 0.0 } else { light.weight / weight };
        let gap = (light.mean[0] - heavy.mean[0]) + (light.mean[1] - heavy.mean[1]);
        let step = gap * share + heavy.mean[1];
        let high =
            if gap.is_finite() { heavy.mean[0] + step } else { heavy.mean[0] + light.mean[0] };
        let (of_heavy, of_light) = (heavy.about(-gap * share), light.about(gap * (1.0 - share)));
        let ([a, b], [c, d]) = (self.extremes, other.extremes);
        Self {
            weight,
            mean: [high, step - (high - heavy.mean[0])],
            central: [0, 1, 2].map(|k| of_heavy[k] + (of_light[k] - of_heavy[k]) * share),
            concentration: heavy.concentration * (1.0 - share).powi(2)
                + light.concentration * share * share,
            diversity: (heavy.diversity * (1.0 - share) + 2.0 * share) * (1.0 - share)
                + light.diversity * share * share,
            extremes: if a.is_nan() || c.is_nan() { [f64::NAN; 2] } else { [a.min(c), b.max(d)] },
            ..heavy
        }
    }

    /// `count` is the number of observations, if each weighs one.
    pub fn estimate<T: Real>(&self, Code(kind, number): Code, count: Option<usize>) -> f64 {
        let Self { weight, shift, mean: [high, low], .. } = *self;
        let mean = if high.is_finite() { high + low } else { high };
        let centre = self.given.map_or(mean, |given| scalbn(given, -shift));
        let central = self.about(if self.given.is_some() { (high - centre) + low } else { 0.0 });
        let second = if central[0] < 0.0 { 0.0 } else { central[0] };
        let (order, rounded) = (number as i32, T::narrow(mean).widen());
        let moment = |is_raw: bool| match number {
            1 => mean,
            _ if !is_raw => central[number - 2],
            _ if mean.is_finite() => self.about(mean)[number - 2],
            _ => mean.powi(order),
        };
        let freedom = match (count, number) {
            (Some(count), ddof) => count.saturating_sub(ddof) as f64 / count as f64,
            (None, 1) => self.diversity,
            (None, ddof) => 1.0 - ddof as f64 * self.concentration,
        };
        match kind {
            Kind::Field => {
                Self { mean: [rounded, (high - rounded) + low], ..*self }.fields()[number]
            }
            Kind::Least | Kind::Greatest if !weight.is_nan() => {
                self.extremes[usize::from(kind == Kind::Greatest)]
            }
            Kind::RawSum | Kind::CentralSum if weight == 0.0 && !mean.is_nan() => 0.0,
            _ if weight == 0.0 || !weight.is_finite() => f64::NAN,
            Kind::MeanRest => scalbn((high - rounded) + low, shift),
            Kind::RawMoment | Kind::CentralMoment => {
                scalbn(moment(kind == Kind::RawMoment), order * shift)
            }
            Kind::RawSum | Kind::CentralSum => {
                let (factor, power) = libm::frexp(weight);
                let is_plain = number == 1 && mean.is_finite();
                let sum = if is_plain {
                    high.mul_add(factor, low * factor)
                } else {
                    moment(kind == Kind::RawSum) * factor
                };
                scalbn(sum, order * shift + power)
            }
            Kind::Variation if centre != 0.0 => second.sqrt() / centre,
            Kind::Skewness if second != 0.0 => central[1] / second / second.sqrt(),
            Kind::Kurtosis if second != 0.0 => central[2] / second / second - 3.0,
            Kind::Variance if freedom > 0.0 => scalbn(second / freedom, 2 * shift),
            Kind::Deviation if freedom > 0.0 => scalbn((second / freedom).sqrt(), shift),
            _ => f64::NAN,
        }
    }
}
