//! The CPU reference.

mod histogram;
mod moments;
mod quantile;

pub(crate) use histogram::histogram;
pub(crate) use moments::{FIELDS, Moments};
pub(crate) use quantile::quantiles;
