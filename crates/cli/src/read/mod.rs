//! The commands that read recordings. Their work is done in `clshim-report`.

pub mod export;
pub mod report;
pub mod show;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clshim_format::recording::{OpenError, Recording};
use clshim_report::{Progress, Sources};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::say;

/// Work that ends sooner gets no progress bar.
const PATIENCE: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
struct Files {
    /// Recordings, or folders of them. Several are merged
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

impl Files {
    fn open(&self) -> Result<Sources> {
        Sources::open(&self.files)
    }
}

/// The bar is drawn only on a terminal.
pub fn with_progress<T>(sources: &Sources, work: impl FnOnce(Progress) -> T) -> T {
    let style = ProgressStyle::with_template("reading {wide_bar} {percent:>3}%, {eta} left");
    let bar = ProgressBar::new(sources.bytes_to_read())
        .with_style(style.expect("the template is valid"))
        .with_finish(ProgressFinish::AndClear);
    let (start, read) = (Instant::now(), std::cell::Cell::new(0));
    work(&|bytes| {
        read.update(|read| read + bytes);
        if start.elapsed() > PATIENCE {
            bar.set_position(read.get());
        }
    })
}

fn write_to(out: impl Write, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    write(&mut out)?;
    Ok(out.flush()?)
}

fn print(write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    write_to(io::stdout().lock(), write)
}

/// `-` is the standard output. A recording is never replaced: it may be the only one of a crash.
fn save(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    if path == Path::new("-") {
        return print(write);
    }
    let is_spare = |error: OpenError| error.is_foreign() || matches!(error, OpenError::Io(_));
    ensure!(
        !path.is_file() || Recording::open(path).is_err_and(is_spare),
        "{} is a recording, and is left as it is; name another file to write",
        path.display()
    );
    let written = File::create(path)
        .map_err(Into::into)
        .and_then(|file| write_to(file, write));
    written.with_context(|| format!("can't write {}", path.display()))
}

fn warn(warnings: &[String]) {
    warnings
        .iter()
        .for_each(|warning| say(format_args!("warning: {warning}")));
}
