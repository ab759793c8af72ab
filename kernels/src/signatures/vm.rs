//! Expressions, and gathering.

use super::memory::StatusParameters;
use super::primitives::PartitionParameters;
use crate::parameter::*;

super::declarations! {
    enums {
        /// How an operand of an expression lies along its first axis.
        Access {
            Strided as STRIDED,
            /// Contiguous, and aligned to a run's size or to 16 bytes.
            Vectorised as VECTORISED,
            Repeated as REPEATED,
        }
    }

    structs {
        /// An axis of a gather's output, and the stride that each array has along it.
        GatherAxis as gather_axis {
            length: i64,
            output: i64,
            x: i64,
            indices: i64,
            /// That of an index's row-major position.
            item: i64,
        }
    }

    parameters {
        /// Of vm/map.c. They are generated with the expression.
        MapExpressionParameters<'a, P> {
            context: Generated<'a, P> as "CONTEXT_PARAMETERS",
        }

        /// Of vm/reduce.c.
        ReduceExpressionParameters<'a, P> {
            context: Generated<'a, P> as "CONTEXT_PARAMETERS",
            partition: PartitionParameters<P>,
        }

        /// Of vm/gather.c.
        GatherParameters<'a, P> {
            count: usize,
            axes: Opaque<'a, GatherAxis> as "gather_axes",
            limit: u64,
            step: isize,
            undefined: Number as "element",
            x: Read<P> as "element",
            indices: Read<P> as "input_element",
            output: Write<P> as "element",
            status: StatusParameters<P>,
        }
    }
}
