//! Where files go when a setting names no folder.

use std::ffi::OsString;
use std::path::PathBuf;

/// The name of the program cache's default folder.
pub const CACHE: &str = "programs";

/// `clshim/NAME` in the user's cache folder, as the environment's `variable`s give it.
pub fn default_folder(name: &str, variable: &dyn Fn(&str) -> Option<OsString>) -> Option<PathBuf> {
    let absolute = |name| Some(PathBuf::from(variable(name)?)).filter(|path| path.is_absolute());
    let base = if cfg!(windows) {
        absolute("LOCALAPPDATA")?
    } else if cfg!(target_os = "macos") {
        absolute("HOME")?.join("Library/Caches")
    } else {
        absolute("XDG_CACHE_HOME").or_else(|| Some(absolute("HOME")?.join(".cache")))?
    };
    Some(base.join("clshim").join(name))
}
