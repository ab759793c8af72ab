//! Band systems that are long enough for a device to solve in pieces.

use super::trial::*;
use omnimath::Scalar;
use omnimath::blas::{Band, Diag, Uplo};
use omnimath::num_complex::Complex64;
use omnimath::prelude::*;

// Shapes are the order, and the diagonals beside the main one.
properties! {
    residuals_are_small: [[4300, 3, 0], [40_000, 70, 0], [9000, 1, 0]], [300_000, 20, 0];
}
device_tests!(a_running_sum_is_exact, what_fades_slowly_is_kept, an_infinity_spoils_all_later_rows);

/// The diagonals beside the main one grow until a row feels those of thousands of rows before it.
fn residuals_are_small<T: Scalar>(t: &mut Trial, [n, width, _]: [usize; 3]) {
    for memory in [0.0, 0.8, 0.999] {
        let (uplo, diag) = (t.uplo(), t.diag());
        let main = if uplo == Uplo::Lower { width } else { 0 };
        let mut rows = t.values::<T, 2>([n, width + 1]);
        rows.mapv_inplace(|a| {
            rounded::<T>((a * (1.0 - memory) / 2.0 - memory) / width.max(1) as f64)
        });
        rows.column_mut(main).fill(if diag == Diag::Unit { UNREAD } else { Complex64::ONE });
        let b = t.values::<T, 1>([n]);
        let (a, mut x) = (t.place::<T, 2>(&rows), t.place_output::<T, 1>(&b));
        let band = Band::triangle(Order::RowMajor, uplo, a.view().unwrap());
        blas::tbsv(t.q, diag, band, x.view_mut()).unwrap();

        let x = x.contents().mapv(T::to_c64);
        rows.column_mut(main).fill(Complex64::ONE);
        for (i, row) in rows.outer_iter().enumerate() {
            let terms = row
                .indexed_iter()
                .filter_map(|(k, a)| Some(a * x.get((i + k).checked_sub(main)?)?));
            let (sum, size) =
                terms.fold((-b[i], 0.0), |(sum, size), term| (sum + term, size + term.norm()));
            let bound = (width + 8) as f64 * epsilon::<T>() * size;
            assert!(sum.norm() <= bound, "row {i} at {memory}: {sum} is over {bound}");
        }
    }
}

/// xᵢ = bᵢ + factor xᵢ₋₁.
fn filtered(q: &Queue, factor: f32, mut b: Vec<f32>) -> Vec<f32> {
    let rows = Array2::from_elem((b.len(), 2), -factor);
    blas::tbsv(q, Diag::Unit, Band::triangle(Order::RowMajor, Uplo::Lower, &rows), &mut b).unwrap();
    b
}

fn a_running_sum_is_exact(q: &Queue) {
    let sums = filtered(q, 1.0, vec![1.0; 5000]);
    assert!(sums.iter().zip(1..).all(|(&sum, count)| sum == count as f32));
}

fn what_fades_slowly_is_kept(q: &Queue) {
    // By row 1024 the impulse has faded to 10⁻¹⁸, but there is nothing else.
    let mut b = vec![0.0; 5000];
    b[0] = 1.0;
    let response = filtered(q, 0.96, b);
    assert!(response[..2000].windows(2).all(|pair| pair[1] == 0.96 * pair[0]));
}

fn an_infinity_spoils_all_later_rows(q: &Queue) {
    let mut b = vec![1.0; 5000];
    b[2100] = f32::INFINITY;
    let x = filtered(q, 0.5, b);
    assert!(x[30..2100].iter().all(|&x| x == 2.0) && x[2100..].iter().all(|&x| x == f32::INFINITY));
}
