//! The host's side of kernels/device/rng/distributions/gamma.h.

use crate::draws::{Purpose, Substream};
use crate::elementary::*;

/// The `gamma_shape` of the kernels.
#[derive(Clone, Copy)]
pub(super) struct Shape<T> {
    d: T,
    c: T,
    pub boost: T,
}

impl<T: Sample> Shape<T> {
    pub fn fields(alpha: T) -> [T; 3] {
        let alpha = alpha.widen();
        let (raised, boost) = if alpha < 1.0 { (alpha + 1.0, alpha.recip()) } else { (alpha, 0.0) };
        let d = T::narrow(raised - 1.0 / 3.0);
        [d, T::narrow((9.0 * d.widen()).sqrt().recip()), T::narrow(boost)]
    }

    #[inline(always)]
    pub fn of([d, c, boost]: [T; 3]) -> Self {
        Self { d, c, boost }
    }

    /// The variate before its boost, or NaN unless a bound shows that the attempt succeeds.
    #[inline(always)]
    pub fn squeezed(self, normal: T, level: T::Word) -> T {
        let (y, one) = (self.c * normal, T::one());
        let root = one + y;
        let needed = (T::narrow(0.75) * self.d * (y * y)).mul_add(y * y, T::narrow(0.001));
        let room = (one - unit_of::<T>(level)) * if root < one { root } else { one };
        if room >= needed { self.d * (root * root * root) } else { T::nan() }
    }

    /// The variate before its boost. The first attempt takes the two given fractions.
    #[inline(always)]
    pub fn raised(
        self,
        [mut normal, mut level]: [T::Word; 2],
        own: Substream,
        purpose: Purpose,
    ) -> T {
        for attempt in 1.. {
            let y = self.c * normal_quantile(normal);
            let (root, cubic) = (T::one() + y, y.mul_add(T::narrow(-1.0 / 3.0), T::narrow(0.5)));
            let excess = (y * y).mul_add(cubic, log_remainder(y));
            if root > T::zero() && log(unit_of::<T>(level)) <= T::narrow(3.0) * self.d * excess {
                return self.d * (root * root * root);
            }
            [normal, level] = own.fractions(purpose, attempt).map(T::leading);
        }
        unreachable!("most attempts succeed")
    }

    /// Minus the logarithm of the boost's factor.
    #[inline(always)]
    pub fn decay(self, fraction: u64) -> T {
        standard_exponential::<T>(T::leading(fraction)) * self.boost
    }

    #[inline(always)]
    pub fn boosted(raised: T, decay: T) -> T {
        flushed(raised * exp(-decay))
    }
}
