//! `clshim doctor`: says which drivers a program would get, and whether they work.

mod advice;
mod child;
mod examine;
mod findings;
mod opencl;
pub mod probe;
mod text;

use std::env;
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use clshim_settings::{INTERNAL_PREFIX, PREFIX};

use crate::library;
use examine::Examination;

/// What the variables of the shim and of the system loaders start with.
const RELEVANT: [&str; 3] = [PREFIX, "OCL_ICD_", "OPENCL_"];

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 if every device works, 1 if none does, 3 if one works and another device or driver fails."
)]
pub struct Args {
    /// Prints one JSON object
    #[arg(long)]
    json: bool,

    /// How long one call into a driver may take before it counts as hung
    #[arg(long, value_name = "SECONDS", default_value_t = 20, value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
}

pub fn main(args: Args) -> Result<ExitCode> {
    let library = library::find()?;
    let examination = Examination::new(&library, Duration::from_secs(args.timeout));
    let mut findings = examination.carry_out().context("can't run a probe")?;
    findings.version = env!("CARGO_PKG_VERSION");
    findings.library = library.display().to_string();
    findings.environment = env::vars_os()
        .map(|(name, value)| (name.display().to_string(), value.display().to_string()))
        .filter(|(name, _)| RELEVANT.iter().any(|prefix| name.starts_with(prefix)))
        .filter(|(name, _)| !name.starts_with(INTERNAL_PREFIX))
        .collect();
    findings.advice = advice::next_steps(&findings);

    let out = &mut io::stdout().lock();
    let written = if args.json {
        writeln!(out, "{}", serde_json::to_string_pretty(&findings)?)
    } else {
        text::write(out, &findings)
    };
    match written {
        // The verdict stands even if the reader has left.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::from(findings.verdict() as u8)),
    }
}
