//! Every kernel family, as a struct of its constants. Each source file states its own contract.

use crate::variant::source_file;
use crate::{Family, Precision, SourceFile, Variant, polynomials};

macro_rules! families {
    ($(
        $(#[$doc:meta])*
        $name:ident: $entry:literal in $body:literal after [$($header:literal),*] tables $tables:expr;
        { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* }
    )*) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug)]
            pub struct $name { $($(#[$field_doc])* pub $field: $type,)* }

            impl $name {
                /// The kernel with these constants.
                #[inline]
                pub fn variant(&self, precision: Precision, group_size: usize) -> Variant {
                    static FAMILY: Family = Family {
                        entry: $entry,
                        headers: &[$(source_file!($header)),*],
                        body: source_file!($body),
                        constants: &[$(stringify!($field)),*],
                        tables: $tables,
                    };
                    Variant::new(&FAMILY, precision, group_size, [$(self.$field as u32),*])
                }
            }
        )*

        /// The kernel function of each family.
        pub const ENTRIES: &[&str] = &[$($entry),*];
    };
}

families! {
    /// Strided copy and fill.
    StridedCopy: "strided_copy" in "memory/copy.c" after ["memory/element.h"] tables None;
    {
        /// The size of an element.
        element_bytes: usize,
        /// The number of axes.
        rank: usize,
        /// Elements per work-item.
        items: usize,
        /// Whether to write one value instead of reading a source.
        fill: bool,
    }

    /// Strided copy between arrays that are densest along different axes.
    Transpose: "transpose" in "memory/transpose.c" after ["memory/element.h"] tables None;
    {
        /// The size of an element.
        element_bytes: usize,
        /// The number of axes.
        rank: usize,
        /// The side of a square tile.
        tile: usize,
    }

    /// An elementwise update of one vector from another. Takes an operation.
    Map: "map" in "blas/map.c" after [] tables None;
    {
        /// 16-byte packs per work-item.
        packs: usize,
        /// Whether both vectors can be accessed in packs.
        packed: bool,
    }

    /// A reduction of each line of a matrix. Takes an element source.
    Reduce: "reduce" in "blas/reduce.c" after [] tables None;
    {
        /// Lines per group.
        across: usize,
        /// Whether neighbouring work-items take neighbouring lines.
        lines_fastest: bool,
        /// Elements that a work-item loads at a time.
        batch: usize,
        /// Whether the lines can be read in packs.
        packed: bool,
        /// Whether several groups share a line.
        split: bool,
    }

    /// The portable matrix product.
    Gemm: "gemm" in "blas/gemm.c" after ["blas/gemm_update.h", "blas/gemm_tile.h"] tables None;
    {
        /// Rows of C per group.
        tile_m: usize,
        /// Columns of C per group.
        tile_n: usize,
        /// The depth of a panel.
        tile_k: usize,
        /// Rows of C per work-item.
        item_m: usize,
        /// Columns of C per work-item.
        item_n: usize,
        /// Groups that must fit on a compute unit together.
        residency: usize,
        /// Whether A is densest along k.
        a_k_fastest: bool,
        /// Whether B is densest along k.
        b_k_fastest: bool,
    }

    /// The `f64` matrix product on NVIDIA's tensor cores.
    GemmF64Mma: "gemm_f64_mma" in "blas/gemm_f64_mma.cu"
        after ["blas/gemm_update.h", "blas/gemm_tile.h"] tables None;
    {
        /// Rows of C per group.
        tile_m: usize,
        /// Columns of C per group.
        tile_n: usize,
        /// The depth of a panel.
        tile_k: usize,
        /// Rows of C per warp.
        warp_m: usize,
        /// Columns of C per warp.
        warp_n: usize,
        /// Panels in shared memory.
        stages: usize,
        /// Groups that must fit on a compute unit together.
        residency: usize,
        /// The depth of the 16 by 8 instruction; 0 for sm_80's 8 by 8 one.
        mma_k: usize,
        /// Whether A is densest along k.
        a_k_fastest: bool,
        /// Whether B is densest along k.
        b_k_fastest: bool,
        /// Whether A can be read 16 bytes at a time.
        a_pairs: bool,
        /// Whether B can be read 16 bytes at a time.
        b_pairs: bool,
    }

    /// The sum of the partial products of a split k.
    GemmCombine: "gemm_combine" in "blas/gemm_combine.c" after ["blas/gemm_update.h"] tables None;
    {}

    /// Power-of-two Fourier transforms that fit in one work-group.
    Stockham: "stockham" in "fft/stockham.c" after ["fft/butterflies.h"] tables None;
    {
        /// Points per transform.
        length: usize,
        /// Points per work-item.
        items: usize,
        /// The radix of every pass but the last.
        radix: usize,
        /// The number of those passes.
        sorted_passes: usize,
        /// The radix of the last pass.
        last_radix: usize,
        /// Whether real and imaginary parts pass through local memory in turn.
        split_exchange: bool,
        /// Slots of local memory between two spare ones; 0 for none.
        pad_every: usize,
        /// Groups that must fit on a compute unit together.
        residency: usize,
        /// Whether neighbouring work-items take neighbouring transforms.
        batch_fastest: bool,
        /// Whether the points of input and output are adjacent.
        unit_strides: bool,
    }

    /// Random numbers from Philox. Takes a sampler.
    Generate: "generate" in "rng/generate.c" after ["rng/philox.h", "rng/elementary.h"]
        tables Some(polynomials::macros);
    {
        /// Four-word draws per work-item.
        draws: usize,
        /// Words of the first block that are already spent.
        phase: usize,
        /// Whether the output can be written in packs.
        packed: bool,
    }
}

/// The [`Map`] operation y += αx.
pub static AXPY: SourceFile = source_file!("blas/axpy.h");
/// The [`Reduce`] source of the dot product.
pub static DOT: SourceFile = source_file!("blas/dot.h");
/// The [`Reduce`] source of the 2-norm.
pub static NRM2: SourceFile = source_file!("blas/nrm2.h");
/// The [`Reduce`] source of the mean.
pub static MEAN: SourceFile = source_file!("stats/mean.h");
/// The [`Reduce`] source of the variance.
pub static VARIANCE: SourceFile = source_file!("stats/variance.h");
/// The [`Generate`] sampler of the uniform distribution.
pub static UNIFORM: SourceFile = source_file!("rng/uniform.h");
/// The [`Generate`] sampler of the normal distribution.
pub static GAUSSIAN: SourceFile = source_file!("rng/gaussian.h");

/// The most reals that a partial result of any [`Reduce`] source holds.
pub const MAX_PARTIAL_REALS: usize = 3;
