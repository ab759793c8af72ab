//! Assembles the source that a compiler sees.

use crate::variant::source_file;
use crate::{SourceFile, Variant};

/// The language that a device's compiler takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// CUDA C++, for NVRTC.
    Cuda,
    /// HIP C++, for hipRTC.
    Hip,
    /// OpenCL C 1.2.
    OpenCl,
}

impl Dialect {
    fn prelude(self) -> &'static [SourceFile] {
        const CUDA_HIP: SourceFile = source_file!("prelude/cuda_hip.h");
        match self {
            Self::Cuda => &[source_file!("prelude/cuda.h"), CUDA_HIP],
            Self::Hip => &[source_file!("prelude/hip.h"), CUDA_HIP],
            Self::OpenCl => &[source_file!("prelude/opencl.h")],
        }
    }
}

const COMMON_PRELUDE: &[SourceFile] = &[
    source_file!("prelude/scalars.h"),
    source_file!("prelude/numbers.h"),
    source_file!("prelude/collectives.h"),
];

/// What the preludes need to know of a device.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// Its compiler's language.
    pub dialect: Dialect,
    /// Whether it computes in `f64`.
    pub has_f64: bool,
    /// The width of a sub-group, native or emulated.
    pub sub_group_size: usize,
    /// Whether shuffles and ballots are instructions, rather than trips through local memory.
    pub native_sub_groups: bool,
    /// Whether its compiler accepts NVIDIA's assembly.
    pub inline_ptx: bool,
    /// Whether a processor runs the work-items of a group in a loop.
    pub on_cpu: bool,
}

/// Complete source, and what a launch of it needs.
#[derive(Clone, Debug)]
pub struct Program {
    /// The kernel function's name.
    pub entry: &'static str,
    /// Constants, prelude and kernel.
    pub source: String,
    /// Work-items in a group.
    pub group_size: usize,
    /// Local memory to add at launch.
    pub dynamic_local_bytes: usize,
}

impl Program {
    /// The file and line behind line `number` of the source, for compilers that ignore `#line`.
    pub fn origin(&self, number: usize) -> Option<String> {
        let earlier = self.source.lines().take(number).enumerate();
        let (start, file) =
            earlier.filter_map(|(at, line)| Some((at, line.strip_prefix("#line 1 ")?))).last()?;
        Some(format!("{}:{}", file.trim_matches('"'), number - start - 1))
    }
}

fn define((name, value): (&str, u32)) -> String {
    format!("#define {} {value}\n", name.to_uppercase())
}

/// Files, each under its name for compile errors.
fn included<'a>(files: impl IntoIterator<Item = &'a SourceFile>) -> String {
    files.into_iter().map(|file| format!("#line 1 {:?}\n{}\n", file.name, file.text)).collect()
}

impl Variant {
    /// Its constants, and its files around `generated`, for a kernel that has the prelude and its types.
    pub fn own_source(&self, generated: &str) -> String {
        let family = self.family;
        let mut source: String =
            family.constants.iter().copied().zip(self.values).map(define).collect();
        source.extend(family.tables.map(|generate| generate(self.types.scalar.precision())));
        source += &included(
            family.headers.iter().chain(self.operations.iter().flatten().flat_map(|own| own.0)),
        );
        source + "#line 1 \"generated\"\n" + generated + "\n" + &included(family.bodies)
    }

    /// The source of this variant for `target`, with `generated` between its headers and bodies.
    pub fn program(&self, target: &Target, generated: &str) -> Program {
        let common = [
            ("group_size", self.group_size),
            ("has_f64", target.has_f64.into()),
            ("sub_group_size", target.sub_group_size as u32),
            ("native_sub_groups", target.native_sub_groups.into()),
            ("inline_ptx", target.inline_ptx.into()),
            ("on_cpu", target.on_cpu.into()),
        ];
        let prelude = included(target.dialect.prelude().iter().chain(COMMON_PRELUDE));
        Program {
            entry: self.family.entry,
            source: common.map(define).concat()
                + &self.types.macros()
                + &prelude
                + &self.own_source(generated),
            group_size: self.group_size as usize,
            dynamic_local_bytes: self.dynamic_local_bytes as usize,
        }
    }
}
