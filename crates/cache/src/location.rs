//! Where files go when a setting names no folder.

use std::ffi::OsString;
use std::path::PathBuf;

/// The name of the program cache's default folder.
pub const CACHE: &str = "programs";
/// And that of the recordings.
pub const RECORDINGS: &str = "recordings";

/// `clshim/NAME` in the user's cache folder, as the environment's `variable`s give it.
pub fn default_folder(name: &str, variable: &dyn Fn(&str) -> Option<OsString>) -> Option<PathBuf> {
    let absolute = |name| Some(PathBuf::from(variable(name)?)).filter(|path| path.is_absolute());
    let base = if cfg!(windows) {
        absolute("LOCALAPPDATA")?
    } else if cfg!(target_os = "macos") {
        absolute("HOME")?.join("Library/Caches")
    } else if cfg!(target_os = "android") {
        // adb shell's HOME is / or /data, where it can't write.
        let home = absolute("HOME").filter(|home| home.components().count() > 2);
        let usual = home.map_or("/data/local/tmp".into(), |home| home.join(".cache"));
        absolute("XDG_CACHE_HOME").unwrap_or(usual)
    } else {
        absolute("XDG_CACHE_HOME").or_else(|| Some(absolute("HOME")?.join(".cache")))?
    };
    Some(base.join("clshim").join(name))
}
