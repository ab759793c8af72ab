//! The construction of rotations.

use num_complex::Complex64;
use omnimath_backends::{Real, Scalar};

/// The new a and b, the cosine and the sine.
pub(crate) fn rotg<T: Scalar>(a: T, b: T) -> (T, T, f64, T) {
    if b.is_zero() {
        return (a, b, 1.0, T::zero());
    }
    let largest = |z: Complex64| z.re.abs().max(z.im.abs());
    let (x, y) = (a.to_c64(), b.to_c64());
    let scale = largest(x).max(largest(y));
    let (norm, a_is_larger) =
        (x.unscale(scale).norm().hypot(y.unscale(scale).norm()), x.re.abs() > y.re.abs());
    // The direction of r is that of a for complex numbers, and that of the larger for reals.
    let leader = if T::FORMAT.is_complex() || a_is_larger { x } else { y };
    let direction =
        if largest(leader) == 0.0 { Complex64::ONE } else { leader.unscale(largest(leader)) };
    let direction = direction.unscale(direction.norm());
    let (cosine, sine) = (
        (direction.conj() * x.unscale(scale)).re / norm,
        direction * y.unscale(scale).conj() / norm,
    );
    let code = match () {
        () if T::FORMAT.is_complex() => y,
        () if a_is_larger => sine,
        () if T::from_c64(cosine.into()).is_zero() => Complex64::ONE,
        () => cosine.recip().into(),
    };
    (T::from_c64(direction * norm * scale), T::from_c64(code), cosine, T::from_c64(sine))
}

/// The rows of the H that a list of flag, h11, h21, h12 and h22 stands for, unless it is the identity.
pub(crate) fn modified_rotation<T: Real>(
    [flag, h11, h21, h12, h22]: [T; 5],
) -> Option<[[T; 2]; 2]> {
    let one = T::one();
    match flag.widen() {
        -2.0 => None,
        0.0 => Some([[one, h12], [h21, one]]),
        0.0.. => Some([[h11, one], [-one, h22]]),
        _ => Some([[h11, h12], [h21, h22]]),
    }
}

/// Updates d1, d2 and x1, and writes the entries of the list that its flag does not imply.
pub(crate) fn rotmg<T: Real>([d1, d2, x1]: [&mut T; 3], y1: T, list: &mut [T; 5]) {
    let (zero, one, gamma) = (T::zero(), T::one(), T::narrow(4096.0));
    let (p1, p2) = (*d1 * *x1, *d2 * y1);
    if *d1 >= zero && p2 == zero {
        list[0] = -(one + one);
        return;
    }
    let (q1, q2, mut flag) = (p1 * *x1, p2 * y1, -one);
    let (mut rows, mut alpha_beta, mut x) = ([[zero; 2]; 2], [zero; 2], zero);
    if *d1 >= zero && q1.abs() > q2.abs() {
        let (h12, h21) = (p2 / p1, -y1 / *x1);
        let u = one - h12 * h21;
        if u > zero {
            (flag, rows, alpha_beta, x) =
                (zero, [[one, h12], [h21, one]], [*d1 / u, *d2 / u], *x1 * u);
        }
    } else if !(*d1 < zero || q2 < zero) {
        let (h11, h22) = (p1 / p2, *x1 / y1);
        let u = one + h11 * h22;
        (flag, rows, alpha_beta, x) = (one, [[h11, one], [-one, h22]], [*d2 / u, *d1 / u], y1 * u);
    }
    for (row, weight) in alpha_beta.iter_mut().enumerate() {
        while !weight.is_zero()
            && weight.is_finite()
            && (weight.abs() <= gamma.powi(-2) || weight.abs() >= gamma.powi(2))
        {
            let step = if weight.abs() < one { gamma.recip() } else { gamma };
            (flag, *weight, rows[row]) =
                (-one, *weight / (step * step), rows[row].map(|h| h * step));
            x *= if row == 0 { step } else { one };
        }
    }
    (*d1, *d2, *x1, list[0]) = (alpha_beta[0], alpha_beta[1], x, flag);
    if flag != zero {
        (list[1], list[4]) = (rows[0][0], rows[1][1]);
    }
    if flag != one {
        (list[2], list[3]) = (rows[1][0], rows[0][1]);
    }
}
