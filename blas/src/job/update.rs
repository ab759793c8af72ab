//! Updates of low rank to a general matrix, or to one triangle of a symmetric or Hermitian one.

use super::{Job, Run};
use crate::cpu;
use crate::form::{InputMatrix, OutputMatrix};
use omnimath_backends::routine::Call;
use omnimath_backends::{Coefficient, Result, Scalar};
use omnimath_kernels::Types;

/// C = αXYᵀ + βC, with Yᴴ if C is Hermitian. With two inputs and a structure, the mirror image of
/// the product is added too.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Update {
    /// Whether X and Y are vectors, and β is one.
    of_vectors: bool,
}

fn update<'a, T: Scalar, const N: usize>(
    call: Call,
    kind: Update,
    alpha_beta: [Coefficient<'a, T>; 2],
    inputs: [InputMatrix<'a, T>; N],
    c: OutputMatrix<'a, T>,
) -> Result<Job<'a, Update, T, T, T, N>> {
    if !c.form.is_general() {
        inputs[N - 1].expect(call, inputs[0].shape())?;
    }
    c.expect(call, [inputs[0].shape()[0], inputs[N - 1].shape()[0]])?;
    Job::new(call, kind, alpha_beta, inputs, c)
}

pub(crate) fn rank_update<'a, T: Scalar, const N: usize>(
    call: Call,
    alpha: Coefficient<'a, T>,
    vectors: [InputMatrix<'a, T>; N],
    a: OutputMatrix<'a, T>,
) -> Result<()> {
    update(call, Update { of_vectors: true }, [alpha, T::one().into()], vectors, a)?.run(call)
}

pub(crate) fn rank_k<'a, T: Scalar>(
    call: Call,
    alpha_beta: [Coefficient<'a, T>; 2],
    a: InputMatrix<'a, T>,
    c: OutputMatrix<'a, T>,
) -> Result<Job<'a, Update, T, T, T, 1>> {
    update(call, Update { of_vectors: false }, alpha_beta, [a], c)
}

pub(crate) fn rank_2k<'a, T: Scalar>(
    call: Call,
    alpha_beta: [Coefficient<'a, T>; 2],
    operands: [InputMatrix<'a, T>; 2],
    c: OutputMatrix<'a, T>,
) -> Result<()> {
    update(call, Update { of_vectors: false }, alpha_beta, operands, c)?.run(call)
}

impl<T: Scalar, const N: usize> Run for Job<'_, Update, T, T, T, N> {
    fn run(&mut self, call: Call) -> Result<()> {
        let (of_vectors, hermitian) =
            (self.kind.of_vectors, self.output.form.structure.is_hermitian());
        let two_sided = N == 2 && !self.output.form.is_general();
        if call.is_cpu() {
            let [m, n] = self.output.shape();
            return self.on_cpu(
                if of_vectors { m + n } else { 0 },
                |alpha_beta @ [alpha, _], [x, y], mut c| {
                    if of_vectors {
                        return cpu::rank_update(
                            alpha,
                            x,
                            y.conjugated_if(hermitian),
                            two_sided,
                            c,
                        );
                    }
                    cpu::product(
                        alpha_beta,
                        x,
                        y.t().conjugated_if(hermitian),
                        c.over(()).over(c.array.view_mut()),
                    );
                    if two_sided {
                        cpu::product(
                            [alpha.conjugated_if(hermitian), T::one()],
                            y,
                            x.t().conjugated_if(hermitian),
                            c,
                        );
                    }
                },
            );
        }
        let mirrored_alpha =
            if hermitian { self.alpha_beta[0].conj() } else { self.alpha_beta[0] }.arguments();
        self.on_device(
            call,
            Types::uniform(T::FORMAT),
            |device_blas, alpha_beta @ [alpha, _], [x, y], c| {
                if of_vectors {
                    return device_blas.rank_update(
                        alpha,
                        x,
                        y.conjugated_if(hermitian),
                        two_sided,
                        c,
                    );
                }
                device_blas.product(alpha_beta, x, y.t().conjugated_if(hermitian), c)?;
                if two_sided {
                    device_blas.product(
                        [mirrored_alpha, device_blas.constant(1.0)],
                        y,
                        x.t().conjugated_if(hermitian),
                        c,
                    )?;
                }
                Ok(())
            },
        )
    }
}
