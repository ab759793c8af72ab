//! A complex product from three real ones: with P = Ar Br and Q = Ai Bi, it is
//! (1 − i)(P − iQ) + i(Ar + Ai)(Br + Bi).

use super::gemm::Product;
use super::{DeviceBlas, Matrix, pieces};
use omnimath_backends::{ComputeMode, Result};
use omnimath_kernels::tuning::gemm as tuning;

impl DeviceBlas<'_> {
    pub(super) fn gains_by_three_m(&self, product: &Product) -> bool {
        let mode = self.call.queue().compute_mode();
        let smallest =
            if mode.contains(ComputeMode::PREFER_ALTERNATE) { 1 } else { tuning::SMALLEST_THREE_M };
        self.types.scalar.is_complex()
            && mode & (ComputeMode::COMPLEX_3M | ComputeMode::PLAIN) == ComputeMode::COMPLEX_3M
            && product.c.items() == 1
            && [product.a, product.b, product.c].iter().all(Matrix::is_general)
            && product.shape().iter().all(|&length| length >= smallest)
    }

    pub(super) fn three_m(&self, product: &Product) -> Result<()> {
        // A block of C, and half as much for each operand's sum.
        let ([m, n, k], largest) = (product.shape(), (self.large_workspace() / 2).isqrt());
        let [height, width, depth] =
            [m, n, k].map(|length| length.div_ceil(length.div_ceil(largest)).next_multiple_of(2));
        let real = DeviceBlas { types: self.types.scalar.precision().into(), ..*self };
        let (block, sums) = (
            self.scratch(height * width)?,
            [real.scratch(height * depth)?, real.scratch(width * depth)?],
        );
        let (zero, one, sign) = (real.constant(0.0), real.constant(1.0), |operand: &Matrix| {
            if operand.is_conjugated() { -1.0 } else { 1.0 }
        });
        for (rows, columns) in pieces(m, height)
            .flat_map(|rows| pieces(n, width).map(move |columns| (rows.clone(), columns)))
        {
            let c = product.c.block(rows.clone(), columns.clone());
            let block = c.dense_like(block.start(), true);
            let [re, im] = block.parts();
            for part in pieces(k, depth) {
                let operands = [
                    product.a.block(rows.clone(), part.clone()),
                    product.b.block(columns.clone(), part.clone()),
                ];
                let [[a_re, a_im], [b_re, b_im]] = operands.map(Matrix::parts);
                real.gemm([one, zero], a_re, b_re.t(), re, None)?;
                real.gemm(
                    [real.constant(-sign(&operands[0]) * sign(&operands[1])), zero],
                    a_im,
                    b_im.t(),
                    im,
                    None,
                )?;
                self.copy(self.complex_constant([1.0, -1.0]), block, block)?;
                let sums = [0, 1].map(|side| {
                    operands[side].dense_like(sums[side].start(), operands[side].rows_fastest())
                });
                for (operand, sum) in operands.iter().zip(sums) {
                    real.add(
                        [one, real.constant(sign(operand))],
                        operand.parts()[0],
                        operand.parts()[1],
                        sum,
                    )?;
                }
                real.gemm([one, one], sums[0], sums[1].t(), im, None)?;
                self.add(
                    [
                        product.alpha_beta[0],
                        if part.start == 0 { product.alpha_beta[1] } else { self.constant(1.0) },
                    ],
                    block,
                    c,
                    c,
                )?;
            }
        }
        Ok(())
    }
}
