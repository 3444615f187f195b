//! `CLSHIM_DUMP`: each program's source, and each build's options and log.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use clshim_cache::Digest;
use clshim_settings::Place;

use super::files;
use super::program::Program;
use super::table;
use crate::host::{Once, say, settings};

static FOLDER: Once<PathBuf> = Once::new();
static HAS_FAILED: AtomicBool = AtomicBool::new(false);

pub fn start() {
    if let Some(folder) = files::folder_of("CLSHIM_DUMP", &settings().dump, "dump") {
        if matches!(settings().dump, Some(Place::Default)) {
            say!("CLSHIM_DUMP: saving programs in {}", folder.display());
        }
        FOLDER.get_or_make(|| folder);
    }
}

fn folder() -> Option<&'static PathBuf> {
    FOLDER.get().filter(|_| !HAS_FAILED.load(Relaxed))
}

fn write(name: &str, bytes: &[u8]) {
    let Some(folder) = folder() else { return };
    let path = folder.join(name);
    let written = files::check_size(bytes)
        .and_then(|()| clshim_cache::make_folder(folder))
        .and_then(|()| clshim_cache::write_atomically(&path, bytes));
    if let Err(error) = written
        && !HAS_FAILED.swap(true, Relaxed)
    {
        say!(
            "CLSHIM_DUMP is off: can't write {}: {error}",
            path.display()
        );
    }
}

/// A file that is there has the same source, or the user's edits.
pub fn write_source(name: &str, bytes: &[u8]) {
    if folder().is_some_and(|folder| !folder.join(name).exists()) {
        write(name, bytes);
    }
}

/// Called before the compiler runs. Gives the name of the build's log.
pub fn write_options(program: &Program, options: &[u8]) -> Option<String> {
    let folder = folder()?;
    let build = format!("{}.{:.8}", program.source.name(), Digest::of(options));
    write(&[&*build, ".options"].concat(), &[options, b"\n"].concat());
    let log = build + ".log";
    // If the compiler crashes, an earlier run's log must not pass for this one's.
    let _ = std::fs::remove_file(folder.join(&log));
    Some(log)
}

/// Writes the log of the program's last build, if that has ended and the log is still owed. A build
/// with a callback may end at any time, so each later use of the program leads here.
pub fn write_log(handle: usize) {
    let owed = folder().and_then(|_| table::find(handle));
    let Some(record) = owed else { return };
    let (program, Some(name)) = (&record.program, &record.owed_log) else {
        return;
    };
    let (devices, mut text) = (program.devices(), String::new());
    if program.is_building(&devices) {
        return;
    }
    for &device in &devices {
        if devices.len() > 1 {
            text += &format!("== {}\n", program.device_name(device));
        }
        text += &record.build_log(device).unwrap_or_default();
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
    }
    write(name, text.as_bytes());
    table::change(handle, &mut |record| record.owed_log = None);
}
