//! `clshim run --profile`: records the program's processes, and prints their report.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::time::SystemTime;

use anyhow::{Context, Result};
use clshim_cache::{RECORDINGS, default_folder};
use clshim_format::recording::Recording;
use clshim_report::analysis::analyse;
use clshim_report::{Sources, present, recordings_in};
use clshim_settings::{PathTemplate, Place, Settings, variable};
use tempfile::TempDir;

use crate::read::with_progress;
use crate::say;

pub struct Profile {
    folder: PathBuf,
    /// Of the recordings' names.
    glob: String,
    temporary: Option<TempDir>,
    /// In nanoseconds since 1970. An older recording is another run's.
    began: u128,
    output: Option<PathTemplate>,
}

/// The settings that the program will get. It reports the bad ones itself.
fn settings_of(command: &Command) -> Settings {
    let mut settings = Settings::default();
    for (name, value) in command.get_envs() {
        let _ = settings.set(&name.to_string_lossy(), value.unwrap_or_default());
    }
    settings
}

/// A folder for this run alone, among those of `CLSHIM_RECORD=on`.
fn kept_folder() -> Result<PathBuf> {
    let recordings = default_folder(RECORDINGS, &|name| std::env::var_os(name));
    let recordings =
        recordings.context("this user has no cache folder, so name a file with --record")?;
    fs::create_dir_all(&recordings)?;
    Ok(TempDir::with_prefix_in("run-", recordings)?.keep())
}

impl Profile {
    pub fn prepare(command: &mut Command) -> Result<Profile> {
        let settings = settings_of(command);
        let device_time = OsString::from(variable("device_time"));
        let is_chosen = |(name, value): (&OsStr, Option<&OsStr>)| {
            name == device_time && value.is_some_and(|value| !value.is_empty())
        };
        if !command.get_envs().any(is_chosen) {
            command.env(device_time, "on");
        }

        let mut temporary = None;
        let place = match settings.record {
            Some(Place::Path(PathTemplate(path))) => Ok(path),
            Some(Place::Default) => kept_folder(),
            None => TempDir::with_prefix("clshim-profile-")
                .map(|folder| temporary.insert(folder).path().into())
                .map_err(Into::into),
        };
        let place = place.context("can't make a folder for the recording")?;
        command.env(variable("record"), &place);
        let (folder, glob) = match (place.parent(), place.file_name()) {
            (Some(folder), Some(name)) if !place.is_dir() => (
                folder.into(),
                name.to_string_lossy().replace("%p", "*") + "*",
            ),
            _ => (place, "*.clrec*".into()),
        };
        Ok(Profile {
            folder,
            glob,
            temporary,
            began: SystemTime::UNIX_EPOCH.elapsed()?.as_nanos(),
            output: settings.output,
        })
    }

    fn open(&self, path: &Path) -> Option<Recording> {
        let told = Recording::open(path).inspect_err(|error| {
            if !error.is_foreign() {
                say(format_args!("{} is left out: {error}", path.display()));
            }
        });
        told.ok()
            .filter(|it| u128::from(it.process().wall_epoch) >= self.began)
    }

    /// Goes where the shim's other text goes, so the program's output stays its own.
    pub fn report(mut self) -> Result<()> {
        let paths = recordings_in(&self.folder, &self.glob)?.into_iter();
        let opened =
            Vec::from_iter(paths.filter_map(|path| Some((path.clone(), self.open(&path)?))));
        let kept = match &opened[..] {
            [] => anyhow::bail!("nothing was recorded"),
            [(only, _)] => only.clone(),
            _ => self.folder.join(&self.glob),
        };
        // Open files can still be read, and an interrupt from here on leaves nothing behind.
        let is_kept = self.temporary.take().is_none();
        let sources = Sources::new(opened);
        let report = with_progress(&sources, |progress| analyse(&sources, None, progress));

        let mut text = b"\n".to_vec();
        present::text(&report, present::USUAL_ROWS, &mut text)?;
        if is_kept {
            writeln!(text, "\nRecorded to {}", kept.display())?;
        } else {
            writeln!(
                text,
                "\nAdd --record=FILE to keep the recording for `clshim report`, `show` and `export`."
            )?;
        }
        match self.output.map(|it| it.for_process(process::id())) {
            Some(file) => File::options()
                .create(true)
                .append(true)
                .open(file)?
                .write_all(&text)?,
            None => io::stderr().write_all(&text)?,
        }
        Ok(())
    }
}
