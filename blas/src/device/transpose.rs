//! Moves a matrix to other strides in its own memory, through a bounded workspace.

use super::{DeviceBlas, DeviceCoefficient, Matrix, pieces};
use omnimath_backends::Result;
use omnimath_kernels::families::blas::Reshuffle;
use omnimath_kernels::signatures::blas::{
    ReshuffleParameters, ReshufflePass as Pass, Transposition,
};

fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl DeviceBlas<'_> {
    /// Gives `to` the elements of α `from`, or of its transpose. Both are column-major from one
    /// origin, with `step` between rows, and are not empty. No other element is written.
    pub(crate) fn rearrange(
        &self,
        alpha: DeviceCoefficient,
        from: Matrix,
        transposing: bool,
        step: isize,
        to: Matrix,
    ) -> Result<()> {
        let ([m, n], one) = (from.shape(), self.constant(1.0));
        let source = if transposing { from.t() } else { from };
        if source.geometry.strides == to.geometry.strides {
            return self.copy(alpha, source, to);
        }
        let pitch = |matrix: Matrix| (matrix.geometry.strides[1] / step as i64) as usize;
        let is_dense =
            |matrix: Matrix| matrix.shape()[1] == 1 || pitch(matrix) == matrix.shape()[0];
        // Between two padded shapes there may be no free room to go through.
        let is_stuck =
            transposing && m != n && pitch(from) != pitch(to) && !is_dense(from) && !is_dense(to);
        if m * n <= self.workspace() || is_stuck {
            let at_once = (self.workspace() / (m * n)).clamp(1, to.items());
            let scratch = self.scratch(m * n * at_once)?;
            return pieces(to.items(), at_once).try_for_each(|items| {
                let to = to.some_items(items.clone());
                let copy = to.dense_like(scratch.start(), true);
                self.copy(alpha, source.some_items(items), copy)?;
                self.copy(one, copy, to)
            });
        }
        for item in 0..to.items() {
            let [from, to] = [from, to].map(|matrix| matrix.some_items(item..item + 1));
            let stored = |shape: [usize; 2], pitch: usize| {
                Matrix::strided(to.origin, shape, [step, step * pitch as isize])
            };
            if !transposing {
                self.restride(alpha, from, to)?;
            } else if m == n || pitch(from) == pitch(to) && m.min(n) > 1 {
                let (side, turned) = (m.min(n), stored([n, m], pitch(from)));
                self.transpose_square(
                    alpha,
                    from.block(0..side, 0..side),
                    turned.block(0..side, 0..side),
                )?;
                let rest = if m > n { (0..n, side..m) } else { (side..n, 0..m) };
                self.copy(
                    alpha,
                    from.t().block(rest.0.clone(), rest.1.clone()),
                    turned.block(rest.0, rest.1),
                )?;
                self.restride_unless_there(turned, to)?;
            } else {
                self.restride(alpha, from, stored([m, n], m))?;
                self.transpose_dense(stored([m, n], m).t(), step)?;
                self.restride_unless_there(stored([n, m], n), to)?;
            }
        }
        Ok(())
    }

    fn restride_unless_there(&self, from: Matrix, to: Matrix) -> Result<()> {
        if from.geometry.strides == to.geometry.strides {
            Ok(())
        } else {
            self.restride(self.constant(1.0), from, to)
        }
    }

    /// Changes the distance between columns, in the order that overwrites only what has moved.
    fn restride(&self, alpha: DeviceCoefficient, from: Matrix, to: Matrix) -> Result<()> {
        if from.geometry.strides == to.geometry.strides {
            return self.copy(alpha, from, to);
        }
        let ([rows, columns], scratch) = (from.shape(), self.scratch(self.workspace())?);
        let mut panels: Vec<_> = pieces(columns, self.workspace() / rows)
            .flat_map(|columns| {
                pieces(rows, self.workspace()).map(move |rows| (rows, columns.clone()))
            })
            .collect();
        if to.geometry.strides[1].abs() > from.geometry.strides[1].abs() {
            panels.reverse();
        }
        panels.into_iter().try_for_each(|(rows, columns)| {
            let [from, to] = [from, to].map(|matrix| matrix.block(rows.clone(), columns.clone()));
            let copy = to.dense_like(scratch.start(), true);
            self.copy(alpha, from, copy)?;
            self.copy(self.constant(1.0), copy, to)
        })
    }

    /// Exchanges each strip below the diagonal with its image above. `to` is `from`, unconjugated.
    fn transpose_square(&self, alpha: DeviceCoefficient, from: Matrix, to: Matrix) -> Result<()> {
        let order = from.shape()[0];
        let width = (self.workspace() / order).clamp(1, order);
        let scratch = self.scratch(order * width)?;
        pieces(order, width).try_for_each(|strip| {
            let (across, beyond) = (to.block(strip.clone(), strip.start..order), strip.end..order);
            let copy = across.dense_like(scratch.start(), true);
            self.copy(alpha, from.t().block(strip.clone(), strip.start..order), copy)?;
            self.copy(
                alpha,
                from.t().block(beyond.clone(), strip.clone()),
                to.block(beyond, strip),
            )?;
            self.copy(self.constant(1.0), copy, across)
        })
    }

    /// Transposes a dense row-major matrix, whose elements lie `step` apart.
    fn transpose_dense(&self, matrix: Matrix, step: isize) -> Result<()> {
        let ([m, n], variant) =
            (matrix.shape(), Reshuffle {}.variant(self.types, self.group_size()));
        let (period, scratch) = (n / gcd(m, n), self.scratch(self.workspace().max(m).max(n))?);
        let passes = [Pass::RotateColumns, Pass::ShuffleRows, Pass::ShuffleColumns];
        for pass in passes.into_iter().skip(usize::from(period == n)).filter(|_| m.min(n) > 1) {
            let (height, width) = if pass == Pass::ShuffleRows {
                (self.workspace() / n, n)
            } else {
                (m, self.workspace() / m)
            };
            for (rows, columns) in pieces(m, height)
                .flat_map(|rows| pieces(n, width).map(move |columns| (rows.clone(), columns)))
            {
                let t = Transposition {
                    m: m as i64,
                    n: n as i64,
                    period: period as i64,
                    stride: step as i64,
                    first_row: rows.start as i64,
                    first_column: columns.start as i64,
                    pass: pass as i64,
                };
                let (groups, panel) = (
                    (rows.len() * columns.len()).div_ceil(self.group_size()),
                    matrix.block(rows, columns),
                );
                let copy = panel.dense_like(scratch.start(), false);
                self.copy(self.constant(1.0), panel, copy)?;
                let parameters =
                    ReshuffleParameters { t, copy: copy.read(), memory: matrix.origin.write() };
                // SAFETY: the kernel permutes the panel's elements.
                unsafe { self.call.launch(&variant, groups, &parameters) }?;
            }
        }
        Ok(())
    }
}
