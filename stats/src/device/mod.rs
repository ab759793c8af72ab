//! Chooses and launches the kernels. Those of moments are `vm`'s reductions.

mod covariance;
mod histogram;
mod quantile;

pub(crate) use covariance::Products;
pub(crate) use histogram::histogram;
pub(crate) use quantile::quantiles;
