//! What every kernel that draws random numbers shares with the host, users' kernels too.

super::declarations! {
    structs {
        /// Bits that belong to one position of one stream.
        SubstreamStart as substream_start {
            /// The second serves once the position has wrapped.
            keys: [u64; 2] as "key, next_key",
            position: u64,
        }

        /// Where a user's `GENERATOR` starts.
        GeneratorStart as generator_start {
            start: SubstreamStart,
            /// Words of the engine's first block or output that are already spent.
            phase: u64,
        }
    }
}
