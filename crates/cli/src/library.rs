//! Finds the library that belongs to this command.

use std::env::{self, consts};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use crate::carried;

/// From the command's own folder: a build, an installation and an unpacked SDK.
const FOLDERS: [&str; 3] = [".", "../lib/clshim", "../lib"];

/// The absolute path of the library.
pub fn find() -> Result<PathBuf> {
    let command = env::current_exe().context("can't tell where this command is")?;
    // There, it is the path that the command was started by, and `scripts/install` makes a link.
    #[cfg(target_os = "macos")]
    let command = command.canonicalize()?;
    let name = [consts::DLL_PREFIX, "OpenCL", consts::DLL_SUFFIX].concat();
    let places = FOLDERS.map(|folder| command.with_file_name(folder).join(&name));
    match places.iter().find(|place| is_shim(place)) {
        #[cfg(unix)]
        Some(library) => Ok(library.canonicalize()?),
        // Canonical paths are verbatim ones there, which read badly.
        #[cfg(not(unix))]
        Some(library) => Ok(std::path::absolute(library)?),
        None if carried::is_present() => carried::unpack(&name),
        None => bail!(
            "clshim's {name} is not beside {}, nor in {}",
            command.display(),
            FOLDERS[1..].join(" or ")
        ),
    }
}

/// A shared prefix such as `/usr/lib` may hold a stock loader of the same name. Only ours reads our variables.
fn is_shim(file: &std::path::Path) -> bool {
    let mark = clshim_settings::PREFIX.as_bytes();
    std::fs::read(file).is_ok_and(|bytes| memchr::memmem::find(&bytes, mark).is_some())
}
