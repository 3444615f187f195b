//! `clshim export`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clshim_report::perfetto;

use super::{Files, save, warn, with_progress};

#[derive(clap::Args)]
#[command(
    after_help = "Open the trace at https://ui.perfetto.dev, or query it with Perfetto's trace_processor."
)]
pub struct Args {
    #[command(flatten)]
    files: Files,

    /// The trace to write, such as out.pftrace
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

pub fn main(args: Args) -> Result<ExitCode> {
    let sources = args.files.open()?;
    save(&args.output, |out| {
        Ok(with_progress(&sources, |progress| {
            perfetto::write(&sources, out, progress)
        })?)
    })?;
    warn(&sources.warnings());
    Ok(ExitCode::SUCCESS)
}
