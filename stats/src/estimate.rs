//! What a summary can hold.

use omnimath_backends::Result;
use omnimath_backends::routine::Call;

/// An estimate for each variable. Below, W = Σw, M is the mean Σwx / W or the given one, and
/// Cₖ = Σw(x − M)ᵏ / W.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Estimate {
    /// Σwx / W, even where a mean is given.
    Mean,
    /// Σwxᵏ, for k from 1 to 4.
    RawSum(usize),
    /// Σwxᵏ / W, for k from 1 to 4.
    RawMoment(usize),
    /// W Cₖ, for k from 2 to 4.
    CentralSum(usize),
    /// Cₖ, for k from 2 to 4.
    CentralMoment(usize),
    /// W C₂ / (W − ddof Σw² / W). Without weights the divisor is n − ddof.
    Variance {
        /// 1 gives the unbiased estimate, and 0 gives C₂.
        ddof: usize,
    },
    /// The root of that.
    StandardDeviation {
        /// As for the variance.
        ddof: usize,
    },
    /// √C₂ / M.
    Variation,
    /// C₃ / C₂^1.5.
    Skewness,
    /// C₄ / C₂² − 3.
    Kurtosis,
    /// The least observation, whatever its weight.
    Min,
    /// The greatest.
    Max,
}

/// As moments.h numbers them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    RawSum,
    RawMoment,
    CentralSum,
    CentralMoment,
    Variance,
    Deviation,
    Variation,
    Skewness,
    Kurtosis,
    Least,
    Greatest,
    /// What rounding the mean leaves over.
    MeanRest,
    /// A field of the partial.
    Field,
}

/// A kind of result, and its order, `ddof` or field.
#[derive(Clone, Copy)]
pub(crate) struct Code(pub Kind, pub usize);

impl Code {
    /// No line is this long, so a larger `ddof` means the same.
    const MOST: u64 = 1 << 55;

    pub fn bits(self) -> u64 {
        (self.1 as u64).min(Self::MOST) << 8 | self.0 as u64
    }

    /// The highest moment that it needs.
    pub fn order(self) -> usize {
        match self.0 {
            Kind::RawSum | Kind::RawMoment | Kind::CentralSum | Kind::CentralMoment => self.1,
            Kind::Least | Kind::Greatest | Kind::MeanRest => 1,
            Kind::Variance | Kind::Deviation | Kind::Variation => 2,
            Kind::Skewness => 3,
            Kind::Kurtosis => 4,
            // The fifth field is the second moment.
            Kind::Field => self.1.saturating_sub(2).clamp(1, 4),
        }
    }
}

impl Estimate {
    /// Its code, or why it has none.
    pub(crate) fn try_code(self) -> Result<Code, String> {
        let ordered = |kind, order, lowest| match (lowest..=4).contains(&order) {
            true => Ok(Code(kind, order)),
            false => Err(format!("the order of {self:?} is not within {lowest} to 4")),
        };
        Ok(match self {
            Self::RawSum(order) => ordered(Kind::RawSum, order, 1)?,
            Self::RawMoment(order) => ordered(Kind::RawMoment, order, 1)?,
            Self::CentralSum(order) => ordered(Kind::CentralSum, order, 2)?,
            Self::CentralMoment(order) => ordered(Kind::CentralMoment, order, 2)?,
            Self::Mean => Code(Kind::RawMoment, 1),
            Self::Variance { ddof } => Code(Kind::Variance, ddof),
            Self::StandardDeviation { ddof } => Code(Kind::Deviation, ddof),
            Self::Variation => Code(Kind::Variation, 0),
            Self::Skewness => Code(Kind::Skewness, 0),
            Self::Kurtosis => Code(Kind::Kurtosis, 0),
            Self::Min => Code(Kind::Least, 0),
            Self::Max => Code(Kind::Greatest, 0),
        })
    }

    pub(crate) fn code(self, call: Call, argument: &'static str) -> Result<Code> {
        self.try_code().map_err(|reason| call.invalid(argument, reason))
    }
}
