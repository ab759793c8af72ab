//! Random fills.

use super::draws::SubstreamStart;
use crate::parameter::*;

super::declarations! {
    /// Words of a window that a warp of jump_bits.cu takes.
    const JUMP_SHIFTS: usize = 4;

    structs {
        /// The samples of a fill. The first `skip` belong to an earlier call, and `end` counts them too.
        FillRequest as request {
            start: SubstreamStart,
            skip: i64,
            end: i64,
            stride: i64,
        }

        /// Where the samples of an expression start.
        StreamStart as stream_start {
            start: SubstreamStart,
            skip: u64,
        }
    }

    parameters {
        /// A distribution, whose own header declares its struct.
        DistributionParameters<'a, P> {
            dist: Opaque<'a> as "distribution",
            dist_table: Constant<P> as "u64",
        }

        /// An engine that can reach any position, likewise.
        EngineParameters<'a, P> {
            engine: Opaque<'a> as "engine_state",
            engine_table: Constant<P> as "u32",
        }

        /// What the kernel of every engine starts with.
        FillParameters<'a, P> {
            wanted: FillRequest,
            dist: DistributionParameters<'a, P>,
            output: Write<P> as "output_element",
        }

        /// Of congruential.c and quasi_random.c.
        SeekableFillParameters<'a, P> {
            fill: FillParameters<'a, P>,
            engine: EngineParameters<'a, P>,
        }

        /// Of counted.c.
        CountedFillParameters<'a, P> {
            fill: FillParameters<'a, P>,
            engine: EngineParameters<'a, P>,
            rounds: u32,
        }

        /// Of shift_register.c.
        ShiftRegisterFillParameters<'a, P> {
            fill: FillParameters<'a, P>,
            lead: u32,
            kept: u32,
            segment_spans: usize,
            parts: u32,
            starts: Read<P> as "u32",
            window: Read<P> as "u32",
            last_window: Write<P> as "u32",
        }

        /// Of a random stream in an expression.
        RandomStreamParameters<'a, P> {
            stream_at: StreamStart,
            dist: DistributionParameters<'a, P>,
            engine: EngineParameters<'a, P>,
        }

        /// Of jump.c.
        JumpWindowsParameters<P> {
            parts: u32,
            jumps: Constant<P> as "u32",
            window: Read<P> as "u32",
            starts: Write<P> as "u32",
        }

        /// Of planes.cu.
        SequencePlanesParameters<P> {
            window: Read<P> as "u32",
            planes: Write<P> as "u32",
        }

        /// Of jump_bits.cu.
        JumpByBitsParameters<P> {
            count: u32,
            jumps: Constant<P> as "four_words",
            planes: Read<P> as "four_words",
            starts: Write<P> as "u32",
        }

        /// Of correlate.c.
        CorrelateParameters<P> {
            vectors: usize,
            size: u32,
            factor: Constant<P> as "real",
            normals: Read<P> as "real",
            output: Write<P> as "real",
            stride: isize,
        }

        /// Of multinomial.c.
        MultinomialParameters<P> {
            start: SubstreamStart,
            vectors: usize,
            categories: usize,
            trials: u32,
            chances: Constant<P> as "double",
            counts: Write<P> as "u32",
            stride: isize,
        }
    }
}
