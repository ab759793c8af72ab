//! Assembles the source that a compiler sees.

use crate::variant::source_file;
use crate::{SourceFile, Types, Variant};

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
    /// Whether it has a memory fence that reaches all work-groups.
    pub has_device_fence: bool,
    /// Whether a processor runs the work-items of a group in a loop.
    pub on_cpu: bool,
}

/// Complete source, and what a launch of it needs.
#[derive(Clone, Debug)]
pub struct Program {
    /// The kernel function's name.
    pub entry: String,
    /// Constants, prelude and kernel.
    pub source: String,
    /// Work-items in a group.
    pub group_size: usize,
    /// Local memory to add at launch.
    pub dynamic_local_bytes: usize,
    /// Whether it may start while the kernel before it drains, since its `BIND`s wait for that one.
    pub overlaps: bool,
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

/// A file under its name for compile errors. What a C string would have to escape is left out of the name.
pub fn under_name(name: &str, text: &str) -> String {
    let name = name.replace(|c: char| c.is_control() || matches!(c, '"' | '\\' | '?'), "_");
    format!("#line 1 \"{name}\"\n{text}\n")
}

fn included<'a>(files: impl IntoIterator<Item = &'a SourceFile>) -> String {
    files.into_iter().map(|file| under_name(file.name, file.text)).collect()
}

impl Variant {
    /// Its constants, and its files around `generated`, for a kernel that has the prelude and its types.
    pub fn own_source(&self, generated: &str) -> String {
        let family = self.family;
        let mut source: String =
            family.constants.iter().copied().zip(self.values).map(define).collect();
        source.extend(family.tables.map(|generate| generate(self.types.scalar.precision())));
        source.extend(family.declarations.iter().map(|header| under_name("signatures", &header())));
        source += &included(
            family.headers.iter().chain(self.operations.iter().flatten().flat_map(|own| own.0)),
        );
        source + "#line 1 \"generated\"\n" + generated + "\n" + &included(family.bodies)
    }

    /// The source of this variant for `target`, with `generated` between its headers and bodies.
    pub fn program(&self, target: &Target, generated: &str) -> Program {
        let group_size = self.group_size as usize;
        Program {
            entry: self.family.entry.to_owned(),
            source: define(("dynamic_local_bytes", self.dynamic_local_bytes))
                + &target.prelude(self.types, group_size)
                + &self.own_source(generated),
            group_size,
            dynamic_local_bytes: self.dynamic_local_bytes as usize,
            overlaps: true,
        }
    }
}

impl Target {
    fn prelude(&self, types: Types, group_size: usize) -> String {
        let common = [
            ("group_size", group_size as u32),
            ("has_f64", self.has_f64.into()),
            ("sub_group_size", self.sub_group_size as u32),
            ("native_sub_groups", self.native_sub_groups.into()),
            ("inline_ptx", self.inline_ptx.into()),
            ("has_device_fence", self.has_device_fence.into()),
            ("on_cpu", self.on_cpu.into()),
        ];
        common.map(define).concat()
            + &types.macros()
            + &included(self.dialect.prelude().iter().chain(COMMON_PRELUDE))
    }

    /// What goes before a user's own kernels.
    pub fn users_prelude(&self, types: Types, group_size: usize) -> String {
        self.prelude(types, group_size) + &included([&source_file!("prelude/users.h")])
    }
}
