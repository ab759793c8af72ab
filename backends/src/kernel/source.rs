//! A kernel's text, and what it is compiled with.

use super::{Kernel, Resources};
use crate::driver::{Program, cross_compiler};
use crate::routine::Call;
use crate::runtime::OwnedKernel;
use crate::{Backend, Error, Queue, Real, Result};
use omnimath_kernels::{Dialect, Precision, Target, tuning, under_name};
use std::sync::Arc;

/// Functions of the library's that a [`Source`] can include.
#[derive(Clone)]
pub struct Header(#[doc(hidden)] pub Arc<dyn Fn(Precision) -> String + Send + Sync>);

/// A file of kernels in the dialect.
#[derive(Clone)]
pub struct Source {
    name: String,
    text: String,
    precision: Precision,
    group_size: Option<usize>,
    large_local_bytes: usize,
    constants: Vec<(String, i64)>,
    headers: Vec<Header>,
}

fn expect_identifier(routine: &'static str, argument: &'static str, name: &str) -> Result<()> {
    let is_valid = name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_valid
        .then_some(())
        .ok_or_else(|| Error::invalid(routine, argument, format!("{name:?} is not an identifier")))
}

impl Source {
    /// Compile errors show `name` and the text's own line numbers.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            text: text.into(),
            precision: Precision::Single,
            group_size: None,
            large_local_bytes: 0,
            constants: Vec::new(),
            headers: Vec::new(),
        }
    }

    /// The dialect's `real`, which is `f32` unless this is called.
    #[must_use]
    pub fn real<T: Real>(self) -> Self {
        Self { precision: T::PRECISION, ..self }
    }

    /// `GROUP_SIZE`. The default is 256, or the largest power of two that the device takes.
    #[must_use]
    pub fn group_size(self, work_items: usize) -> Self {
        Self { group_size: Some(work_items), ..self }
    }

    /// The size of the kernel's `LARGE_LOCAL_ARRAY`.
    #[must_use]
    pub fn large_local_bytes(self, bytes: usize) -> Self {
        Self { large_local_bytes: bytes, ..self }
    }

    /// Defines a macro.
    #[must_use]
    pub fn define(mut self, name: impl Into<String>, value: i64) -> Self {
        self.constants.push((name.into(), value));
        self
    }

    /// Puts a header before the text.
    #[must_use]
    pub fn include(mut self, header: Header) -> Self {
        self.headers.push(header);
        self
    }

    fn program(
        &self,
        routine: &'static str,
        target: &Target,
        entry: &str,
        group_size: usize,
    ) -> Result<Program> {
        if group_size == 0 {
            return Err(Error::invalid(routine, "group_size", "it is zero"));
        }
        if let Some(line) = self.text.lines().position(|line| line.contains('\0')) {
            return Err(Error::invalid(routine, "text", format!("line {} holds a NUL", line + 1)));
        }
        let mut source = target.users_prelude(self.precision.into(), group_size);
        source.extend(self.headers.iter().map(|header| header.0(self.precision)));
        for (name, value) in &self.constants {
            expect_identifier(routine, "define", name)?;
            source += &format!("#define {name} ({value})\n");
        }
        // Editors may start a file with a byte order mark, which a compiler takes only at its very start.
        source += &under_name(&self.name, self.text.trim_start_matches('\u{feff}'));
        let dynamic_local_bytes = self.large_local_bytes;
        Ok(Program {
            entry: entry.to_owned(),
            source,
            group_size,
            dynamic_local_bytes,
            overlaps: false,
        })
    }

    /// Compiles the kernel named `entry` for the queue's device, or loads it from the disk cache. The CPU
    /// device runs no kernels.
    pub fn build(&self, queue: &Queue, entry: &str) -> Result<Kernel> {
        const ROUTINE: &str = "Source::build";
        let (call, _span) = Call::new(queue, ROUTINE).traced();
        let info = call.info();
        let group_size = self.group_size.unwrap_or(info.fitting_group_size(tuning::GROUP_SIZE));
        if call.is_cpu() {
            return Err(call.unsupported("it runs no kernels"));
        }
        if self.precision == Precision::Double {
            call.expect_f64()?;
        }
        for (wanted, limit, what) in [
            (group_size, info.max_group_size, "work-items"),
            (self.large_local_bytes, info.local_memory_bytes, "bytes of local memory"),
        ] {
            if wanted > limit {
                return Err(
                    call.unsupported(format!("a group has up to {limit} {what}, not {wanted}"))
                );
            }
        }
        expect_identifier(ROUTINE, "entry", entry)?;
        let program = self.program(ROUTINE, &queue.context().target(), entry, group_size)?;
        let code =
            OwnedKernel::build(call.allocate(1)?, &program).map_err(|error| match error {
                Error::Driver {
                    call: "cuModuleGetFunction" | "hipModuleGetFunction" | "clCreateKernel",
                    ..
                } => call
                    .invalid("entry", format!("{} has no kernel `{entry}` ({error})", self.name)),
                other => other,
            })?;
        Ok(Kernel { code, entry: entry.to_owned() })
    }

    /// What each of its kernels takes on a card such as `sm_90a`, `gfx1032` or `gfx90a:xnack-`. That needs
    /// the vendor's compiler, but no card.
    pub fn resources(&self, target: &str) -> Result<Vec<Resources>> {
        const ROUTINE: &str = "Source::resources";
        let name = target.trim().to_lowercase();
        let (backend, dialect, sub_group_size) = match name.as_bytes() {
            [b's', b'm', b'_', ..] => (Backend::Cuda, Dialect::Cuda, 32),
            // From gfx10 on, HIP's waves have 32 lanes.
            [b'g', b'f', b'x', b'1', ..] => (Backend::Hip, Dialect::Hip, 32),
            [b'g', b'f', b'x', ..] => (Backend::Hip, Dialect::Hip, 64),
            _ => {
                return Err(Error::invalid(
                    ROUTINE,
                    "target",
                    format!("{target:?} starts with neither sm_ nor gfx"),
                ));
            }
        };
        let inline_ptx = backend == Backend::Cuda;
        let target = Target {
            dialect,
            has_f64: true,
            sub_group_size,
            native_sub_groups: true,
            inline_ptx,
            has_device_fence: true,
            on_cpu: false,
        };
        let group_size = self.group_size.unwrap_or(tuning::GROUP_SIZE);
        let program = self.program(ROUTINE, &target, "source", group_size)?;
        let remarks =
            cross_compiler(backend, &name)?.remarks(&program).map_err(|error| match error {
                Error::Compile { log, .. } => Error::Compile { kernel: self.name.clone(), log },
                other => other,
            })?;
        Ok(Resources::in_remarks(backend, &remarks, self.large_local_bytes))
    }
}
