//! Matrices, and BLAS's kernels but for the matrix product's.

use super::primitives::PartitionParameters;
use crate::parameter::*;

super::declarations! {
    /// Words before the first chain's flags in solve.c. The first three are listed in [`FlagWord`].
    const FLAGS_HEADER: usize = 32;
    /// Rows that a speculative solve has committed are counted in steps of this, which every block divides.
    const COMMIT_STEP: usize = 64;

    enums {
        /// What a matrix has on its diagonal.
        Diagonal {
            Stored as STORED_DIAGONAL,
            Unit as UNIT_DIAGONAL,
            Real as REAL_DIAGONAL,
        }

        /// What lies opposite the stored triangle.
        Mirror {
            Zeros as UNMIRRORED,
            Symmetric as SYMMETRIC,
            Hermitian as HERMITIAN,
        }

        /// The words at the head of the inter-block flags.
        FlagWord {
            StartedGroups as STARTED_GROUPS,
            SpeculationFailed as SPECULATION_FAILED,
            CommittedSteps as COMMITTED_STEPS,
        }

        /// The passes of a transposition in place.
        ReshufflePass {
            RotateColumns as ROTATE_COLUMNS,
            ShuffleRows as SHUFFLE_ROWS,
            ShuffleColumns as SHUFFLE_COLUMNS,
        }
    }

    structs {
        /// A batch of matrices in any storage. matrix.h gives the formula for an element's offset.
        MatrixShape as matrix {
            shape: [i64; 2] as "rows, columns",
            items: i64,
            strides: [i64; 2] as "row_stride, column_stride",
            item_stride: i64,
            /// In packed storage, how much each stride grows from one index to the next.
            stride_growth: [i64; 2] as "row_growth, column_growth",
            /// The diagonals that are stored below and above the main one: BLAS's kl and ku.
            bandwidths: [i64; 2] as "below, above",
            /// A [`Diagonal`].
            diagonal: u32,
            /// A [`Mirror`].
            mirror: u32,
            conjugated: u32,
            /// Of bytes: their sign and zero point, as matrix.h packs them.
            zero_point: u32,
        }

        /// The vectors of an elementwise update.
        MapShape as vectors {
            length: i64,
            x_stride: i64,
            y_stride: i64,
            list_stride: i64,
            conjugate_x: i64,
        }

        /// The vectors of a reduction.
        ReductionShape as reduction {
            length: i64,
            x_stride: i64,
            y_stride: i64,
            conjugate_x: i64,
        }

        /// A dense m by n matrix, and the corner of the panel that a pass rewrites.
        Transposition as transposition {
            m: i64,
            n: i64,
            period: i64,
            stride: i64,
            first_row: i64,
            first_column: i64,
            /// A [`ReshufflePass`].
            pass: i64,
        }
    }

    parameters {
        /// Of blas/map/map.c.
        MapParameters<'a, P> {
            v: MapShape,
            x: Argument<'a, P> as "input_element",
            y: Write<P> as "input_element",
            alpha: Coefficient<P>,
            beta: Coefficient<P>,
            list: Read<P> as "real",
        }

        /// Of blas/reduce/reduce.c.
        ReduceParameters<P> {
            r: ReductionShape,
            x: Read<P> as "input_element",
            y: Read<P> as "input_element",
            parameter: Number as "real",
            result: Write<P> as "output_element",
            partition: PartitionParameters<P>,
        }

        /// Of blas/rotg.c.
        RotgParameters<P> {
            a: Write<P> as "scalar",
            b: Write<P> as "scalar",
            cosine: Write<P> as "real",
            sine: Write<P> as "scalar",
        }

        /// Of blas/rotmg.c.
        RotmgParameters<P> {
            d1: Write<P> as "real",
            d2: Write<P> as "real",
            x1: Write<P> as "real",
            y1: Coefficient<P>,
            list: Write<P> as "real",
            stride: isize,
        }

        /// Of blas/matvec.c.
        MatvecParameters<'a, P> {
            a: Matrix<'a, Read<P>> as "scalar",
            x: Matrix<'a, Read<P>> as "scalar",
            y: Matrix<'a, Write<P>> as "scalar",
            alpha: Coefficient<P>,
            beta: Coefficient<P>,
            run_mask: isize,
            partition: PartitionParameters<P>,
        }

        /// Of blas/symmetric_matvec.c.
        SymmetricMatvecParameters<'a, P> {
            a: Matrix<'a, Read<P>> as "scalar",
            x: Matrix<'a, Read<P>> as "scalar",
            partials: Write<P> as "scalar",
        }

        /// Of blas/rank_update.c.
        RankUpdateParameters<'a, P> {
            a: Matrix<'a, Write<P>> as "scalar",
            x: Matrix<'a, Read<P>> as "scalar",
            y: Matrix<'a, Read<P>> as "scalar",
            alpha: Coefficient<P>,
        }

        /// Of blas/matrix_map.c.
        MatrixMapParameters<'a, P> {
            a: Matrix<'a, Read<P>> as "scalar",
            b: Matrix<'a, Read<P>> as "scalar",
            c: Matrix<'a, Write<P>> as "scalar",
            alpha: Coefficient<P>,
            beta: Coefficient<P>,
        }

        /// Of blas/reshuffle.c.
        ReshuffleParameters<'a, P> {
            t: Transposition,
            copy: Matrix<'a, Read<P>> as "scalar",
            memory: Write<P> as "scalar",
        }

        /// Of blas/solve.c.
        SolveParameters<'a, P> {
            a: Matrix<'a, Read<P>> as "scalar",
            b: Matrix<'a, Write<P>> as "scalar",
            alpha: Coefficient<P>,
            is_scaled: bool,
            first_block: u32,
            flags: Write<P> as "u32",
        }

        /// Of blas/verify_speculation.c.
        VerifySpeculationParameters<'a, P> {
            a: Matrix<'a, Read<P>> as "scalar",
            b: Matrix<'a, Write<P>> as "scalar",
            pieces: Read<P> as "scalar",
            count: usize,
            overlap: usize,
            committing: bool,
            flags: Write<P> as "u32",
        }
    }
}
