//! A triangular factor of a covariance matrix, which may be singular or spoilt by rounding.

use crate::elementary::Sample;
use ndarray::Array2;

/// Cholesky's factor of the lower triangle, with a column of zeros for a variable that the earlier
/// ones decide, or else the row at which it fails. It keeps to one order of operations, since
/// streams depend on its bits.
fn cholesky(covariance: &Array2<f64>, epsilon: f64) -> Result<Array2<f64>, usize> {
    let size = covariance.nrows();
    let (mut factor, noise) = (Array2::<f64>::zeros((size, size)), 4.0 * size as f64 * epsilon);
    for i in 0..size {
        for j in 0..=i {
            let scale = scale_at(covariance, i, j);
            let known = factor.row(i).into_iter().zip(factor.row(j)).take(j).map(|(a, b)| a * b);
            let rest = covariance[[i, j]] - known.sum::<f64>();
            factor[[i, j]] = match i == j {
                true if rest > epsilon * scale => rest.sqrt(),
                true if rest >= -noise.sqrt() * scale => 0.0,
                false if factor[[j, j]] > 0.0 => rest / factor[[j, j]],
                false if rest.abs() <= noise.sqrt() * scale => 0.0,
                _ => return Err(i),
            };
        }
    }
    Ok(factor)
}

/// The largest that a covariance at this place can be.
fn scale_at(covariance: &Array2<f64>, i: usize, j: usize) -> f64 {
    covariance[[i, i]].abs().sqrt() * covariance[[j, j]].abs().sqrt()
}

/// Cholesky's factor after `jitter` has been added to each variance, with no allowance for rounding.
fn with_jitter(
    covariance: &Array2<f64>,
    jitter: impl Fn(f64) -> f64,
) -> Result<Array2<f64>, usize> {
    let mut raised = covariance.clone();
    raised.diag_mut().mapv_inplace(|variance| variance + jitter(variance));
    cholesky(&raised, 0.0)
}

/// L with L Lᵀ = `covariance`, whose entries were rounded to `T`. Where rounding has left that
/// slightly indefinite, the variances get the least jitter that mends it.
pub(super) fn lower_factor<T: Sample>(covariance: &Array2<f64>) -> Result<Array2<f64>, String> {
    let epsilon = T::epsilon().widen();
    // SciPy takes an eigenvalue for zero within so many decades of epsilon.
    let decades = if T::WIDTH == 32 { 3 } else { 6 };
    let shares =
        || std::iter::successors(Some(epsilon), |share| Some(10.0 * share)).take(decades + 1);
    let largest = covariance.diag().fold(0.0, |largest: f64, &variance| largest.max(variance));
    let tolerance = shares().fold(0.0, f64::max) * largest;

    let noise = 4.0 * covariance.nrows() as f64 * epsilon;
    for ((i, j), entry) in covariance.indexed_iter().filter(|((i, j), _)| j < i) {
        if (entry - covariance[[j, i]]).abs() > tolerance.max(noise * scale_at(covariance, i, j)) {
            return Err(format!("it is not symmetric at [{i}, {j}]"));
        }
    }
    cholesky(covariance, epsilon).or_else(|_| {
        let coarsest = with_jitter(covariance, |_| tolerance)
            .map_err(|row| format!("it is not positive semidefinite, as row {row} shows"))?;
        // Relative jitter comes first, since it keeps the digits of small variances.
        let relative = shares().map(|share| with_jitter(covariance, |variance| share * variance));
        let absolute = shares().map(|share| with_jitter(covariance, |_| share * largest));
        Ok(relative.chain(absolute).find_map(Result::ok).unwrap_or(coarsest))
    })
}
