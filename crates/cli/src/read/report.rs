//! `clshim report`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clshim_report::analysis::{Timeline, analyse};
use clshim_report::present;

use super::{Files, print, save, warn, with_progress};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    files: Files,

    /// Prints one JSON object
    #[arg(long)]
    json: bool,

    /// Writes one self-contained page, with a timeline
    #[arg(long, value_name = "OUT")]
    html: Option<PathBuf>,

    /// Prints every row of each table
    #[arg(long)]
    all: bool,
}

pub fn main(args: Args) -> Result<ExitCode> {
    let sources = args.files.open()?;
    let mut timeline = Timeline::default();
    let wanted = args.html.is_some().then_some(&mut timeline);
    let report = with_progress(&sources, |progress| analyse(&sources, wanted, progress));
    if let Some(page) = &args.html {
        save(page, |out| Ok(present::html(&report, &timeline, out)?))?;
    }
    let is_text = !args.json && args.html.is_none();
    if args.json {
        print(|out| Ok(present::json(&report, out)?))?;
    } else if is_text {
        let rows = if args.all {
            usize::MAX
        } else {
            present::USUAL_ROWS
        };
        print(|out| Ok(present::text(&report, rows, out)?))?;
    }
    // The report has them too.
    if !(is_text && io::stdout().is_terminal()) {
        warn(&report.warnings);
    }
    Ok(ExitCode::SUCCESS)
}
