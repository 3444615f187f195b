//! `clshim cache`: shows or empties the program cache.

use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, UNIX_EPOCH};
use std::{env, fs};

use anyhow::{Context, Result, anyhow};
use clshim_cache::{Folder, OwnFile, Verdict};
use clshim_report::units;
use clshim_settings::{Place, Settings};

#[derive(clap::Args)]
pub struct Args {
    action: Action,
    /// The cache's folder [default: that of CLSHIM_CACHE, or else the one in the user's cache folder]
    folder: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Action {
    /// Lists the entries, from the most recently used
    List,
    /// Removes the entries, and no other file
    Clear,
}

fn usual_folder() -> Result<PathBuf> {
    let (variable, mut settings) = (clshim_settings::variable("cache"), Settings::default());
    let value = env::var_os(&variable).unwrap_or_default();
    settings.set(&variable, &value).map_err(|it| anyhow!(it))?;
    match settings.cache {
        Some(Place::Path(path)) => Ok(path.0),
        _ => clshim_cache::default_folder(clshim_cache::CACHE, &|name| env::var_os(name))
            .context("this user has no cache folder; name a folder"),
    }
}

pub fn main(args: Args) -> Result<ExitCode> {
    let is_named = args.folder.is_some();
    let path = args.folder.map_or_else(usual_folder, Ok)?;
    let folder = match Folder::open(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound && !is_named => None,
        opened => Some(opened.with_context(|| format!("can't use {}", path.display()))?),
    };
    let files = folder.as_ref().map(Folder::files).transpose();
    let files = files.with_context(|| format!("can't read {}", path.display()))?;
    let (mut files, out) = (files.unwrap_or_default(), &mut io::stdout().lock());
    files.sort_by_key(|file| std::cmp::Reverse(file.last_use));

    let count = match files.iter().filter(|file| file.key.is_some()).count() {
        1 => "1 entry".into(),
        count => format!("{count} entries"),
    };
    let total = units::bytes(files.iter().map(|file| file.size).sum());
    match (args.action, folder) {
        (Action::List, folder) => {
            if let Some(folder) = folder.filter(|_| !files.is_empty()) {
                list(out, &folder, &files)?;
            }
            writeln!(out, "{count}, {total}, in {}", path.display())?;
        }
        (Action::Clear, _) => {
            files.iter().try_for_each(remove)?;
            writeln!(out, "removed {count}, {total}, from {}", path.display())?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn remove(file: &OwnFile) -> Result<()> {
    match fs::remove_file(&file.path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("can't remove {}", file.path.display())),
    }
}

fn list(out: &mut dyn Write, folder: &Folder, files: &[OwnFile]) -> io::Result<()> {
    let heading = ["ENTRY", "SIZE", "LAST USE", "PROGRAM", "DEVICE", "OPTIONS"];
    let mut rows = vec![heading.map(String::from)];
    rows.extend(files.iter().filter_map(|file| row(folder, file)));
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<_> = (0..heading.len()).filter_map(width).collect();
    for row in &rows {
        let cells = row.iter().zip(&widths);
        let line: String = cells
            .map(|(cell, width)| format!("{cell:width$}  "))
            .collect();
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}

fn row(folder: &Folder, file: &OwnFile) -> Option<[String; 6]> {
    let key = file.key?;
    let [program, device, options] = match folder.read(&key)? {
        Err(damage) => [format!("(damaged: {damage})"), String::new(), String::new()],
        Ok(entry) => {
            let mut labels = entry.labels.map(|label| printable(&label));
            labels[0] += match entry.verdict {
                Verdict::Slower => " (bypassed: the source is quicker)",
                Verdict::Unfaithful => " (bypassed: the binary differs)",
                _ => "",
            };
            labels
        }
    };
    let (key, age) = (format!("{key:.16}"), age(file.last_use));
    Some([key, units::bytes(file.size), age, program, device, options])
}

/// On one line, and with nothing that a terminal would obey.
fn printable(text: &[u8]) -> String {
    String::from_utf8_lossy(text).replace(char::is_control, " ")
}

fn age(microseconds: u64) -> String {
    let elapsed = (UNIX_EPOCH + Duration::from_micros(microseconds)).elapsed();
    match elapsed.unwrap_or_default().as_secs() {
        seconds @ ..120 => format!("{seconds} s ago"),
        seconds @ ..7200 => format!("{} min ago", seconds / 60),
        seconds @ ..172_800 => format!("{} h ago", seconds / 3600),
        seconds => format!("{} days ago", seconds / 86_400),
    }
}
