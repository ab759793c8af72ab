//! The `omnimath` command.

mod check;
mod info;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use omnimath::Device;
use omnimath::kernel::Source;
use omnimath::rng::{DefaultEngine, in_kernel};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Looks into omnimath's devices and kernels.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Describes each device, and says what each absent backend is missing.
    Info {
        /// Prints one JSON array, with an object for each backend.
        #[arg(long)]
        json: bool,
    },
    /// Tests every domain on each device against known answers and the CPU.
    Check {
        /// Such as `cuda` or `opencl:1`. The default is all devices.
        devices: Vec<Device>,
    },
    /// Shows the registers, local memory and spills of a file's kernels. Needs a compiler, but no card.
    Kernel(KernelOptions),
}

#[derive(clap::Args)]
struct KernelOptions {
    /// Such as `gfx1032`, `gfx90a:xnack-` or `sm_90a`.
    #[arg(long)]
    target: String,
    /// Makes `real` a double.
    #[arg(long)]
    f64: bool,
    /// Work-items per group.
    #[arg(long, default_value_t = 256)]
    group_size: usize,
    /// Defines a macro as an integer.
    #[arg(short = 'D', long, value_name = "NAME=VALUE", value_parser = definition)]
    define: Vec<(String, i64)>,
    /// Includes the random numbers' header, for the default engine.
    #[arg(long)]
    rng: bool,
    /// A file in the kernel dialect.
    file: PathBuf,
}

fn definition(text: &str) -> Result<(String, i64)> {
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    Ok((name.to_owned(), value.parse()?))
}

fn read_source(path: &Path) -> Result<Source> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(Source::new(path.to_string_lossy(), String::from_utf8_lossy(&bytes)))
}

fn show_resources(options: KernelOptions, out: &mut impl Write) -> Result<()> {
    let source = read_source(&options.file)?.group_size(options.group_size);
    let source = if options.f64 { source.real::<f64>() } else { source };
    let source =
        if options.rng { source.include(in_kernel::header::<DefaultEngine>()) } else { source };
    let source =
        options.define.into_iter().fold(source, |source, (name, value)| source.define(name, value));
    let kernels = source.resources(&options.target)?;
    ensure!(!kernels.is_empty(), "{} has no KERNEL", options.file.display());
    for own in kernels {
        let scalars = own
            .scalar_registers
            .map(|count| format!(" and {count} scalar ones"))
            .unwrap_or_default();
        writeln!(
            out,
            "{}: {} registers{scalars}, {} bytes of local memory, {} of stack, {} spilled",
            own.kernel, own.registers, own.local_bytes, own.stack_bytes, own.spilled_bytes
        )?;
    }
    Ok(())
}

fn main() -> ExitCode {
    let out = &mut io::stdout();
    let outcome = match Command::parse() {
        Command::Info { json } => info::show(json, out),
        Command::Check { devices } => {
            check::run(&if devices.is_empty() { Device::all() } else { devices }, out)
        }
        Command::Kernel(options) => show_resources(options, out),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("omnimath: {error:#}");
            ExitCode::FAILURE
        }
    }
}
