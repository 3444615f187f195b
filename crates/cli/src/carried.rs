//! The copy of the library inside a command that `cargo install` built.

use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io, process};

use anyhow::{Context, Result};

#[cfg(unix)]
use crate::private_folder::private_folder;

/// Empty in every other build.
const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/library"));

pub fn is_present() -> bool {
    !LIBRARY.is_empty()
}

/// The library as a file called `name`. Each build has its own folder, which outlasts the command.
pub fn unpack(name: &str) -> Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    hasher.write(LIBRARY);
    let folder = private_folder("library")?.join(format!("{:016x}", hasher.finish()));
    let file = folder.join(name);
    if !fs::read(&file).is_ok_and(|bytes| bytes == LIBRARY) {
        write_whole(&folder, &file)
            .with_context(|| format!("can't unpack the library to {}", file.display()))?;
    }
    Ok(file)
}

/// Another run may be loading the file, so it must never be seen half written.
fn write_whole(folder: &Path, file: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let partial = folder.join(format!("partial-{}", process::id()));
    let written = fs::write(&partial, LIBRARY).and_then(|()| fs::rename(&partial, file));
    written.inspect_err(|_| drop(fs::remove_file(&partial)))
}

#[cfg(windows)]
fn private_folder(name: &str) -> Result<PathBuf> {
    let own = std::env::var_os("LOCALAPPDATA").context("LOCALAPPDATA is not set")?;
    Ok(Path::new(&own).join("clshim").join(name))
}
