//! What the dump and the cache share about files.

use std::io;
use std::path::PathBuf;

use clshim_settings::Place;

use crate::host::{folders, say};
use crate::os::HeldFile;

/// The folder that a setting means. `name` is that of its default.
pub fn folder_of(variable: &str, place: &Option<Place>, name: &str) -> Option<PathBuf> {
    let folder = match place.as_ref()? {
        Place::Path(path) => Some(path.for_process(std::process::id())),
        Place::Default => folders::default_for(name),
    };
    if folder.is_none() {
        say!("{variable} is off: this user has no cache folder; name a folder instead");
    }
    folder
}

/// Refuses a file that the process's limits forbid, since writing it would raise SIGXFSZ.
pub fn check_size(bytes: &[u8]) -> io::Result<()> {
    match HeldFile::size_limit() {
        Some(limit) if bytes.len() as u64 > limit => Err(io::ErrorKind::FileTooLarge.into()),
        _ => Ok(()),
    }
}
