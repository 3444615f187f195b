//! A lasting folder that only this user can write to, for files that other processes load as code.

use std::env;
use std::fs::{self, DirBuilder};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

/// Whether the dynamic linker takes `path` whole and as it is. Its lists have no way to quote.
pub fn suits_the_linker(path: &Path) -> bool {
    let is_special = |byte| b" :;$".contains(byte);
    path.is_absolute() && !path.as_os_str().as_bytes().iter().any(is_special)
}

/// The subfolder `name`, made if need be. Its path suits the linker.
pub fn private_folder(name: &str) -> Result<PathBuf> {
    // SAFETY: `geteuid` has no preconditions.
    let user = unsafe { libc::geteuid() };
    let below = |variable, rest| env::var_os(variable).map(|base| Path::new(&base).join(rest));
    let temporary = format!("clshim-{user}");
    let choices = [
        below("XDG_CACHE_HOME", "clshim"),
        below("HOME", ".cache/clshim"),
        Some(env::temp_dir().join(&temporary)),
        Some(Path::new("/tmp").join(&temporary)),
    ];
    let mut refusals = String::new();
    for choice in choices.into_iter().flatten() {
        match claim(&choice, name, user) {
            Ok(folder) => return Ok(folder),
            Err(error) => refusals += &format!("\n  {}: {error}", choice.display()),
        }
    }
    bail!("no private folder can be made; set XDG_CACHE_HOME to one of your own{refusals}")
}

fn claim(parent: &Path, name: &str, user: libc::uid_t) -> Result<PathBuf> {
    ensure!(
        suits_the_linker(parent),
        "the dynamic linker needs an absolute path with no space, `:`, `;` or `$`"
    );
    // Under sudo, HOME may be the caller's: a cache folder made there would lock them out of it.
    let owner = parent.ancestors().find_map(|above| above.metadata().ok());
    ensure!(
        owner.is_some_and(|owner| owner.uid() == user || owner.mode() & 0o022 != 0 || user != 0),
        "it belongs to another user"
    );
    let folder = parent.join(name);
    for level in [parent, &folder] {
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(level)?;
        let found = fs::symlink_metadata(level)?;
        let others_can_write = level.metadata()?.mode() & 0o022 != 0;
        ensure!(
            found.uid() == user && !others_can_write,
            "other users can write to it"
        );
    }
    Ok(folder)
}
